"""Holds a snapshot and its timings to a policy. What cannot be verified is an error too."""

import contextlib
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from pathlib import PurePath
from typing import NamedTuple

from msgspec.structs import replace
from packaging.specifiers import SpecifierSet

from tfdoctor.base.wording import capitalised, count, figure, listing, quote
from tfdoctor.diagnose.check.gpu import chain
from tfdoctor.diagnose.engine import Claim, new_finding, run_rules
from tfdoctor.diagnose.remedies import Remedy
from tfdoctor.diagnose.rules import Problem, RuleSet, usual_fix
from tfdoctor.knowledge.matrix.query import Matrix
from tfdoctor.knowledge.workloads import WORKLOADS
from tfdoctor.model.bench_figures import fastest, select, why_too_busy
from tfdoctor.model.cluster import Node
from tfdoctor.model.facts import NotKnown, Unknown, known, known_or, parse_version, require_known
from tfdoctor.model.findings import Severity
from tfdoctor.model.gpus import Gpu, MigSlice
from tfdoctor.model.measurements import BenchResult, Measurement
from tfdoctor.model.model_figures import as_it_is
from tfdoctor.model.packages import normalised
from tfdoctor.model.policy import WORKS, Floor, Requirements, requirement_name
from tfdoctor.model.requirements import admits
from tfdoctor.model.snapshot import Snapshot
from tfdoctor.model.steps import ELEMENT_WISE
from tfdoctor.model.usable import usable_memory_mib
from tfdoctor.model.users_model import MODEL, TASKS

_ROUNDING = 0.96  # A "64 GB" node shows a little less.
_GPU_ROUNDING = 0.92  # A T4's "16 GB" are 15,109 MiB with ECC on.


def working_gpus(snapshot: Snapshot) -> int | Unknown:
    live = snapshot.environment.live
    if isinstance(live.devices, Unknown):
        return live.devices
    working = sum(device.is_gpu and not device.failed_ops for device in live.devices)
    if working and not live.ran_on_a_gpu(ELEMENT_WISE):
        with contextlib.suppress(NotKnown):
            if chain.cards_newer_than_the_build(snapshot):
                return Unknown("the ops that fail on a card this new were not tried")
    return working


def _memory_for_tensorflow_mib(gpu: Gpu, snapshot: Snapshot) -> int:
    """Under MIG, that of the smallest slice that it may get."""
    if known(gpu.mig_devices) is None:
        return known(gpu.memory_mib)
    if gpu.mig_slices:
        selection = snapshot.environment.variables.get("CUDA_VISIBLE_DEVICES", "")
        named = [part for part in _all_slices(snapshot) if str(part.uuid) in selection]
        return min(known(part.memory_mib) for part in named or gpu.mig_slices)
    devices = known_or(snapshot.environment.live.devices, ())
    profiles = re.findall(r"MIG \S*\.(\d+)gb", " ".join(str(gpu.description) for gpu in devices))
    if not profiles:
        raise NotKnown("the memory of its MIG devices was not recorded")
    return min(map(int, profiles)) * 10**9 >> 20


def _all_slices(snapshot: Snapshot) -> list[MigSlice]:
    return [part for gpu in snapshot.selected_gpus() for part in gpu.mig_slices or ()]


class Demand(NamedTuple):
    name: str
    wanted: str
    culprit: str
    shortfall: Callable[[], str | None]  # What was found, unless it suffices. May raise NotKnown.


RULES = RuleSet[Demand](__name__, "check")
rule = RULES.rule


@rule("policy.unmet", Severity.ERROR)
@usual_fix("Provide it, or change the requirement. Other findings may say why it is lacking.")
def unmet_demand(demand: Demand, matrix: Matrix) -> Iterator[Problem]:
    """Something that `--require` or the policy asks for is not so."""
    if found := demand.shortfall():
        yield Problem(f"Required, but not met: {demand.wanted}", [found], [demand.culprit])


_UNVERIFIED = RULES.declare(
    "policy.unverified",
    Severity.ERROR,
    "Something that `--require` or the policy asks for could not be verified.\n\n"
    "So a gate never passes because a probe failed.",
    Remedy("Remove that obstacle, and check again."),
)


