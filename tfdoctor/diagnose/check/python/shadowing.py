"""Files and folders that Python finds before the real modules."""

import itertools
import re
from collections.abc import Collection, Iterator
from pathlib import PurePath

from tfdoctor.base.wording import listing, quote
from tfdoctor.diagnose.check import Matrix, Problem, Severity, Snapshot, rule, usual_fix
from tfdoctor.diagnose.check.packages.blame import suspects
from tfdoctor.diagnose.installers import OWN_ENVIRONMENT, renaming
from tfdoctor.diagnose.remedies import Remedy, Run, SetVariables, without_folder
from tfdoctor.diagnose.subjects import PackageNamed
from tfdoctor.model.environment import Environment
from tfdoctor.model.facts import NotKnown, known
from tfdoctor.model.packages import TENSORFLOW_DISTRIBUTIONS, OutsideFolder, normalised
from tfdoctor.model.requirements import declared
from tfdoctor.model.steps import ImportOf

_OUTSIDE = "PYTHONPATH and the user's site"


@rule("python.shadowing-file", Severity.ERROR, checks="stray files in the current folder")
@usual_fix("Rename it, and delete the __pycache__ folder beside it. Reinstalling changes nothing.")
def shadowing_file(snapshot: Snapshot, matrix: Matrix) -> Iterator[Problem]:
    """A file in the current folder has the name of a module that TensorFlow imports.

    Python searches a script's own folder first, so `tensorflow.py`, `json.py` or `random.py`
    there is imported in place of the real module. tfdoctor does not run the file: it checks the
    real TensorFlow behind it. This is an error for Keras, companions and the names known to stop
    the import, and a warning for any other that TensorFlow was seen to import.
    """
    environment = snapshot.environment
    companions = (companion.module for companion in matrix.companions)
    needed = {*matrix.essential_modules.names, "keras", *companions}
    for stray in known(environment.stray_files):
        is_fatal = stray.module in needed
        if not is_fatal and stray.module not in environment.live.strays_imported:
            continue
        name = stray.module + (".py" if stray.path.endswith(".py") else "")
        renamed = f"{stray.path.removesuffix(name)}my_{name}"
        effect = f"cannot use {stray.module}" if is_fatal else "runs it when TensorFlow loads"
        yield Problem(
            title=f"./{name} hides the real `{stray.module}` module",
            evidence=[f"Python finds {stray.path} first, so a script in this folder {effect}."],
            culprits=[name],
            fix=Run("Rename it.", renaming(stray.path, renamed, environment)),
            severity=None if is_fatal else Severity.WARNING,
        )


@rule(
    "python.path-of-another-version",
    Severity.ERROR,
    checks=_OUTSIDE,
    explains=["python.shadowing-path", "python.hidden-tensorflow"],
)
def path_of_another_version(snapshot: Snapshot, matrix: Matrix) -> Iterator[Problem]:
    """PYTHONPATH leads to packages that were compiled for another version of Python.

    That happens when a module is loaded under an environment that was made from another Python.
    """
    environment = snapshot.environment
    ours = environment.python.minor_version
    for outside in known(environment.outside_folders):
        if outside.is_user_site or not outside.built_for or ours in outside.built_for:
            continue
        broken = [
            ImportOf(module)
            for module, failure in environment.live.failed_imports.items()
            if any(_is_in(outside, file) for file in failure.files)
        ]
        has_tensorflow = _is_in(outside, known(environment.tensorflow.location) or "")
        if broken or (has_tensorflow and not environment.live.imported("tensorflow")):
            theirs = listing(outside.built_for)
            yield Problem(
                title=f"PYTHONPATH leads to packages for Python {theirs}, and this is {ours}",
                evidence=[f"Python takes them from {outside.folder}, and cannot load their code."],
                culprits=["PYTHONPATH", outside.folder],
                fix=_for_another_version(outside, has_tensorflow, environment),
                accounts_for=broken,
            )


def _for_another_version(
    outside: OutsideFolder, has_tensorflow: bool, environment: Environment
) -> Remedy:
    theirs = listing(outside.built_for)
    if has_tensorflow and "tensorflow" not in outside.hides:
        return Run(
            f"That is your only TensorFlow, so make your environment with Python {theirs}.",
            [f"python{outside.built_for[-1]}", "-m", "venv", OWN_ENVIRONMENT],
        )
    fix = without_folder("PYTHONPATH", outside.entry, environment)
    other_way = f"To use those packages, make the environment with Python {theirs}."
    return SetVariables(f"{fix.summary} {other_way}", fix.values)


def _is_in(outside: OutsideFolder, path: str) -> bool:
    return any(PurePath(path).is_relative_to(own) for own in (outside.folder, outside.entry))


