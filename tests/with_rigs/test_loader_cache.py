"""The order of libraries in the loader's cache, against the real ldconfig."""

import random
import shutil
import subprocess

import pytest

from tfdoctor.in_target.worker.cuda_files import cached_libraries

LDCONFIG = shutil.which("ldconfig", path="/sbin:/usr/sbin:/usr/bin")
NAMES = ("libcuda.so.1", "libcudnn.so.8", "libcudnn.so.9", "libcublas.so.12", "libcublasLt.so.12")
FOLDERS = ("usr/lib/wsl/lib", "usr/local/cuda/compat", "cuda/lib64/stubs", "opt/a", "z", "lib/nv")

pytestmark = pytest.mark.skipif(
    not (LDCONFIG and shutil.which("cc")), reason="needs ldconfig and cc"
)


def listed_by_ldconfig(cache):
    printed = subprocess.check_output([LDCONFIG, "-p", "-C", cache], text=True)
    return [line.rpartition(" => ")[2] for line in printed.splitlines() if " => " in line]


@pytest.fixture(scope="module")
def libraries(tmp_path_factory):
    folder = tmp_path_factory.mktemp("libraries")
    for name in NAMES:
        command = ["cc", "-shared", f"-Wl,-soname,{name}", "-o", folder / name, "-xc", "/dev/null"]
        subprocess.run(command, check=True)
    return folder


@pytest.mark.parametrize("form", ["new", "compat"])
@pytest.mark.parametrize("seed", range(10))
def test_a_generated_cache(libraries, tmp_path, form, seed):
    draw = random.Random(seed)
    folders = [tmp_path / folder for folder in draw.sample(FOLDERS, draw.randint(2, 6))]
    for folder in folders:
        folder.mkdir(parents=True)
        for name in draw.sample(NAMES, draw.randint(1, 5)):
            shutil.copy(libraries / name, folder)
    settings, cache = tmp_path / "ld.so.conf", tmp_path / "ld.so.cache"
    settings.write_text("\n".join(map(str, folders)))
    subprocess.run([LDCONFIG, "-X", "-i", "-c", form, "-f", settings, "-C", cache], check=True)
    expected = listed_by_ldconfig(cache)
    assert any(str(tmp_path) in path for path in expected)
    assert cached_libraries(cache.read_bytes()) == expected
    assert cached_libraries(cache.read_bytes()[:100]) == []


def test_the_shared_caches(shared):
    caches = list((shared / "faults" / "machines").glob("ld.so.cache.*"))
    assert caches
    for cache in caches:
        assert cached_libraries(cache.read_bytes()) == listed_by_ldconfig(cache)
