"""conda's own records. Its TensorFlow is compiled anew, so a wheel's limits do not hold for it."""

import re
from collections.abc import Iterator, Sequence

import msgspec
from msgspec.structs import replace
from packaging.specifiers import InvalidSpecifier, SpecifierSet

from tfdoctor.collect.target import jobs
from tfdoctor.collect.target.worker import Worker
from tfdoctor.model.facts import Unknown
from tfdoctor.model.packages import TENSORFLOW_DISTRIBUTIONS, CondaPackage, Package, normalised


class _Record(msgspec.Struct):
    file: str  # name-version-build.json
    depends: tuple[str, ...] = ()
    provides: str | None = None


def probe_conda_packages(worker: Worker) -> tuple[CondaPackage, ...] | Unknown:
    records = worker.ask(jobs.packages.conda_records, list[_Record], "conda's records")
    if isinstance(records, Unknown):
        return records
    packages = []
    for record in records:
        if parts := re.fullmatch(r"(.+)-([^-]+)-([^-]+)\.json", record.file):
            provides = record.provides and normalised(record.provides)
            packages.append(CondaPackage(parts[1], parts[2], parts[3], record.depends, provides))
    return tuple(packages)


def with_condas_requirements(
    packages: tuple[Package, ...] | Unknown, records: Sequence[CondaPackage]
) -> tuple[Package, ...] | Unknown:
    """They replace those in the metadata of conda's TensorFlow."""
    base = next((record for record in records if record.depends), None)
    if isinstance(packages, Unknown) or base is None:
        return packages
    requires = tuple(_as_pip_spells_them(base.depends, records))
    return tuple(
        replace(package, requires=requires, conda_build=base.build)
        if package.name in TENSORFLOW_DISTRIBUTIONS and package.installer == "conda"
        else package
        for package in packages
    )


def _as_pip_spells_them(depends: Sequence[str], records: Sequence[CondaPackage]) -> Iterator[str]:
    """Only the Python packages. NumPy counts even where its record is gone."""
    names = {"numpy": "numpy"} | {record.name: record.provides for record in records}
    for name, versions, *_ in (f"{text} *".split() for text in depends):
        if names.get(name):
            yield f"{names[name]}{_version_range(versions)}"


def _version_range(text: str) -> str:
    """Any version, where pip has no such range as `1.2|1.4`."""
    try:
        SpecifierSet(spelled := f"=={text}" if text[0].isdigit() else text)
    except InvalidSpecifier:
        return ""
    return spelled
