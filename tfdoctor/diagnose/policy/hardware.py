"""Does anything known stop this environment on another node's hardware?"""

import itertools
import re
from collections.abc import Iterator
from typing import NamedTuple

from msgspec.structs import replace

from tfdoctor.base.wording import listing
from tfdoctor.diagnose import check
from tfdoctor.diagnose.check.gpu.chain import has_cuda_libraries
from tfdoctor.diagnose.check.gpu.driver import driver_too_old
from tfdoctor.diagnose.check.gpu.libraries import library_missing
from tfdoctor.diagnose.check.verdict import unread_facts
from tfdoctor.diagnose.engine import Claim, new_finding, run_rules, without_rivals
from tfdoctor.diagnose.remedies import Remedy
from tfdoctor.diagnose.rules import NOTHING, Problem, RuleSet, Trait
from tfdoctor.knowledge.matrix.query import Matrix
from tfdoctor.knowledge.matrix.solve import Host
from tfdoctor.model.facts import NotKnown, Unknown, known, known_or, parse_version, unknown_facts
from tfdoctor.model.findings import Finding, Severity, Unchecked, reaches
from tfdoctor.model.live import not_run
from tfdoctor.model.snapshot import Snapshot

_NOT_THERE = "TensorFlow was not run on that node"
_DESKTOP_CARD = re.compile(r"GeForce|GTX|RTX|TITAN|Quadro", re.IGNORECASE)
_SAME_ARCHITECTURE = {"amd64": "x86_64", "arm64": "aarch64", "ppc64le": "ppc64"}


class Move(NamedTuple):
    target: Snapshot
    node: Snapshot


class Prediction(NamedTuple):
    moved: Snapshot
    claims: list[Claim]
    unknown: list[Unchecked]
    gpus: int | Unknown  # The node's cards, if nothing known keeps TensorFlow from them.


RULES = RuleSet[Move](__name__, "check")
rule = RULES.rule
_CUDA_COMPAT = RULES.declare(
    "hardware.cuda-compat",
    Severity.INFO,
    "With `--hardware`, the node's driver serves only through the image's cuda-compat.",
)


def judge_hardware(target: Snapshot, node: Snapshot, matrix: Matrix) -> Prediction:
    moved = on_hardware(target, node)
    portable = [rule for rule in check.RULES.all() if Trait.PORTABLE in rule.traits]
    links = [rule for rule in portable if Trait.STOPS_GPU in rule.traits]
    own = run_rules(RULES.all(), Move(target, node), matrix)
    of_cpu = run_rules([rule for rule in portable if rule not in links], moved, matrix, moved)
    of_gpu = run_rules(links, moved, matrix, moved)

    gpu_claims = []
    for claim in without_rivals(of_gpu.claims):
        try:
            finding = _as_predicted(claim.finding, target, node, matrix)
        except NotKnown as doubt:
            of_gpu.unchecked.append(Unchecked("the GPU", doubt.why))
            continue
        is_excused = finding.rule != claim.finding.rule  # Then nothing follows from it.
        gpu_claims.append(Claim(finding) if is_excused else claim._replace(finding=finding))
    gpu_facts = itertools.chain(
        unknown_facts(node.machine.gpus, "machine.gpus"),
        unknown_facts(node.machine.driver, "machine.driver"),
    )
    doubts = [*of_gpu.unchecked, *unread_facts(gpu_facts, of_cpu.unchecked + of_gpu.unchecked)]
    return Prediction(
        moved,
        [*own.claims, *of_cpu.claims, *gpu_claims],
        list(dict.fromkeys([*of_cpu.unchecked, *doubts, *own.unchecked])),
        _usable_gpus(node, [claim.finding for claim in gpu_claims], doubts),
    )


def _usable_gpus(node: Snapshot, faults: list[Finding], doubts: list[Unchecked]) -> int | Unknown:
    if isinstance(gpus := node.machine.gpus, Unknown):
        return gpus
    if not gpus or reaches(faults, Severity.WARNING):
        return 0
    return Unknown(doubts[0].why) if doubts else len(gpus)


