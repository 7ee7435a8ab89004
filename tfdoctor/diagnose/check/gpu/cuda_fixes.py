"""How to come by the CUDA libraries that a TensorFlow needs."""

from collections.abc import Sequence

from tfdoctor.diagnose import remedies
from tfdoctor.diagnose.check import Matrix, Snapshot
from tfdoctor.diagnose.check.gpu.chain import cuda_packages
from tfdoctor.diagnose.installers import Change
from tfdoctor.diagnose.installers.conda import from_conda_forge
from tfdoctor.diagnose.remedies import Install, Remedy, Run, SetVariables
from tfdoctor.knowledge.matrix.solve import as_requirements
from tfdoctor.model.cuda import Library
from tfdoctor.model.facts import known
from tfdoctor.model.packages import Package
from tfdoctor.model.requirements import admits


def with_cuda_extra(tensorflow: Package, matrix: Matrix) -> str:
    return f"tensorflow[{matrix.cuda_extra.name}]=={tensorflow.version}"


def package_of(file: str, snapshot: Snapshot, matrix: Matrix) -> str | None:
    """The one from pip that this TensorFlow declares for it."""
    for library in matrix.cuda_libraries:
        if file.startswith((f"lib{library.name}.so", f"lib{library.name}_")):
            declared = cuda_packages(snapshot, matrix)
            return next((name for name in declared if name.startswith(library.package)), None)
    return None


def with_packages(files: Sequence[str], snapshot: Snapshot, matrix: Matrix) -> list[str]:
    packages = filter(None, (package_of(file, snapshot, matrix) for file in files))
    return list(dict.fromkeys([*files, *packages]))


def install_from_pip(names: Sequence[str], snapshot: Snapshot, matrix: Matrix) -> Install:
    environment = snapshot.environment
    declared = cuda_packages(snapshot, matrix)
    tensorflow = environment.tensorflow_package()
    assert tensorflow is not None
    summary = "Install what this TensorFlow declares. TensorFlow stays as it is."
    if not any(map(environment.package, declared)):
        # Some releases' extra also asks for a TensorRT that the index lacks.
        if tensorflow.name == "tensorflow" and tensorflow.release in matrix.cuda_extra.tensorflow:
            return Install(summary, Change([with_cuda_extra(tensorflow, matrix)]))
        return Install(summary, Change([*as_requirements(declared), tensorflow.pin]))
    installed = filter(None, map(environment.package, dict.fromkeys(names)))
    damaged = [package for package in installed if admits(declared[package.name], package)]
    in_range = {package.name for package in damaged}
    wanted = {name: declared[name] for name in names if name not in in_range}
    return Install(summary, Change(as_requirements(wanted), [tensorflow], reinstall=damaged))


def obtain(files: Sequence[str], snapshot: Snapshot, matrix: Matrix) -> Remedy:
    """How to come by the right copies."""
    environment = snapshot.environment
    packages = [package_of(file, snapshot, matrix) for file in files]
    if all(packages):
        return install_from_pip(list(filter(None, packages)), snapshot, matrix)
    cuda = known(environment.tensorflow.cuda)
    cudnn = cudnn_built_with(snapshot, matrix)
    advice = f"Install CUDA {cuda} and cuDNN {cudnn}"
    tensorflow = environment.tensorflow_package()
    if environment.python.layout == "conda" and tensorflow and tensorflow.is_stock_wheel:
        specs, python = [f"cudatoolkit={cuda}", f"cudnn={cudnn}"], environment.python
        return Run(f"{advice}.", from_conda_forge("install", specs, python.prefix, python))
    path = remedies.search_variable(environment)
    return Remedy(f"{advice}, or load their modules, and put their libraries on {path}.")


def replace_copy(library: Library, snapshot: Snapshot, matrix: Matrix) -> Remedy:
    """LD_LIBRARY_PATH outranks pip's copy, so an install alone would change nothing."""
    environment = snapshot.environment
    entry = remedies.entry_for(library.folder, environment)
    if entry is None or "/nvidia/" in library.folder:
        return obtain([library.name], snapshot, matrix)
    fix = remedies.without_folder("LD_LIBRARY_PATH", entry, environment)
    if sum(copy.name == library.name for copy in known(environment.cuda_libraries)) > 1:
        return fix
    return SetVariables(f"{fix.summary} Then check again, for the copy to install.", fix.values)


def cudnn_built_with(snapshot: Snapshot, matrix: Matrix) -> str:
    """Old wheels name only the major version."""
    environment = snapshot.environment
    built = known(environment.tensorflow.cudnn) or ""
    tensorflow = environment.tensorflow_package()
    if tensorflow is None or not tensorflow.is_stock_wheel:
        return built
    release = matrix.release_of(tensorflow.release)
    return str(release.cudnn) if "." not in built and release and release.cudnn else built
