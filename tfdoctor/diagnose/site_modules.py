"""Merges the checks of a site's modules."""

from collections.abc import Sequence

from msgspec.structs import replace

from tfdoctor.base.wording import count, listing, quote
from tfdoctor.diagnose.check.python.modules import other_version
from tfdoctor.diagnose.engine import in_order, new_finding
from tfdoctor.diagnose.policy.muting import UNUSED_WAIVER
from tfdoctor.diagnose.remedies import Remedy
from tfdoctor.diagnose.rules import Problem, RuleSet
from tfdoctor.model.facts import known_or
from tfdoctor.model.findings import Finding, Report, Severity, Unchecked
from tfdoctor.model.site_modules import ModuleResult, ModulesReport

RULES = RuleSet[None](__name__, "check")
_UNUSABLE = RULES.declare(
    "module.unusable",
    Severity.ERROR,
    "A module of `--module` does not load, or no Python starts once it is loaded.",
    Remedy("Load what it needs, unload what conflicts with it, or mend its modulefile."),
)
_WITHOUT_TENSORFLOW = RULES.declare(
    "module.without-tensorflow",
    Severity.ERROR,
    "A module is named for TensorFlow, but Python finds the same TensorFlow without it.\n\n"
    "So the check says nothing about the module's own.",
    Remedy("Deactivate your environment, run `module purge`, and check again. Or mend its paths."),
)
_MOST_NAMED = 2


def unusable(name: str, what: str, why: str) -> ModuleResult:
    return ModuleResult(name, (new_finding(_UNUSABLE, Problem(what, [quote(why)], [name])),))


def checked(name: str, report: Report, tensorflow_without_it: str | None) -> ModuleResult:
    findings = list(report.findings)
    location = known_or(report.snapshot.environment.tensorflow.location, None)
    if "tensorflow" in name.lower() and location and location == tensorflow_without_it:
        evidence = [f"With it and without it, Python finds {location}."]
        problem = Problem("Loading it does not change which TensorFlow runs", evidence, [name])
        # That TensorFlow's version says nothing about the module.
        findings = [own for own in findings if own.rule != other_version.id]
        findings.append(new_finding(_WITHOUT_TENSORFLOW, problem))
    return ModuleResult(name, in_order(findings), report)


def merge_modules(results: Sequence[ModuleResult]) -> ModulesReport:
    names_by_finding: dict[Finding, list[str]] = {}
    names_by_gap: dict[Unchecked, list[str]] = {}
    for result in results:
        for finding in result.findings:
            names_by_finding.setdefault(finding, []).append(result.name)
        for gap in result.report.unknown if result.report else ():
            names_by_gap.setdefault(gap, []).append(result.name)
    judged = sum(result.report is not None for result in results)
    findings = [
        replace(finding, title=f"{_named(names)}: {finding.title}")
        for finding, names in names_by_finding.items()
        if finding.rule != UNUSED_WAIVER.id or len(names) == judged
    ]
    unknown = (
        Unchecked(f"{gap.what} in {_named(own)}", gap.why) for gap, own in names_by_gap.items()
    )
    return ModulesReport(
        findings=in_order(findings), unknown=tuple(unknown), modules=tuple(results)
    )


def _named(names: Sequence[str]) -> str:
    if len(names) <= _MOST_NAMED:
        return listing(names)
    return f"{names[0]} and {count(len(names) - 1, 'other module')}"
