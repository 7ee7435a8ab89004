"""The machine's InfiniBand."""

from tfdoctor.model.facts import Amount, Record


class Port(Record, frozen=True):
    name: str  # "mlx5_0:1"
    state: str  # "ACTIVE", "DOWN", "INIT" or "ARMED"
    gigabits: Amount | None  # In a second.

    @property
    def is_active(self) -> bool:
        return self.state.startswith("ACTIVE")

    @property
    def speed(self) -> float:
        """A port that is down still shows a rate."""
        return (self.gigabits or 0) if self.is_active else 0

    @property
    def condition(self) -> str:
        if self.is_active:
            return f"at {self.speed:g} Gb/s"
        return "down" if self.state == "DOWN" else "waiting for a subnet manager"


class Fabric(Record, frozen=True):
    """The last two are tried only where a port is active."""

    ports: tuple[Port, ...]
    has_verbs_device: bool | None = None  # One that this process may open.
    has_verbs_library: bool | None = None
