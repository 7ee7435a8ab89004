"""Images and modules that many people use, rebuilt from what their makers publish.

Versions, folders and variables are the published ones. None of the images was run, so that their
imports and ops work is assumed.
"""

import pytest

from tests.support.judging import alarms
from tests.support.machines import GPU_NODE, SLURM_JOB, with_cpus
from tests.support.snapshots import A100, HEALTHY, LIBCUDA, edit, quick, saved, trained
from tfdoctor.knowledge.matrix.load import shipped_matrix
from tfdoctor.model.cuda import Library, XlaTool
from tfdoctor.model.environment import Horovod
from tfdoctor.model.gpus import Driver
from tfdoctor.model.live import Device, Import
from tfdoctor.model.packages import OutsideFolder, Package

T4 = edit(A100, name="Tesla T4", memory_mib=15360, free_mib=15095, compute_capability="7.5")
H100 = edit(A100, name="NVIDIA H100", memory_mib=81559, free_mib=81000, compute_capability="9.0")
TOOLKIT = "/usr/local/cuda"

# googlecolab/backend-info of 2026-08-19: pip-freeze.txt, pip-freeze.gpu.txt and apt-list-gpu.txt.
COLAB = """
absl-py==1.4.0 flatbuffers==25.12.19 gast==0.7.0 grpcio==1.83.0 h5py==3.16.0 jax==0.7.2
jaxlib==0.7.2 keras==3.13.2 keras-hub==0.26.0 ml-dtypes==0.6.0 numpy==2.1.3 protobuf==5.29.6
nvidia-nccl-cu13==2.31.2 setuptools==75.2.0 tensorboard==2.20.0 tensorflow==2.20.0
tensorflow-datasets==4.9.10 tensorflow-hub==0.16.1 tensorflow-metadata==1.21.0 wrapt==2.3.0
tensorflow-probability==0.25.0 tensorflow-text==2.20.1 tf-keras==2.20.1
"""
COLAB_CUDA = """
nvidia-cublas-cu12==12.8.4.1 nvidia-cuda-cupti-cu12==12.8.90 nvidia-cuda-nvcc-cu12==12.8.93
nvidia-cuda-nvrtc-cu12==12.8.93 nvidia-cuda-runtime-cu12==12.8.90 nvidia-cudnn-cu12==9.19.0.56
nvidia-cufft-cu12==11.3.3.83 nvidia-curand-cu12==10.3.9.90 nvidia-cusolver-cu12==11.7.3.90
nvidia-cusparse-cu12==12.5.8.93 nvidia-nccl-cu12==2.28.9 nvidia-nvjitlink-cu12==12.8.93
"""
# Kaggle/docker-python of 2026-08-12, which builds on Colab's image and pins none of these.
KAGGLE = "keras-cv==0.9.0 keras-tuner==1.4.8 tensorflow-io==0.37.1"
KAGGLES_VARIABLES = {
    "PYTHONPATH": "::/opt/facets/facets_overview/python/",
    "LD_LIBRARY_PATH": "/usr/local/nvidia/lib64:/usr/local/cuda/lib64:",
}
# A public `pip list` of nvcr.io/nvidia/tensorflow:25.02-tf2-py3, less what its user added.
NGC = """
absl-py==1.0.0 flatbuffers==24.3.25 gast==0.4.0 grpcio==1.62.1 h5py==3.10.0 jax==0.4.6
horovod==0.28.1+nv25.2 keras==3.3.2 ml-dtypes==0.3.2 numpy==1.26.4 protobuf==4.25.3
setuptools==70.3.0 tensorboard==2.17.1 tensorflow==2.17.0+nv25.2 tensorflow-addons==0.22.0
tf-keras==2.17.0 wrapt==1.16.0 termcolor==1.1.0 libclang==16.0.0
"""
# TensorFlow-2.15.1-foss-2023a-CUDA-12.1.1.eb and the modules that it loads.
EASYBUILD = """
tensorflow==2.15.1 keras==2.15.0 wrapt==1.14.1 termcolor==2.3.0 absl-py==2.1.0 h5py==3.9.0
tensorboard==2.15.2 ml-dtypes==0.3.2 grpcio==1.57.0 flatbuffers==23.5.26 numpy==1.25.1
protobuf==4.24.0
"""


def with_packages(snapshot, pins, python):
    """TensorFlow keeps the requirements that `snapshot` has for it, less their bounds."""
    environment = snapshot.environment
    versions = dict(pin.split("==") for pin in pins.split())
    old = environment.tensorflow_package()
    kept = [package for package in environment.packages if package.name not in versions]
    added = [Package(name, version, old.location) for name, version in versions.items()]
    added = [edit(new, requires=requirements_of(new, old)) for new in added]
    companions = [one.module for one in shipped_matrix().companions if one.package in versions]
    imports = [Import(module, 3.0) for module in ("tensorflow", "keras", *companions) if module]
    return edit(
        snapshot,
        environment__packages=(*(edit(one, requires=()) for one in kept), *added),
        environment__python__version=python,
        environment__live__imports=tuple(imports),
    )


