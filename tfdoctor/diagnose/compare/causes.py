"""Why one run is slower than another, from their snapshots and their figures."""

from collections.abc import Iterator

from tfdoctor.base.wording import count, figure, listing, times
from tfdoctor.diagnose.bench.conditions import why_too_busy
from tfdoctor.diagnose.compare.changes import in_words
from tfdoctor.diagnose.compare.differences import CPUS, HARDWARE, MEMORY_LIMIT
from tfdoctor.diagnose.compare.pair import Pair
from tfdoctor.diagnose.remedies import SetVariables
from tfdoctor.knowledge.variables import SPEED_PREFIXES
from tfdoctor.knowledge.workloads import WORKLOADS, title_of
from tfdoctor.model.bench_figures import NOTHING, advice, fastest, select, twin
from tfdoctor.model.facts import known_or
from tfdoctor.model.findings import Finding, Fix, Severity
from tfdoctor.model.measurements import UNPLACED, Measurement
from tfdoctor.model.packages import TENSORFLOW_DISTRIBUTIONS

_SPEED_PACKAGES = (*TENSORFLOW_DISTRIBUTIONS, "tensorflow-probability", "tensorflow-metal", "numpy")


def explain_speed(pair: Pair) -> Iterator[Finding]:
    """The causes that a user can change come first."""
    for explain in (
        _obstacles,
        _settings,
        _cpus,
        _versions,
        _hardware,
        _one_core,
        _scaling,
        _memory,
        _suits,
    ):
        yield from explain(pair)


def _obstacles(pair: Pair) -> Iterator[Finding]:
    reasons = [] if pair.common else ["They have no case in common."]
    for name, run in pair.named:
        reasons += [f"{name} was interrupted."] * run.was_interrupted
        reasons += [f"{name}'s machine was busy. {why}"] if (why := why_too_busy(run)) else []
    samplers = [
        {one.variant for one in select(run.measurements, workload="hmc")} for _, run in pair.named
    ]
    if all(samplers) and samplers[0] != samplers[1]:
        reasons.append("One ran MCMC in TensorFlow Probability, and one in plain TensorFlow.")
    versions = [run.snapshot.doctor_version for _, run in pair.named]
    if versions[0] != versions[1]:
        reasons.append(
            f"They were timed by tfdoctor {listing(versions)}, whose workloads may differ."
        )
    if reasons:
        title = f"A and {pair.name} cannot be compared{' in full' if pair.common else ''}"
        fix = Fix("Run both again, to their end, with the same options and nothing else running.")
        yield advice("compare.not-comparable", title, reasons, fix, severity=Severity.WARNING)


def _with_effects(pair: Pair, lines: list[str]) -> list[str]:
    return [*lines, *(pair.effects()[:3] or ["No figure is clearly different for it."])]


def _settings(pair: Pair) -> Iterator[Finding]:
    changed = {
        name: one
        for what, one in pair.changed.items()
        if (name := what.removeprefix("variable ")) != what and name.startswith(SPEED_PREFIXES)
    }
    if changed:
        undo = SetVariables(
            f"To give {pair.name} the settings of A:",
            {name: one.values[0] for name, one in changed.items()},
        )
        yield advice(
            "compare.settings",
            f"{pair.name} ran with another {listing(changed)}",
            _with_effects(pair, [in_words(one, pair.name) for one in changed.values()]),
            undo.as_fix(pair.other.snapshot),
            list(changed),
        )


def _is_large_op(one: Measurement) -> bool:
    is_large = one.workload == "conv" or (one.workload == "matmul" and one.size >= 1024)
    return is_large and one.is_default and one.device.startswith("CPU")


def _cpus(pair: Pair) -> Iterator[Finding]:
    if CPUS not in pair.changed:
        return
    ours, theirs = pair.changed[CPUS].values
    evidence, culprits = [], ["cpus"]
    for name, run in pair.named:
        share, logical = run.snapshot.allocation, known_or(run.snapshot.machine.cpu.logical, 0)
        cpus = known_or(share.cpus, logical)
        if cpus < logical:
            holder = "its affinity (taskset, or a launcher's binding)"
            if cpus != share.affinity:
                holder = "its cgroup's quota" if isinstance(share.cpu_quota, float) else "its job"
            culprits.append("affinity" if cpus == share.affinity else "allocation")
            evidence.append(f"{name} was held to {cpus} of {count(logical, 'CPU')} by {holder}.")
    ratio = pair.ratio(pair.where(_is_large_op))
    evidence.append(
        f"In large ops, {pair.speed(ratio)}." if ratio else "Large ops are not clearly different."
    )
    fix = Fix("Give the held run more CPUs.") if len(culprits) > 1 else NOTHING
    title = f"{pair.name} could use {count(int(theirs or 0), 'CPU')}, and A {ours}"
    yield advice("compare.cpu-count", title, evidence, fix, list(dict.fromkeys(culprits)))


def _versions(pair: Pair) -> Iterator[Finding]:
    names = ("Python", "NVIDIA's driver", *(f"package {name}" for name in _SPEED_PACKAGES))
    if changed := [pair.changed[name] for name in names if name in pair.changed]:
        is_alone = pair.changed.keys().isdisjoint((*HARDWARE, CPUS))
        lines = [in_words(one, pair.name) for one in changed]
        culprits = [one.what.removeprefix("package ") for one in changed]
        yield advice(
            "compare.versions",
            f"{pair.name} ran other versions of {listing(culprits)}",
            _with_effects(pair, lines) if is_alone else lines,
            NOTHING if is_alone else Fix("Use the same ones, to tell them from the machines."),
            culprits,
        )


