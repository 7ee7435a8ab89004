"""InfiniBand's ports, from Linux's /sys."""

import re

from tfdoctor.collect.probes.text import Files
from tfdoctor.model.fabric import Port

FILE_PATTERNS = tuple(
    f"sys/class/infiniband/*/ports/*/{name}" for name in ("state", "rate", "link_layer")
)
DEVICES = "dev/infiniband/uverbs*"


def read_ports(files: Files) -> tuple[Port, ...]:
    """Ethernet cards that can do RDMA are listed there too, and are left out."""
    ports = []
    for path in sorted(files):
        found = re.fullmatch(r"(sys/class/infiniband/([^/]+)/ports/([^/]+))/state", path)
        if found and files.get(f"{found[1]}/link_layer", "").strip() == "InfiniBand":
            state = files[path].rpartition(":")[2].strip()  # "4: ACTIVE"
            rate = re.match(r"([0-9]{1,6}(?:\.[0-9]+)?) Gb", files.get(f"{found[1]}/rate", ""))
            ports.append(Port(f"{found[2]}:{found[3]}", state, float(rate[1]) if rate else None))
    return tuple(ports)
