"""The release of a Python package that a message calls for."""

import builtins
import re

from packaging.requirements import Requirement
from packaging.specifiers import SpecifierSet
from packaging.version import Version

from tfdoctor.diagnose.installers.pip import horovod_build
from tfdoctor.diagnose.log.causes import PYTHON, Cause, Context
from tfdoctor.diagnose.log.forms.askers import asker_in
from tfdoctor.diagnose.log.pairing import (
    UNPINNED_TF_KERAS,
    install_keras_2,
    needed_tf_keras,
    paired,
)
from tfdoctor.diagnose.log.tracebacks import frames
from tfdoctor.knowledge.matrix.query import minor
from tfdoctor.knowledge.modules import package_of
from tfdoctor.knowledge.names.history import of_name
from tfdoctor.knowledge.names.libraries import library_named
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
_LAST_PYTHON_OF_TENSORFLOW_1 = Version("3.7")
_FIRST_FOR_NUMPY_2 = Version("3.9")
_OLD_RATE = re.compile(r"not\s*recognized:\s*\{[^}]*'lr'")
_NUMPYS_ADVICE = re.compile(r"Use\s*`([\w.]+)`\s*instead")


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
        cause.fix = f"Install {age} release of the package that raised it. This searches for one."
        cause.commands = [f"tfdoctor fix -- {cause.values['command']}"]
    if cause.install and package == "numpy" and (python := context.software.python):
        fitting = library_named(package).where(lambda release: release.version in versions)
        if fitting and not any(release.runs_on(python) for release in fitting):
            cause.new_python = max(fitting).pythons[1]
    return True


def stale_caller(cause: Cause, context: Context) -> bool:
    is_a_name = cause.culprits == ["numpy"] and "name" in cause.values
    if is_a_name and asker_in(frames(cause.sightings[0].passage)).is_users:
        return _in_own_code(cause, context)
    version_range(cause, context)
    caller = cause.values["caller"]
    if caller in _FREE_TO_UPGRADE:
        otherwise = "".join(f" If it must stay, install {pin} instead." for pin in cause.install)
        cause.fix = f"Upgrade {caller}.{otherwise}"
        cause.culprits, cause.install, cause.new_python = [caller, *cause.culprits], [], None
        cause.upgrade = [caller]
    return True


def _in_own_code(cause: Cause, context: Context) -> bool:
    name = cause.values["name"]
    cause.title = cause.signature.title.format(name=name, caller="your code")
    advised = _NUMPYS_ADVICE.search(cause.sightings[0].record.joined)
    history = of_name(f"numpy.{name}")
    successor = advised[1] if advised else history and history.moved_to
    if successor := name if hasattr(builtins, name) else successor:
        cause.fix, cause.code = "Write it as shown.", [f"{successor}  # in place of np.{name}"]
        return True
    version_range(cause, context)
    cause.fix = "Rewrite that line, or use versions that have it."
    return True


def built_for_numpy_1(cause: Cause, context: Context) -> bool:
    """A NumPy that is too old gives the same last line."""
    numpy = context.versions.get("numpy")
    is_bare = all("failed to import" in (seen.words or "") for seen in cause.sightings)
    is_recent = context.python_version is not None and context.python_version >= _FIRST_FOR_NUMPY_2
    if not is_bare or (numpy.major >= 2 if numpy else is_recent):
        return stale_caller(cause, context)
    cause.title = f"NumPy is not of a release that {cause.values['caller']} was built for"
    cause.evidence = ["It is older than that, or it is NumPy 2 and the package is for NumPy 1."]
    cause.fix = "The last NumPy 1 suits most packages, unless TensorFlow declares otherwise."
    cause.commands, cause.needs_check = [f'{PYTHON} -m pip install --upgrade "numpy<2"'], True
    return True


def protobuf_gencode(cause: Cause, context: Context) -> bool:
    generated, found = Version(cause.values["generated"]), Version(cause.values["found"])
    cause.install = [f"protobuf>={generated},<{generated.major + 1}"]
    age = "old" if found < generated else "new"
    cause.title = f"protobuf {found} is too {age} for code that was generated for {generated}"
    return True


def companion(cause: Cause, context: Context) -> bool:
    package = cause.culprits[0]
    companion = context.matrix.companion(package)
    if requirement := paired(package, context):
        cause.install = [requirement]
        if package == "tensorflow-probability":
            cause.install += filter(None, [needed_tf_keras(context)])
    elif context.tensorflow and companion:
        cause.evidence.append(f"No known release of it goes with TensorFlow {context.tensorflow}.")
        cause.fix = "Uninstall it, or use a TensorFlow that it fits."
        cause.commands = [f"tfdoctor plan {package}"]
    elif package == "tf-keras":
        cause.fix += UNPINNED_TF_KERAS
        cause.install = [package]
    elif companion:
        cause.fix += " The log lacks TensorFlow's version; this finds it, and asks first."
        cause.is_left_to_fix = True
    else:
        cause.fix += " This finds a pair."
        cause.commands = [f"tfdoctor plan {package}"]
    return True


