"""Which CUDA and cuDNN the installed TensorFlow needs, and which are there.

The needs come from the wheel's own headers: `get_build_info()` takes an import, misnames the
libraries on Windows, and has no versions at all in recent releases.
"""

import re
from collections.abc import Mapping
from typing import Any

import msgspec
from msgspec.structs import replace
from packaging.version import Version

from tfdoctor.collect.target import jobs
from tfdoctor.collect.target.worker import Worker
from tfdoctor.knowledge.matrix.query import Matrix
from tfdoctor.model.cuda import DRIVER_LIBRARIES, Library, TensorFlowBuild, XlaTool
from tfdoctor.model.facts import Unknown, known_or

BUILD_INFO = "python/platform/build_info.py"
CUDA_CONFIG = "include/external/local_config_cuda/cuda/cuda/cuda_config.h"
CUDNN_VERSION = "include/third_party/gpus/cudnn/include/cudnn_version.h"


class _Installation(msgspec.Struct):
    location: str
    files: dict[str, str | None]
    lacks_bytecode: bool


def probe_cuda(
    worker: Worker, matrix: Matrix, release: Version | None, xla_flags: str, *, quick: bool
) -> tuple[TensorFlowBuild, tuple[Library, ...] | Unknown, tuple[XlaTool, ...] | Unknown]:
    files = (BUILD_INFO, CUDA_CONFIG, CUDNN_VERSION)
    found = worker.ask(
        jobs.installation.describe, _Installation | None, "TensorFlow's files", files
    )
    if found is None:
        return TensorFlowBuild(None, None, None, ()), (), ()
    if isinstance(found, Unknown):
        return TensorFlowBuild(found, found, found, found), found, found
    build = read_build(found.location, found.files, matrix.cuda_libraries_of(release))
    build = replace(build, lacks_bytecode=found.lacks_bytecode)
    names = "|".join([*(library.name for library in matrix.cuda_libraries), "cudnn_[a-z_]+"])
    pattern = rf"lib({names}|cuda|nvidia-ml)\.so\.\d+(\.0)?|({names})64_\d+\.dll|nvcuda\.dll"
    libraries = worker.ask(
        jobs.cuda_files.libraries, tuple[Library, ...], "CUDA's libraries", pattern
    )
    if not isinstance(libraries, Unknown) and isinstance(build.cuda, str):
        needed = known_or(build.cuda_libraries, ())
        # cuDNN's version is in no file name, and it is small. The others take a second to load.
        cudnn = [name for name in needed if "cudnn" in name]
        tried = cudnn if quick else [*DRIVER_LIBRARIES, *needed]
        libraries = _with_loading_tried(worker, libraries, tried)
    toolkit = _defines(found.files[CUDA_CONFIG]).get("TF_CUDA_TOOLKIT_PATH", "")
    chosen = re.findall(r"--xla_gpu_cuda_data_dir=[\"']?([^\s\"']+)", xla_flags)
    roots, others = matrix.xla_roots_of(release)
    roots = [*chosen, *filter(None, [toolkit]), *roots]
    tools = worker.ask(jobs.cuda_files.xla_tools, tuple[XlaTool, ...], "XLA's tools", roots, others)
    return build, libraries, tools


def _with_loading_tried(
    worker: Worker, libraries: tuple[Library, ...], names: list[str]
) -> tuple[Library, ...] | Unknown:
    first = {
        library.name.lower(): library for library in reversed(libraries) if library.is_searched
    }
    tried = [first[name.lower()] for name in names if name.lower() in first]
    if not tried:
        return libraries
    paths = [library.path for library in tried]
    answers = worker.ask(jobs.cuda_loading.load, list[dict[str, Any]], "CUDA's libraries", paths)
    if isinstance(answers, Unknown):
        return answers
    told = dict(zip(tried, answers, strict=True))
    return tuple(replace(library, **told.get(library, {})) for library in libraries)


def read_build(location: str, files: Mapping[str, str | None], names: list[str]) -> TensorFlowBuild:
    """`names` are those of the libraries that this release opens."""
    config = _defines(files.get(CUDA_CONFIG))
    info = files.get(BUILD_INFO) or ""
    if re.search(r"is_cuda_build\W+False", info) or config.get("TF_CUDA_VERSION") == "":
        is_rocm = bool(re.search(r"is_rocm_build\W+True", info))
        return TensorFlowBuild(location, None, None, (), is_rocm=is_rocm)
    keys = {name: f"TF_{name.removesuffix('Lt').upper()}_VERSION" for name in names}
    suffixes = {name: config.get(key, "") for name, key in keys.items()}
    if "TF_CUDA_VERSION" not in config or not all(suffixes.values()):
        unknown = Unknown("this TensorFlow's files do not say which CUDA it was built for")
        return TensorFlowBuild(location, unknown, unknown, unknown)
    cudnn = _defines(files.get(CUDNN_VERSION))
    cudnn_parts = [cudnn.get(f"CUDNN_{part}", "") for part in ("MAJOR", "MINOR", "PATCHLEVEL")]
    capabilities = re.findall(r"(\d+)(\d)", config.get("TF_CUDA_COMPUTE_CAPABILITIES", ""))
    capabilities = capabilities or re.findall(r"(?:sm|compute)_(\d+)(\d)", info)
    return TensorFlowBuild(
        location,
        cuda=_cuda_version(config["TF_CUDA_VERSION"]),
        cudnn=".".join(cudnn_parts) if all(cudnn_parts) else suffixes["cudnn"].removeprefix("64_"),
        cuda_libraries=tuple(
            f"{name}{suffix}.dll" if suffix.startswith("64_") else f"lib{name}.so.{suffix}"
            for name, suffix in suffixes.items()
        ),
        compute_capabilities=tuple(dict.fromkeys(map(".".join, capabilities))),
    )


def _cuda_version(text: str) -> str:
    """Windows builds write 11.2 as "64_112"."""
    windows = re.fullmatch(r"64_(\d\d)(\d)", text)
    return f"{windows[1]}.{windows[2]}" if windows else text


def _defines(header: str | None) -> dict[str, str]:
    pairs = re.findall(r"^#define (\w+)[ \t]+(.*)$", header or "", re.MULTILINE)
    return {name: value.strip().strip('"') for name, value in pairs}
