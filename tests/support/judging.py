"""One thin function for each kind of judgement. Tests reach the rules through these."""

import io
from pathlib import Path

from tfdoctor.collect.checkout import read_checkout
from tfdoctor.collect.log_file import read_log
from tfdoctor.collect.policy_file import load_policy
from tfdoctor.collect.scale.training import Training
from tfdoctor.collect.tune.knobs import AS_IT_IS, knobs_for
from tfdoctor.collect.tune.outcome import outcome
from tfdoctor.collect.tune.runs import Goal, RanOutOfTime
from tfdoctor.collect.tune.tuner import Tuner
from tfdoctor.commands.plan import plan_project, read_wishes
from tfdoctor.commands.scale import read_scaling
from tfdoctor.diagnose import bench
from tfdoctor.diagnose.check.verdict import diagnose
from tfdoctor.diagnose.cluster.merger import Merger
from tfdoctor.diagnose.compare.comparison import compare_runs
from tfdoctor.diagnose.engine import judge
from tfdoctor.diagnose.explain.explanation import explain_log
from tfdoctor.diagnose.plan.verdict import make_plan
from tfdoctor.diagnose.policy.gate import Gate
from tfdoctor.diagnose.registry import rule_ids
from tfdoctor.diagnose.scale import judge_scaling
from tfdoctor.diagnose.tune import judge_tuning
from tfdoctor.diagnose.watch.verdict import judge_trace
from tfdoctor.knowledge.matrix.load import shipped_matrix
from tfdoctor.model.cluster import Node, Visit
from tfdoctor.model.findings import Severity
from tfdoctor.model.policy import Policy, parse_requirement
from tfdoctor.model.tuning import FirstRun
from tfdoctor.model.wishes import Wishes


def report_on(snapshot, matrix=None):
    """`check`."""
    return diagnose(snapshot, matrix or shipped_matrix())


def gated(snapshot, *required, policy=None, timings=None, nodes=()):
    """The findings of `check` with --require, --policy and --hardware."""
    gate = Gate(policy or Policy(), also_required=list(map(parse_requirement, required)))
    return gate.judge(snapshot, shipped_matrix(), timings, nodes).findings


def policy_of(text, name="tfdoctor.toml", encoding="utf-8"):
    Path(name).write_bytes(text.encode(encoding))
    return load_policy(Path(name), rule_ids())


def explained(log, snapshot=None, name="log", policy=None):
    """`explain`, on text or bytes."""
    data = log if isinstance(log, bytes) else log.encode()
    return explain_log(
        read_log(io.BufferedReader(io.BytesIO(data)), name),
        shipped_matrix(),
        snapshot and (lambda: snapshot),
        policy=policy or Policy(),
    )


def plan(snapshot, *packages):
    """`plan`."""
    wishes, _ = read_wishes(packages, [], shipped_matrix())
    return make_plan(wishes, snapshot, shipped_matrix())


def plan_for_files(files, snapshot):
    """`plan project/`, with each of `files` as text or bytes."""
    for name, content in files.items():
        file = Path("project", name)
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(content if isinstance(content, bytes) else content.encode())
    return plan_project(read_checkout(Path("project")), Wishes(), snapshot, shipped_matrix())


def advice_for(result):
    """The findings of `bench`."""
    return judge(bench.RULES.all(), result, shipped_matrix(), result.snapshot).findings


def compared(*runs, names="ab", most_percent=None):
    """`compare`, on snapshots or bench results."""
    return compare_runs(list(zip(names, runs, strict=True)), shipped_matrix(), most_percent)


def verdict_on(trace):
    """`watch`: the trace with its findings."""
    return judge_trace(trace, shipped_matrix())


def merged(snapshots=(), timings=None, unreached=(), refused=0, baseline=None, policy=None):
    """`cluster`, on nodes n0, n1 and so on. `unreached` has the statuses of further nodes."""
    merger = Merger(Gate(policy or Policy()), shipped_matrix(), baseline)
    for index, snapshot in enumerate(snapshots):
        merger.add(Visit(Node(f"n{index}", "checked"), snapshot, timings and timings[index]))
    for index, status in enumerate(unreached, len(snapshots)):
        merger.add(Visit(Node(f"n{index}", status, f"it is {status}")))
    for index in range(refused):
        merger.add(Visit(Node(f"r{index}", "failed", "Slurm says: No", was_refused=True)))
    return merger.report()


def scaling_in(*logs, skipped=2, workers=(), batch=None):
    """`scale --log`, on texts or bytes."""
    files = [Path(f"{number}.log") for number in range(len(logs))]
    for file, log in zip(files, logs, strict=True):
        file.write_bytes(log if isinstance(log, bytes) else log.encode())
    return read_scaling(files, skipped, workers, batch)


def scaling_with(python):
    """`scale`, on one worker of that Python."""
    training = Training(None, [python], "small", batch=32, threads=1, limit=60)
    return judge_scaling(*training.measure([1], ["mirrored"], lambda *_: None), shipped_matrix())


def tuned(snapshot, seconds, generator, noise=0.03, budget=10**6, seen=None):
    """The search of `tune` and each run's time, on a script that takes `seconds(change)`."""
    runs = []

    def run(change, limit):
        took = seconds(change) * generator.lognormvariate(0, noise)
        runs.append(min(took, limit))
        if took > limit:
            raise RanOutOfTime("it was stopped")
        return took

    first = run(AS_IT_IS, budget)
    knobs = knobs_for(snapshot, seen or FirstRun())
    tuner = Tuner(knobs, run, Goal(), budget - first, first, clock=lambda: sum(runs))
    tuner.tune()
    return tuner, runs


def tuning_result(tuner, snapshot, command=("train",)):
    """What `tune` makes of that search."""
    return judge_tuning(outcome(tuner, command, snapshot), shipped_matrix())


def rules_fired(snapshot):
    return [finding.rule for finding in report_on(snapshot).findings]


def alarms(snapshot):
    return alarms_among(report_on(snapshot).findings)


def alarms_among(findings):
    return [finding.rule for finding in findings if finding.severity is not Severity.INFO]


def errors(findings):
    return [finding.rule for finding in findings if finding.severity is Severity.ERROR]