def keras_2(cause: Cause, context: Context) -> bool:
    if any(_OLD_RATE.search(seen.record.joined) for seen in cause.sightings):
        return _learning_rate(cause)
    last = max(release.version for release in context.matrix.releases if release.keras == 2)
    cause.evidence.append(f"The last TensorFlow that came with Keras 2 is {minor(last)}.")
    if cause.variables:
        cause.fix += " It changes tf.keras alone: in place of keras itself, import tf_keras."
    install_keras_2(cause, context)
    return True


def _learning_rate(cause: Cause) -> bool:
    cause.evidence = [
        "Keras 3 refuses an optimizer's `lr`. Do not turn to tf-keras: like Keras 2.11 to 2.15, it "
        "ignores `lr` and trains at the default rate."
    ]
    cause.fix = "Write learning_rate in place of lr. To leave the code alone, use TensorFlow 2.10."
    cause.variables, cause.code = [], ["learning_rate=RATE  # in place of lr=RATE"]
    return True


def on_keras_3(cause: Cause, context: Context) -> bool:
    """For a message that other mistakes give too. It counts unless the log shows Keras 2."""
    stack = frames(cause.sightings[0].passage)
    return 3 in context.installed(stack).keras_generations() and keras_2(cause, context)


def surely_on_keras_3(cause: Cause, context: Context) -> bool:
    stack = frames(cause.sightings[0].passage)
    return context.installed(stack).keras_generations() == {3} and keras_2(cause, context)


def legacy_optimizer(cause: Cause, context: Context) -> bool:
    """Keras 3 has no such optimizers, and tf-keras does."""
    stack = frames(cause.sightings[0].passage)
    if context.installed(stack).keras_generations() == {3}:
        cause.fix += " On Keras 3, that takes tf-keras and this variable."
        cause.variables = ["TF_USE_LEGACY_KERAS=1"]
        install_keras_2(cause, context)
    return True


def jax_pair(cause: Cause, context: Context) -> bool:
    is_jax = "jax" in (cause.values["caller"], *cause.culprits)
    if is_jax:
        cause.culprits = ["jax", "ml-dtypes"]
    if is_jax and (requirement := paired("jax", context)):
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
    cause.culprits = [package_of(module) or normalised(module)]
    return not asker_in(frames(cause.sightings[0].passage)).is_users


def known_supplier(cause: Cause, context: Context) -> bool:
    if supplier := package_of(cause.values["module"]):
        cause.fix = "Install it. If it is there, the last command shows why it does not import."
        cause.install = [supplier]
    return True


def horovod(cause: Cause, context: Context) -> bool:
    cause.fix += " Set the first build's other HOROVOD_* variables too, or it loses NCCL or MPI."
    if (target := context.target) and target.environment.interpreter:
        build = horovod_build("horovod", (), target.environment)
        cause.commands = [target.environment.os.shell.command(build)]
    else:
        cause.commands = [" ".join(horovod_build("horovod", (), PYTHON))]
    return True


def says_its_tensorflow(cause: Cause, context: Context) -> bool:
    if needed := cause.values.get("needed"):
        is_exact = cause.values.get("form") == ".*"
        requirement = f"tensorflow=={needed}.*" if is_exact else f"tensorflow>={needed}"
        cause.title = f"The program needs {requirement}, and finds another or none"
        cause.culprits = ["tensorflow"]
        cause.fix, cause.commands, cause.install = "Install that.", [], [requirement]
    return True


def h5py_strings(cause: Cause, context: Context) -> bool:
    """Other code decodes text too."""
    sighting = cause.sightings[0]
    if stack := frames(sighting.passage):
        return bool(re.search(r"keras.*(?:saving|topology|models)", stack[0].path))
    return bool(
        re.search(
            r"(?i)model|weights|keras",
            " ".join([sighting.passage.line, *sighting.passage.above[:2]]),
        )
    )


def language_version(cause: Cause, context: Context) -> bool:
    """A SyntaxError in an installed package, or in Python 2's print, is no slip of the user's."""
    passage = cause.sightings[0].passage
    if "Missing parentheses" in passage.line:
        cause.title = "Code for Python 2 is run on Python 3"
        cause.fix = "Convert it with 2to3, which Python has up to 3.12, or use Python 2.7."
        cause.commands = [f"{PYTHON} -m lib2to3 --write ."]
        return True
    paths = [frame.path for frame in frames(passage)]
    return any("python2" in path for path in paths) or bool(paths and "-packages" in paths[0])


def on_python_3_7(cause: Cause, context: Context) -> bool:
    """The last for TensorFlow 1."""
    if context.python_version is None or context.python_version > _LAST_PYTHON_OF_TENSORFLOW_1:
        cause.new_python = _LAST_PYTHON_OF_TENSORFLOW_1
    return True
