"""What a message says of the user's files, the system's libraries and memory."""

import posixpath
import re

from tfdoctor.base.shell import Shell
from tfdoctor.diagnose.log.causes import UNNAMED_CALLER, Cause, Context
from tfdoctor.diagnose.log.tracebacks import can_shadow
from tfdoctor.diagnose.remedies import NEWER_GLIBC, update_condas_libstdcxx


def stray_file(cause: Cause, context: Context) -> bool:
    module, text = cause.values["module"], cause.sightings[0].record.joined
    # The module `app.logging` is no stand-in for `logging`.
    is_stray = f"'{module}'" in text and can_shadow(module, cause.values["file"])
    return "consider renaming" in text or is_stray


def old_library(cause: Cause, context: Context) -> bool:
    prefix = posixpath.dirname(posixpath.dirname(posixpath.normpath(cause.values["library"])))
    if cause.values["name"] in ("libc", "libm"):
        cause.title = "The system's C library, glibc, is older than a package needs"
        return old_glibc(cause, context)
    if re.search(r"conda|forge|mamba", prefix):
        update = update_condas_libstdcxx(prefix, context.python)
        cause.fix = update.summary
        cause.commands = [Shell.POSIX.command(update.words)]
    return True


def old_glibc(cause: Cause, context: Context) -> bool:
    cause.fix = NEWER_GLIBC.summary
    return True


def in_tensorflow(cause: Cause, context: Context) -> bool:
    """An old Python does not say which module's DLL it was."""
    is_named = any("pywrap" in sighting.record.joined for sighting in cause.sightings)
    caller = cause.values["caller"]
    return is_named or caller == UNNAMED_CALLER or caller.startswith("tensorflow")


def killed(cause: Cause, context: Context) -> bool:
    allocations = context.scan.of("large-allocation")
    if sizes := [int(allocation.values.get("bytes", 0)) for allocation in allocations]:
        cause.evidence.append(f"One tensor took {max(sizes) / 1e9:.1f} GB of system memory.")
        cause.fix = "Make that tensor smaller, feed the data in pieces, or use more memory."
    return True
