"""Installed files that are not what their installer left."""

from collections.abc import Iterator

from tfdoctor.base.wording import count
from tfdoctor.diagnose.check import Matrix, Problem, Severity, Snapshot, rule, usual_fix
from tfdoctor.diagnose.check.packages.blame import START_AFRESH, VERSIONS, suspects
from tfdoctor.diagnose.installers import Change, deletion
from tfdoctor.diagnose.remedies import Install, Run
from tfdoctor.diagnose.subjects import PackageNamed
from tfdoctor.model.environment import BACKUP_FOLDER
from tfdoctor.model.facts import known, known_or
from tfdoctor.model.live import SIGNALS_OF_A_DAMAGED_LIBRARY, Damage, Failure
from tfdoctor.model.packages import normalised
from tfdoctor.model.steps import ImportOf


@rule("packages.pip-over-conda", Severity.ERROR, checks=VERSIONS)
def pip_over_conda(snapshot: Snapshot, matrix: Matrix) -> Iterator[Problem]:
    """pip has replaced a package that conda installed, and an import now fails in it.

    conda's TensorFlow is compiled against conda's own builds, and conda does not notice the
    change. A mix that works is not reported.
    """
    environment = snapshot.environment
    if environment.python.layout != "conda":
        return
    condas = {normalised(record.name): record for record in known(environment.conda_packages)}
    for name, modules in suspects(snapshot, matrix).items():
        package = environment.package(name)
        record = condas.get(name)
        if not package or not record or package.installer not in ("pip", "uv"):
            continue
        if package.version != record.version:
            yield Problem(
                title=f"pip put {package} over conda's {record.version}",
                evidence=[f"conda still lists {record.name} {record.version} as installed."],
                culprits=[name],
                fix=Install(
                    "Go back to conda's build.",
                    Change(remove=[package], restore_from_conda=[f"{name}={record.version}"]),
                ),
                accounts_for=[*modules, PackageNamed(name)],
            )


@rule("packages.damaged-files", Severity.ERROR, checks="the packages' files")
@usual_fix(START_AFRESH)
def damaged_files(snapshot: Snapshot, matrix: Matrix) -> Iterator[Problem]:
    """An import fails in a package whose files differ from its own record of them.

    A full disk, an interrupted install or a clean-up of scratch space does this. Files are
    compared only after a failure, and an edited file counts only if the failure passed through it.
    """
    environment = snapshot.environment
    for damage in known(environment.live.damage):
        at_stake = {
            module: files
            for module, failure in environment.live.failed_imports.items()
            if (files := _files_that_matter(damage, failure))
        }
        copies = [
            package
            for package in known_or(environment.packages, ())
            if (package.name, package.location) == (damage.package, damage.folder)
        ]
        if not at_stake or not copies:
            continue
        first, *others = next(iter(at_stake.values()))
        state = "is missing" if first in damage.missing else "is not what was installed"
        more = f", and {count(len(others), 'other file')} or more too" if others else ""
        yield Problem(
            title=f"The files of {copies[0]} are damaged",
            evidence=[f"{damage.folder}/{first} {state}{more}."],
            culprits=[damage.package],
            fix=Install("Install the same version again.", Change(reinstall=copies[:1])),
            accounts_for=list(map(ImportOf, at_stake)),
            tentative=True,
        )


def _files_that_matter(damage: Damage, failure: Failure) -> list[str]:
    """Slim images delete tests and strip libraries, so damage alone is no cause."""
    if damage.package not in (*failure.owners, *failure.named):
        return []
    words = failure.words

    def matters(file: str) -> bool:
        folder, _, name = file.rpartition("/")
        stem = (folder.rpartition("/")[2] if name == "__init__.py" else name).partition(".")[0]
        is_native = not name.endswith(".py")
        return (
            stem in words
            or name in failure.story
            or any(path.replace("\\", "/").endswith("/" + file) for path in failure.files[:1])
            or (is_native and failure.signal in SIGNALS_OF_A_DAMAGED_LIBRARY)
        )

    return [file for file in (*damage.missing, *damage.altered) if matters(file)]


@rule("packages.leftover-metadata", Severity.INFO, checks=VERSIONS)
def leftover_metadata(snapshot: Snapshot, matrix: Matrix) -> Iterator[Problem]:
    """A package is listed at two versions, and its files are those of one.

    `pip install --ignore-installed` and copied folders do this. tfdoctor judges the version that
    the files belong to, but installers may believe the other.
    """
    environment = snapshot.environment
    for old in environment.leftovers:
        yield Problem(
            title=f"{old.name} {old.version} is still listed, but is no longer installed",
            evidence=[f"The files are those of {environment.package(old.name)}."],
            culprits=[old.name],
            fix=Run("Delete the old listing.", deletion(old.path, environment)),
        )


@rule("python.unfinished-repair", Severity.WARNING, checks="earlier repairs")
def unfinished_repair(snapshot: Snapshot, matrix: Matrix) -> Iterator[Problem]:
    """`tfdoctor fix` was killed while it changed this environment. Its backup is still there."""
    python = snapshot.environment.python
    if python.has_unfinished_repair:
        yield Problem(
            title="A repair of this environment did not finish",
            evidence=[f"The files from before it are in {python.prefix}/{BACKUP_FOLDER}."],
            culprits=["tfdoctor"],
            fix=Run(
                "Restore the lost files, and finish the repair.",
                ["tfdoctor", "fix", "--python", python.executable],
            ),
        )
