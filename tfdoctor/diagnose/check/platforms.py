"""System libraries with which something cannot work."""

import posixpath
from collections.abc import Iterator

from tfdoctor.diagnose.check.packages.blame import with_same_failure
from tfdoctor.diagnose.remedies import Remedy, Run, SetVariables, entry_for, without_folder
from tfdoctor.diagnose.rules import Problem, rule
from tfdoctor.knowledge.matrix.query import Matrix
from tfdoctor.knowledge.signatures.matching import match
from tfdoctor.model.environment import Environment
from tfdoctor.model.findings import Severity
from tfdoctor.model.snapshot import Snapshot


@rule(
    "platform.musl",
    Severity.ERROR,
    checks="the C library",
    explains=["packages.tensorflow-missing"],
)
def musl(snapshot: Snapshot, matrix: Matrix) -> Iterator[Problem]:
    """This Linux, usually Alpine, has musl as its C library. TensorFlow's wheels need glibc."""
    environment = snapshot.environment
    if environment.os.libc != "musl" or environment.live.imported("tensorflow"):
        return
    tensorflow = environment.tensorflow_package()
    if tensorflow is None or tensorflow.is_stock_wheel:
        yield Problem(
            title="TensorFlow's wheels do not run on a Linux with musl",
            evidence=["They are built for glibc, so pip finds none to install here."],
            culprits=["musl"],
            fix=Remedy("Use an image with glibc, such as python:slim in place of python:alpine."),
            accounts_for=["tensorflow"],
        )


@rule("platform.old-library", Severity.ERROR, checks="system libraries")
def old_library(snapshot: Snapshot, matrix: Matrix) -> Iterator[Problem]:
    """The loader finds a libstdc++ or a C library that is older than a package needs.

    An old compiler module or conda install on LD_LIBRARY_PATH often hides the system's newer copy.
    """
    environment = snapshot.environment
    for module, failure in environment.live.failed_imports.items():
        if found := match(failure, "platform.old-library"):
            yield Problem(
                title=f"{found.groups['name']} is too old for `import {module}`",
                evidence=[found.meaning],
                culprits=[found.groups["name"], found.groups["library"]],
                fix=_newer_library(found.groups["name"], found.groups["library"], environment),
                accounts_for=with_same_failure(environment, module),
                tentative=True,
            )


def _newer_library(name: str, path: str, environment: Environment) -> Remedy:
    folder = posixpath.dirname(posixpath.normpath(path))
    if entry := entry_for(folder, environment):
        return without_folder("LD_LIBRARY_PATH", entry, environment)
    if path in environment.variables.get("LD_PRELOAD", ""):
        return SetVariables("Stop preloading it.", {"LD_PRELOAD": None})
    if name in ("libc", "libm"):
        return Remedy("Use a container, or the older TensorFlow that `tfdoctor plan` finds.")
    if environment.python.layout == "conda" and folder.startswith(environment.python.prefix):
        update = ["--prefix", environment.python.prefix, "--channel", "conda-forge", "libstdcxx-ng"]
        return Run("Update conda's copy.", ["conda", "update", *update])
    return Remedy("Load a newer GCC module, or use a conda environment or a container.")
