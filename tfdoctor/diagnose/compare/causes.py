"""Why one run is slower than another. The causes that a user can change come first."""

from collections.abc import Iterator

from tfdoctor.base.wording import count, figure, listing, times
from tfdoctor.diagnose.compare import Matrix, Problem, Remedy, RunPair, Severity, rule
from tfdoctor.diagnose.remedies import SetVariables
from tfdoctor.diagnose.rules import NOTHING
from tfdoctor.knowledge.variables import SPEED_PREFIXES
from tfdoctor.knowledge.workloads import WORKLOADS, title_of
from tfdoctor.model.bench_figures import fastest, select, twin, why_too_busy
from tfdoctor.model.differences import (
    CPUS,
    DRIVER,
    EMULATOR,
    GOVERNOR,
    HARDWARE,
    MEMORY,
    MEMORY_LIMIT,
    PYTHON,
    Fact,
    in_words,
)
from tfdoctor.model.facts import known_or
from tfdoctor.model.measurements import UNPLACED, Measurement
from tfdoctor.model.packages import TENSORFLOW_DISTRIBUTIONS

_SPEED_PACKAGES = (*TENSORFLOW_DISTRIBUTIONS, "tensorflow-probability", "tensorflow-metal", "numpy")


@rule("compare.not-comparable", Severity.WARNING)
def not_comparable(pair: RunPair, matrix: Matrix) -> Iterator[Problem]:
    """A run was busy or interrupted, or they timed different things."""
    reasons = [] if pair.common else ["They have no case in common."]
    for name, run in pair.named:
        if run.was_interrupted:
            reasons.append(f"{name} was interrupted.")
        if why := why_too_busy(run):
            reasons.append(f"{name}'s machine was busy. {why}")
    if pair.has_other_models:
        reasons.append("They timed different models, or gave them inputs of different shapes.")
    samplers = [
        {case.variant for case in select(run.measurements, workload="hmc")} for _, run in pair.named
    ]
    if all(samplers) and samplers[0] != samplers[1]:
        reasons.append("One ran MCMC in TensorFlow Probability, and one in plain TensorFlow.")
    doctors = [run.snapshot.doctor_version for _, run in pair.named]
    if doctors[0] != doctors[1]:
        reasons.append(
            f"They were timed by tfdoctor {listing(doctors)}, whose workloads may differ."
        )
    if reasons:
        title = f"A and {pair.name} cannot be compared{' in full' if pair.common else ''}"
        fix = Remedy(
            "Run both again, to their end, with the same options and nothing else running."
        )
        yield Problem(title, reasons, fix=fix)


def _with_effects(pair: RunPair, lines: list[str]) -> list[str]:
    return [*lines, *(pair.effects()[:3] or ["No figure is clearly different for it."])]


@rule("compare.settings", Severity.INFO)
def settings(pair: RunPair, matrix: Matrix) -> Iterator[Problem]:
    """The runs differ in their settings. It says what the figures show of that."""
    changed = {
        fact.name: difference
        for fact, difference in pair.changed.items()
        if fact.kind == "variable" and fact.name.startswith(SPEED_PREFIXES)
    }
    if changed:
        undo = SetVariables(
            f"To give {pair.name} the settings of A:",
            {name: change.values[0] for name, change in changed.items()},
        )
        yield Problem(
            f"{pair.name} ran with another {listing(changed)}",
            _with_effects(pair, [in_words(change, pair.name) for change in changed.values()]),
            list(changed),
            undo,
        )


def _is_large_op(case: Measurement) -> bool:
    is_large = case.workload == "conv" or (case.workload == "matmul" and case.size >= 1024)
    return is_large and case.is_default and case.device.startswith("CPU")


@rule("compare.cpu-count", Severity.INFO)
def cpu_count(pair: RunPair, matrix: Matrix) -> Iterator[Problem]:
    """The runs could use different numbers of CPUs. It says what the figures show of that."""
    if CPUS not in pair.changed:
        return
    ours, theirs = pair.changed[CPUS].values
    evidence, culprits = [], ["cpus"]
    for name, run in pair.named:
        share = run.snapshot.allocation
        logical = known_or(run.snapshot.machine.cpu.logical, 0)
        cpus = known_or(share.cpus, logical)
        if cpus < logical:
            holder = "its affinity (taskset, or a launcher's binding)"
            if cpus != share.affinity:
                holder = "its cgroup's quota" if isinstance(share.cpu_quota, float) else "its job"
            culprits.append("affinity" if cpus == share.affinity else "allocation")
            evidence.append(f"{name} was held to {cpus} of {count(logical, 'CPU')} by {holder}.")
    if ratio := pair.ratio(large_ops := pair.where(_is_large_op)):
        evidence.append(f"In large ops, {pair.speed(ratio)}.")
    elif large_ops:
        evidence.append("Large ops are not clearly different.")
    fix = Remedy("Give more CPUs to the run that was limited.") if len(culprits) > 1 else NOTHING
    title = f"{pair.name} could use {count(int(theirs or 0), 'CPU')}, and A {ours}"
    yield Problem(title, evidence, list(dict.fromkeys(culprits)), fix)


@rule("compare.versions", Severity.INFO)
def versions(pair: RunPair, matrix: Matrix) -> Iterator[Problem]:
    """The runs differ in their packages' versions. It says what the figures show of that."""
    facts = (PYTHON, DRIVER, *(Fact(name, "package") for name in _SPEED_PACKAGES))
    if changed := [fact for fact in facts if fact in pair.changed]:
        is_alone = pair.changed.keys().isdisjoint((*HARDWARE, CPUS))
        lines = [in_words(pair.changed[fact], pair.name) for fact in changed]
        culprits = [fact.name for fact in changed]
        yield Problem(
            f"{pair.name} ran other versions of {listing(culprits)}",
            _with_effects(pair, lines) if is_alone else lines,
            culprits,
            NOTHING
            if is_alone
            else Remedy("Run both with the same versions, to compare only the machines."),
        )


