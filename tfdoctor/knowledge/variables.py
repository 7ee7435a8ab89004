"""The environment variables that matter to TensorFlow. Those of threads are in `model.threads`."""

from tfdoctor.model import threads
from tfdoctor.model.measurements import Setting

ONEDNN_SWITCH = "TF_ENABLE_ONEDNN_OPTS"
KERAS_BACKEND = "KERAS_BACKEND"
ONEDNN_CAPS = ("ONEDNN_MAX_CPU_ISA", "DNNL_MAX_CPU_ISA")
# Those that a snapshot holds. Whole names only: Terraform keeps its tokens under TF_ too.
RECORDED_VARIABLES = (
    *threads.TENSORFLOW_POOLS,
    threads.OPENMP,
    threads.MKL,
    threads.OPENBLAS,
    *threads.OPENMP_BINDERS,
    "KMP_BLOCKTIME",
    ONEDNN_SWITCH,
    *ONEDNN_CAPS,
    "KMP_DUPLICATE_LIB_OK",
    "CUDA_LAUNCH_BLOCKING",
    "TF_XLA_FLAGS",
    "XLA_FLAGS",
    "TF_CPP_MIN_LOG_LEVEL",
    "TF_USE_LEGACY_KERAS",
    KERAS_BACKEND,
    "CUDA_VISIBLE_DEVICES",
    "CUDA_DEVICE_ORDER",
    "NVIDIA_VISIBLE_DEVICES",
    "LD_LIBRARY_PATH",
    "LD_PRELOAD",
    "PYTHONPATH",
    "PROTOCOL_BUFFERS_PYTHON_IMPLEMENTATION",
    "LOADEDMODULES",
    "TF_CONFIG",
    "NCCL_IB_DISABLE",
    "NCCL_NET",
)
# How the names of those that can change the speed start.
SPEED_PREFIXES = (
    *("TF_NUM_", "TF_ENABLE_", "TF_XLA", "XLA_", "CUDA_"),
    *("OMP_", "KMP_", "MKL_", "OPENBLAS_", "ONEDNN_", "DNNL_"),
)


def variables_for(setting: Setting) -> dict[str, str]:
    values = {
        threads.INTRA_OP: setting.intra_op,
        threads.INTER_OP: setting.inter_op,
        ONEDNN_SWITCH: setting.onednn,
    }
    return {name: str(int(value)) for name, value in values.items() if value is not None}
