"""TensorFlow's headers."""

from tfdoctor.collect.probes import cuda
from tfdoctor.model.facts import Unknown

NAMES = ["cudart", "cublas", "cublasLt", "cudnn"]


def cuda_config(version, suffix):
    names = ("CUDART", "CUBLAS", "CUFFT", "CUSOLVER", "CUSPARSE", "CUDNN")
    lines = [f'#define TF_{name}_VERSION "{suffix}"' for name in names]
    return {cuda.CUDA_CONFIG: "\r\n".join([f'#define TF_CUDA_VERSION "{version}"', *lines])}


def test_a_windows_build():
    build = cuda.read_build("tf", cuda_config("64_112", "64_8"), NAMES)
    assert (build.cuda, build.cudnn, build.cuda_libraries[-1]) == ("11.2", "8", "cudnn64_8.dll")


def test_a_cpu_build_and_a_build_without_headers():
    assert cuda.read_build("tf", cuda_config("", ""), NAMES).cuda is None
    assert cuda.read_build("tf", {cuda.BUILD_INFO: "('is_cuda_build', False)"}, NAMES).cuda is None
    assert isinstance(
        cuda.read_build("tf", {cuda.BUILD_INFO: "('is_cuda_build', True)"}, NAMES).cuda, Unknown
    )
