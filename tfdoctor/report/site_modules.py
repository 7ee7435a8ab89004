"""The screen of `check --module`."""

from tfdoctor.base.wording import count
from tfdoctor.model.findings import Severity, fails, most_severe
from tfdoctor.model.site_modules import ModuleResult, ModulesReport
from tfdoctor.report.check import verdict_on
from tfdoctor.report.findings import add_finding, add_ignored, add_unknown, tally
from tfdoctor.report.screen import STATUS_STYLES, Screen


def modules_screen(report: ModulesReport, fail_on: str) -> Screen:
    screen = Screen()
    screen.paragraph(f"tfdoctor check: {count(len(report.modules), 'module')}", style="bold")
    screen.gap()
    for module in report.modules:
        status = _status(module)
        screen.labelled([(f"{status:<9}", STATUS_STYLES[status])], _summary(module))
    for finding in report.findings:
        add_finding(screen, finding)
    add_unknown(screen, "Not checked", report.unknown)
    reports = (module.report for module in report.modules if module.report)
    add_ignored(screen, list(dict.fromkeys(entry for own in reports for entry in own.ignored)))
    screen.gap()
    passed = sum(not fails(module.findings, fail_on) for module in report.modules)
    total = count(len(report.modules), "module")
    screen.paragraph(f"{passed} of {total} passed: {tally(report.findings)}.", style="bold")
    return screen


def _status(module: ModuleResult) -> str:
    worst = most_severe([Severity.INFO, *(finding.severity for finding in module.findings)])
    if worst is not Severity.INFO:
        return str(worst.value)
    was_run = module.report and module.report.snapshot.environment.live.imported("tensorflow")
    return "ok" if was_run else "unknown"


def _summary(module: ModuleResult) -> str:
    if module.report is None:
        return f"{module.name}: {module.findings[0].title}"
    environment = module.report.snapshot.environment
    parts = filter(None, [environment.tensorflow_if_known, f"Python {environment.python.version}"])
    return f"{module.name}: {verdict_on(module.report)} ({', '.join(map(str, parts))})"
