"""The third-party captures of real machines, and the figures that each must give."""

import json


def captures(shared, kind):
    truths = json.loads((shared / "captures" / "truth.json").read_text())
    found = [(shared / "captures" / name, truths[name]) for name in truths if name.startswith(kind)]
    assert found
    return found


def cpu_figures(cpu):
    flags = cpu["flags"] if isinstance(cpu["flags"], list) else []
    return {**cpu, **{f"has_{flag}": flag in flags for flag in ("avx", "avx2", "avx512f")}}


def assert_truth(figures, truth, path):
    assert {key: figures[key] for key in truth} == truth, path.name
