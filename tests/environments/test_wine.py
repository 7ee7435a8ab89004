"""The doctor itself on Windows' Python, under Wine, with the real TensorFlow 2.10."""

import json
import os
import shutil
import subprocess

import pytest
from uv import find_uv_bin

from tests.environments.building import run
from tests.support.program import PATIENCE_SECONDS, REPOSITORY, clean_variables

# Wine's own ucrtbase lacks a function, and its stand-ins would hide a missing runtime.
OVERRIDES = (
    "mscoree,mshtml,winedbg.exe=;ucrtbase,vcruntime140,vcruntime140_1=n,b;msvcp140,msvcp140_1=n"
)
CARD = "<gpu><product_name>RTX 3080</product_name></gpu>"
REPORT = f"<nvidia_smi_log><driver_version>536.40</driver_version>{CARD}</nvidia_smi_log>"


class Windows:
    def __init__(self, folder):
        self.folder, self.prefix = folder, folder / "python"
        create = ["micromamba", "create", "--yes", "--platform", "win-64", "-c", "conda-forge"]
        run(*create, "--prefix", self.prefix, "python=3.10")
        shutil.rmtree(self.prefix / "lib", ignore_errors=True)  # It would hide `Lib`.
        target = ["--python-platform", "windows", "--python-version", "3.10"]
        packages = ["tensorflow==2.10.1", "tensorflow-probability==0.18.0", "numpy<2", REPOSITORY]
        run(
            find_uv_bin(),
            "pip",
            "install",
            *target,
            "--target",
            self.prefix / "Lib/site-packages",
            *packages,
        )

    def doctor(self, *arguments):
        variables = clean_variables(
            WINEPREFIX=self.folder / "wine",
            WINEDEBUG="-all",
            WINEDLLOVERRIDES=OVERRIDES,
            WINEPATH=f"Z:{self.prefix}/Library/bin".replace("/", "\\"),
        )
        command = ["wine", self.prefix / "python.exe", "-m", "tfdoctor", *arguments]
        done = subprocess.run(
            [*command, "--format", "json", "--timeout", "400"],
            env=variables,
            input=b"",
            capture_output=True,
            timeout=PATIENCE_SECONDS,
        )
        assert done.stdout, done.stderr
        return done.returncode, json.loads(done.stdout)


@pytest.fixture(scope="module")
def windows(tmp_path_factory):
    if not (shutil.which("wine") and shutil.which("micromamba")):
        pytest.skip("needs wine and micromamba")
    return Windows(tmp_path_factory.mktemp("windows"))


def test_check(windows):
    code, report = windows.doctor("check")
    assert (code, report["findings"]) == (0, [])
    machine, environment = report["snapshot"]["machine"], report["snapshot"]["environment"]
    assert machine["cpu"]["processor_groups"] == [os.cpu_count()]
    assert (environment["os"]["family"], environment["live"]["imports"][0]["version"]) == (
        "Windows",
        "2.10.1",
    )


def test_bench(windows):
    code, result = windows.doctor("bench", "--quick")
    assert (code, {measurement["workload"] for measurement in result["measurements"]}) == (
        0,
        {"matmul", "hmc"},
    )


def test_a_missing_runtime_dll_is_named(windows):
    copies = list(windows.prefix.rglob("msvcp140_1.dll"))
    for copy in copies:
        copy.rename(copy.with_suffix(".away"))
    try:
        code, report = windows.doctor("check")
    finally:
        for copy in copies:
            copy.with_suffix(".away").rename(copy)
    (finding,) = report["findings"]
    assert (code, finding["rule"], finding["culprits"]) == (
        1,
        "platform.windows-dll",
        ["msvcp140_1.dll"],
    )


def test_with_a_card_the_missing_cuda_dlls_are_named(windows):
    script = windows.prefix / "Library/bin/nvidia-smi.bat"
    script.with_suffix(".xml").write_text(REPORT)
    script.write_text('@type "%~dpn0.xml"\r\n')
    try:
        _, report = windows.doctor("check")
    finally:
        script.unlink()
    driver, libraries = report["findings"]
    assert driver["culprits"] == ["nvcuda.dll"]
    assert {"cudart64_110.dll", "cudnn64_8.dll"} <= set(libraries["culprits"])
    assert libraries["fix"]["commands"][0].endswith('"cudatoolkit=11.2" "cudnn=8.1"')
