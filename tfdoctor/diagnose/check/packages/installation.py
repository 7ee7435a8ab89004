"""Whether TensorFlow is there, once, and of a release that we know."""

from collections.abc import Iterator, Sequence

from tfdoctor.base.wording import listing
from tfdoctor.diagnose.check import Matrix, Problem, Severity, Snapshot, rule, usual_fix
from tfdoctor.diagnose.check.packages.blame import START_AFRESH, VERSIONS
from tfdoctor.diagnose.installers import Change
from tfdoctor.diagnose.remedies import Install, Remedy
from tfdoctor.model.facts import known
from tfdoctor.model.packages import TENSORFLOW_DISTRIBUTIONS, Package
from tfdoctor.model.requirements import declared, unmet
from tfdoctor.model.steps import ImportOf


@rule("packages.tensorflow-missing", Severity.ERROR, checks="whether TensorFlow is installed")
def tensorflow_missing(snapshot: Snapshot, matrix: Matrix) -> Iterator[Problem]:
    """The interpreter that was examined has no TensorFlow.

    Either it was never installed there, or uninstalling one TensorFlow distribution removed the
    files that another shared with it.
    """
    environment = snapshot.environment
    if known(environment.tensorflow.location) is not None:
        return
    listed = environment.package(*TENSORFLOW_DISTRIBUTIONS)
    if listed is None:
        yield Problem(
            title="TensorFlow is not installed in this Python",
            evidence=[f"{environment.python.executable} finds no `tensorflow` package."],
            culprits=["tensorflow"],
            fix=Install(
                "Install it, or name another Python with --python.", Change(["tensorflow"])
            ),
        )
    else:
        yield Problem(
            title=f"{listed} is listed as installed, but its files are gone",
            evidence=[f"{listed.location} has its metadata, but no `tensorflow` package."],
            culprits=[listed.name],
            fix=Install("Install it again.", Change(reinstall=_sharing_a_folder(snapshot))),
        )


def _sharing_a_folder(snapshot: Snapshot) -> list[Package]:
    packages = known(snapshot.environment.packages)
    copies = [package for package in packages if package.name in TENSORFLOW_DISTRIBUTIONS]
    return [package for package in copies if package.location == copies[0].location]


@rule("packages.overlapping-tensorflows", Severity.ERROR, checks=VERSIONS)
@usual_fix(START_AFRESH)
def overlapping_tensorflows(snapshot: Snapshot, matrix: Matrix) -> Iterator[Problem]:
    """Several TensorFlow distributions are installed into the same folder.

    At different versions their files mix; that is a warning if the result still imports. At one
    version it works, but uninstalling either removes the other's files. A stub beside the
    distribution that it installs, as on Windows, is normal.
    """
    live = snapshot.environment.live
    copies = _sharing_a_folder(snapshot)
    if len({package.version for package in copies}) > 1:
        best = _best_fitting(copies, snapshot)
        works = live.imported("tensorflow") and not live.failed_imports
        yield Problem(
            title=f"{listing(map(str, copies))} are installed over each other",
            evidence=[f"They share {copies[0].location}/tensorflow, which now has files of each."],
            culprits=list(dict.fromkeys(package.name for package in copies)),
            fix=Install(
                f"Remove them all, and install {best}, which fits best.",
                Change([best.pin], remove=copies),
            ),
            severity=Severity.WARNING if works else None,
            accounts_for=list(map(ImportOf, live.failed_imports)),
        )
        return
    names = {package.name for package in copies}
    if len(names) > 1 and not any(names & declared(copy, snapshot).keys() for copy in copies):
        yield Problem(
            title=f"{listing(map(str, copies))} share one folder",
            evidence=["That works, but uninstalling one removes the other's files too."],
            culprits=sorted(names),
            fix=Remedy("Nothing for now. Always upgrade or remove them together."),
            severity=Severity.INFO,
        )


def _best_fitting(copies: Sequence[Package], snapshot: Snapshot) -> Package:
    if project := snapshot.environment.python.project:
        # Its tool would bring back the one that the manifest, or another package, asks for.
        others = (other for other in known(snapshot.environment.packages) if other not in copies)
        needed = {name for other in others for name in declared(other, snapshot)}
        for names in (needed, {entry.name for entry in project.dependencies}):
            copies = [copy for copy in copies if copy.name in names] or copies
    newest_first = sorted(copies, key=lambda package: package.release, reverse=True)
    return min(newest_first, key=lambda package: len(list(unmet([package], snapshot))))


@rule("packages.tensorflow-too-old", Severity.INFO, checks=VERSIONS)
def tensorflow_too_old(snapshot: Snapshot, matrix: Matrix) -> Iterator[Problem]:
    """This TensorFlow is older than the releases that tfdoctor knows.

    It is imported, but no op is run.
    """
    tensorflow = snapshot.environment.tensorflow_package()
    if tensorflow is not None and tensorflow.release < matrix.oldest_tensorflow:
        yield Problem(
            title=f"{tensorflow} is too old to check in full",
            evidence=[f"tfdoctor knows TensorFlow {matrix.oldest_tensorflow} and later."],
            culprits=[tensorflow.name],
            fix=Remedy("Keep it if your code needs it; otherwise start a new environment."),
        )


@rule("packages.newer-than-matrix", Severity.INFO, checks=VERSIONS)
def newer_than_matrix(snapshot: Snapshot, matrix: Matrix) -> Iterator[Problem]:
    """This TensorFlow was released after the compatibility matrix was written.

    It is judged from its own metadata and headers, and from what its import does.
    """
    tensorflow = snapshot.environment.tensorflow_package()
    if tensorflow is not None and matrix.predates(tensorflow):
        yield Problem(
            title=f"{tensorflow} is newer than the compatibility matrix",
            evidence=["It was judged from its own metadata and files."],
            culprits=[tensorflow.name],
            fix=Remedy("Upgrade tfdoctor, or describe the release in a --matrix file."),
        )
