"""What stands behind `tf.keras`."""

from collections.abc import Iterator

from packaging.specifiers import SpecifierSet

from tfdoctor.base.wording import quote
from tfdoctor.diagnose.check import Matrix, Problem, Severity, Snapshot, rule, usual_fix
from tfdoctor.diagnose.check.packages import blame
from tfdoctor.diagnose.check.packages.limits import outside_limit
from tfdoctor.diagnose.remedies import Remedy, Run, SetVariables
from tfdoctor.diagnose.safe_install import install_keeping_tensorflow
from tfdoctor.diagnose.subjects import PackageNamed
from tfdoctor.knowledge.matrix.query import minor
from tfdoctor.model.facts import known, require_known
from tfdoctor.model.packages import normalised
from tfdoctor.model.steps import ImportOf

_MULTI_BACKEND_KERAS = 3  # The generation with back ends, and with tf-keras as its way back.
_SET_BACKEND_IN_FILE = (
    "import json, sys; settings = json.load(open(sys.argv[1])); "
    "settings.update(backend=sys.argv[2]); json.dump(settings, open(sys.argv[1], sys.argv[3]))"
)


@rule("packages.keras-mismatch", Severity.ERROR, checks=blame.VERSIONS)
def keras_mismatch(snapshot: Snapshot, matrix: Matrix) -> Iterator[Problem]:
    """The installed Keras is of another generation than this TensorFlow's.

    A TensorFlow made for Keras 2 can sometimes load Keras 3. Where it does, this is only `info`.
    """
    environment = snapshot.environment
    if "keras" in blame.broken_limits(snapshot, matrix):
        yield from outside_limit("keras", snapshot, matrix)
        return
    tensorflow = environment.tensorflow_package()
    keras = environment.package("keras")
    if tensorflow is None or keras is None or blame.wants_legacy_keras(environment):
        return
    generation = matrix.keras_generation(tensorflow.release)
    if generation is None or generation == keras.release.major:
        return
    require_known(environment.live.imports)
    # Keras 2 is imported along with TensorFlow, so either import can be the one that fails.
    failed = [
        module
        for module, failure in environment.live.failed_imports.items()
        if module == "keras" or (module == "tensorflow" and "keras" in failure.owners)
    ]
    if failed or environment.live.imported("keras"):
        summary = "Install the Keras that belongs to it."
        wanted = {"keras": SpecifierSet(f"=={generation}.*")}
        yield Problem(
            title=f"{tensorflow} was made for Keras {generation}, not {keras}",
            evidence=[
                "`tf.keras` does not load."
                if failed
                else "`tf.keras` loads, but it runs that Keras."
            ],
            culprits=["keras"],
            fix=install_keeping_tensorflow(summary, wanted, snapshot, matrix),
            severity=None if failed else Severity.INFO,
            subject=PackageNamed("keras"),
            accounts_for=[
                step for name in failed for step in blame.with_same_failure(environment, name)
            ],
        )


@rule("packages.legacy-keras-missing", Severity.ERROR, checks=blame.VERSIONS)
@usual_fix("Install the tf-keras of this TensorFlow's version, or unset the variable.")
def legacy_keras_missing(snapshot: Snapshot, matrix: Matrix) -> Iterator[Problem]:
    """TF_USE_LEGACY_KERAS asks for Keras 2, but the tf-keras package is not installed."""
    environment = snapshot.environment
    if not blame.wants_legacy_keras(environment) or environment.live.imported("keras"):
        return
    tensorflow = environment.tensorflow_package()
    if tensorflow is None or environment.package("tf-keras") is not None:
        return
    if matrix.keras_generation(tensorflow.release) == _MULTI_BACKEND_KERAS:
        pin = {"tf-keras": SpecifierSet(f"=={minor(tensorflow.release)}.*")}
        yield Problem(
            title="TF_USE_LEGACY_KERAS is set, but tf-keras is not installed",
            evidence=["The variable points `tf.keras` at Keras 2, which is that package."],
            culprits=["tf-keras", "TF_USE_LEGACY_KERAS"],
            fix=install_keeping_tensorflow(legacy_keras_missing.fix.summary, pin, snapshot, matrix),
            accounts_for=blame.with_same_failure(environment, "keras"),
        )


@rule("packages.keras-backend", Severity.ERROR, checks="Keras's settings")
def keras_backend(snapshot: Snapshot, matrix: Matrix) -> Iterator[Problem]:
    """KERAS_BACKEND or keras.json names a back end that is not installed.

    keras.json is shared by all of a user's environments, so another project may have set it.
    """
    environment = snapshot.environment
    keras = environment.package("keras")
    if keras is None or keras.release.major < _MULTI_BACKEND_KERAS:
        return
    if environment.live.imported("keras") or environment.tensorflow.location is None:
        return
    fix: Remedy
    if backend := environment.variables.get("KERAS_BACKEND"):
        setting, culprit = "KERAS_BACKEND", "KERAS_BACKEND"
        fix = SetVariables("Choose TensorFlow.", {"KERAS_BACKEND": "tensorflow"})
    elif settings := known(environment.keras_settings):
        setting, culprit, backend = settings[0].path, "keras.json", settings[0].backend
        command = [environment.python.executable, "-I", "-c", _SET_BACKEND_IN_FILE]
        fix = Run("Choose TensorFlow in that file.", [*command, setting, "tensorflow", "w"])
    else:
        return
    failures = environment.live.failed_imports
    failed = [module for module, failure in failures.items() if "keras" in failure.owners]
    is_absent = backend != "tensorflow" and (
        backend != normalised(backend) or environment.package(backend) is None
    )
    # Under TF_USE_LEGACY_KERAS, Keras 3 may never be loaded.
    if is_absent and (failed or not blame.wants_legacy_keras(environment)):
        yield Problem(
            title=f"Keras is set to the back end {quote(backend)!r}, which is not installed",
            evidence=[f"{setting} says so, and `tf.keras` cannot load without it."],
            culprits=[culprit],
            fix=fix,
            accounts_for=list(map(ImportOf, ["keras", *failed])),
        )
