"""The screens of `check` and `snapshot`."""

from typing import get_args

from tfdoctor.base.wording import count, listing, node_names
from tfdoctor.model.facts import Unknown, known
from tfdoctor.model.findings import Report, Severity, reaches
from tfdoctor.model.snapshot import Snapshot
from tfdoctor.model.steps import TRAINING
from tfdoctor.report.areas import AREAS, TENSORFLOW, Area, Status, add_facts
from tfdoctor.report.findings import add_finding, add_ignored, add_unknown, tally, target_screen
from tfdoctor.report.screen import STATUS_STYLES, Screen


def snapshot_screen(snapshot: Snapshot) -> Screen:
    screen = target_screen("snapshot", snapshot)
    add_facts(screen, snapshot, AREAS)
    return screen


def check_screen(report: Report) -> Screen:
    policy = f"; policy {report.policy}" if report.policy else ""
    screen = target_screen("check", report.snapshot, report.matrix_date + policy)
    summaries = {area: area.summary(report.snapshot) for area in AREAS}
    for area, summary in summaries.items():
        status = _status(area, summary.status, report)
        labels = [(f"{status:<9}", STATUS_STYLES[status]), (f"{area.name:<12}", "")]
        screen.labelled(labels, summary.text)
    for finding in report.findings:
        add_finding(screen, finding)
    add_unknown(screen, "Not checked", report.unknown)
    add_ignored(screen, report.ignored)
    is_broken = any(summary.status == "error" for summary in summaries.values())
    verdict = f"{_verdict(report)}{_on_hardware(report)}: {tally(report.findings)}."
    if is_broken and not reaches(report.findings, Severity.ERROR):
        verdict += " The rule for that was left out, waived or made milder."
    screen.heading(verdict)
    return screen


def _status(area: Area, own: Status, report: Report) -> str:
    statuses = {own} | {
        finding.severity.value
        for finding in report.findings
        if finding.rule.partition(".")[0] in area.rule_areas and not finding.nodes
    }
    return min(statuses, key=get_args(Status).index)


def _verdict(report: Report) -> str:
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
    if live.failed_imports:
        broken = ("tf.keras" if module == "keras" else module for module in live.failed_imports)
        return f"TensorFlow computes, but {listing(broken)} cannot be used"
    failed = [step for device in known(live.devices) for step in device.failed_ops]
    if any(step.op == TRAINING for step in failed):
        return "TensorFlow computes, but cannot train"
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
