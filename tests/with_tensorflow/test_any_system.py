"""What must hold on Linux, Windows and macOS alike. The other tests need Linux."""

import platform

import psutil

from tests.support.program import check_json, doctor


def test_check_reads_this_machine_and_runs_tensorflow():
    outcome = check_json()
    assert outcome.code == 0
    machine, environment = (outcome.json["snapshot"][part] for part in ("machine", "environment"))
    assert environment["os"]["family"] == platform.system()
    assert machine["cpu"]["logical"] == psutil.cpu_count()
    assert machine["memory"]["total_mib"] == psutil.virtual_memory().total >> 20
    assert isinstance(machine["cpu"]["flags"], list)
    assert isinstance(environment["live"]["runtime"]["pools"], list)
    assert environment["live"]["devices"][0]["failure"] is None


def test_bench_measures():
    outcome = doctor("bench", "--quick", "--only", "matmul", "--format", "json")
    assert (outcome.code, outcome.json["measurements"][0]["unit"]) == (0, "GFLOP/s")
