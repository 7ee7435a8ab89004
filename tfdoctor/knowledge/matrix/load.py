"""Reads compat_matrix.yaml, and a site's additions to it."""

import functools
from pathlib import Path

from msgspec.structs import replace

from tfdoctor.base.strict_yaml import load_yaml
from tfdoctor.knowledge.matrix.query import Matrix
from tfdoctor.knowledge.matrix.schema import SiteMatrix
from tfdoctor.model.packages import normalised

_FILE_NAME = "compat_matrix.yaml"


@functools.cache
def shipped_matrix() -> Matrix:
    in_wheel = Path(__file__).with_name(_FILE_NAME)
    in_checkout = Path(__file__).parents[3] / _FILE_NAME
    return load_yaml(in_wheel if in_wheel.exists() else in_checkout, Matrix)


def load_matrix(site_file: Path | None) -> Matrix:
    matrix = shipped_matrix()
    if site_file is None:
        return matrix
    site = load_yaml(site_file, SiteMatrix)
    limits = tuple(replace(limit, package=normalised(limit.package)) for limit in site.limits)
    companions = [replace(entry, package=normalised(entry.package)) for entry in site.companions]
    replaced = {companion.package for companion in companions}
    kept = (companion for companion in matrix.companions if companion.package not in replaced)
    return replace(
        matrix,
        date=f"{matrix.date}, with {site_file.name}" + (f" of {site.date}" if site.date else ""),
        releases=site.releases + matrix.releases,
        limits=limits + matrix.limits,
        companions=(*companions, *kept),
        drivers=site.drivers + matrix.drivers,
    )
