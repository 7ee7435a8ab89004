"""The middle links to an NVIDIA card: a CUDA build, its libraries, and XLA's tools."""

import re
from collections.abc import Iterator

from packaging.version import Version

from tfdoctor.base.wording import listing, quote
from tfdoctor.diagnose import remedies
from tfdoctor.diagnose.check import Matrix, Problem, Severity, Snapshot, rule, usual_fix
from tfdoctor.diagnose.check.gpu import chain
from tfdoctor.diagnose.check.gpu.chain import GPU, PORTABLE_LINK
from tfdoctor.diagnose.check.gpu.cuda_fixes import (
    cudnn_built_with,
    install_from_pip,
    obtain,
    package_of,
    replace_copy,
    with_cuda_extra,
    with_packages,
)
from tfdoctor.diagnose.installers import Change
from tfdoctor.diagnose.remedies import Install, Remedy, SetVariables
from tfdoctor.diagnose.subjects import CudaPart
from tfdoctor.knowledge.signatures.load import signatures_of
from tfdoctor.knowledge.signatures.matching import find_in
from tfdoctor.model.cuda import Library, XlaTool
from tfdoctor.model.environment import Environment
from tfdoctor.model.facts import NotKnown, known, known_or, parse_version, require_known
from tfdoctor.model.gpus import cards
from tfdoctor.model.live import Failure
from tfdoctor.model.packages import TENSORFLOW_DISTRIBUTIONS
from tfdoctor.model.requirements import admits
from tfdoctor.model.steps import CONVOLUTION, XLA, DeviceStart, OpOn

_LIBRARY_NAME = re.compile(r"lib\w+\.so\.\d+")
_ELSEWHERE = "There is no GPU here, but this install was made for one."


def _stakes_while_unlisted(snapshot: Snapshot, matrix: Matrix) -> Severity | None:
    """A TensorFlow that lists a GPU has loaded them all, wherever it found them."""
    if any(device.is_gpu for device in known_or(snapshot.environment.live.devices, ())):
        return None
    return chain.stakes(snapshot, matrix)


def _require_the_usual_search(environment: Environment) -> None:
    """Another build may find its libraries in a way of its own, which only a run shows."""
    tensorflow = environment.tensorflow_package()
    if tensorflow is not None and not tensorflow.is_stock_wheel:
        require_known(environment.live.devices)


def _notes(severity: Severity) -> list[str]:
    return [] if severity is Severity.ERROR else [_ELSEWHERE]


@rule("gpu.cpu-only-build", Severity.WARNING, checks=GPU, traits=PORTABLE_LINK)
def cpu_only_build(snapshot: Snapshot, matrix: Matrix) -> Iterator[Problem]:
    """There is an NVIDIA card, but this TensorFlow was built without CUDA."""
    environment = snapshot.environment
    gpus = chain.unproven_cards(snapshot)
    if not gpus or known(environment.tensorflow.cuda) is not None:
        return
    tensorflow = environment.tensorflow_package()
    if tensorflow is None or environment.package("tensorflow-directml-plugin"):
        return
    fix = Remedy("To use the GPU, replace it with a TensorFlow that was built with CUDA.")
    if (
        environment.os.family == "Linux"
        and snapshot.machine.cpu.is_x86
        and tensorflow.is_stock_wheel
        and tensorflow.name in ("tensorflow", "tensorflow-cpu")
        and tensorflow.release in matrix.cuda_extra.tensorflow
    ):
        installed = list(filter(None, map(environment.package, TENSORFLOW_DISTRIBUTIONS)))
        fix = Install(fix.summary, Change([with_cuda_extra(tensorflow, matrix)], remove=installed))
    yield Problem(
        title=f"{tensorflow} was built without GPU support",
        evidence=[f"The machine has {cards(gpus)}, but this build has no CUDA code."],
        culprits=[tensorflow.name],
        fix=fix,
        accounts_for=[chain.UNUSED],
    )


