"""Holds a snapshot and its timings to a policy. What cannot be verified is an error too."""

from collections.abc import Callable, Iterator, Sequence

from packaging.specifiers import SpecifierSet

from tfdoctor.base.wording import capitalised, count, figure
from tfdoctor.diagnose.bench.conditions import why_too_busy
from tfdoctor.knowledge.workloads import WORKLOADS
from tfdoctor.model.bench_figures import advice, fastest, select
from tfdoctor.model.facts import NotKnown, known, parse_version
from tfdoctor.model.findings import Finding, Fix, Severity
from tfdoctor.model.gpus import Gpu
from tfdoctor.model.measurements import BenchResult
from tfdoctor.model.packages import TENSORFLOW_DISTRIBUTIONS, normalised
from tfdoctor.model.policy import Floor, Requirements
from tfdoctor.model.requirements import admits
from tfdoctor.model.snapshot import Snapshot

UNMET, UNVERIFIED = "policy.unmet", "policy.unverified"
# A "40 GB" card or a "64 GB" node shows a little less.
_ROUNDING = 0.96

Shortfall = Callable[[], str | None]  # What was found, unless it suffices. May raise NotKnown.


def working_gpus(snapshot: Snapshot) -> int:
    devices = known(snapshot.environment.live.devices)
    return sum(
        one.is_gpu and not one.failure and not any(one.further_ops.values()) for one in devices
    )


def judge_requirements(
    required: Requirements, snapshot: Snapshot, count_gpus: Callable[[Snapshot], int] = working_gpus
) -> Iterator[Finding]:
    machine, environment = snapshot.machine, snapshot.environment

    def at_least(wanted: float, found: float, words: str) -> str | None:
        return None if found >= wanted else words

    def in_range(versions: SpecifierSet, name: str, found: str | None) -> str | None:
        if found is None:
            return f"There is no {name}."
        return None if parse_version(found) in versions else f"The {name} is {found}."

    def each_card(test: Callable[[Gpu], str | None]) -> str | None:
        gpus = snapshot.selected_gpus()
        return next(filter(None, map(test, gpus)), None) if gpus else "There is no NVIDIA card."

    def memory() -> float:
        total = known(machine.memory.total_mib)
        return min(total, known(snapshot.allocation.memory_mib) or total) / 1024

    if gpus := required.gpus:
        words = "TensorFlow can use {}."
        yield from _verdict(
            count(gpus, "GPU"),
            "gpu",
            lambda: at_least(gpus, n := count_gpus(snapshot), words.format(n or "none")),
        )
    if gib := required.gpu_memory_gib:
        yield from _verdict(
            f"{gib:g} GiB on each GPU",
            "gpu",
            lambda: each_card(
                lambda gpu: at_least(
                    _ROUNDING * gib, n := known(gpu.memory_mib) / 1024, f"One has {n:.1f}."
                )
            ),
        )
    if capability := required.compute_capability:
        yield from _verdict(
            f"compute capability {capability}",
            "gpu",
            lambda: each_card(
                lambda gpu: in_range(capability, "capability", known(gpu.compute_capability))
            ),
        )
    if driver := required.driver:
        yield from _verdict(
            f"driver {driver}",
            "nvidia-driver",
            lambda: in_range(driver, "driver", known(machine.driver.version)),
        )
    if python := required.python:
        yield from _verdict(
            f"Python {python}",
            "python",
            lambda: in_range(python, "Python", environment.python.version),
        )
    if cpus := required.cpus:
        yield from _verdict(
            count(cpus, "CPU"),
            "cpus",
            lambda: at_least(cpus, n := known(snapshot.allocation.cpus), f"It may use {n}."),
        )
    if size := required.memory_gib:
        yield from _verdict(
            f"{size:g} GiB of memory",
            "memory",
            lambda: at_least(_ROUNDING * size, n := memory(), f"It may use {n:.1f}."),
        )
    for flag in required.instructions:
        yield from _verdict(flag, flag, _has_flag(snapshot, flag))
    for name, versions in required.packages.items():
        yield from _verdict(
            f"{name}{versions}",
            normalised(name),
            _has_package(snapshot, normalised(name), versions),
        )


def _has_flag(snapshot: Snapshot, flag: str) -> Shortfall:
    return lambda: None if flag in known(snapshot.machine.cpu.flags) else "The CPU lacks it."


def _has_package(snapshot: Snapshot, name: str, versions: SpecifierSet) -> Shortfall:
    def shortfall() -> str | None:
        names = TENSORFLOW_DISTRIBUTIONS if name == "tensorflow" else (name,)
        package = snapshot.environment.package(*names)
        if package is None:
            return "No package of that name is installed."
        return None if not versions or admits(versions, package) else f"{package} is installed."

    return shortfall


def judge_floors(
    floors: Sequence[Floor], result: BenchResult | None, why_untimed: str
) -> Iterator[Finding]:
    for floor in floors:
        where = "".join(
            f" {word} {one}" for word, one in (("on", floor.device), ("in", floor.mode)) if one
        )
        wanted = (
            f"{figure(floor.at_least)} {WORKLOADS[floor.workload].unit} in {floor.workload}{where}"
        )
        yield from _verdict(wanted, floor.workload, _reaches(floor, result, why_untimed))


def _reaches(floor: Floor, result: BenchResult | None, why_untimed: str) -> Shortfall:
    def shortfall() -> str | None:
        if result is None:
            raise NotKnown(why_untimed)
        usual = select(
            result.measurements,
            workload=floor.workload,
            size=WORKLOADS[floor.workload].usual_size,
            details=[],
        )
        rows = [
            one
            for one in usual
            if floor.mode in (None, one.mode)
            and one.device.startswith((floor.device or "").upper())
        ]
        if not rows:
            raise NotKnown("that case was not timed")
        best = fastest(rows)
        if best.value >= floor.at_least:
            return None
        if why := why_too_busy(result):
            raise NotKnown(f"it reached {figure(best.value)} on a busy machine. {why.rstrip('.')}")
        return f"{best} reached {figure(best.value)} ({figure(best.low)} to {figure(best.high)})."

    return shortfall


def _verdict(wanted: str, culprit: str, shortfall: Shortfall) -> Iterator[Finding]:
    try:
        if found := shortfall():
            fix = Fix(
                "Provide it, or change the requirement. Other findings may say why it is lacking."
            )
            yield advice(
                UNMET, f"Required, but not met: {wanted}", [found], fix, [culprit], Severity.ERROR
            )
    except NotKnown as unknown:
        title = f"Required, but not verified: {wanted}"
        fix = Fix("Remove that obstacle, and check again.")
        why = capitalised(unknown.why)
        yield advice(UNVERIFIED, title, [f"{why}."], fix, [culprit], Severity.ERROR)