def judge_demands(
    demands: Iterable[Demand], matrix: Matrix, is_binding: bool = False
) -> list[Claim]:
    claims: list[Claim] = []
    for demand in demands:
        diagnosis = run_rules([unmet_demand], demand, matrix)
        findings = diagnosis.findings
        for obstacle in diagnosis.unchecked:  # An unknown fact, or a crash.
            title = f"Required, but not verified: {demand.wanted}"
            problem = Problem(title, [f"{capitalised(obstacle.why)}."], [demand.culprit])
            findings = (new_finding(_UNVERIFIED, problem), *findings)
        name = requirement_name(demand.name)
        claims += (
            Claim(replace(finding, requirement=name, is_binding=is_binding)) for finding in findings
        )
    return claims


def works(snapshot: Snapshot) -> Demand:
    wanted = "TensorFlow imports and trains a step"
    return Demand(WORKS, wanted, "tensorflow", partial(_why_not_working, snapshot))


def share_of_nodes(percent: float, nodes: Sequence[Node]) -> Demand:
    def shortfall() -> str | None:
        checked = sum(node.status == "checked" for node in nodes)
        is_enough = 100 * checked >= percent * len(nodes)
        return None if is_enough else f"It checked {checked:,} of {count(len(nodes), 'node')}."

    return Demand("nodes", f"{percent:g}% of the nodes checked", "nodes", shortfall)


def _why_not_working(snapshot: Snapshot) -> str | None:
    environment, live = snapshot.environment, snapshot.environment.live
    if environment.tensorflow.location is None:
        return "TensorFlow is not installed."
    if failure := known(live.tensorflow).failure:
        if failure.how == "timed-out":
            raise NotKnown("`import tensorflow` did not finish in time")
        return "`import tensorflow` fails."
    if live.start_failure:
        return "TensorFlow cannot start its devices."
    devices = known(live.devices)
    if failed := [device.name for device in devices if device.failed_ops]:
        return f"A step fails on {listing(failed)}."
    if "keras" in live.failed_imports:
        return "`tf.keras` fails on first use."
    if strays := listing(live.strays_imported):
        raise NotKnown(f"Python would import your own {strays} from this folder, which was not run")
    if snapshot.via and live.without_host_site and live.without_host_site.failure:
        return "It fails without the packages in this user's home folder."
    if not live.has_trained:
        raise NotKnown("no training step was recorded; take a new snapshot")
    return None


def demands_of(
    required: Requirements, snapshot: Snapshot, usable_gpus: int | Unknown
) -> Iterator[Demand]:
    machine, environment = snapshot.machine, snapshot.environment

    def gpus(wanted: int) -> str | None:
        found = known(usable_gpus)
        return None if found >= wanted else f"TensorFlow can use {found or 'none'}."

    def each_card(test: Callable[[Gpu], str | None]) -> str | None:
        cards = snapshot.selected_gpus()
        return next(filter(None, map(test, cards)), None) if cards else "There is no NVIDIA card."

    def gpu_memory(wanted: float) -> str | None:
        def shortfall(gpu: Gpu) -> str | None:
            return _too_small(
                _GPU_ROUNDING * wanted, _memory_for_tensorflow_mib(gpu, snapshot), "One GPU has"
            )

        return each_card(shortfall)

    def capability(wanted: SpecifierSet) -> str | None:
        return each_card(lambda gpu: _outside(wanted, "capability", known(gpu.compute_capability)))

    def driver(wanted: SpecifierSet) -> str | None:
        return _outside(wanted, "driver", known(machine.driver.version))

    def python(wanted: SpecifierSet) -> str | None:
        return _outside(wanted, "Python", environment.python.version)

    def cpus(wanted: int) -> str | None:
        found = known(snapshot.allocation.cpus)
        return None if found >= wanted else f"The process may use {count(found, 'CPU')}."

    def memory(wanted: float) -> str | None:
        usable = usable_memory_mib(snapshot, known(machine.memory.total_mib))
        require_known(snapshot.allocation.memory_mib)
        return _too_small(_ROUNDING * wanted, usable, "The process may use")

    def instruction(flag: str) -> str | None:
        # Linux has avx512_vnni beside avx512bw, and compilers write no underscore at all.
        found = {own.replace("_", "") for own in known(machine.cpu.flags)}
        return None if flag.replace("_", "") in found else "The CPU lacks it."

    def package(name: str, versions: SpecifierSet) -> str | None:
        found = environment.package_meant_by(name)
        if found is None:
            return "No package of that name is installed."
        return None if not versions or admits(versions, found) else f"{found} is installed."

    if number := required.gpus:
        yield Demand("gpus", count(number, "GPU"), "gpu", partial(gpus, number))
    if gib := required.gpu_memory_gib:
        yield Demand("gpu-memory", f"{gib:g} GiB on each GPU", "gpu", partial(gpu_memory, gib))
    if versions := required.compute_capability:
        wanted = f"compute capability {versions}"
        yield Demand("compute-capability", wanted, "gpu", partial(capability, versions))
    if versions := required.driver:
        yield Demand("driver", f"driver {versions}", "nvidia-driver", partial(driver, versions))
    if versions := required.python:
        yield Demand("python", f"Python {versions}", "python", partial(python, versions))
    if number := required.cpus:
        yield Demand("cpus", count(number, "CPU"), "cpus", partial(cpus, number))
    if gib := required.memory_gib:
        yield Demand("memory", f"{gib:g} GiB of memory", "memory", partial(memory, gib))
    for flag in required.instructions:
        yield Demand(flag, flag, flag, partial(instruction, flag))
    for written, versions in required.packages.items():
        name = normalised(written)
        yield Demand(name, f"{written}{versions}", name, partial(package, name, versions))


