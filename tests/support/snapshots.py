"""Snapshots of real environments, and small edits that turn them into other machines."""

from pathlib import Path

from msgspec.structs import replace

from tfdoctor.collect.saved_files import load_snapshot
from tfdoctor.knowledge.matrix.load import shipped_matrix
from tfdoctor.model.cuda import Library, XlaTool
from tfdoctor.model.environment import OperatingSystem
from tfdoctor.model.facts import Unknown
from tfdoctor.model.gpus import Driver, Gpu
from tfdoctor.model.live import Device, Import, Live, not_run
from tfdoctor.model.packages import Package

FIXTURES = Path(__file__).parents[1] / "fixtures"
CUDNN_PARTS = [f"libcudnn_{part}.so.9" for part in shipped_matrix().cudnn_parts["9"]]
TOOLKIT = "/usr/local/cuda"
WINDOWS = OperatingSystem("Windows", "Windows 10.0.20348", None)
A100 = Gpu(
    0, "GPU-aaaa", "NVIDIA A100-SXM4-40GB", 40960, "8.0", held_exclusively=False, free_mib=40000
)
LIBCUDA = Library("libcuda.so.1", "/usr/lib64", cuda="12.4", start_code=0)


def saved(name):
    return load_snapshot(FIXTURES / f"{name}.json")


HEALTHY = saved("tf2.22-healthy")


def edit(record, **changes):
    """`edit(snapshot, machine__cpu__logical=4)` replaces a nested field."""
    for path, value in changes.items():
        name, _, rest = path.partition("__")
        name = "interpreter" if name == "python" else name
        new = edit(getattr(record, name), **{rest: value}) if rest else value
        record = replace(record, **{name: new})
    return record


def with_package(snapshot, name, version, replacing=None, **details):
    packages = snapshot.environment.packages
    kept = tuple(package for package in packages if package.name != (replacing or name))
    added = (Package(name, version, packages[0].location, **details),) if version else ()
    return edit(snapshot, environment__packages=kept + added)


def with_variables(snapshot, **variables):
    return edit(snapshot, environment__variables=variables)


def quick(snapshot):
    return edit(snapshot, environment__live=not_run("--quick skips the import"))


def with_failed_import(snapshot, failure, seconds=1.0):
    attempt = Import("tensorflow", seconds, failure=failure)
    return edit(snapshot, environment__live=Live((attempt,), Unknown("TensorFlow does not import")))


def with_card(snapshot, driver="550.54.15"):
    """A card and all CUDA libraries, but TensorFlow lists only the CPU."""
    needed = (*CUDNN_PARTS, *snapshot.environment.tensorflow.cuda_libraries)
    return edit(
        snapshot,
        machine__gpus=(A100,),
        machine__driver=Driver(driver, "12.4", driver),
        environment__cuda_libraries=(
            LIBCUDA,
            *(Library(name, f"{TOOLKIT}/lib64") for name in needed),
        ),
        environment__xla_tools=(
            XlaTool("ptxas", TOOLKIT, True),
            XlaTool("libdevice", TOOLKIT, True),
        ),
    )


def with_gpu_device(snapshot, failure=None, **further_ops):
    further_ops = {} if failure else {"convolution": None, "XLA": None, **further_ops}
    devices = (Device("CPU:0"), Device("GPU:0", A100.name, failure, further_ops))
    return edit(snapshot, environment__live__devices=devices)


def with_library(snapshot, name, **changes):
    """Changes the first copy of that name."""
    old, libraries = snapshot.environment.library(name), snapshot.environment.cuda_libraries
    new = tuple(edit(library, **changes) if library == old else library for library in libraries)
    return edit(snapshot, environment__cuda_libraries=new)


def without_library(snapshot, name):
    kept = tuple(library for library in snapshot.environment.cuda_libraries if library.name != name)
    return edit(snapshot, environment__cuda_libraries=kept)


def trained(snapshot, failure=None):
    """With the training step, which the stored snapshots of format 1 lack."""
    devices = tuple(
        edit(device, further_ops={**device.further_ops, "training": failure})
        for device in snapshot.environment.live.devices
    )
    return edit(snapshot, environment__live__devices=devices)
