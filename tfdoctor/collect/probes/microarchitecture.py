"""Names a CPU from archspec's data. archspec's own detection reads only the live host."""

import re
from collections.abc import Collection
from typing import Any

import archspec.cpu
from archspec.cpu.schema import TARGETS_JSON


def from_features(family: str, vendor: str, flags: Collection[str], part: str = "") -> str:
    """The most specific that fits; a generic level for a CPU that is newer than the data."""
    flags = {*flags, "sse3"} if "ssse3" in flags else flags  # Linux calls it "pni".

    def depth(target: Any) -> tuple[int, int]:
        return len(target.ancestors), len(target.features)

    fitting = [
        target
        for target in archspec.cpu.TARGETS.values()
        if target.family.name == family
        and target.vendor in (vendor, "generic")
        and target.features.issubset(flags)
        # Arm's generic levels list no features, so any CPU would fit them.
        and (target.vendor != "generic" or family == "x86_64" or target.name == family)
    ]
    generic = max((target for target in fitting if target.vendor == "generic"), key=depth)
    of_this_part = [target for target in fitting if part and target.cpu_part == part]
    specific = (target for target in of_this_part or fitting if target > generic)
    return str(max(specific, key=depth, default=generic).name)


def from_model(model: str) -> str | None:
    """For POWER and Apple's chips, which list no features."""
    found = re.search(r"(power|apple m)([0-9]{1,2})", model.lower())
    if found is None:
        return None
    names = (f"{found[1].removeprefix('apple ')}{age}" for age in range(int(found[2]), 0, -1))
    return next((name for name in names if name in archspec.cpu.TARGETS), None)


def arm_vendor(implementer: str) -> str:
    return str(TARGETS_JSON["conversions"]["arm_vendors"].get(implementer, implementer))


def with_linux_names(macos_flags: Collection[str]) -> set[str]:
    flags = set(macos_flags)
    for theirs, ours in TARGETS_JSON["conversions"]["darwin_flags"].items():
        if flags.issuperset(theirs.split()):
            flags.update(ours.split())
    return flags
