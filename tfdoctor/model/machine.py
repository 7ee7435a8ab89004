"""The hardware."""

from tfdoctor.model.facts import NOT_RECORDED, Record, Unknown, known_or
from tfdoctor.model.gpus import Card, Driver, Gpu


class Clock(Record, frozen=True):
    """How Linux scales the fastest core's clock."""

    driver: str
    governor: str
    min_mhz: int
    max_mhz: int
    limit_mhz: int


class Cpu(Record, frozen=True):
    architecture: str | Unknown
    model: str | Unknown
    logical: int | Unknown
    physical: int | Unknown
    sockets: int | Unknown
    numa_nodes: int | Unknown
    flags: tuple[str, ...] | Unknown  # By Linux's names.
    microarchitecture: str | Unknown = NOT_RECORDED  # By archspec's names.
    performance_cores: int | None = None  # None where the system shows one kind of core.
    efficiency_cores: int | None = None
    clock: Clock | None = None  # None where the system shows none, as in most virtual machines.
    microcode: str | None = None
    processor_groups: tuple[int, ...] = ()  # On Windows, the CPUs in each.
    emulator: str | None = None  # What runs the target's code, where the CPU itself does not.

    @property
    def threads_per_core(self) -> int:
        logical, physical = known_or(self.logical, 0), known_or(self.physical, 0)
        return -(-logical // physical) if logical and physical else 1

    @property
    def has_several_numa_nodes(self) -> bool:
        return known_or(self.numa_nodes, 1) > 1

    @property
    def is_x86(self) -> bool:
        return known_or(self.architecture, "").lower() in ("x86_64", "amd64")


class Memory(Record, frozen=True):
    total_mib: int | Unknown
    available_mib: int | Unknown
    swap_mib: int | Unknown = NOT_RECORDED
    swap_used_mib: int | Unknown = NOT_RECORDED


class Kernel(Record, frozen=True):
    release: str | Unknown
    wsl: int | Unknown | None


class Machine(Record, frozen=True):
    cpu: Cpu
    memory: Memory
    gpus: tuple[Gpu, ...] | Unknown
    driver: Driver
    kernel: Kernel
    cards: tuple[Card, ...] = ()  # NVIDIA's and AMD's, where Linux shows a PCI bus.
