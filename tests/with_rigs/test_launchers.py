"""A node that answers badly, behind a stand-in for mpirun."""

import os

from tests.support.program import doctor


def test_a_node_that_answers_junk(tmp_path, patient):
    mpirun = tmp_path / "mpirun"
    mpirun.write_text(
        '#!/bin/sh\ncase $4 in junk) head -c 99999 /dev/urandom; exit ;; esac\nshift 6; exec "$@"\n'
    )
    mpirun.chmod(0o755)
    options = ("--launcher", "mpirun", "--nodes", "junk,sound", "--python", patient.python)
    path = f"{tmp_path}:{os.environ['PATH']}"
    outcome = doctor("cluster", *options, "--quick", "--format", "json", PATH=path)
    assert [node["status"] for node in outcome.json["nodes"]] == ["failed", "checked"]
    assert doctor("cluster", "--launcher", "mpirun", "--nodes=-x,$(a)", PATH=path).code == 2