@rule("gpu.library-missing", Severity.ERROR, checks=GPU, traits=PORTABLE_LINK)
@usual_fix("Install the CUDA and cuDNN that this TensorFlow was built with, not the newest.")
def library_missing(snapshot: Snapshot, matrix: Matrix) -> Iterator[Problem]:
    """The loader does not find a CUDA library that this TensorFlow loads.

    One is enough for TensorFlow to skip every GPU. The search is the loader's own: the path in
    TensorFlow's binary, LD_LIBRARY_PATH (PATH on Windows) and the cache. On a machine without
    a card, this is a warning, and only for an install with TensorFlow's CUDA extra.
    """
    environment = snapshot.environment
    severity = _stakes_while_unlisted(snapshot, matrix)
    if severity is None:
        return
    needed = known(environment.tensorflow.cuda_libraries)
    if not (missing := [name for name in needed if environment.library(name) is None]):
        return
    _require_the_usual_search(environment)
    found = known(environment.cuda_libraries)
    folders = {copy.name.lower(): copy.folder for copy in reversed(found)}
    absent = [name for name in missing if name.lower() not in folders]
    if absent:
        stems = {re.split(r"\.so|64_", name)[0] for name in absent}
        others = [copy.name for copy in found if re.split(r"\.so|64_", copy.name)[0] in stems]
        cuda = known(environment.tensorflow.cuda)
        cudnn = cudnn_built_with(snapshot, matrix)
        evidence = f"It was built for CUDA {cuda} and cuDNN {cudnn}. Not found: {listing(absent)}."
        evidence += f" Of another version: {listing(dict.fromkeys(others))}." if others else ""
        state = "missing"
        fix = obtain(absent, snapshot, matrix)
    else:
        aside = list(dict.fromkeys(folders[name.lower()] for name in missing))
        evidence = f"Installed, but in no folder that this build searches: {listing(missing)}."
        summary = "Add the folders, in your shell or job script."
        state = "off its path"
        variable = remedies.search_variable(environment)
        fix = remedies.with_folder(summary, variable, aside, environment)
    blamed = absent or missing
    subject = f"{blamed[0]} is" if len(blamed) == 1 else "CUDA libraries are"
    yield Problem(
        title=f"TensorFlow skips the GPU because {subject} {state}",
        evidence=[evidence, *_notes(severity)],
        culprits=with_packages(blamed, snapshot, matrix),
        fix=fix,
        severity=severity,
        accounts_for=[chain.UNUSED, *map(CudaPart, with_packages(blamed, snapshot, matrix))],
    )


@rule("gpu.library-broken", Severity.ERROR, checks=GPU, traits=PORTABLE_LINK)
def library_broken(snapshot: Snapshot, matrix: Matrix) -> Iterator[Problem]:
    """A CUDA library is found, but does not load: it is damaged, or one that it needs is wrong."""
    environment = snapshot.environment
    severity = _stakes_while_unlisted(snapshot, matrix)
    if severity is None:
        return
    needed = known(environment.tensorflow.cuda_libraries)
    at_fault: dict[str, Library] = {}
    for library in filter(None, map(environment.library, needed)):
        if library.load_error:
            _require_the_usual_search(environment)
            # "A: undefined symbol: f, version B" and "B: cannot open" both end with the cause.
            cause = [library.name, *_LIBRARY_NAME.findall(library.load_error)][-1]
            # If it asks for another CUDA's library, it is itself of that other CUDA.
            suffix = "." + (known(environment.tensorflow.cuda) or "").partition(".")[0]
            is_ours = cause in needed or cause.endswith(suffix)
            at_fault.setdefault(cause if is_ours else library.name, library)
    for name, library in at_fault.items():
        copy = environment.library(name)
        if copy and name not in needed and not remedies.entry_for(copy.folder, environment):
            copy = None  # Of a library that TensorFlow does not name, only a stray copy counts.
        culprits = with_packages([name], snapshot, matrix)
        yield Problem(
            title=f"TensorFlow cannot use a GPU because {name} is missing, damaged or too old",
            evidence=[
                f"Loading {library.name} fails: {quote(library.load_error or '')}",
                *_notes(severity),
            ],
            culprits=culprits,
            fix=replace_copy(copy, snapshot, matrix) if copy else obtain([name], snapshot, matrix),
            severity=severity,
            subject=CudaPart(name),
            accounts_for=[chain.UNUSED, DeviceStart(), *map(CudaPart, culprits[1:])],
            tentative=copy is None and name in needed,
        )


def _failed_ops(environment: Environment, *ops: str) -> dict[OpOn, Failure]:
    failed = environment.live.failed_gpu_ops
    return {step: failure for step, failure in failed.items() if step.op in ops}


def _cudnn(environment: Environment) -> Library | None:
    names = (name for name in known(environment.tensorflow.cuda_libraries) if "cudnn" in name)
    return environment.library(next(names, ""))


