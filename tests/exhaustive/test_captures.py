"""Each captured /proc and /sys gives the figures in its truth file."""

import tarfile

import pytest

from tests.support.captures import assert_truth, captures, cpu_figures
from tests.support.in_process import invoke, invoke_check


@pytest.mark.skipif(not hasattr(tarfile, "data_filter"), reason="needs tarfile's safe filter")
def test_trees(shared, tmp_path):
    for path, truth in captures(shared, "trees/"):
        with tarfile.open(path) as archive:
            wanted = (
                member
                for member in archive
                if not {"cache", "cpuidle"} & set(member.name.split("/"))
            )
            archive.extractall(tmp_path / path.name, wanted, filter="data")
        assert invoke("snapshot", "--sysroot", tmp_path / path.name, "--output", "s.json").code == 0
        outcome = invoke_check("--snapshot", "s.json")
        snapshot = outcome.json["snapshot"]
        allowed = {"allowed_cpus": snapshot["allocation"]["cpus"]}
        truth.setdefault("allowed_cpus", truth["logical"])
        assert_truth({**cpu_figures(snapshot["machine"]["cpu"]), **allowed}, truth, path)
        expected = ["cpu.missing-instructions"] if truth.get("has_avx") is False else []
        assert [
            finding["rule"] for finding in outcome.findings if finding["severity"] != "info"
        ] == expected
