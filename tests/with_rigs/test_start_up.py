"""What a fresh process imports."""

import subprocess
import sys

from tests.support.logs import LOGS, log_file
from tests.support.snapshots import FIXTURES

LISTS_MODULES = """
import sys
from tfdoctor.cli.main import run
run(sys.argv[1:])
print(*sys.modules, file=sys.stderr)
"""
PARTS_OF_EXPLAIN = ("tfdoctor.diagnose.explain", "tfdoctor.diagnose.log", "ahocorasick")


def parts_loaded_by(*arguments):
    command = [sys.executable, "-c", LISTS_MODULES, *arguments]
    modules = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    return tuple(part for part in PARTS_OF_EXPLAIN if part in modules)


def test_a_healthy_check_loads_nothing_of_explain():
    assert parts_loaded_by("check", "--snapshot", FIXTURES / "tf2.22-healthy.json") == ()
    # Or a renamed module would pass unseen.
    assert parts_loaded_by("explain", log_file(LOGS["gpu-oom"])) == PARTS_OF_EXPLAIN