@rule("gpu.cudnn-incomplete", Severity.ERROR, checks=GPU, traits=PORTABLE_LINK)
@usual_fix("Install all of one cuDNN, and put its folder on the library path.")
def cudnn_incomplete(snapshot: Snapshot, matrix: Matrix) -> Iterator[Problem]:
    """cuDNN's main file is there, but not all the others that it opens for a convolution."""
    environment = snapshot.environment
    severity = chain.stakes(snapshot, matrix)
    if severity is None or environment.live.ran_on_a_gpu(CONVOLUTION):
        return
    if (library := _cudnn(environment)) is None:
        return
    major = (known(environment.tensorflow.cudnn) or "").partition(".")[0]
    suffixes = matrix.cudnn_parts.get(major, ())
    parts = (library.name.replace("cudnn", f"cudnn_{suffix}") for suffix in suffixes)
    copies = known(environment.cuda_libraries)
    found = {copy.name for copy in copies if copy.is_searched or copy.folder == library.folder}
    if missing := [part for part in parts if part not in found]:
        yield Problem(
            title=f"cuDNN lacks {missing[0] if len(missing) == 1 else 'some of its files'}",
            evidence=[f"Not found beside {library.path}: {listing(missing)}.", *_notes(severity)],
            culprits=with_packages(missing, snapshot, matrix),
            fix=replace_copy(library, snapshot, matrix),
            severity=severity,
            accounts_for=[CudaPart(library.name), *_failed_ops(environment, CONVOLUTION, XLA)],
        )


@rule("gpu.cudnn-mismatch", Severity.ERROR, checks=GPU, traits=PORTABLE_LINK)
@usual_fix(
    "Install the cuDNN that this TensorFlow was built with, and let no other copy come first on "
    "the library path."
)
def cudnn_mismatch(snapshot: Snapshot, matrix: Matrix) -> Iterator[Problem]:
    """The cuDNN that loads is older than the build's, or is for another CUDA or newer cards.

    TensorFlow still lists the GPU, and fails at its first convolution.
    """
    environment = snapshot.environment
    severity = chain.stakes(snapshot, matrix)
    if severity is None or environment.live.ran_on_a_gpu(CONVOLUTION):
        return
    library = _cudnn(environment)
    if library is None or library.version is None:
        return
    name = library.name
    found = parse_version(library.version)
    built = cudnn_built_with(snapshot, matrix)
    failed = _failed_ops(environment, CONVOLUTION, XLA)
    for failure in failed.values():
        if logged := find_in(failure.output, signatures_of(cudnn_mismatch.id, "cudnn-version")):
            built = logged.groups["built"]
    cuda = parse_version(known(environment.tensorflow.cuda) or "")
    floor = matrix.cudnn_floor
    culprits = with_packages([name], snapshot, matrix)
    fix = replace_copy(library, snapshot, matrix)
    if found.major != parse_version(built).major or found.minor < parse_version(built).minor:
        why = f"TensorFlow was built with {built}, and refuses an older one."
    elif library.cuda and parse_version(library.cuda).major != cuda.major:
        why = f"It is the one for CUDA {library.cuda}, and TensorFlow uses CUDA {cuda}."
    elif found >= floor.cudnn and _has_card_below(floor.compute_capability, snapshot):
        if not failed:
            raise NotKnown(f"cuDNN {found} is said to need a newer card; a convolution would show")
        why = f"From {floor.cudnn} on, it needs compute capability {floor.compute_capability}."
        fix = Remedy(f"Install a cuDNN from {built}, and before {floor.cudnn}.")
        if package := package_of(name, snapshot, matrix):
            fix = Install(fix.summary, Change([f"{package}>={built},<{floor.cudnn}"]))
    else:
        return
    yield Problem(
        title=f"cuDNN {found} does not fit, so convolutions fail on the GPU",
        evidence=[f"{why} It loads {library.path}.", *_notes(severity)],
        culprits=culprits,
        fix=fix,
        severity=severity,
        accounts_for=[*failed, *map(CudaPart, culprits)],
    )


def _has_card_below(capability: Version, snapshot: Snapshot) -> bool:
    gpus = snapshot.selected_gpus()
    return any(parse_version(known(gpu.compute_capability)) < capability for gpu in gpus)


