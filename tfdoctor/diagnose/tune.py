"""Turns a tuner's runs into advice."""

import shlex
import shutil
import statistics
from collections.abc import Iterator, Sequence

from tfdoctor.base.privacy import scrub, scrub_command
from tfdoctor.base.wording import count, figure, times
from tfdoctor.collect.tune.knobs import AS_IT_IS, Change
from tfdoctor.collect.tune.tuner import FEWEST_PAIRS, LEAST_GAIN, Tuner
from tfdoctor.diagnose.remedies import Run, SetVariables
from tfdoctor.knowledge.variables import ONEDNN_SWITCH
from tfdoctor.model.bench_figures import advice
from tfdoctor.model.findings import Finding, Fix, Unchecked
from tfdoctor.model.snapshot import Snapshot
from tfdoctor.model.tuning import Trial, TuneResult
from tfdoctor.model.usable import usable_cpus

_ROUNDS_DIFFERENTLY = (ONEDNN_SWITCH, "TF_XLA_FLAGS", "CUDA_VISIBLE_DEVICES")


def outcome(tuner: Tuner, command: Sequence[str], snapshot: Snapshot) -> TuneResult:
    words = scrub_command(command)
    ours, usual = (tuple(pair[side] for pair in tuner.pairs) for side in (0, 1))
    winner = _trial(tuner.best, ours) if tuner.gain else None
    findings = _winner(tuner, winner, usual, words, snapshot) if winner else [_no_winner(tuner)]
    return TuneResult(
        findings=tuple(findings),
        unknown=tuple(_unknown(tuner, snapshot)),
        command=words,
        goal=scrub(str(tuner.goal)),
        winner=winner,
        default_values=usual,
        gain=tuner.gain,
        trials=tuple(
            _trial(change, tuner.values.get(change, ()), tuner.dropped.get(change))
            for change in tuner.values | tuner.dropped
        ),
    )


def _trial(change: Change, values: Sequence[float], dropped: str | None = None) -> Trial:
    variables = {name: scrub(value) for name, value in change.variables}
    return Trial(variables, change.prefix, tuple(values), dropped)


def _winner(
    tuner: Tuner, winner: Trial, usual: Sequence[float], words: Sequence[str], snapshot: Snapshot
) -> Iterator[Finding]:
    medians = (figure(statistics.median(values)) for values in (winner.values, usual))
    evidence = [f"{' against '.join(medians)}, in {count(len(usual), 'fresh pair')} of runs."]
    if not winner.variables.keys().isdisjoint(_ROUNDS_DIFFERENTLY):
        evidence.append("Results may round differently.")
    exports = SetVariables("", winner.variables).commands(snapshot.environment)
    run = Run("", [*winner.prefix, *words]).commands(snapshot.environment)
    yield advice(
        "tune.settings",
        f"These settings make it {times(tuner.gain or 1)} as fast",
        evidence,
        Fix("In your shell:", (*exports, *run)),
        [*winner.variables, *winner.prefix[:1]],
    )
    if snapshot.environment.os.family == "Linux":
        cpus = usable_cpus(snapshot)
        job = [f"#SBATCH --cpus-per-task={cpus}", *exports, shlex.join([*winner.prefix, *words])]
        yield advice(
            "tune.slurm",
            "The same in a Slurm script",
            [f"They were measured on {count(cpus, 'CPU')}, and may not suit another number."],
            Fix("After your other #SBATCH lines:", tuple(job)),
        )


def _no_winner(tuner: Tuner) -> Finding:
    tried = count(len((tuner.values | tuner.dropped).keys() - {AS_IT_IS}), "other setting")
    is_open = tuner.best != AS_IT_IS and tuner.best not in tuner.dropped
    is_open = is_open and (
        len(tuner.pairs) < FEWEST_PAIRS or statistics.median(tuner.gains) >= LEAST_GAIN**2
    )
    if is_open or tuner.was_cut_short:
        why = "one seemed faster, but fresh runs did not settle it" if is_open else "time ran out"
        fix = Fix("Allow a larger --budget, shorten the script, or use a quieter machine.")
        if tuner.was_interrupted:
            why, fix = "it was interrupted", Fix("Let it finish, or give it a smaller --budget.")
        evidence = [f"It tried {tried}; {why}."]
        return advice("tune.undecided", "No setting is clearly faster so far", evidence, fix)
    fix = Fix("Change nothing. `tfdoctor watch` says whether an edit of the script would help.")
    evidence = [f"It tried {tried}, and none was clearly {LEAST_GAIN - 1:.0%} faster."]
    return advice("tune.default", "The default is already best", evidence, fix)


def _unknown(tuner: Tuner, snapshot: Snapshot) -> Iterator[Unchecked]:
    if tuner.was_cut_short:
        yield Unchecked("further settings", "the search was stopped before its end")
    if snapshot.machine.cpu.has_several_numa_nodes and not shutil.which("numactl"):
        yield Unchecked("NUMA binding", "there is no `numactl`")