def requirements_of(package, model):
    if package.name != "tensorflow":
        return ()
    declared = shipped_matrix().release_of(package.release).declares
    for_cuda = [line for line in model.requires if "and-cuda" in line]
    return (*(f"{name}{versions}" for name, versions in declared.items()), *for_cuda)


def on_cards(snapshot, cards, driver, folder, cudnn, toolkit=TOOLKIT):
    needed = snapshot.environment.tensorflow.cuda_libraries
    major = cudnn.partition(".")[0]
    parts = [f"libcudnn_{part}.so.{major}" for part in shipped_matrix().cudnn_parts[major]]
    libraries = [
        Library(name, folder, version=cudnn if name.startswith("libcudnn.") else None)
        for name in (*needed, *parts)
    ]
    ops = dict.fromkeys(("element-wise", "convolution", "XLA"))
    gpus = [Device(f"GPU:{index}", card.name, None, ops) for index, card in enumerate(cards)]
    return edit(
        snapshot,
        machine__gpus=tuple(edit(card, index=index) for index, card in enumerate(cards)),
        machine__driver=Driver(driver, "12.8", driver),
        machine__cards=GPU_NODE.machine.cards,
        environment__cuda_libraries=(LIBCUDA, *libraries),
        environment__xla_tools=tuple(
            XlaTool(name, toolkit, True) for name in ("ptxas", "libdevice")
        ),
        environment__live__devices=(Device("CPU:0"), *gpus),
    )


def colab(more=""):
    plain = without(HEALTHY, "tensorflow-probability", "tf-keras")
    return with_cpus(with_packages(plain, COLAB + more, "3.13.15"), 2, 1)


def without(snapshot, *names):
    kept = (package for package in snapshot.environment.packages if package.name not in names)
    return edit(snapshot, environment__packages=tuple(kept))


def colab_t4(more="", cards=(T4,)):
    return on_cards(colab(COLAB_CUDA + more), cards, "580.82.07", f"{TOOLKIT}/lib64", "9.19.0")


def kaggle():
    machine = with_cpus(colab_t4(KAGGLE, (T4, T4)), 4, 2, shared_memory_mib=14336)
    return edit(machine, environment__variables=KAGGLES_VARIABLES)


def official_image():
    """tensorflow/build's gpu.packages.txt: CUDA 12.3 and cuDNN 8.9.6 from apt, with 2.16."""
    plain = without(saved("tf2.15-healthy"), "tensorflow-probability")
    image = with_packages(plain, "tensorflow==2.16.2 keras==3.4.1", "3.11.0")
    build = edit(image.environment.tensorflow, cuda="12.3", cudnn="8.9.4")
    path = {"LD_LIBRARY_PATH": "/usr/local/nvidia/lib:/usr/local/nvidia/lib64"}
    image = edit(image, environment__tensorflow=build, environment__variables=path)
    return on_cards(image, [A100], "550.54.15", f"{TOOLKIT}/lib64", "8.9.6")


def ngc():
    image = with_packages(without(HEALTHY, "tensorflow-probability"), NGC, "3.12.3")
    build = edit(image.environment.tensorflow, cuda="12.8", cudnn="9.7.1")
    variables = {"TF_USE_LEGACY_KERAS": "1", "NVIDIA_VISIBLE_DEVICES": "all"}
    horovod = Horovod(True, "2.17.0", "libmpi.so.40", True, "mpirun (Open MPI) 4.1.7rc1")
    image = edit(
        image,
        environment__tensorflow=build,
        environment__variables=variables,
        environment__horovod=(horovod,),
    )
    return on_cards(image, [H100], "570.86.10", f"{TOOLKIT}/lib64", "9.7.1")


def easybuild():
    root = "/apps/software"
    plain = without(saved("tf2.15-healthy"), "tensorflow-probability")
    module = with_packages(plain, EASYBUILD, "3.11.3")
    site = module.environment.tensorflow_package().location
    module = edit(
        module,
        allocation=SLURM_JOB.allocation,
        allocation__job__has_gpus=True,
        machine=SLURM_JOB.machine,
        environment__live__runtime__affinity=8,
        environment__os__container=None,
        environment__python__layout="system",
        environment__python__writable=False,
        environment__tensorflow__cuda="12.1",
        environment__tensorflow__cudnn="8.9.2",
        environment__outside_folders=(OutsideFolder(site, site, False, ()),),
        environment__variables={
            "PYTHONPATH": site,
            "CUDA_VISIBLE_DEVICES": "0",
            "LD_LIBRARY_PATH": f"{root}/cuDNN/8.9.2.26-CUDA-12.1.1/lib:{root}/CUDA/12.1.1/lib",
            "LOADEDMODULES": "Python/3.11.3:CUDA/12.1.1:TensorFlow/2.15.1-foss-2023a-CUDA-12.1.1",
        },
    )
    cuda = f"{root}/CUDA/12.1.1"
    return on_cards(module, [A100], "550.54.15", f"{cuda}/lib", "8.9.2", cuda)


@pytest.mark.parametrize("build", [colab, colab_t4, kaggle, official_image, ngc, easybuild])
def test_no_error_and_no_warning(build):
    assert alarms(trained(build())) == []
    assert alarms(quick(build())) == []
