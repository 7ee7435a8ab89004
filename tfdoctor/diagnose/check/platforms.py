"""System libraries with which something cannot work."""

import posixpath
from collections.abc import Iterator

from tfdoctor.diagnose import remedies
from tfdoctor.diagnose.check import Matrix, Problem, Severity, Snapshot, rule, usual_fix
from tfdoctor.diagnose.check.packages.blame import with_same_failure
from tfdoctor.diagnose.remedies import Remedy, SetVariables
from tfdoctor.knowledge.signatures.load import signatures_of
from tfdoctor.knowledge.signatures.matching import match
from tfdoctor.model.environment import Environment
from tfdoctor.model.steps import TENSORFLOW_IMPORT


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
            accounts_for=[TENSORFLOW_IMPORT],
        )


@rule("platform.old-library", Severity.ERROR, checks="system libraries")
@usual_fix("Load a newer GCC module, or use a conda environment or a container.")
def old_library(snapshot: Snapshot, matrix: Matrix) -> Iterator[Problem]:
    """The loader finds a libstdc++ or a C library that is older than a package needs.

    An old compiler module or conda install on LD_LIBRARY_PATH often hides the system's newer copy.
    """
    environment = snapshot.environment
    for module, failure in environment.live.failed_imports.items():
        if found := match(failure, signatures_of(old_library.id, "old-library")):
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
    if entry := remedies.entry_for(folder, environment):
        return remedies.without_folder("LD_LIBRARY_PATH", entry, environment)
    if path in environment.variables.get("LD_PRELOAD", ""):
        return SetVariables("Stop preloading it.", {"LD_PRELOAD": None})
    if name in ("libc", "libm"):
        return remedies.NEWER_GLIBC
    if environment.python.layout == "conda" and folder.startswith(environment.python.prefix):
        return remedies.update_condas_libstdcxx(environment.python.prefix, environment.python)
    return old_library.fix
