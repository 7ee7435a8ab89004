"""Installed distributions, read from disk: Python 3.7 has no importlib.metadata."""

from __future__ import annotations

import json
import os
import re
import site
import sys
import sysconfig
from importlib.machinery import PathFinder

from . import user_path
from .files import names_in, read_bytes, read_text

_HEADERS = ("name:", "version:", "requires-dist:")
# The one that brings CUDA, and those with which a package says that it builds on TensorFlow.
_KEPT_EXTRAS = re.compile(
    r"and-cuda|: *(?:tensorflow|keras)\b.*extra == .(?:tensorflow|tf2?|keras)['\"]"
)


def installed() -> list[dict[str, object]]:
    return [_describe(folder, entry) for folder, entry in metadata_entries()]


def metadata_entries() -> list[tuple[str, str]]:
    """In the order of sys.path, with every copy of each."""
    return [
        (folder, entry)
        for folder in _distinct_folders()
        for entry in sorted(os.listdir(folder))
        # pip renames what it is about to remove to "~name", and sometimes leaves it there.
        if entry.lower().endswith((".dist-info", ".egg-info")) and not entry.startswith("~")
    ]


def _distinct_folders() -> list[str]:
    folders = (
        os.path.realpath(entry or ".")
        for entry in user_path.entries
        if os.path.isdir(entry or ".") and os.access(entry or ".", os.R_OK)
    )
    try:
        return list(dict.fromkeys(folders))
    except FileNotFoundError:  # The current folder was deleted.
        return [entry for entry in user_path.entries if os.path.isdir(entry)]


def headers(path: str) -> list[str]:
    """A package's name, version and requirements, as its metadata spells them."""
    metadata = (
        read_text(os.path.join(path, "METADATA"))
        or read_text(os.path.join(path, "PKG-INFO"))
        or read_text(path)
        or ""
    )
    lines = metadata.partition("\n\n")[0].splitlines()
    return [line for line in lines if line.lower().startswith(_HEADERS)]


def _describe(folder: str, entry: str) -> dict[str, object]:
    path = os.path.join(folder, entry)
    return {
        "folder": folder,
        "entry": entry,
        "path": path,
        "headers": [
            line for line in headers(path) if "extra ==" not in line or _KEPT_EXTRAS.search(line)
        ],
        "installer": read_text(os.path.join(path, "INSTALLER")),
        "has_direct_url": os.path.exists(os.path.join(path, "direct_url.json")),
    }


def stray_files() -> list[dict[str, str]]:
    return [{"module": name, "path": path} for name, path in user_path.stray_files().items()]


def conda_records() -> list[dict[str, object]]:
    """Only TensorFlow's own, and those that it depends on, are read: they are large."""
    folder = os.path.join(sys.prefix, "conda-meta")
    files = {file.rsplit("-", 2)[0]: file for file in names_in(folder) if file.endswith(".json")}
    records: dict[str, dict[str, object]] = {name: {"file": file} for name, file in files.items()}

    def read(name: str) -> dict[str, list[str]]:
        try:
            return dict(json.loads(read_bytes(os.path.join(folder, files[name]))))
        except (KeyError, ValueError, TypeError):
            return {}

    base = "tensorflow-base" if "tensorflow-base" in files else "tensorflow"
    depends = read(base).get("depends")
    if depends:
        records[base]["depends"] = depends
        for name in {text.split()[0] for text in depends} & set(files) - {"python"}:
            paths = "\n".join(read(name).get("files", []))
            found = re.search(r"site-packages/([\w.]+)-[^/]+\.(?:dist|egg)-info", paths)
            records[name]["provides"] = found and found[1]
    return list(records.values())


def outside_folders() -> list[dict[str, object]]:
    """The folders from PYTHONPATH and the user's site, and the modules that each hides."""
    pythonpath = [entry for entry in os.environ.get("PYTHONPATH", "").split(os.pathsep) if entry]
    outside = {os.path.realpath(entry): entry for entry in (site.USER_SITE, *pythonpath) if entry}
    folders = list(dict.fromkeys(os.path.realpath(entry) for entry in user_path.entries if entry))
    return [
        {
            "entry": outside[folder],
            "folder": folder,
            "is_user_site": outside[folder] not in pythonpath,
            "hides": _hidden_by(
                folder, [later for later in folders[index:] if later not in outside]
            ),
            "built_for": _built_for(folder),
            "obstacle": _obstacle(folder),
        }
        for index, folder in enumerate(folders)
        if folder in outside and os.path.realpath(sysconfig.get_path("purelib")) != folder
    ]


def _obstacle(folder: str) -> str | None:
    try:
        os.scandir(folder).close()
    except FileNotFoundError:
        return "missing"
    except PermissionError:
        return "forbidden"
    except OSError:  # Such as a zip file.
        return None
    return None


def _built_for(folder: str) -> list[str]:
    records = (name for name in names_in(folder) if name.endswith(".dist-info"))
    tags = "".join(read_text(os.path.join(folder, name, "WHEEL")) or "" for name in records)
    return sorted({f"3.{minor}" for minor in re.findall(r"Tag: cp3(\d+)-cp3", tags)})


def _hidden_by(folder: str, later_folders: list[str]) -> list[str]:
    specs = (PathFinder.find_spec(name, [folder]) for name in user_path.module_names(folder))
    return [
        spec.name
        for spec in specs
        if spec and spec.origin and PathFinder.find_spec(spec.name, later_folders)
    ]
