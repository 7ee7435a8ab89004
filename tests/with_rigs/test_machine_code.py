"""A real disassembler, on the code that measures a core's peak."""

import itertools
import subprocess

import pytest

from tests.support.host import needs, needs_x86
from tfdoctor.in_target.worker.workloads import peak


@needs_x86
@needs("objdump")
@pytest.mark.parametrize(("bits", "is_double"), list(itertools.product((256, 512), (False, True))))
def test_the_peaks_machine_code_is_what_it_says(bits, is_double, tmp_path):
    (tmp_path / "code").write_bytes(peak.code(bits, is_double))
    command = [
        "objdump",
        "-D",
        "-b",
        "binary",
        "-mi386:x86-64",
        "--no-show-raw-insn",
        tmp_path / "code",
    ]
    text = " ".join(subprocess.run(command, capture_output=True, text=True).stdout.split())
    name, vector = "vfmadd231p" + "sd"[is_double], "%zmm" if bits == 512 else "%ymm"
    assert all(f"{name} {vector}15,{vector}14,{vector}{number} " in text for number in range(12))
    assert "jne 0x3 " in text