def _is_searched(tool: XlaTool, environment: Environment) -> bool:
    """conda-forge patches its builds for CUDA 12 and later to search their environment."""
    tensorflow = environment.tensorflow_package()
    is_condas = tensorflow is not None and tensorflow.installer == "conda"
    if tool.is_searched or not is_condas or tool.root != environment.python.prefix:
        return tool.is_searched
    return parse_version(known(environment.tensorflow.cuda) or "").major >= 12


@rule("gpu.xla-tools-missing", Severity.WARNING, checks=GPU, traits=PORTABLE_LINK)
@usual_fix("Install CUDA's compiler files.")
def xla_tools_missing(snapshot: Snapshot, matrix: Matrix) -> Iterator[Problem]:
    """XLA finds no libdevice, or no ptxas that knows this card.

    It needs both to compile for a GPU, which Keras and some plain ops do unasked. It is an error
    once a compiled op has failed.
    """
    environment = snapshot.environment
    severity = chain.stakes(snapshot, matrix)
    has_compiled = environment.live.ran_on_a_gpu(XLA)
    if severity is None or has_compiled or not chain.has_cuda_libraries(environment):
        return
    tools = known(environment.xla_tools)
    failed = _failed_ops(environment, XLA)
    searched = {tool.name for tool in tools if _is_searched(tool, environment)}
    lacking = [name for name in ("libdevice", "ptxas") if name not in searched]
    logs = (
        find_in(failure.story + failure.output, signatures_of(xla_tools_missing.id, "ptxas-card"))
        for failure in failed.values()
    )
    too_old = next(filter(None, logs), None)
    if not lacking and not too_old:
        return
    compilers = [name for name in chain.cuda_packages(snapshot, matrix) if "nvcc" in name]
    with_ptxas = {tool.root for tool in tools if tool.name == "ptxas"}
    with_both = with_ptxas & {tool.root for tool in tools if tool.name == "libdevice"}
    whole = (tool.root for tool in tools if tool.root in with_both)
    root = next((folder for folder in whole if not too_old or "nvcc" in folder), None)
    cuda = known(environment.tensorflow.cuda)
    fix = Remedy(f"Install the compiler of CUDA {cuda}, and check again.")
    if root is not None:
        flags = environment.variables.get("XLA_FLAGS", "")
        flags = re.sub(r"--xla_gpu_cuda_data_dir=\S*", "", flags)
        value = f"{flags} --xla_gpu_cuda_data_dir={root}".strip()
        fix = SetVariables("Show XLA the folder that has both.", {"XLA_FLAGS": value})
    elif compilers:
        fix = install_from_pip(compilers, snapshot, matrix)
    yield Problem(
        title=f"XLA cannot compile for the GPU without {listing(lacking) or 'a newer ptxas'}",
        evidence=[
            f"The ptxas that it found does not know this card's {too_old.groups['card']}."
            if too_old
            else "It is in none of the folders that XLA searches."
        ],
        culprits=[*(lacking or ["ptxas"]), *compilers],
        fix=fix,
        severity=Severity.ERROR if failed else None,
        accounts_for=[*failed, *map(CudaPart, compilers)],
    )


@rule("gpu.cuda-package-mismatch", Severity.WARNING, checks=GPU)
def cuda_package_mismatch(snapshot: Snapshot, matrix: Matrix) -> Iterator[Problem]:
    """One of NVIDIA's packages from pip is outside the range that this TensorFlow declares.

    Another framework may have changed it. That often works, so it is reported only by a full
    check in which no GPU ran every op. For a package that one GPU can do without, it is `info`.
    """
    environment, live = snapshot.environment, snapshot.environment.live
    compilers = {package.name for package in known(environment.packages) if "nvcc" in package.name}
    if not compilers or compilers.isdisjoint(declared := chain.cuda_packages(snapshot, matrix)):
        return
    if (live.gpu_works and not live.failed_gpu_ops) or chain.stakes(snapshot, matrix) is None:
        return
    essential = [library.package for library in matrix.cuda_libraries if not library.tensorflow]
    for name, versions in declared.items():
        package = environment.package(name)
        if package is not None and admits(versions, package):
            continue
        require_known(live.imports)
        matters = package is not None and name.startswith(tuple(essential))
        yield Problem(
            title=f"{package} is not what TensorFlow declares" if package else f"{name} is missing",
            evidence=[f"TensorFlow's CUDA extra asks for {name}{versions}."],
            culprits=[name],
            fix=install_from_pip([name], snapshot, matrix),
            severity=None if matters else Severity.INFO,
            subject=CudaPart(name),
        )
