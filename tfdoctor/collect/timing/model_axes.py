"""The ways in which the user's model can be run, as far as the machine allows them."""

from collections.abc import Callable
from dataclasses import dataclass

from msgspec.structs import replace

from tfdoctor.collect.timing.plan import Effort, other_types
from tfdoctor.collect.timing.search import thread_axes
from tfdoctor.in_target.worker.users_model.examples import distinct_examples
from tfdoctor.model.live import Device
from tfdoctor.model.measurements import Axis, Case
from tfdoctor.model.snapshot import Snapshot
from tfdoctor.model.usable import default_pools, switchable_onednn
from tfdoctor.model.users_model import MODEL, OWN_TYPE, ModelFacts

_COARSE_COUNTS = 4
_FIELDS: dict[Axis, tuple[str, ...]] = {
    "size": ("size", "chains"),
    "threads": ("intra_op", "inter_op"),
}


def value_on(axis: Axis, case: Case) -> tuple[object, ...]:
    return tuple(getattr(case, name) for name in _FIELDS.get(axis, (axis,)))


def devices_for_a_model(snapshot: Snapshot) -> list[Device]:
    """The one that TensorFlow would use comes first. Cards of one node are taken to be alike."""
    devices = snapshot.environment.live.working_devices
    return [*[device for device in devices if device.is_gpu][:1], *devices[:1]]


@dataclass
class ModelAxes:
    facts: ModelFacts
    snapshot: Snapshot
    effort: Effort
    has_processes: bool  # Whether more workers can be started.

    def usual(self, task: str, device: Device) -> Case:
        case = Case(MODEL, 1, device.name, self.facts.mode, OWN_TYPE, task=task)
        return replace(case, **{self.facts.axis: self.facts.size})

    def on(self, device: Device) -> dict[Axis, Callable[[Case], list[Case]]]:
        """For each axis, cheapest first: the cases that differ from a given one in that alone."""
        axes: dict[Axis, Callable[[Case], list[Case]]] = {"mode": self._modes}
        if self.facts.has_sizes:
            axes["size"] = self._sizes
        if types := self._types(device):
            axes["dtype"] = lambda case: [replace(case, dtype=own) for own in (OWN_TYPE, *types)]
        if not device.is_gpu and self.has_processes:
            if (is_on := switchable_onednn(self.snapshot)) is not None:
                axes["onednn"] = lambda case: [
                    replace(case, onednn=own) for own in (None, not is_on)
                ]
            if self.effort != "quick":
                axes["threads"] = self._threads
        return axes

    def _modes(self, case: Case) -> list[Case]:
        return [replace(case, mode=mode) for mode in self.facts.modes]

    def _sizes(self, case: Case) -> list[Case]:
        """The smallest first. The results of a batch can be checked down to a quarter of it."""
        usual, has_gpu = self.facts.size, self.snapshot.environment.live.gpu_works
        step = 16 if self.facts.axis == "chains" else 4
        sizes = {usual, usual * step, usual * step**2}
        if has_gpu or self.effort == "full":
            sizes |= {usual * step**3, distinct_examples(usual)}
        if self.effort == "full":
            sizes |= {2 * size for size in sizes}
        return [replace(case, **{self.facts.axis: size}) for size in sorted(sizes)]

    def _types(self, device: Device) -> list[str]:
        if self.facts.precision is None:
            return []
        short = [f"mixed_{own}" for own in other_types(device, self.snapshot) if own != "float64"]
        return [own for own in ("float32", *short) if own != self.facts.precision]

    def _threads(self, case: Case) -> list[Case]:
        """Counts far apart at first, and then those beside the best so far."""
        counts, inter_counts = thread_axes(self.snapshot)
        default = default_pools(self.snapshot)
        intra, inter = case.intra_op or default[0], case.inter_op or default[1]
        if case.intra_op is None:
            others = counts[:: -(-len(counts) // _COARSE_COUNTS)]
        else:
            others = counts[max(0, counts.index(intra) - 1) : counts.index(intra) + 2]
        pairs = [default, (1, 1), *((own, inter) for own in others)]
        pairs += [(intra, own) for own in inter_counts[:2]]
        return [
            replace(case, intra_op=None, inter_op=None)
            if pair == default
            else replace(case, intra_op=pair[0], inter_op=pair[1])
            for pair in dict.fromkeys(pairs)
        ]
