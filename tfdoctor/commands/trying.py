"""What `fix -- CMD` and `fix --create` share before their first trial."""

import contextlib
import os
import tempfile
from collections.abc import Iterator
from pathlib import Path

from tfdoctor.base.errors import BadInput
from tfdoctor.base.signals import signals_ignored
from tfdoctor.collect.trials.working_copy import WorkingCopy
from tfdoctor.report.stderr import tell

_LINKS_SHOWN = 5


def tell_of_trials(shown: str, copy: WorkingCopy | None) -> None:
    place = "in this folder itself"
    if copy:
        folder = "this folder" if copy.start == copy.path else copy.real
        place = f"in a throw-away copy of {folder}"
    tell(f"This runs `{shown}` several times, {place}.")
    tell("Each run repeats its network calls, and its writes by a full path or elsewhere.")
    if copy and (links := copy.unprotected_links()):
        more = f" and {len(links) - _LINKS_SHOWN:,} more" if links[_LINKS_SHOWN:] else ""
        shown = ", ".join(map(str, links[:_LINKS_SHOWN]))
        tell(f"Writes through these links change your real files: {shown}{more}.")
    tell("An old package may be built from source.")
    tell("Downloads stay in uv's cache (UV_CACHE_DIR), where each TensorFlow takes 1 to 2 GB.")


@contextlib.contextmanager
def scratch_folder() -> Iterator[Path]:
    try:
        scratch = tempfile.TemporaryDirectory(prefix="tfdoctor-fix-", ignore_cleanup_errors=True)
        try:
            yield Path(os.path.realpath(scratch.name))
        finally:
            with signals_ignored():
                scratch.cleanup()
    except OSError as error:
        raise BadInput(
            f"Nothing was changed: the trials' files cannot be written ({error}). "
            "TMPDIR names another place for them."
        ) from None
