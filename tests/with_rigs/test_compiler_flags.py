"""A real clang, on the flags that the advice to rebuild gives."""

import shutil
import subprocess

import pytest

from tfdoctor.diagnose.bench.bazel import compiler_flags

# Those of ../shared/captures, which test_captures.py reads, and some generic levels.
CPUS = {
    "x86_64": "k10 nehalem sandybridge ivybridge haswell skylake cascadelake icelake "
    "sapphirerapids zen zen3 zen5 x86_64 x86_64_v2 x86_64_v3 x86_64_v4",
    "aarch64": "neoverse_v1 neoverse_v2 a64fx m1 m4 aarch64",
    "powerpc64": "power7 power9",
}


@pytest.mark.parametrize("version", ["16.0.0", "18.1.8"])
def test_clang_accepts_the_flags_for_each_cpu(version):
    clang = shutil.which(f"clang-{version.partition('.')[0]}")
    if clang is None:
        pytest.skip(f"needs clang {version}")
    for machine, names in CPUS.items():
        for name in names.split():
            flags = [f"--target={machine}-linux-gnu", *compiler_flags(name, "clang", version)]
            command = [clang, *flags, "-Werror", "-c", "-x", "c", "-o", "a.o", "-"]
            done = subprocess.run(command, input=b"int f(void) { return 0; }", capture_output=True)
            assert (done.returncode, done.stderr) == (0, b""), name