def on_hardware(target: Snapshot, node: Snapshot) -> Snapshot:
    environment = target.environment
    # What hides the runner's cards says nothing of the node's.
    settings = environment.variables.items()
    variables = {name: value for name, value in settings if "VISIBLE_DEVICES" not in name}
    libraries = environment.cuda_libraries
    if isinstance(libraries, tuple):
        libraries = tuple(copy for copy in libraries if copy.name != "libcuda.so.1")
    environment = replace(
        environment, live=not_run(_NOT_THERE), variables=variables, cuda_libraries=libraries
    )
    return replace(
        target, machine=node.machine, allocation=node.allocation, environment=environment
    )


def _as_predicted(finding: Finding, target: Snapshot, node: Snapshot, matrix: Matrix) -> Finding:
    environment = target.environment
    if finding.rule == library_missing.id and not has_cuda_libraries(environment):
        note = "It has none of them, so it may be meant for the CPU, or to get them from the node."
        return replace(finding, severity=Severity.WARNING, evidence=(*finding.evidence, note))
    copies = known_or(environment.cuda_libraries, ())
    drivers = (copy for copy in copies if copy.name == "libcuda.so.1")
    compat = next((copy for copy in drivers if "compat" in copy.folder), None)
    if finding.rule != driver_too_old.id or compat is None:
        return finding
    if any(_DESKTOP_CARD.search(known_or(gpu.name, "")) for gpu in known_or(node.machine.gpus, ())):
        note = "The image has cuda-compat, but that is for data-centre cards."
        return replace(finding, evidence=(*finding.evidence, note))
    named = re.search(r"cuda-(\d+\.\d+)", compat.folder)
    needed = known(environment.tensorflow.cuda) or ""
    cuda = compat.cuda or (named[1] if named else needed)
    if parse_version(cuda).major < parse_version(needed).major:
        note = f"Its cuda-compat is for CUDA {parse_version(cuda).major}."
        return replace(finding, evidence=(*finding.evidence, note))
    branches = matrix.branches_lifted_by(cuda)
    if parse_version(known(node.machine.driver.version) or "").major not in branches:
        older = listing(map(str, branches)) or "none"
        note = f"Of the older driver branches, its cuda-compat {cuda} supports {older}."
        return replace(finding, evidence=(*finding.evidence, note))
    fix = Remedy(f"Under Apptainer, put {compat.folder} on LD_LIBRARY_PATH.")
    if compat.is_searched:
        fix = NOTHING
    title = f"Driver {node.machine.driver.version} serves only through the image's cuda-compat"
    return new_finding(_CUDA_COMPAT, Problem(title, finding.evidence, finding.culprits, fix))


@rule("hardware.architecture", Severity.ERROR, checks="the architecture")
def architecture(move: Move, matrix: Matrix) -> Iterator[Problem]:
    """With `--hardware`, the environment is built for another architecture than the node's."""
    ours, theirs = (known(side.machine.cpu.architecture).lower() for side in move)
    if _SAME_ARCHITECTURE.get(ours, ours) != _SAME_ARCHITECTURE.get(theirs, theirs):
        yield Problem(
            f"This environment is for {ours}, and the node is {theirs}",
            ["Its programs will not start."],
            ["cpu"],
            Remedy(f"Build it for {theirs}."),
        )


@rule("hardware.kernel-too-old", Severity.ERROR, checks="the kernel")
def kernel_too_old(move: Move, matrix: Matrix) -> Iterator[Problem]:
    """With `--hardware`, the node's kernel is older than the environment's glibc needs."""
    target, node = move
    glibc = Host.of(target).glibc
    floor = matrix.kernel_floor
    if glibc is None or glibc < floor.glibc or node.environment.os.family != "Linux":
        return
    release = known(node.machine.kernel.release)
    if parse_version(re.sub(r"^(\d+\.\d+).*", r"\1", release)) < floor.kernel:
        yield Problem(
            f"Kernel {release} is too old for this environment's glibc {glibc}",
            [f"That needs Linux {floor.kernel}, and stops with `FATAL: kernel too old`."],
            ["kernel"],
            Remedy(f"Start from an image with a glibc before {floor.glibc}, or upgrade the node."),
        )
