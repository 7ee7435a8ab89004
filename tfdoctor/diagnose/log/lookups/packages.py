"""The release of a Python package that a message calls for."""

from difflib import SequenceMatcher

from packaging.requirements import Requirement
from packaging.specifiers import SpecifierSet
from packaging.version import Version

from tfdoctor.diagnose.installers.pip import horovod_build
from tfdoctor.diagnose.log.causes import PYTHON, Cause, Context
from tfdoctor.knowledge.matrix.query import minor
from tfdoctor.model.packages import TENSORFLOW_DISTRIBUTIONS, normalised
from tfdoctor.model.requirements import overlap

# Imported under their own names, and free to be upgraded apart from TensorFlow.
_FREE_TO_UPGRADE = (
    "bottleneck",
    "h5py",
    "matplotlib",
    "numba",
    "numexpr",
    "pandas",
    "pyarrow",
    "scipy",
)
_PACKAGE_OF_MODULE = {"absl": "absl-py", "google.protobuf": "protobuf"}
_TYPO_FROM = 0.8
_UNPINNED_TF_KERAS = " Pin tf-keras to your TensorFlow's minor version, or pip upgrades TensorFlow."


def version_range(cause: Cause, context: Context) -> bool:
    package = cause.signature.culprits[0]
    versions = SpecifierSet(cause.signature.versions.format(**cause.values))
    declared = context.release.declares.get(package) if context.release else None
    if declared is None:
        cause.install = cause.install or [f"{package}{versions}"]
    elif overlap(declared, versions):
        # pip heeds only what it is told, and not what an installed TensorFlow declares.
        ceilings = (bound for bound in declared if bound.operator in ("<", "<="))
        lower = (bound for bound in ceilings if versions.contains(bound.version, prereleases=True))
        cause.install = [",".join([f"{package}{versions}", *map(str, lower)])]
    else:
        cause.install = []
        age = "a newer" if cause.signature.stale_caller else "an older"
        cause.evidence.append(f"TensorFlow {context.tensorflow} needs {package}{declared}.")
        cause.fix = f"Install {age} release of the package that raised it."
    return True


def stale_caller(cause: Cause, context: Context) -> bool:
    version_range(cause, context)
    caller = cause.values["caller"]
    if caller in _FREE_TO_UPGRADE:
        otherwise = "".join(f" If it must stay, install {pin} instead." for pin in cause.install)
        cause.fix = f"Upgrade {caller}.{otherwise}"
        cause.culprits, cause.install = [caller, *cause.culprits], []
        cause.upgrade = [caller]
    return True


def protobuf_gencode(cause: Cause, context: Context) -> bool:
    generated, found = Version(cause.values["generated"]), Version(cause.values["found"])
    cause.install = [f"protobuf>={generated},<{generated.major + 1}"]
    age = "old" if found < generated else "new"
    cause.title = f"protobuf {found} is too {age} for code that was generated for {generated}"
    return True


def _paired(package: str, context: Context) -> str | None:
    companion = context.matrix.companion(package)
    tensorflow = context.tensorflow
    if companion is None or tensorflow is None:
        return None
    if companion.same_minor is not None and tensorflow in companion.same_minor:
        return f"{package}=={minor(tensorflow)}.*"
    pairs = [pair.versions for pair in companion.pairs if tensorflow in pair.tensorflow]
    return f"{package}{pairs[0]}" if pairs else None


def companion(cause: Cause, context: Context) -> bool:
    package = cause.culprits[0]
    companion = context.matrix.companion(package)
    if requirement := _paired(package, context):
        cause.install = [requirement]
        if package == "tensorflow-probability":
            cause.install += filter(None, [_tf_keras(context)])
    elif context.tensorflow and companion:
        cause.evidence.append(f"No known release of it goes with TensorFlow {context.tensorflow}.")
        cause.fix = "Uninstall it, or use a TensorFlow that it fits."
        cause.commands = [f"tfdoctor plan {package}"]
    elif package == "tf-keras":
        cause.fix += _UNPINNED_TF_KERAS
        cause.install = [package]
    elif companion:
        cause.fix += " The log lacks TensorFlow's version; this finds it, and asks first."
        cause.is_left_to_fix = True
    return True


