"""The distributions installed in the target."""

import msgspec

from tfdoctor.base.privacy import scrub
from tfdoctor.collect.target import jobs
from tfdoctor.collect.target.worker import Worker
from tfdoctor.model.facts import Unknown
from tfdoctor.model.packages import Leftover, Package, normalised

_INTACT = 0.9  # Slim images delete some files.


class _Distribution(msgspec.Struct, frozen=True):
    folder: str
    entry: str
    path: str
    headers: tuple[str, ...]
    installer: str | None
    has_direct_url: bool


def probe_packages(worker: Worker) -> tuple[tuple[Package, ...] | Unknown, tuple[Leftover, ...]]:
    found = worker.ask(jobs.packages.installed, list[_Distribution], "the installed packages")
    if isinstance(found, Unknown):
        return found, ()
    packages = {distribution: _package(distribution) for distribution in found}
    rivals: dict[tuple[str, str], list[_Distribution]] = {}
    for distribution, package in packages.items():
        rivals.setdefault((package.name, package.location), []).append(distribution)
    leftovers = []
    for group in rivals.values():
        if len({packages[rival].version for rival in group}) > 1:
            for replaced in _replaced(worker, group):
                old = packages.pop(replaced)
                leftovers.append(Leftover(old.name, old.version, replaced.path))
    return tuple(packages.values()), tuple(leftovers)


def _replaced(worker: Worker, rivals: list[_Distribution]) -> list[_Distribution]:
    """All but the one whose record fits the files; none if the files do not decide it."""
    entries = [rival.entry for rival in rivals]
    shares = worker.ask(
        jobs.ownership.shares_intact, list[float], "the packages' files", rivals[0].folder, entries
    )
    if isinstance(shares, Unknown) or max(shares) < _INTACT or shares.count(max(shares)) > 1:
        return []
    return [rival for rival, share in zip(rivals, shares, strict=True) if share < max(shares)]


def _package(distribution: _Distribution) -> Package:
    headers: dict[str, list[str]] = {}
    for line in distribution.headers:
        key, _, value = line.partition(":")
        headers.setdefault(key.lower(), []).append(value.strip())
    # Where the metadata is damaged, "name-version.dist-info" still says what was installed.
    name, version, *_ = [*distribution.entry.rpartition(".")[0].split("-"), "unknown"]
    return Package(
        name=normalised(headers.get("name", [""])[0] or name),
        version=headers.get("version", [""])[0] or version,
        location=distribution.folder,
        installer=(distribution.installer or "").strip() or None,
        # conda's packages record the folder that they were built in.
        from_index=not distribution.has_direct_url or "conda" in (distribution.installer or ""),
        requires=tuple(
            scrub(line) if "@" in line else line for line in headers.get("requires-dist", [])
        ),
    )
