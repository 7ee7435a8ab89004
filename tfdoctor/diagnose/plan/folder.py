"""Which releases have the names that a project's code uses."""

from collections.abc import Iterator, Sequence

from tfdoctor.base.wording import count, listing
from tfdoctor.diagnose.engine import new_finding
from tfdoctor.diagnose.names.project import Demand, Fit, ProjectFit
from tfdoctor.diagnose.plan import RULES, Problem, Remedy, Severity
from tfdoctor.knowledge.names.history import of_name, spelled_alike
from tfdoctor.knowledge.names.libraries import TENSORFLOW_FAMILY
from tfdoctor.knowledge.names.spelling import as_written
from tfdoctor.model.findings import Finding
from tfdoctor.model.project_code import ProjectCode

_NAMES = RULES.declare(
    "plan.names",
    Severity.INFO,
    "The releases of a library that have every name which the project's code uses.\n\n"
    "A name may be there and behave differently, so only a run shows that the code works.",
    Remedy("A name may behave differently there. Only a run shows that the code works."),
)
_NAMES_CLASH = RULES.declare(
    "plan.names-clash",
    Severity.WARNING,
    "No one release has every name that the project's code uses. The plan takes the best.",
    Remedy("Port those lines, or name only the folders that you will run."),
)
_NO_SUCH_NAME = RULES.declare(
    "plan.no-such-name",
    Severity.WARNING,
    "The project's code uses a name that no release in the index of names has.",
    Remedy("Correct that line, unless it is for a release from outside the index."),
)
_MOST_NAMED = 3


def on_its_names(fit: ProjectFit, code: ProjectCode) -> list[Finding]:
    told = [own for name, own in fit.fits.items() if _is_worth_telling(name, own, fit)]
    told.sort(key=lambda own: own.library.name != "tensorflow")
    return [*(_finding(own, code) for own in told), *_unknown_names(fit)]


def _is_worth_telling(name: str, own: Fit, fit: ProjectFit) -> bool:
    """Of the others, only a limit that a new install would meet."""
    if name == "keras":
        return bool(own.unmet) and not fit.fits["tensorflow"].unmet
    return name in TENSORFLOW_FAMILY or bool(own.unmet) or own.beyond(1) is not None


def _finding(fit: Fit, code: ProjectCode) -> Finding:
    library, releases = fit.library, fit.library.spelled(fit.releases)
    evidence = [f"It uses {count(len(fit.demands), 'name')} of it, in {count(code.files, 'file')}."]
    for release, lacking in filter(None, map(fit.beyond, (1, -1))):
        evidence += [f"{release} lacks {_some(lacking)}."] if lacking else []
    if library.name == "tensorflow":
        oldest, newest = fit.run[-1].pythons
        evidence.append(f"TensorFlow {fit.run[-1]} is for Python {oldest} to {newest}.")
    if not fit.unmet:
        title = f"{library} {releases}: every name that the code uses is there"
        return new_finding(_NAMES, Problem(title, evidence, [library.name]))
    first = fit.unmet[0]
    evidence.insert(1, f"{fit.run[-1]} lacks {_some(fit.unmet)}.")
    evidence.append(f"{as_written(first.name)} is in {library.spelled(first.having)}.")
    title = f"No {library} has every name that the code uses; {releases} comes nearest"
    return new_finding(_NAMES_CLASH, Problem(title, evidence, [library.name], location=first.place))


def _some(demands: Sequence[Demand]) -> str:
    named = [f"{as_written(own.name)} ({own.place}{_moved(own)})" for own in demands]
    return listing(named, _MOST_NAMED)


def _moved(demand: Demand) -> str:
    history = of_name(demand.name)
    return f"; also {as_written(history.moved_to)}" if history and history.moved_to else ""


def _unknown_names(fit: ProjectFit) -> Iterator[Finding]:
    own = [pair for pair in fit.nowhere.values() if pair[0].library.name in TENSORFLOW_FAMILY]
    for history, place in own[:_MOST_NAMED]:
        library, near = history.library, spelled_alike(history)
        title = f"No {library} from {library.spelled(library.all)} has {as_written(history.name)}"
        evidence = [f"At {place}.", *([f"The nearest name is {as_written(near)}."] if near else [])]
        yield new_finding(_NO_SUCH_NAME, Problem(title, evidence, ["program"], location=place))
