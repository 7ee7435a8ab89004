"""Asks an x86-64 CPU itself. Under an emulator, /proc/cpuinfo describes the host instead."""

from __future__ import annotations

import ctypes
from typing import Sequence

from . import machine_code

# void cpuid(leaf, subleaf, uint32 registers[4])
_CODE = bytes.fromhex(
    "53 4989d0 89f8 89f1"  # push rbx; mov r8, rdx; mov eax, edi; mov ecx, esi
    "0fa2"  # cpuid
    "418900 41895804 41894808 4189500c"  # eax, ebx, ecx and edx to [r8]
    "5b c3"  # pop rbx; ret
)


def read(leaves: Sequence[int]) -> list[list[int]] | None:
    """The four registers for each leaf. None where new code may not be run."""
    try:
        cpuid = machine_code.load(_CODE, ctypes.c_uint32, ctypes.c_uint32, ctypes.c_void_p)
    except OSError:
        return None
    registers = (ctypes.c_uint32 * 4)()
    answers = []
    for leaf in leaves:
        cpuid(leaf, 0, registers)
        answers.append(list(registers))
    return answers
