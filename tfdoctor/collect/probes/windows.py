"""A Windows machine's processors, from the records of GetLogicalProcessorInformationEx."""

import struct
from collections import Counter

from tfdoctor.model.facts import Unknown
from tfdoctor.model.machine import Cpu

_CORE, _NUMA_NODE, _PACKAGE, _GROUP = 0, 1, 3, 4
_HEADER = struct.Struct("<II")
_EFFICIENCY_CLASS_AT = 9
_FIRST_GROUP_AT, _GROUP_BYTES = 32, 48
UNNAMED = Unknown("the CPU's name and instruction sets were not read on this Windows")


def read_cpu(records: bytes, architecture: str, is_translated: bool) -> Cpu:
    """The processors' counts. The records have no model and no flags."""
    by_kind: dict[int, list[bytes]] = {}
    while len(records) >= _HEADER.size:
        kind, size = _HEADER.unpack_from(records)
        if not _FIRST_GROUP_AT <= size <= len(records):
            break
        by_kind.setdefault(kind, []).append(records[:size])
        records = records[size:]
    groups = [
        record[start + 1]  # Its active processors.
        for record in by_kind.get(_GROUP, [])
        for start in range(_FIRST_GROUP_AT, len(record) - 1, _GROUP_BYTES)
    ]
    classes = Counter(core[_EFFICIENCY_CLASS_AT] for core in by_kind.get(_CORE, []))
    fastest = classes[max(classes)] if len(classes) > 1 else None
    unknown = Unknown("Windows did not list its processors")
    return Cpu(
        architecture=architecture,
        model=UNNAMED,
        logical=sum(groups) or unknown,
        physical=classes.total() or unknown,
        sockets=len(by_kind.get(_PACKAGE, [])) or unknown,
        numa_nodes=len(by_kind.get(_NUMA_NODE, [])) or unknown,
        flags=UNNAMED,
        microarchitecture=UNNAMED,
        performance_cores=fastest,
        efficiency_cores=fastest and classes.total() - fastest,
        processor_groups=tuple(filter(None, groups)),
        emulator="Windows on Arm" if is_translated else None,
    )
