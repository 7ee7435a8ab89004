"""Makes a fix specific, from a message's values, the rest of the log and the matrix.

A signature names one with `lookup`. It returns False if the message means something else here.
"""

from collections.abc import Callable

from tfdoctor.diagnose.log.causes import Cause
from tfdoctor.diagnose.log.lookups import gpu, packages, system
from tfdoctor.diagnose.log.lookups.context import Context

LOOKUPS: dict[str, Callable[[Cause, Context], bool]] = {
    "companion": packages.companion,
    "compute-capability": gpu.compute_capability,
    "cuda-libraries": gpu.cuda_libraries,
    "cudnn": gpu.cudnn,
    "dependency": packages.dependency,
    "driver-floor": gpu.driver_floor,
    "driver-versions": gpu.driver_versions,
    "horovod": packages.horovod,
    "in-tensorflow": system.in_tensorflow,
    "indexes-gpus": gpu.indexes_gpus,
    "jax-pair": packages.jax_pair,
    "keras-2": packages.keras_2,
    "killed": system.killed,
    "native-windows": gpu.native_windows,
    "no-device": gpu.no_device,
    "no-typo": packages.no_typo,
    "no-wheel": packages.no_wheel,
    "old-glibc": system.old_glibc,
    "old-library": system.old_library,
    "protobuf-gencode": packages.protobuf_gencode,
    "stale-caller": packages.stale_caller,
    "stray-file": system.stray_file,
    "undeclared-need": packages.undeclared_need,
    "version-range": packages.version_range,
    "xla-tools": gpu.xla_tools,
}