def _hardware(pair: Pair) -> Iterator[Finding]:
    names = (*HARDWARE, "governor", "emulator")
    if changed := [pair.changed[name] for name in names if name in pair.changed]:
        lines = (in_words(one, pair.name) for one in changed)
        yield advice(
            "compare.hardware",
            f"{pair.name} ran on other hardware",
            lines,
            NOTHING,
            [one.what for one in changed],
        )


def _one_core(pair: Pair) -> Iterator[Finding]:
    def is_python(one: Measurement) -> bool:
        names = ("simulator", "dispatch", "hmc")
        return (
            one.workload in names
            and one.mode == "eager"
            and one.device == "CPU:0"
            and not one.details
        )

    kinds = {
        "Python code": pair.where(is_python),
        "matrix products": pair.where(
            lambda one: (one.workload, one.intra_op, one.inter_op) == ("matmul", 1, 1)
        ),
    }
    ratios = {kind: ratio for kind, cases in kinds.items() if (ratio := pair.ratio(cases))}
    if ratios:
        yield advice(
            "compare.one-core",
            "On one core, "
            + listing(f"{pair.speed(one)} in {kind}" for kind, one in ratios.items()),
            ["Simulators, eager mode and small ops run on one core, however many there are."],
            Fix("Run such work on the faster core, or spread it over processes."),
            ["one-core-speed"],
        )


def _scaling(pair: Pair) -> Iterator[Finding]:
    lines, efficiencies = [], []
    for name, run in pair.named:
        one_core = select(
            run.measurements,
            workload="matmul",
            intra_op=1,
            inter_op=1,
            mode="graph",
            dtype="float32",
        )
        usual = (twin(run.measurements, one, intra_op=None, inter_op=None) for one in one_core)
        whole, cpu = next(usual, None), run.snapshot.machine.cpu
        if whole is None:
            return
        larger = [
            one
            for one in select(run.measurements, workload="matmul", device="CPU:0")
            if not one.details
        ]
        speed_up = fastest(larger).value / one_core[0].value
        cores = max(
            1, known_or(run.snapshot.allocation.cpus, whole.threads) // cpu.threads_per_core
        )
        efficiencies.append(min(1.0, speed_up / cores))
        lines.append(f"{name}: {times(speed_up)} as fast on {count(cores, 'core')} as on one.")
    if min(efficiencies) < 0.6 * max(efficiencies):
        worse = "A" if efficiencies[0] < efficiencies[1] else pair.name
        fix = Fix(f"On {worse}, run several smaller processes side by side.")
        yield advice(
            "compare.scaling",
            f"{worse} gains much less from each further core",
            lines,
            fix,
            ["scaling"],
        )


def _memory(pair: Pair) -> Iterator[Finding]:
    cases = pair.where(lambda one: one.workload == "bandwidth" and one.device == "CPU:0")
    largest = sorted(cases, key=lambda both: both[0].size)[-1:]
    sizes = [
        in_words(pair.changed[name], pair.name)
        for name in ("memory", MEMORY_LIMIT)
        if name in pair.changed
    ]
    if ratio := pair.ratio(largest):
        ours, theirs = largest[0]
        figures = (
            f"{figure(theirs.value)} against {figure(ours.value)} GB/s, with all of its threads."
        )
        yield advice(
            "compare.memory",
            f"In reading memory, {pair.speed(ratio)}",
            [figures, *sizes],
            NOTHING,
            ["memory"],
        )
    elif sizes:
        yield advice(
            "compare.memory",
            f"{pair.name} has another amount of memory",
            sizes,
            NOTHING,
            ["memory"],
        )


def _suits(pair: Pair) -> Iterator[Finding]:
    """Each run on its best device and setting, at the largest size that both have."""
    better: dict[str, list[str]] = {"A": [], pair.name: []}
    for name in (one.name for one in WORKLOADS.values() if one.kind in ("model", "python")):
        sizes = [ours.size for ours, _ in pair.common if ours.workload == name]
        size = (
            max(sizes, default=0) if WORKLOADS[name].kind == "model" else WORKLOADS[name].usual_size
        )
        own = [
            select(run.measurements, workload=name, size=size, dtype="float32", chains=1)
            for _, run in pair.named
        ]
        placed = [[one for one in rows if one.device != UNPLACED] for rows in own]
        if sizes and all(placed):
            ours, theirs = map(fastest, placed)
            if ratio := pair.ratio([(ours, theirs)]):
                work = f"{title_of(ours)} ({times(max(ratio, 1 / ratio))})"
                better[pair.name if ratio > 1 else "A"].append(work)
    if pair.common:
        lines = [f"{name} suits: {'; '.join(works)}." for name, works in better.items() if works]
        title = (
            f"Which suits which work, A or {pair.name}"
            if lines
            else f"Neither A nor {pair.name} is clearly faster at its best"
        )
        yield advice(
            "compare.suits",
            title,
            lines or ["Each was taken on its best device, mode and setting."],
            NOTHING,
        )
