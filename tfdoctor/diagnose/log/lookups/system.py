"""What a message says of the user's files, the system's libraries and memory."""

import posixpath
import re
import sys

from tfdoctor.base.shell import Shell
from tfdoctor.diagnose.log.causes import UNNAMED_CALLER, Cause
from tfdoctor.diagnose.log.lookups.context import Context
from tfdoctor.diagnose.log.tracebacks import is_in_a_library
from tfdoctor.diagnose.remedies import NEWER_GLIBC, update_condas_libstdcxx


def can_shadow(module: str, path: str) -> bool:
    is_taken = module in ("tensorflow", "keras", "numpy") or module in sys.stdlib_module_names
    return is_taken and not is_in_a_library(path)


def stray_file(cause: Cause, context: Context) -> bool:
    module, text = cause.values["module"], cause.sightings[0].record.joined
    # The module `app.logging` is no stand-in for `logging`.
    is_top_level = f"'{module}'" in text
    return "consider renaming" in text or (
        is_top_level and can_shadow(module, cause.values["file"])
    )


def old_library(cause: Cause, context: Context) -> bool:
    prefix = posixpath.dirname(posixpath.dirname(posixpath.normpath(cause.values["library"])))
    if cause.values["name"] in ("libc", "libm"):
        cause.title = "The system's C library, glibc, is older than a package needs"
        return old_glibc(cause, context)
    if re.search(r"conda|forge|mamba", prefix):
        update = update_condas_libstdcxx(prefix)
        cause.fix, cause.commands = update.summary, [Shell.POSIX.command(update.words)]
    return True


def old_glibc(cause: Cause, context: Context) -> bool:
    cause.fix = NEWER_GLIBC.summary
    return True


def in_tensorflow(cause: Cause, context: Context) -> bool:
    """An old Python does not say which module's DLL it was."""
    is_named = any("pywrap" in one.record.joined for one in cause.sightings)
    caller = cause.values["caller"]
    return is_named or caller == UNNAMED_CALLER or caller.startswith("tensorflow")


def killed(cause: Cause, context: Context) -> bool:
    if sizes := [int(one.values.get("bytes", 0)) for one in context.scan.of("large-allocation")]:
        cause.evidence.append(f"One tensor took {max(sizes) / 1e9:.1f} GB of system memory.")
        cause.fix = "Make that tensor smaller, feed the data in pieces, or use more memory."
    return True
