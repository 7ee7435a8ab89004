"""Made-up answers of the system, for the probes' parsers."""

import struct

from tests.support.snapshots import HEALTHY, edit
from tfdoctor.collect.probes.cgroups import read_cgroup

V2 = "cgroup2 /sys/fs/cgroup cgroup2 rw 0 0\n"
SERVER = edit(HEALTHY.machine.cpu, logical=64, physical=64)


def cgroup(membership, mounts, **limits):
    files = {f"sys/fs/cgroup/{path}": text for path, text in limits.items()}
    return read_cgroup({"proc/self/cgroup": membership, "proc/mounts": mounts}, lambda _: files)


def windows_record(kind, body):
    return struct.pack("<II", kind, 8 + len(body)) + body


def windows_records(core_classes, packages, groups):
    cores = [windows_record(0, bytes([1, kind]).ljust(40, b"\0")) for kind in core_classes]
    sockets = [windows_record(kind, bytes(40)) for kind in (1, 3)] * packages
    sizes = b"".join(bytes([64, size]).ljust(48, b"\0") for size in groups)
    return b"".join([*cores, *sockets, windows_record(4, bytes(24) + sizes)])
