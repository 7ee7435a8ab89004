"""What the job printed, where that can be read without coming between."""

import contextlib

from tfdoctor.collect.watch.job import stderr_size

_BYTES_AT_EACH_END = 1 << 20


def printed_since(start: int) -> str:
    """Of standard error, which must be a file."""
    with contextlib.suppress(OSError), open("/proc/self/fd/2", "rb") as file:
        file.seek(start)
        head = file.read(_BYTES_AT_EACH_END)
        file.seek(max(file.tell(), (stderr_size() or 0) - _BYTES_AT_EACH_END))
        return (head + file.read(_BYTES_AT_EACH_END)).decode(errors="replace")
    return ""
