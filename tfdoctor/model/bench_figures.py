"""Picks measurements out of a run, and words their ratios."""

from collections.abc import Iterable, Mapping, Sequence

from msgspec.structs import asdict, replace

from tfdoctor.base.wording import figure, times
from tfdoctor.knowledge.workloads import WORKLOADS
from tfdoctor.model.findings import Finding, Fix, Severity
from tfdoctor.model.measurements import UNPLACED, Measurement, Mode
from tfdoctor.model.speed import median_with_interval

NOTHING = Fix("Nothing to change.")
MODE_NAMES: dict[Mode, str] = {"eager": "eager mode", "graph": "graph mode", "xla": "XLA"}


def advice(
    rule: str,
    title: str,
    evidence: Iterable[str],
    fix: Fix,
    culprits: Sequence[str] = (),
    severity: Severity = Severity.INFO,
) -> Finding:
    return Finding(rule, severity, title, tuple(evidence), tuple(culprits), (), fix)


def select(measurements: Iterable[Measurement], **wanted: object) -> list[Measurement]:
    return [
        one
        for one in measurements
        if all(getattr(one, name) == value for name, value in wanted.items())
    ]


def usual_products(measurements: Iterable[Measurement]) -> list[Measurement]:
    """One figure for each device, by which nodes are held to each other and to a floor."""
    size = WORKLOADS["matmul"].usual_size
    plain = select(measurements, workload="matmul", size=size, mode="graph", details=[])
    return [one for one in plain if one.device != UNPLACED]


def twin(
    measurements: Iterable[Measurement], of: Measurement, **changes: object
) -> Measurement | None:
    """The measurement of the same case, but for these changes."""
    case = replace(of.case, **changes)
    return next((one for one in measurements if one.case == case), None)


def default_beside(measured: Measurement) -> Measurement | None:
    """The same case in the user's own settings, as it was timed in turn with this one."""
    if not measured.default_samples:
        return None
    estimate = median_with_interval(measured.default_samples)._asdict()
    case = asdict(measured.as_default)
    return replace(measured, **case, **estimate, samples=measured.default_samples)


def fastest(measurements: Iterable[Measurement]) -> Measurement:
    return max(measurements, key=lambda one: one.value)


def gain(faster: Measurement, slower: Measurement) -> str:
    figures = f"{figure(faster.value)} against {figure(slower.value)} {faster.unit}"
    return f"{times(faster.value / slower.value)} as fast ({figures})"


def pool_lines(processes: int, variables: Mapping[str, str] | None = None) -> tuple[str, ...]:
    """Python that runs `task` on `seeds` in worker processes."""
    return (
        "import multiprocessing, os" if variables else "import multiprocessing",
        *(f'os.environ["{name}"] = "{value}"' for name, value in (variables or {}).items()),
        'if __name__ == "__main__":',
        f'    with multiprocessing.get_context("spawn").Pool({processes}) as pool:',
        "        results = pool.map(task, seeds)",
    )
