"""Reads the documents that were saved as JSON."""

import json
from pathlib import Path
from typing import Any, TypeVar

import msgspec

from tfdoctor.base.errors import BadInput
from tfdoctor.base.text import read_text
from tfdoctor.model.cluster import ClusterReport
from tfdoctor.model.document import SCHEMA_VERSION, Document
from tfdoctor.model.findings import Report
from tfdoctor.model.measurements import BenchResult, snapshot_of
from tfdoctor.model.snapshot import Snapshot
from tfdoctor.model.trace import Trace

D = TypeVar("D", bound=Document)

MAX_FILE_MIB = 16
MAX_DEPTH = 32


def load_snapshot(path: Path) -> Snapshot:
    """A saved snapshot, or the one inside a saved check or bench result."""
    return snapshot_of(load_snapshot_or_run(path))


def load_snapshot_or_run(path: Path) -> Snapshot | BenchResult:
    """A bench result or a snapshot. The refusal of any other file asks for a snapshot."""
    return load_run(path, "a snapshot", "snapshot")


def load_run(
    path: Path, wanted: str = "a bench result or a snapshot", command: str = "bench"
) -> BenchResult | Snapshot:
    """A bench result, or a snapshot from any other file that has one."""
    document = _load(path, (Snapshot, Report, BenchResult), wanted, command)
    assert isinstance(document, Snapshot | Report | BenchResult)
    return document.snapshot if isinstance(document, Report) else document


def load_trace(path: Path) -> Trace:
    return _load(path, (Trace,), "a trace", "watch")


def load_cluster_report(path: Path) -> ClusterReport:
    return _load(path, (ClusterReport,), "a report of `cluster`", "cluster --bench")


def _load(path: Path, types: tuple[type[D], ...], wanted: str, command: str) -> D:
    remedy = f"`tfdoctor {command} --output FILE.json` saves one that serves."
    fields = _read_json(path)
    if not isinstance(fields, dict) or not {"kind", "schema_version"} <= fields.keys():
        raise BadInput(
            f"{path} is not a tfdoctor file: it lacks `kind` or `schema_version`. {remedy}"
        )
    _check_version(path, fields["schema_version"])
    for document_type in types:
        if fields["kind"] == document_type.__struct_config__.tag:
            try:
                return msgspec.convert(fields, document_type)
            except msgspec.ValidationError as error:
                raise BadInput(f"{path} is damaged: {error}.") from None
    raise BadInput(f"{path} is of kind {fields['kind']!r:.40}, not {wanted}. {remedy}")


def _check_version(path: Path, version: object) -> None:
    if type(version) is not int or version < 1:
        raise BadInput(f"{path} is damaged: {version!r:.40} is not a `schema_version`.")
    if version > SCHEMA_VERSION:
        raise BadInput(
            f"{path} was saved by a newer tfdoctor (format {version}; this one reads up to "
            f"{SCHEMA_VERSION}). Upgrade tfdoctor to open it."
        )


def _read_json(path: Path) -> object:
    text = read_text(path, MAX_FILE_MIB)
    if not text.strip():
        raise BadInput(f"{path} is empty.")
    too_deep = BadInput(f"{path} is nested more than {MAX_DEPTH} levels deep.")
    try:
        fields = json.loads(text)  # Unlike msgspec's reader, it takes the NaN that we may write.
        msgspec.json.encode(fields)  # Refuses half a surrogate pair, which cannot be printed.
    except RecursionError:
        raise too_deep from None
    except ValueError as error:
        raise BadInput(f"{path} is damaged or is not JSON: {error}.") from None
    if _is_deeper(fields, MAX_DEPTH):
        raise too_deep
    return fields


def _is_deeper(value: Any, levels: int) -> bool:
    level = [value]
    for _ in range(levels + 1):
        if not (containers := [own for own in level if type(own) in (dict, list)]):
            return False
        level = []
        for container in containers:
            level += container.values() if isinstance(container, dict) else container
    return True