@rule("compare.hardware", Severity.INFO)
def hardware(pair: RunPair, matrix: Matrix) -> Iterator[Problem]:
    """The runs differ in their hardware. It says what the figures show of that."""
    if changed := [fact for fact in (*HARDWARE, GOVERNOR, EMULATOR) if fact in pair.changed]:
        lines = [in_words(pair.changed[fact], pair.name) for fact in changed]
        yield Problem(f"{pair.name} ran on other hardware", lines, [fact.name for fact in changed])


@rule("compare.one-core", Severity.INFO)
def one_core(pair: RunPair, matrix: Matrix) -> Iterator[Problem]:
    """The figures differ in the speed of one core."""

    def is_python(case: Measurement) -> bool:
        is_plain = case.mode == "eager" and case.device == "CPU:0" and not case.details
        return is_plain and case.workload in ("simulator", "dispatch", "hmc")

    kinds = {
        "Python code": pair.where(is_python),
        "matrix products": pair.where(
            lambda case: (case.workload, case.intra_op, case.inter_op) == ("matmul", 1, 1)
        ),
    }
    ratios = {kind: ratio for kind, cases in kinds.items() if (ratio := pair.ratio(cases))}
    if ratios:
        yield Problem(
            "On one core, "
            + listing(f"{pair.speed(ratio)} in {kind}" for kind, ratio in ratios.items()),
            ["Simulators, eager mode and small ops run on one core, however many there are."],
            ["one-core-speed"],
            Remedy("Run such work on the faster core, or spread it over processes."),
        )


@rule("compare.scaling", Severity.INFO)
def scaling(pair: RunPair, matrix: Matrix) -> Iterator[Problem]:
    """The figures differ in what more cores gain."""
    lines, efficiencies = [], []
    for name, run in pair.named:
        matmuls = select(run.measurements, workload="matmul")
        products = select(matmuls, intra_op=1, inter_op=1, mode="graph", dtype="float32")
        usual = (twin(run.measurements, case, intra_op=None, inter_op=None) for case in products)
        whole = next(usual, None)
        cpu = run.snapshot.machine.cpu
        if whole is None:
            return
        larger = [case for case in select(matmuls, device="CPU:0") if not case.details]
        speed_up = fastest(larger).value / products[0].value
        cpus = known_or(run.snapshot.allocation.cpus, whole.threads)
        cores = max(1, cpus // cpu.threads_per_core)
        efficiencies.append(min(1.0, speed_up / cores))
        lines.append(f"{name}: {times(speed_up)} as fast on {count(cores, 'core')} as on one.")
    if min(efficiencies) < 0.6 * max(efficiencies):
        worse = "A" if efficiencies[0] < efficiencies[1] else pair.name
        fix = Remedy(f"On {worse}, run several smaller processes side by side.")
        yield Problem(f"{worse} gains much less from each further core", lines, ["scaling"], fix)


@rule("compare.memory", Severity.INFO)
def memory(pair: RunPair, matrix: Matrix) -> Iterator[Problem]:
    """The figures differ in the speed of memory."""
    cases = pair.where(lambda case: case.workload == "bandwidth" and case.device == "CPU:0")
    largest = sorted(cases, key=lambda both: both[0].size)[-1:]
    changed = [fact for fact in (MEMORY, MEMORY_LIMIT) if fact in pair.changed]
    sizes = [in_words(pair.changed[fact], pair.name) for fact in changed]
    if ratio := pair.ratio(largest):
        ours, theirs = largest[0]
        figures = (
            f"{figure(theirs.value)} against {figure(ours.value)} GB/s, with all of its threads."
        )
        yield Problem(f"In reading memory, {pair.speed(ratio)}", [figures, *sizes], ["memory"])
    elif sizes:
        yield Problem(f"{pair.name} has another amount of memory", sizes, ["memory"])


@rule("compare.suits", Severity.INFO)
def suits(pair: RunPair, matrix: Matrix) -> Iterator[Problem]:
    """Which machine suits which work, each at its best."""
    # Each run on its best device and setting, at the largest size that both have.
    better: dict[str, list[str]] = {"A": [], pair.name: []}
    for name, workload in WORKLOADS.items():
        if workload.kind not in ("model", "python"):
            continue
        sizes = [ours.size for ours, _ in pair.common if ours.workload == name]
        size = max(sizes, default=0) if workload.kind == "model" else workload.usual_size
        own = [
            select(run.measurements, workload=name, size=size, dtype="float32", chains=1)
            for _, run in pair.named
        ]
        placed = [[case for case in rows if case.device != UNPLACED] for rows in own]
        if sizes and all(placed):
            ours, theirs = map(fastest, placed)
            if ratio := pair.ratio([(ours, theirs)]):
                work = f"{title_of(ours)} ({times(max(ratio, 1 / ratio))})"
                better[pair.name if ratio > 1 else "A"].append(work)
    if any(not ours.task for ours, _ in pair.common):
        lines = [f"{name} suits: {'; '.join(works)}." for name, works in better.items() if works]
        title = f"Which suits which work, A or {pair.name}"
        if not lines:
            title = f"Neither A nor {pair.name} is clearly faster at its best"
            lines = ["Each was taken on its best device, mode and setting."]
        yield Problem(title, lines)
