"""Known messages in what the job printed, where that can be read without coming between."""

import contextlib

from tfdoctor.collect.watch.job import stderr_size
from tfdoctor.model.findings import Finding, Severity

_BYTES_AT_EACH_END = 1 << 20


def known_messages(error: str | None, stderr_start: int | None) -> tuple[Finding, ...]:
    text = (_printed_since(stderr_start) if stderr_start is not None else "") or error
    if not text:
        return ()
    from tfdoctor.diagnose.explain.explanation import UNKNOWN_FAILURE, findings_in  # Slow to load.

    findings = findings_in(text)
    return tuple(
        one for one in findings if one.severity is not Severity.INFO and one.rule != UNKNOWN_FAILURE
    )


def _printed_since(start: int) -> str:
    with contextlib.suppress(OSError), open("/proc/self/fd/2", "rb") as file:
        file.seek(start)
        head = file.read(_BYTES_AT_EACH_END)
        file.seek(max(file.tell(), (stderr_size() or 0) - _BYTES_AT_EACH_END))
        return (head + file.read(_BYTES_AT_EACH_END)).decode(errors="replace")
    return ""
