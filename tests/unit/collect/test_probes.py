"""TensorFlow's headers and package metadata."""

from hypothesis import given
from hypothesis import strategies as st

from tests.support.strategies import mixtures
from tfdoctor.collect.probes import cuda, packages
from tfdoctor.model.facts import Unknown


@given(mixtures('#define TF_CUDA_VERSION "', '#define TF_CUDNN_VERSION "', "64_112", "12", '"\n'))
def test_a_damaged_header_gives_a_whole_build_or_none(header):
    build = cuda.read_build("tf", {cuda.CUDA_CONFIG: header}, ["cudnn"])
    assert isinstance(build.cuda, Unknown | None) or len(build.cuda_libraries) == 1


@given(st.lists(mixtures("Name:", "Requires-Dist: ", "@", "https://me:pw@host"), max_size=4))
def test_metadata_without_a_version_takes_its_folders_and_keeps_no_credential(headers):
    found = packages._Distribution("/site", "a_b-1.2.dist-info", "", tuple(headers), None, False)
    package = packages._package(found)
    assert package.version == "1.2"
    assert "me:pw" not in "".join(package.requires)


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
