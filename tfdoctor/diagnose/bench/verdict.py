"""All the advice on a run, in the order in which it is shown."""

from msgspec.structs import replace

from tfdoctor.diagnose.bench import conditions, device_and_mode, rebuild, settings, shapes
from tfdoctor.diagnose.bench.conditions import why_it_failed
from tfdoctor.diagnose.engine import diagnose
from tfdoctor.knowledge.matrix.query import Matrix
from tfdoctor.model.findings import Finding, Severity, Unchecked
from tfdoctor.model.measurements import BenchResult


def advise(result: BenchResult, matrix: Matrix) -> list[Finding]:
    measurements, snapshot = result.measurements, result.snapshot
    tensorflow = snapshot.environment.tensorflow_if_known
    xla_option = matrix.xla_option(tensorflow.version if tensorflow else None)
    return [
        *conditions.of_run(result),
        *device_and_mode.advise_device_and_mode(measurements, xla_option),
        *device_and_mode.crossovers(measurements),
        *settings.threads(measurements, snapshot),
        *settings.processes(measurements),
        *settings.onednn(measurements, snapshot),
        *shapes.precision(measurements),
        *shapes.batches(measurements),
        *rebuild.advise_rebuild(result, matrix, xla_option),
    ]


def judge_bench(result: BenchResult, matrix: Matrix) -> BenchResult:
    check = diagnose(result.snapshot, matrix)
    alarms = tuple(one for one in check.findings if one.severity is not Severity.INFO)
    failed = [Unchecked(str(case), why_it_failed(case)) for case in result.failures]
    result = replace(result, findings=alarms, unknown=(*result.unknown, *failed))
    findings = [*alarms, *advise(result, matrix)]
    return replace(result, findings=tuple(sorted(findings, key=lambda one: one.severity.rank)))
