"""The commands that build this TensorFlow for this CPU and these cards."""

import shlex

import archspec.cpu

from tfdoctor.knowledge.matrix.query import Matrix
from tfdoctor.knowledge.matrix.schema import Build
from tfdoctor.model.facts import NotKnown, known, known_or, parse_version
from tfdoctor.model.snapshot import Snapshot

_REPOSITORY = "https://github.com/tensorflow/tensorflow"
_TARGETS = "//tensorflow/tools/pip_package"
# Blackwell. clang 18 refuses it (tensorflow pull request 123945), and no recipe has a later one.
_FIRST_UNKNOWN_CAPABILITY = 10
_WINDOWS_FLAGS = {"avx512f": "/arch:AVX512", "avx2": "/arch:AVX2"}


def compiler_flags(microarchitecture: str, compiler: str, version: str) -> list[str]:
    """For this CPU, or for its nearest ancestor that the compiler knows."""
    target = archspec.cpu.TARGETS.get(microarchitecture)
    candidates = [target, *target.ancestors] if target else []
    for candidate in candidates:
        try:
            if flags := candidate.optimization_flags(compiler, version):
                return list(flags.split())
        except archspec.cpu.UnsupportedMicroarchitecture:
            continue
    raise NotKnown(f"no flags are known for the CPU {microarchitecture}")


def build_steps(snapshot: Snapshot, matrix: Matrix) -> tuple[str, list[str]]:
    """What must be installed, and the commands; or why there are none."""
    environment = snapshot.environment
    try:
        tensorflow = environment.tensorflow_package()
        if tensorflow is None:
            raise NotKnown("TensorFlow is not installed")
        recipes = (build for build in matrix.builds if tensorflow.release in build.tensorflow)
        build = next(recipes, None)
        if build is None:
            raise NotKnown(f"the matrix has no recipe for {tensorflow}")
        options = _cpu_options(snapshot, build)
        cuda = _cuda_options(snapshot, build)
    except NotKnown as unknown:
        return f"see tensorflow.org/install/source, since {unknown.why}.", []
    python = environment.python.minor_version
    options += [f"--repo_env=TF_PYTHON_VERSION={python}", *build.options, *cuda]
    if build.target == "wheel":
        options.append(f"--repo_env=WHEEL_NAME={'tensorflow' if cuda else 'tensorflow_cpu'}")
    words = ["bazel", "build", "--config=opt", *options, f"{_TARGETS}:{build.target}"]
    is_windows = environment.os.is_windows
    commands = [
        f"git clone --depth 1 --branch v{tensorflow.release} {_REPOSITORY}",
        "cd tensorflow",
        "python configure.py" if is_windows else "./configure",
        " ".join(words) if is_windows else shlex.join(words),
    ]
    if build.target != "wheel":
        packer = f"bazel-bin{_TARGETS[1:]}/{build.target} wheels"
        commands.append(packer.replace("/", "\\") if is_windows else packer)
    tools = {"Windows": "Visual Studio's build tools", "Darwin": "Xcode's tools"}
    compiler = tools.get(environment.os.family, f"{build.compiler} {build.compiler_version}")
    return f"with Bazelisk and {compiler}; it takes hours.", commands


def _cpu_options(snapshot: Snapshot, build: Build) -> list[str]:
    """`--config=opt` alone tunes for no CPU."""
    cpu, system = snapshot.machine.cpu, snapshot.environment.os
    if system.is_windows:
        widest = next((sign for sign in _WINDOWS_FLAGS if sign in known(cpu.flags)), None)
        options = list(build.windows_options)
        return [*options, f"--copt={_WINDOWS_FLAGS[widest]}"] if widest else options
    flags = compiler_flags(known(cpu.microarchitecture), build.compiler, build.compiler_version)
    return [f"--copt={flag}" for flag in flags]


def _cuda_options(snapshot: Snapshot, build: Build) -> list[str]:
    environment = snapshot.environment
    gpus = known_or(snapshot.machine.gpus, ())
    if not gpus or not isinstance(environment.tensorflow.cuda, str):
        return []
    newest = max(parse_version(known(gpu.compute_capability)) for gpu in gpus)
    if newest.major >= _FIRST_UNKNOWN_CAPABILITY:
        compiler = f"{build.compiler} {build.compiler_version}"
        raise NotKnown(f"its recipe's {compiler} cannot build for compute capability {newest}")
    capabilities = sorted({known(gpu.compute_capability).replace(".", "") for gpu in gpus})
    cards = ",".join(f"sm_{capability}" for capability in capabilities)
    return [*build.cuda_options, f"--repo_env={build.capabilities_variable}={cards}"]
