"""The screens of `check` and `snapshot`."""

from typing import get_args

from tfdoctor.base.wording import count, listing, node_names, quote
from tfdoctor.model.facts import Unknown, known
from tfdoctor.model.findings import Finding, Report, Severity, reaches
from tfdoctor.model.snapshot import Snapshot
from tfdoctor.model.steps import TRAINING
from tfdoctor.report.areas import TENSORFLOW, Area, Status, add_facts, areas_of
from tfdoctor.report.findings import add_finding, add_ignored, add_unknown, tally, target_screen
from tfdoctor.report.screen import STATUS_STYLES, Screen

_ENDINGS = {
    "passed": "exited with 0",
    "failed": "failed",
    "computing": "was still computing",
    "idle": "was sitting idle",
}
_IMPORT_ENDINGS = {"passed": "can be imported", "failed": "did not import", "untried": "not tried"}


def snapshot_screen(snapshot: Snapshot) -> Screen:
    screen = target_screen("snapshot", snapshot)
    add_facts(screen, snapshot, areas_of(snapshot))
    return screen


def check_screen(report: Report) -> Screen:
    policy = f"; policy {report.policy}" if report.policy else ""
    screen = target_screen("check", report.snapshot, report.matrix_date + policy)
    summaries = {area: area.summary(report.snapshot) for area in areas_of(report.snapshot)}
    for area, summary in summaries.items():
        status = _status(area, summary.status, report)
        labels = [(f"{status:<9}", STATUS_STYLES[status]), (f"{area.name:<12}", "")]
        screen.labelled(labels, summary.text)
    if (users_code := _users_code(report)) is not None:
        status, text = users_code
        screen.labelled([(f"{status:<9}", STATUS_STYLES[status]), ("Your code   ", "")], text)
    for finding in report.findings:
        add_finding(screen, finding)
    add_unknown(screen, "Not checked", report.unknown)
    add_ignored(screen, report.ignored)
    is_broken = any(summary.status == "error" for summary in summaries.values())
    subject = f"{verdict_on(report)}{_on_hardware(report)}{_on_users_code(report)}"
    verdict = f"{subject}: {tally(report.findings)}."
    if is_broken and not reaches(report.findings, Severity.ERROR):
        verdict += " An error above is not counted: its rule was ignored, waived or made milder."
    screen.gap()
    if (environment := report.snapshot.environment).live.has_trained and not environment.program:
        screen.paragraph("It fitted a small model. `tfdoctor check -- CMD` tries your own program.")
    effects = (effect for finding in report.findings for effect in finding.effects)
    if any(effect.rule == "program.failed" for effect in effects):
        screen.paragraph("That fix is untried. `tfdoctor fix -- CMD` searches for a proven one.")
    screen.paragraph(verdict, style="bold")
    return screen


def _status(area: Area, own: Status, report: Report) -> str:
    statuses = {own} | {
        finding.severity.value
        for finding in report.findings
        if finding.rule.partition(".")[0] in area.rule_areas
        and not finding.nodes
        and not _is_about_users_code(finding)
    }
    return min(statuses, key=get_args(Status).index)


def verdict_on(report: Report) -> str:
    environment, live = report.snapshot.environment, report.snapshot.environment.live
    attempt, devices = live.tensorflow, live.working_devices
    if environment.tensorflow.location is None:
        return "TensorFlow is not installed"
    if environment.interpreter is None:
        return "Judged from a captured machine, without its software"
    if isinstance(attempt, Unknown):
        return "Judged from files, without running TensorFlow"
    if attempt.failure is not None and attempt.failure.how == "timed-out":
        return "Could not tell whether TensorFlow works"
    if not devices:
        is_broken = TENSORFLOW.summary(report.snapshot).status == "error"
        return "TensorFlow does not work" if is_broken else "TensorFlow imports"
    strays = (finding for finding in report.findings if finding.rule == "python.shadowing-file")
    if reaches(strays, Severity.ERROR):
        return "TensorFlow works, but not from this folder"
    failed = [step for device in known(live.devices) for step in device.failed_ops]
    if any(step.op == TRAINING for step in failed) and "keras" not in live.failed_imports:
        return "TensorFlow computes, but cannot train"
    if live.failed_imports:
        broken = ("tf.keras" if module == "keras" else module for module in live.failed_imports)
        return f"TensorFlow computes, but {listing(broken)} cannot be used"
    if failed:
        where = "GPU" if live.failed_gpu_ops else "CPU"
        return f"TensorFlow computes, but some ops fail on the {where}"
    if live.without_host_site and live.without_host_site.failure:
        return "TensorFlow works, but only with packages from your home folder"
    gpus = sum(device.is_gpu for device in devices)
    place = f"on {count(gpus, 'GPU')}" if gpus else "on the CPU only"
    # An older snapshot has no training step.
    return f"TensorFlow {'works' if live.has_trained else 'computes'}, {place}"


def _on_hardware(report: Report) -> str:
    if not report.hardware:
        return ""
    errors = (finding for finding in report.findings if finding.severity is Severity.ERROR)
    if stopped := [name for error in errors for name in error.nodes]:
        return f", but it does not pass on {node_names(stopped)}"
    return f"; nothing known stops it on {node_names(report.hardware)}"


def _is_about_users_code(finding: Finding) -> bool:
    return finding.rule.startswith("program.") or finding.rule == "import.package-failed"


def _users_code(report: Report) -> tuple[str, str] | None:
    """The status, and what was run besides TensorFlow and its companions."""
    environment = report.snapshot.environment
    by_ending: dict[str, list[str]] = {}
    for dependent in environment.dependents:
        ending = dependent.run.ending if dependent.run else "untried"
        by_ending.setdefault(ending, []).append(dependent.module)
    parts = [
        f"{listing(modules)} {_IMPORT_ENDINGS[ending]}" for ending, modules in by_ending.items()
    ]
    statuses: set[str] = {"ok"}
    for finding in filter(_is_about_users_code, report.findings):
        statuses.add(finding.severity.value)
    if "untried" in by_ending:
        statuses.add("unknown")
    if "failed" in by_ending:
        is_named = any(
            d.is_named and d.module in by_ending["failed"] for d in environment.dependents
        )
        statuses.add("error" if is_named else "warning")
    if run := environment.program:
        shown = quote(environment.os.shell.command(run.command))
        parts.insert(0, f"`{shown}` {_ENDINGS[run.ending]} after {run.seconds:.0f} s")
        statuses.add("error" if run.failure else "ok" if run.ending == "passed" else "info")
    return (min(statuses, key=get_args(Status).index), "; ".join(parts)) if parts else None


def _on_users_code(report: Report) -> str:
    environment = report.snapshot.environment
    clauses = []
    if run := environment.program:
        clauses.append(f"your command {_ENDINGS[run.ending]}")
    elif failed := [
        dependent.module
        for dependent in environment.dependents
        if dependent.run and dependent.run.failure
    ]:
        clauses.append(f"{listing(failed)} cannot be imported")
    if backend := environment.other_keras_backend:
        clauses.append(f"Keras runs on {backend[1]} for {backend[0]}")
    return "".join(f"; {clause}" for clause in clauses)
