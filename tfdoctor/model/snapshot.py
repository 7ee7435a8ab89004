"""Everything that the rules may know about a target."""

from tfdoctor.model.allocation import Allocation
from tfdoctor.model.document import Document
from tfdoctor.model.environment import Environment
from tfdoctor.model.facts import known
from tfdoctor.model.gpus import Gpu, selected_gpus
from tfdoctor.model.machine import Machine


class Snapshot(Document, frozen=True, kw_only=True, tag="snapshot"):
    taken_at: str
    doctor_version: str
    via: str | None
    machine: Machine
    allocation: Allocation
    environment: Environment
    is_default_target: bool = False  # tfdoctor chose the interpreter, since none was named.

    def selected_gpus(self) -> tuple[Gpu, ...]:
        """The cards that the target is meant to use."""
        selection = self.environment.variables.get("CUDA_VISIBLE_DEVICES")
        return selected_gpus(known(self.machine.gpus), selection)
