"""Runs a few bytes of x86-64 code, in the System V calling convention."""

from __future__ import annotations

import ctypes
import mmap
import sys
from typing import Any, Callable

_pages: list[mmap.mmap] = []  # They must outlive the functions in them.


def load(code: bytes, *argument_types: Any) -> Callable[..., None]:
    """Raises OSError where new code may not be run."""
    if sys.platform == "win32" or sys.maxsize < 1 << 32:
        raise OSError("this system calls functions in another way")
    page = mmap.mmap(-1, mmap.PAGESIZE, prot=mmap.PROT_READ | mmap.PROT_WRITE | mmap.PROT_EXEC)
    page.write(code)
    _pages.append(page)
    address = ctypes.addressof(ctypes.c_char.from_buffer(page))
    return ctypes.CFUNCTYPE(None, *argument_types)(address)