def _tf_keras(context: Context) -> str | None:
    """Only a TensorFlow that comes with Keras 3 needs it."""
    if context.tensorflow and context.matrix.keras_generation(context.tensorflow) == 3:
        return _paired("tf-keras", context)
    return None


def no_typo(cause: Cause, context: Context) -> bool:
    """Python also suggests names that are only akin, as for those that a release has dropped."""
    asked, meant = (cause.values.get(name) for name in ("asked", "meant"))
    return not (asked and meant and SequenceMatcher(None, asked, meant).ratio() >= _TYPO_FROM)


def keras_2(cause: Cause, context: Context) -> bool:
    if not no_typo(cause, context):
        return False
    last = max(release.version for release in context.matrix.releases if release.keras == 2)
    cause.evidence.append(f"The last TensorFlow that came with Keras 2 is {minor(last)}.")
    if context.tensorflow is None:
        cause.fix += _UNPINNED_TF_KERAS
        cause.install = ["tf-keras"]
    elif requirement := _tf_keras(context):
        cause.install = [requirement]
    else:
        cause.fix, cause.variables = "Install the Keras that this TensorFlow declares.", []
    return True


def jax_pair(cause: Cause, context: Context) -> bool:
    is_jax = "jax" in (cause.values["caller"], *cause.culprits)
    if is_jax:
        cause.culprits = ["jax", "ml-dtypes"]
    if is_jax and (requirement := _paired("jax", context)):
        cause.install = [requirement]
    elif cause.values["caller"] in TENSORFLOW_DISTRIBUTIONS:
        cause.evidence = ["Another package has installed an older one than TensorFlow declares."]
        cause.fix = "Install the one that TensorFlow declares."
        cause.is_left_to_fix = True
    else:
        cause.needs_check = True
    return True


def undeclared_need(cause: Cause, context: Context) -> bool:
    companion = context.matrix.companion(cause.values["caller"])
    if companion is None:
        return False
    for need in companion.needs:
        if need.module == cause.values["module"]:
            cause.evidence.append(need.why)
            cause.culprits = [normalised(Requirement(need.requirement).name)]
            cause.install = [need.requirement]
            return True
    return False


def dependency(cause: Cause, context: Context) -> bool:
    module = cause.values["module"]
    cause.culprits = [_PACKAGE_OF_MODULE.get(module, normalised(module))]
    return True


def no_wheel(cause: Cause, context: Context) -> bool:
    values = {key: value for sighting in cause.sightings for key, value in sighting.values.items()}
    package = cause.values["package"]
    pin = values.get("pin")
    if pin:
        cause.title = f"There is no wheel of {package} {pin} for this Python and platform"
    if "oldest" in values:
        cause.evidence = [f"Other releases, from {values['oldest']} on, have one."]
        cause.fix = "Lift the pin, or use a Python version that the pinned release supports."
    elif "offered" in values:
        cause.evidence = [
            "No release has one: the Python version is too new or too old, or it is 32-bit, or "
            "the platform has no wheels."
        ]
    if package == "tensorflow-gpu":
        cause.fix = "Ask for tensorflow, which has the GPU support: tensorflow-gpu is retired."
    if package not in TENSORFLOW_DISTRIBUTIONS:
        cause.commands = [f"tfdoctor plan {package}"] if context.matrix.companion(package) else []
        return True
    release = context.matrix.release_of(Version(pin)) if pin else context.newest
    if release is not None and release.wheels:
        pythons = [python for wheels in release.wheels.values() for python in wheels.python]
        cause.evidence.append(
            f"TensorFlow {minor(release.version)} is for Python {min(pythons)} to {max(pythons)}."
        )
    return True


def horovod(cause: Cause, context: Context) -> bool:
    cause.fix += " Set the first build's other HOROVOD_* variables too, or it loses NCCL or MPI."
    if (target := context.target) and target.environment.interpreter:
        build = horovod_build("horovod", (), target.environment)
        cause.commands = [target.environment.os.shell.command(build)]
    else:
        cause.commands = [" ".join(horovod_build("horovod", (), PYTHON))]
    return True
