"""The target's packages, with their modules and all that they declare."""

import json
from collections.abc import Iterable, Mapping
from pathlib import PurePath

import msgspec

from tfdoctor.collect.target import jobs
from tfdoctor.collect.target.worker import Worker
from tfdoctor.model.facts import known_or
from tfdoctor.model.inventory import Installed, Inventory
from tfdoctor.model.packages import Package, name_in_entry, normalised

SITE_FOLDERS = ("site-packages", "dist-packages")


class _Contents(msgspec.Struct):
    folder: str
    entry: str
    modules: tuple[str, ...]
    is_compiled: bool
    headers: list[str]
    direct_url: str | None

    def values(self, header: str) -> list[str]:
        pairs = (line.partition(":") for line in self.headers)
        return [value.strip() for key, _, value in pairs if key.lower() == header]

    @property
    def name(self) -> str:
        return normalised([*self.values("name"), name_in_entry(self.entry)][0])


def probe_inventory(
    worker: Worker, packages: Iterable[Package], markers: Mapping[str, str]
) -> Inventory:
    answer = worker.ask(jobs.ownership.inventory, list[_Contents], "the packages' files")
    contents = {(found.folder, found.name): found for found in known_or(answer, [])}
    installed: dict[str, Installed] = {}
    for package in packages:
        found = contents.get((package.location, package.name))
        entry = (
            _installed(package, found) if found else Installed(package, (), False, package.requires)
        )
        installed.setdefault(package.name, entry)
    return Inventory(installed, markers)


def _installed(package: Package, found: _Contents) -> Installed:
    origin, is_editable = None, False
    if found.entry.endswith(".egg-info") and PurePath(found.folder).name not in SITE_FOLDERS:
        origin, is_editable = found.folder, True  # As `setup.py develop` leaves it.
    elif not package.from_index:
        origin, is_editable = _origin(found.direct_url)
    requires = tuple(found.values("requires-dist"))
    return Installed(package, found.modules, found.is_compiled, requires, origin, is_editable)


def _origin(direct_url: str | None) -> tuple[str, bool]:
    """As pip would be given it, and whether it is editable. PEP 610 has the format."""
    try:
        record = json.loads(direct_url or "")
        url = record["url"]
        if checkout := record.get("vcs_info"):
            url = f"{checkout['vcs']}+{url}@{checkout['commit_id']}"
        if "subdirectory" in record:
            url += f"#subdirectory={record['subdirectory']}"
        return str(url), bool(record.get("dir_info", {}).get("editable"))
    except (ValueError, LookupError, TypeError, AttributeError):
        return "", False
