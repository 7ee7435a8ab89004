"""What a person sees, and what must never reach them."""

import pytest

from tests.support.judging import report_on
from tests.support.snapshots import (
    FIXTURES,
    HEALTHY,
    edit,
    quick,
    trained,
    with_card,
    with_gpu_device,
    with_variables,
)
from tests.unit.diagnose.check.cases import CASES, RAISED
from tfdoctor.report.check import check_screen


def screen(snapshot):
    return check_screen(report_on(snapshot)).plain_text()


def test_a_screen_with_two_problems():
    ill = edit(
        with_card(HEALTHY),
        environment__cuda_libraries=with_card(HEALTHY).environment.cuda_libraries[:-1],
    )
    assert (
        screen(with_variables(trained(ill), OMP_NUM_THREADS="80"))
        == (FIXTURES / "two-problems.txt").read_text()
    )


@pytest.mark.parametrize("rule", CASES)
def test_each_finding_fits_one_screen_and_shows_in_an_area_line(rule):
    report = report_on(CASES[rule][0])
    lines = check_screen(report).plain_text().splitlines()
    assert len(lines) <= 24
    # Only commands and paths, which must stay whole, may be longer.
    assert [line for line in lines if len(line) > 80 and "/" not in line] == []
    area_lines = "\n".join(lines).split("\n\n")[1].splitlines()
    assert any(line.startswith(report.findings[0].severity.value) for line in area_lines)


@pytest.mark.parametrize(
    ("snapshot", "status", "verdict"),
    [
        (trained(with_gpu_device(with_card(HEALTHY))), "ok", "TensorFlow works, on 1 GPU"),
        (trained(with_gpu_device(HEALTHY)), "ok", "TensorFlow works, on 1 GPU"),  # Metal, ROCm.
        (with_gpu_device(with_card(HEALTHY)), "ok", "TensorFlow computes, on 1 GPU"),
        (trained(HEALTHY, RAISED), "ok", "TensorFlow computes, but cannot train"),
        (quick(with_card(HEALTHY)), "unknown", "Judged from files"),
        (CASES["platform.windows-no-gpu"][0], "warning", "TensorFlow computes, on the CPU only"),
        (CASES["python.shadowing-file"][0], "ok", "TensorFlow works, but not from this folder"),
    ],
)
def test_the_gpu_line_and_the_verdict(snapshot, status, verdict):
    text = screen(snapshot)
    assert f"\n{status:<9}GPU " in text
    assert text.splitlines()[-1].startswith(verdict)
