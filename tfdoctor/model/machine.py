"""The hardware."""

from tfdoctor.model.fabric import Fabric
from tfdoctor.model.facts import NOT_RECORDED, Natural, Record, Unknown, known_or
from tfdoctor.model.gpus import Card, Driver, Gpu

_SHORT_FLOATS = {
    "bfloat16": {"avx512_bf16", "amx_bf16", "bf16"},
    "float16": {"avx512_fp16", "amx_fp16", "asimdhp"},
}


class Clock(Record, frozen=True):
    """How Linux scales the fastest core's clock."""

    driver: str
    governor: str
    min_mhz: Natural
    max_mhz: Natural
    limit_mhz: Natural
    base_mhz: Natural | None = None  # The highest step below boost, where the driver lists steps.


class Cpu(Record, frozen=True):
    architecture: str | Unknown
    model: str | Unknown
    logical: Natural | Unknown
    physical: Natural | Unknown
    sockets: Natural | Unknown
    numa_nodes: Natural | Unknown
    flags: tuple[str, ...] | Unknown  # By Linux's names.
    microarchitecture: str | Unknown = NOT_RECORDED  # By archspec's names.
    performance_cores: Natural | None = None  # None where the system shows one kind of core.
    efficiency_cores: Natural | None = None
    clock: Clock | None = None  # None where the system shows none, as in most virtual machines.
    microcode: str | None = None
    processor_groups: tuple[Natural, ...] = ()  # On Windows, the CPUs in each.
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

    @property
    def fma_bits(self) -> int | None:
        """The width of x86's widest multiply-and-add."""
        flags = known_or(self.flags, ())
        if not self.is_x86 or "fma" not in flags:
            return None
        return 512 if "avx512f" in flags else 256

    @property
    def short_floats(self) -> list[str]:
        """The 16-bit types that it has arithmetic for."""
        flags = set(known_or(self.flags, ()))
        return [name for name, signs in _SHORT_FLOATS.items() if signs & flags]


class Memory(Record, frozen=True):
    total_mib: Natural | Unknown
    available_mib: Natural | Unknown
    swap_mib: Natural | Unknown = NOT_RECORDED
    swap_used_mib: int | Unknown = NOT_RECORDED  # Some containers show more free than there is.


class Kernel(Record, frozen=True):
    release: str | Unknown
    wsl: Natural | Unknown | None


class Machine(Record, frozen=True):
    cpu: Cpu
    memory: Memory
    gpus: tuple[Gpu, ...] | Unknown
    driver: Driver
    kernel: Kernel
    cards: tuple[Card, ...] = ()  # NVIDIA's and AMD's, where Linux shows a PCI bus.
    fabric: Fabric | None = None  # None where it was not read, as on other systems than Linux.
