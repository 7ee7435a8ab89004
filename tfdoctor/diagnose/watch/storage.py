"""Whether input that is waited for lies in many small files, or on a network file system."""

import posixpath
import shlex

from tfdoctor.base.wording import figure
from tfdoctor.diagnose.watch import Problem, Remedy
from tfdoctor.model.storage import is_of_a_network
from tfdoctor.model.trace import Trace

_MANY_FILES, _SMALL_KIB = 10, 512


def slow_storage(trace: Trace) -> Problem | None:
    """The storage's part in `run.input-bound`."""
    reads = trace.reads
    if reads is None:
        return None
    system = (reads.file_system or "").removeprefix("fuse.")
    is_remote = is_of_a_network(system)
    are_small = reads.files >= _MANY_FILES and reads.median_kib <= _SMALL_KIB
    if not (is_remote or are_small):
        return None
    what = "many small files" if are_small else "files"
    title = f"from {what} on a network file system" if is_remote else f"from {what}"
    evidence = (
        f"While it waited it was caught reading {reads.files} of them, typically of "
        f"{figure(reads.median_kib)} KiB, in {reads.folder} ({system or 'an unknown file system'})."
    )
    return Problem(title, [evidence], ["storage"], _fix(reads.folder, is_remote, are_small))


def _fix(folder: str, is_remote: bool, are_small: bool) -> Remedy:
    if not is_remote:
        return Remedy(
            "Each file costs a wait, whatever its size. Pack them into a few large ones, such as "
            "TFRecords or .npy arrays, or read many at once. With `read` as your reader:",
            code=["dataset = dataset.map(read, num_parallel_calls=16).prefetch(tf.data.AUTOTUNE)"],
        )
    local = '"${TMPDIR:-/tmp}"'
    if not are_small:
        advice = "At the start of each job, copy it to the node's own disk, and read it there."
        return Remedy(advice, lines=[f"cp -r {shlex.quote(folder)} {local}"])
    parent, name = map(shlex.quote, (posixpath.dirname(folder), f"./{posixpath.basename(folder)}"))
    archive = shlex.quote(f"{folder}.tar")
    return Remedy(
        "Each file costs a trip to the server. Pack them once, with the first line. At the start "
        "of each job, unpack them on the node's own disk with the second, and read them there.",
        lines=[f"tar -cf {archive} -C {parent} {name}", f"tar -xf {archive} -C {local}"],
    )