@rule("python.hidden-tensorflow", Severity.WARNING, checks=_OUTSIDE)
def hidden_tensorflow(snapshot: Snapshot, matrix: Matrix) -> Iterator[Problem]:
    """A TensorFlow on PYTHONPATH, as a module's is, runs in place of the environment's own."""
    environment = snapshot.environment
    for outside in (own for own in known(environment.outside_folders) if not own.is_user_site):
        copies = [
            own for own in known(environment.packages) if own.name in TENSORFLOW_DISTRIBUTIONS
        ]
        if not copies or not _is_in(outside, copies[0].location):
            continue
        own = next(
            (copy for copy in copies if copy.location == environment.python.site_packages), None
        )
        if own and own.version != copies[0].version:
            yield Problem(
                title=f"{copies[0]} on PYTHONPATH hides this environment's {own.version}",
                evidence=[f"Python takes it from {outside.folder}, so your own is never used."],
                culprits=["PYTHONPATH", outside.folder],
                fix=without_folder("PYTHONPATH", outside.entry, environment),
            )


@rule(
    "python.shadowing-path", Severity.ERROR, checks=_OUTSIDE, explains=["python.hidden-tensorflow"]
)
def shadowing_path(snapshot: Snapshot, matrix: Matrix) -> Iterator[Problem]:
    """PYTHONPATH or the user's site leads to a copy of a package that breaks the import.

    The environment has its own copy, so installing into it changes nothing. A copy outside that
    does no harm is not reported.
    """
    environment = snapshot.environment
    for outside in known(environment.outside_folders):
        harmful = _harmful_copies(outside, snapshot, matrix)
        if not harmful:
            continue
        if outside.is_user_site:
            route, culprit = "The user's site", "user-site"
            fix = SetVariables("Make Python ignore the user's site.", {"PYTHONNOUSERSITE": "1"})
        else:
            route = culprit = "PYTHONPATH"
            fix = without_folder("PYTHONPATH", outside.entry, environment)
        # The hidden copy may be another module's.
        hidden = "another" if _is_only_outside(harmful, environment) else "the environment's own"
        yield Problem(
            title=f"{route} hides {hidden} {listing(harmful)}",
            evidence=[f"Python takes it from {outside.folder}, and that copy does not work here."],
            culprits=[culprit, outside.folder, *harmful],
            fix=fix,
            accounts_for=[*map(PackageNamed, harmful), *itertools.chain(*harmful.values())],
        )


def _is_only_outside(names: Collection[str], environment: Environment) -> bool:
    places = {copy.location for copy in known(environment.packages) if copy.name in names}
    return len(places) > 1 and places <= {own.folder for own in known(environment.outside_folders)}


@rule("python.host-site-needed", Severity.ERROR, checks="the image without the user's site")
@usual_fix("Install what it lacks into the image. To see it as others do, set PYTHONNOUSERSITE=1.")
def host_site_needed(snapshot: Snapshot, matrix: Matrix) -> Iterator[Problem]:
    """An image works only with packages from the host's `~/.local`, which Apptainer mounts.

    So it fails for other users. A full check imports TensorFlow again without that folder. It is a
    warning inside a running container, and with `--quick`, which goes by the packages' metadata.
    """
    environment = snapshot.environment
    if (folder := environment.python.host_site) is None:
        return
    lent = _only_in(folder, snapshot)
    evidence = [f"Only {folder} has {listing(lent)}."] if lent else []
    if (attempt := environment.live.without_host_site) is not None:
        if attempt.failure is None:
            return
        if attempt.failure.how == "timed-out":
            raise NotKnown("that import did not finish in time")
        evidence.append(f"Without the user's site: {quote(attempt.failure.message)}")
    elif not lent:
        return
    yield Problem(
        title="TensorFlow in this image needs packages from your home folder",
        evidence=evidence,
        culprits=["user-site", *lent],
        severity=None if attempt and snapshot.via else Severity.WARNING,
    )


def _only_in(folder: str, snapshot: Snapshot) -> list[str]:
    """Of TensorFlow, and the packages that it declares."""
    environment = snapshot.environment
    if (tensorflow := environment.tensorflow_if_known) is None:
        return []
    packages = known(environment.packages)
    return [
        name
        for name in (tensorflow.name, *declared(tensorflow, snapshot))
        if {copy.location for copy in packages if copy.name == name} == {folder}
    ]


def _harmful_copies(
    outside: OutsideFolder, snapshot: Snapshot, matrix: Matrix
) -> dict[str, list[ImportOf]]:
    """By package, the imports that it breaks."""
    environment = snapshot.environment
    harmful = {}
    # PYTHONPATH may lead to the current folder, whose stray files were not run.
    hides = set(outside.hides) - {stray.module for stray in known(environment.stray_files)}
    for name, modules in suspects(snapshot, matrix).items():
        places = [copy.location for copy in known(environment.packages) if copy.name == name]
        is_hidden = any(normalised(module) == name for module in hides)
        if is_hidden or (places[:1] == [outside.folder] and set(places) != {outside.folder}):
            harmful[name] = modules
    for module, failure in environment.live.failed_imports.items():
        # A plain copy has no metadata, and so no owner.
        inside = "".join(failure.files[:1]).removeprefix(outside.folder)
        hidden = [*re.split(r"[/\\.]", inside), ""][1]
        if inside not in failure.files and hidden in hides:
            harmful.setdefault(normalised(hidden), []).append(ImportOf(module))
    return harmful