def _too_small(wanted_gib: float, found_mib: int, lead: str) -> str | None:
    found_gib = found_mib / 1024
    return None if found_gib >= wanted_gib else f"{lead} {found_gib:.1f} GiB."


def _outside(versions: SpecifierSet, name: str, found: str | None) -> str | None:
    if found is None:
        return f"There is no {name}."
    return None if parse_version(found) in versions else f"The {name} is {found}."


def demand_of_floor(floor: Floor, timings: BenchResult | None) -> Demand:
    wanted = f"{figure(floor.at_least)} {WORKLOADS[floor.workload].unit} in {floor.workload}"
    if floor.workload == MODEL:
        facts = timings.model.facts if timings and timings.model else None
        unit, name = facts.unit if facts else "a second", floor.model or "the model"
        wanted = (
            f"{figure(floor.at_least)} {unit} in {f'{floor.task} of ' if floor.task else ''}{name}"
        )
    wanted += f" on {floor.device}" if floor.device else ""
    wanted += f" in {floor.mode}" if floor.mode else ""
    return Demand(floor.workload, wanted, floor.workload, partial(_below_floor, floor, timings))


def _of_its_model(floor: Floor, timings: BenchResult) -> list[Measurement]:
    if (model := timings.model) is None:
        raise NotKnown("no model was timed; the floor's `model` names one")
    if model.facts is None:
        why = quote(model.obstacle.detail).rstrip(".") if model.obstacle else "it was interrupted"
        raise NotKnown(f"the model was not timed: {why}")
    if floor.model and PurePath(floor.model).name != PurePath(str(model.spec)).name:
        raise NotKnown(f"the timing is of {model.spec}")
    if floor.batch_size not in (None, model.facts.size):
        raise NotKnown(f"the timing is of batches of {model.facts.size}")
    task = next((own for own in TASKS if own.lower() == (floor.task or "").lower()), None)
    return as_it_is(timings, task)


def _below_floor(floor: Floor, timings: BenchResult | None) -> str | None:
    if timings is None:
        raise NotKnown("a floor needs a timing on that machine, and none was taken")
    size = WORKLOADS[floor.workload].usual_size
    device = (floor.device or "").upper()
    usual = select(timings.measurements, workload=floor.workload, size=size, details=[])
    if floor.workload == MODEL:
        usual = _of_its_model(floor, timings)
    rows = [
        row for row in usual if floor.mode in (None, row.mode) and row.device.startswith(device)
    ]
    if not rows:
        raise NotKnown("that case was not timed")
    best = fastest(rows)
    if best.value >= floor.at_least:
        return None
    if why := why_too_busy(timings):
        raise NotKnown(f"it reached {figure(best.value)} on a busy machine. {why.rstrip('.')}")
    return f"{best} reached {figure(best.value)} ({figure(best.low)} to {figure(best.high)})."
