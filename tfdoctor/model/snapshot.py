"""Everything that the rules may know about a target."""

from tfdoctor.model.allocation import Allocation
from tfdoctor.model.document import Document
from tfdoctor.model.environment import Environment
from tfdoctor.model.facts import known, known_or
from tfdoctor.model.gpus import Gpu, in_cudas_order, selected_gpus
from tfdoctor.model.machine import Machine


class Snapshot(Document, frozen=True, kw_only=True, tag="snapshot"):
    taken_at: str
    doctor_version: str
    via: str | None
    machine: Machine
    allocation: Allocation
    environment: Environment
    is_default_target: bool = False  # tfdoctor chose the interpreter, since none was named.
    module: str | None = None  # The one of `check --module` that was loaded for it.

    def selected_gpus(self) -> tuple[Gpu, ...]:
        """The cards that the target is meant to use."""
        return selected_gpus(known(self.machine.gpus), self.environment.variables)

    def cards_behind(self, device: str) -> tuple[Gpu, ...]:
        """The cards that TensorFlow's "GPU:1" may be: one, where their order is certain."""
        variables = self.environment.variables
        cards = tuple(gpu for gpu in self.selected_gpus() if gpu.held_exclusively is not True)
        devices = known_or(self.environment.live.devices, ())
        names = [listed.name for listed in devices if listed.is_gpu]
        if device not in names or len(names) != len(cards):
            return cards
        is_users_order = "CUDA_VISIBLE_DEVICES" in variables and cards != self.machine.gpus
        card = (cards if is_users_order else in_cudas_order(cards, variables))[names.index(device)]
        return cards if card is None else (card,)
