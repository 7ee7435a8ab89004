"""Whether one failure comes later in the program than another, and whom a failure points at."""

import re
from collections.abc import Iterable, Mapping
from enum import IntEnum

from packaging.version import Version

from tfdoctor.diagnose.cure.patient import resolved_versions
from tfdoctor.diagnose.cure.recipe import as_resolved
from tfdoctor.diagnose.installers.change import name_in
from tfdoctor.diagnose.program_faults import lack_in
from tfdoctor.model.cures import Cure, Result
from tfdoctor.model.program import Frame, ProgramRun

_IN_A_SITE_FOLDER = re.compile(r"[^\s'\"(]*(?:site|dist)-packages")
_CHANGEABLE = re.compile(r"0x[0-9a-f]+|\d+(?:\.\d+)?|tmp\w{8}|file\w{8}")


class Progress(IntEnum):
    EARLIER = -1
    SIDEWAYS = 0  # Another error, and no telling which comes first.
    LATER = 1


def gist(run: ProgramRun) -> tuple[object, ...]:
    """What two runs share if they failed in the same way."""
    first_line = run.failure.message.partition("\n")[0] if run.failure else ""
    words = _CHANGEABLE.sub("", _IN_A_SITE_FOLDER.sub("", first_line))
    frame = run.users_frame
    return run.stage, run.ending, words, frame and (_file(frame), frame.line)


def progress(before: Result, after: Result) -> Progress:
    if before.run.stage != after.run.stage:
        return Progress.LATER if after.run.stage > before.run.stage else Progress.EARLIER
    for old, new in zip(before.run.stack, after.run.stack, strict=False):
        if _file(old) != _file(new):
            break
        package = old.package or ""
        is_same_code = old.is_users or before.inventory.versions.get(
            package
        ) == after.inventory.versions.get(package)
        if not is_same_code:
            break
        if old.line != new.line:
            return Progress.LATER if new.line > old.line else Progress.EARLIER
    return Progress.SIDEWAYS


def _file(frame: Frame) -> str:
    """Without the environment's folder, in which a console script lies too."""
    return re.split(r"(?:site|dist)-packages|[/\\](?:bin|Scripts)[/\\]", frame.file)[-1]


def suspects(run: ProgramRun) -> list[str]:
    """By the resolver's names, the likeliest first."""
    if run.failure is None:
        return []
    lack = lack_in(run, run.failure)
    names = [
        *([lack.package] if lack else []),
        *(name_in(missing.requirement) for missing in run.missing[:1] if missing.requirement),
        *run.failure.named,
        *run.failure.owners[:1],
        *run.uses,
        *run.failure.owners,
    ]
    return list(dict.fromkeys(map(as_resolved, names)))


def would_lack_it_too(
    cure: Cure, origin: Result, tried: Iterable[tuple[Cure, Result]], today: Mapping[str, str]
) -> bool:
    """A name that an older and a newer release lack is taken to be in none between them."""
    run = origin.run
    lack = lack_in(run, run.failure) if run.failure else None
    if lack is None or lack.asker is None:
        return False
    versions = {**today, **{as_resolved(name): text for name, text in cure.install.items()}}
    package, asker = as_resolved(lack.package), as_resolved(lack.asker.package or "")
    failing = []
    for other, result in tried:
        found = resolved_versions(result.inventory)
        is_alike = other.variables == cure.variables and found.get(asker) == versions.get(asker)
        if is_alike and gist(result.run) == gist(run) and package in found:
            failing.append(Version(found[package]))
    if len(set(failing)) < 2 or package not in versions:
        return False
    return min(failing) <= Version(versions[package]) <= max(failing)
