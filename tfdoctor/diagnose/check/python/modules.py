"""A site's modules, and the folders that they put on PYTHONPATH."""

import re
from collections.abc import Iterator

from tfdoctor.diagnose.check import Matrix, Problem, Severity, Snapshot, rule, usual_fix
from tfdoctor.diagnose.remedies import Remedy, Run
from tfdoctor.model.facts import known_or
from tfdoctor.model.packages import OutsideFolder

# Other numbers, such as a container's 24.03, are not TensorFlow's.
_NAMED_VERSION = re.compile(r"(?i)(?:^|/)(?:py-)?tensorflow(?:-[cg]pu)?/([12]\.\d+(?:\.\d+)?)")


@rule("python.path-unreachable", Severity.ERROR, explains=["packages.tensorflow-missing"])
def path_unreachable(snapshot: Snapshot, matrix: Matrix) -> Iterator[Problem]:
    """Python finds no TensorFlow, and cannot read the folder on PYTHONPATH that should hold it.

    That folder has TensorFlow in its name, or was on PYTHONPATH under `--module`. Other stale
    entries are common, and are not reported.
    """
    environment = snapshot.environment
    if environment.tensorflow.location is not None:
        return
    folders = known_or(environment.outside_folders, ())
    unreachable = [own for own in folders if own.obstacle and not own.is_user_site]
    named = [own for own in unreachable if "tensorflow" in own.entry.lower()]
    if suspects := named or (unreachable if snapshot.module else []):
        yield _unreachable(suspects[0])


def _unreachable(outside: OutsideFolder) -> Problem:
    culprits = ["PYTHONPATH", outside.folder]
    if outside.obstacle == "missing":
        return Problem(
            "PYTHONPATH names a folder that does not exist here",
            [f"There is no {outside.entry}."],
            culprits,
            Remedy("Mount its file system, or correct the modulefile or script that names it."),
        )
    return Problem(
        "PYTHONPATH names a folder that this user may not read",
        [f"Permission is denied for {outside.entry}."],
        culprits,
        Run(
            "Have its owner open it with `chmod -R a+rX`. This shows which level is closed.",
            ["namei", "-l", outside.entry],
        ),
    )


@rule("module.other-version", Severity.WARNING)
@usual_fix("Correct the paths in its modulefile, or its name.")
def other_version(snapshot: Snapshot, matrix: Matrix) -> Iterator[Problem]:
    """A module of `--module` gives another TensorFlow than its name says."""
    named = _NAMED_VERSION.search(snapshot.module or "")
    tensorflow = snapshot.environment.tensorflow_if_known
    if named and tensorflow and not f"{tensorflow.release}.".startswith(f"{named[1]}."):
        yield Problem(
            f"It gives {tensorflow}, not {named[1]}",
            [f"Python finds it in {tensorflow.location}."],
            [str(snapshot.module)],
        )
