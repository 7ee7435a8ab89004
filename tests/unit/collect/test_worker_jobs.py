"""The worker's jobs are real functions to mypy, and only names to the running doctor."""

import subprocess
import sys

import pytest

from tfdoctor.collect.target import jobs
from tfdoctor.collect.target.connection import JobFailed
from tfdoctor.collect.target.locate import Target
from tfdoctor.collect.target.worker import Limits, Worker


@pytest.fixture(scope="module")
def worker():
    with Worker(Target((sys.executable,)), Limits(), lambda *_: None) as running:
        yield running


def test_a_job_takes_arguments_by_position_and_by_name(worker, tmp_path):
    (tmp_path / "a").write_text("text")
    job = jobs.system.read_files
    assert worker.ask(job, dict[str, str], "files", str(tmp_path), patterns=["*"]) == {"a": "text"}


def test_a_failed_job_is_unknown_to_ask_and_an_error_to_call(worker):
    unknown = worker.ask(jobs.timing.sample, object, "a sample", 7, 1)
    assert unknown.why == "reading a sample failed: KeyError: 7"
    with pytest.raises(JobFailed, match="KeyError: 7"):
        worker.call(jobs.timing.sample, object, "a sample", 7, 1)


def test_naming_a_job_imports_nothing():
    code = (
        "import sys; from tfdoctor.collect.target import jobs;"
        "print(jobs.cpuid.read, [name for name in sys.modules if 'in_target' in name])"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "cpuid.read []\n"
