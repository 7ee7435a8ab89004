"""A plan that a resolver has confirmed, or the lines that stand against one."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from packaging.requirements import Requirement
from packaging.version import Version

from tfdoctor.diagnose.engine import judge, new_finding
from tfdoctor.diagnose.installers.change import name_in
from tfdoctor.diagnose.plan import RULES, Choice, Problem, Remedy, Severity
from tfdoctor.diagnose.plan.asking import Asker, older_python_with_a_wheel
from tfdoctor.diagnose.plan.conflicts import conflicts_among
from tfdoctor.diagnose.plan.notes import cpu_only, cuda_by_hand, note
from tfdoctor.diagnose.plan.resolution import Resolution, resolve
from tfdoctor.knowledge.modules import package_of
from tfdoctor.model.findings import Finding, Unchecked
from tfdoctor.model.packages import normalised
from tfdoctor.model.resolving import NoSolution, Question
from tfdoctor.model.steps import TRAINING
from tfdoctor.model.wishes import Wish

_CONFLICT = RULES.declare(
    "plan.conflict",
    Severity.ERROR,
    "Some of the requirements cannot be met, alone or together.\n\nIt names the fewest lines that "
    "clash, and the nearest release that ends it. It is also an error if they would install, but "
    "the matrix knows that TensorFlow does not work with them.",
)
_NO_WHEEL = RULES.declare(
    "plan.no-wheel",
    Severity.WARNING,
    "A release has wheels for other Pythons or systems, but none for this one, so pip would "
    "compile it. That takes long, and often fails for an old release.\n\nOr a line names a "
    "module in place of its package, as `sklearn` does.",
)
_OUT_OF_STEP = RULES.declare(
    "plan.out-of-step",
    Severity.WARNING,
    "The requirements hold a companion at a release that was not made for this TensorFlow.",
    Remedy("Loosen its line or TensorFlow's, or try it with `tfdoctor check` once installed."),
)
_ONLY_SOURCE = "it has no wheel, and `plan` builds no source package"


@dataclass
class Answer:
    requirements: list[str] = field(default_factory=list)
    distribution: str = "tensorflow"
    findings: list[Finding] = field(default_factory=list)
    unknown: list[Unchecked] = field(default_factory=list)
    is_resolved: bool = False


def resolved_answer(wishes: Sequence[Wish], choice: Choice, asker: Asker) -> Answer:
    """`wishes` call every distribution of TensorFlow `tensorflow`."""
    try:
        resolution = resolve(wishes, choice, asker)
    except NoSolution:
        problems = conflicts_among(wishes, asker)
        return Answer(findings=[new_finding(_CONFLICT, problem) for problem in problems])
    tensorflow = resolution.versions["tensorflow"]
    exact = [Requirement(f"{choice.asked_name}=={tensorflow}")]
    chosen = Choice(exact, choice.snapshot, asker.matrix, is_resolved=True)
    answer = Answer(findings=[*judge([cpu_only, cuda_by_hand], chosen, asker.matrix).findings])
    pins = _pins(wishes, resolution, asker)
    extras = {
        extra for wish in wishes if wish.name == "tensorflow" for extra in wish.requirement.extras
    }
    if chosen.reaches_gpu and tensorflow in asker.matrix.cuda_extra.tensorflow:
        extras.add(asker.matrix.cuda_extra.name)
    sources = _confirm(answer, choice.asked_name, sorted(extras), tensorflow, pins, asker)
    answer.findings += _remarks(wishes, resolution, choice.asked_name, answer.distribution, asker)
    if chosen.fit is None:
        answer.unknown.append(Unchecked(f"TensorFlow {tensorflow}", "it is not in the matrix"))
    for name, version in sources.items():
        answer.is_resolved = False
        answer.unknown.append(Unchecked(f"what {name} {version} needs", _ONLY_SOURCE))
        answer.findings += _compiled_here(name, version, wishes, asker)
    return answer


def _pins(wishes: Sequence[Wish], resolution: Resolution, asker: Asker) -> list[str]:
    """All but TensorFlow's. With a date, every package, or the installer would take today's."""
    versions = resolution.versions
    pins = {
        wish.name: wish.spelled(f"=={versions[wish.name]}")
        for wish in wishes
        if wish.name in versions
    }
    limits = asker.matrix.limits_of(
        max(Version(versions["tensorflow"]), asker.matrix.oldest_tensorflow)
    )
    undeclared = [
        name for name, limit in limits.items() if limit.undeclared or limit.breaks == TRAINING
    ]
    for name in versions if asker.as_of else [*resolution.added, *undeclared]:
        if name in versions:
            pins.setdefault(name, f"{name}=={versions[name]}")
    return [pin for name, pin in pins.items() if name != "tensorflow"]


def _confirm(
    answer: Answer,
    asked: str,
    extras: Sequence[str],
    tensorflow: str,
    pins: Sequence[str],
    asker: Asker,
) -> dict[str, str]:
    """Resolves the very lines that are printed, as an installer will get them.

    Returns the versions of the packages that have no wheel.
    """
    plain = f"tensorflow=={tensorflow}"
    firsts = [f"tensorflow[{','.join(extras)}]=={tensorflow}"] if extras else []
    if asked != "tensorflow":
        firsts = [f"{asked}=={tensorflow}"]
    answer.requirements = [plain, *pins]
    for first in (*firsts, plain):
        try:
            versions, unbuilt = asker.resolver.resolve_exactly(
                Question([first, *pins], asker.python)
            )
        except NoSolution:
            continue
        name = normalised(Requirement(first).name)
        if name != "tensorflow" and "tensorflow" in versions:
            continue  # Some package would install that over it.
        if extras and first == plain and asked == "tensorflow":
            answer.unknown.append(
                Unchecked(firsts[0], "it does not resolve, so install CUDA yourself")
            )
        answer.requirements[0], answer.distribution, answer.is_resolved = first, name, True
        return {name: versions[name] for name in unbuilt if name in versions}
    answer.unknown.append(
        Unchecked("these lines as they stand", "they resolve only as of that date")
    )
    return {}


def _remarks(
    wishes: Sequence[Wish], resolution: Resolution, asked: str, distribution: str, asker: Asker
) -> Iterator[Finding]:
    versions = resolution.versions
    for name in resolution.out_of_step:
        title = f"{name} {versions[name]} was not made for TensorFlow {versions['tensorflow']}"
        evidence = ["They install together, but it may not import."]
        yield new_finding(
            _OUT_OF_STEP, Problem(title, evidence, [name], location=_place_of(name, wishes))
        )
    for companion in filter(None, map(asker.matrix.companion, versions)):
        if companion.note:
            yield new_finding(
                note,
                Problem(f"A note on {companion.package}", [companion.note], [companion.package]),
            )
    if distribution != asked:
        why = "Another package asks for `tensorflow`, or there is no such release."
        yield new_finding(note, Problem(f"{asked} cannot be used", [why], [asked]))


def _compiled_here(
    name: str, version: str, wishes: Sequence[Wish], asker: Asker
) -> Iterator[Finding]:
    if (package := package_of(name)) and name_in(package) != name:
        title = f"{name} is the name of a module, and its package is {name_in(package)}"
        evidence = [f"What the index has as {name} has no wheel, and may only fail."]
        fix = Remedy(f"Write {package} in its place.")
        yield new_finding(
            _NO_WHEEL, Problem(title, evidence, [name], fix, location=_place_of(name, wishes))
        )
        return
    newer = asker.resolver.upload(f"{name}>{version}", asker.python, oldest=True, only_wheels=True)
    if python := older_python_with_a_wheel(f"{name}=={version}", asker.python, asker.resolver):
        advice = f"Use Python {python}" + (f", or {name} {newer.version}." if newer else ".")
        title = f"{name} {version} has no wheel for this Python"
        problem = Problem(
            title,
            ["pip would compile it, which may fail."],
            [name],
            Remedy(advice),
            location=_place_of(name, wishes),
        )
        yield new_finding(_NO_WHEEL, problem)


def _place_of(name: str, wishes: Sequence[Wish]) -> str | None:
    return next((wish.place for wish in wishes if wish.name == name), None)
