"""Does anything known stop this environment on another node's hardware?"""

import re
from collections.abc import Iterator

from msgspec.structs import replace

from tfdoctor.diagnose.check.gpu.chain import has_cuda_libraries
from tfdoctor.diagnose.engine import diagnose
from tfdoctor.diagnose.rules import all_rules
from tfdoctor.knowledge.matrix.query import Matrix
from tfdoctor.knowledge.matrix.solve import Host
from tfdoctor.model.bench_figures import advice
from tfdoctor.model.facts import NotKnown, known, known_or, parse_version
from tfdoctor.model.findings import Finding, Fix, Report, Severity, Unchecked, reaches
from tfdoctor.model.live import not_run
from tfdoctor.model.snapshot import Snapshot

# Those that need only the environment's files and the machine's facts. The driver's own
# libraries are not among them: a container's runtime brings those from the node.
_PORTABLE_RULES = (
    "cpu.missing-instructions",
    "platform.windows-no-gpu",
    "gpu.driver-too-old",
    "gpu.cpu-only-build",
    "gpu.library-missing",
    "gpu.library-broken",
    "gpu.cudnn-incomplete",
    "gpu.cudnn-mismatch",
    "gpu.xla-tools-missing",
    "gpu.compute-capability",
)
_NOT_THERE = "TensorFlow was not run on that node"
_DESKTOP_CARD = re.compile(r"GeForce|GTX|RTX|TITAN|Quadro", re.IGNORECASE)
_SAME_ARCHITECTURE = {"amd64": "x86_64", "arm64": "aarch64", "ppc64le": "ppc64"}


def on_hardware(target: Snapshot, node: Snapshot) -> Snapshot:
    environment = target.environment
    # What hides the runner's cards says nothing of the node's.
    variables = {
        name: one for name, one in environment.variables.items() if "VISIBLE_DEVICES" not in name
    }
    libraries = environment.cuda_libraries
    if isinstance(libraries, tuple):
        libraries = tuple(one for one in libraries if one.name != "libcuda.so.1")
    environment = replace(
        environment, live=not_run(_NOT_THERE), variables=variables, cuda_libraries=libraries
    )
    return replace(
        target, machine=node.machine, allocation=node.allocation, environment=environment
    )


def judge_hardware(target: Snapshot, node: Snapshot, matrix: Matrix) -> Report:
    moved = on_hardware(target, node)
    rules = [rule for rule in all_rules() if rule.id in _PORTABLE_RULES]
    report = diagnose(moved, matrix, rules)
    findings = [_as_predicted(finding, target, node) for finding in report.findings]
    unknown = [one for one in report.unknown if one.what in {rule.checks for rule in rules}]
    for what, test in (("the architecture", _architecture), ("the kernel", _kernel)):
        try:
            findings[:0] = test(target, node, matrix)
        except NotKnown as error:
            unknown.append(Unchecked(what, error.why))
    return replace(report, findings=tuple(findings), unknown=tuple(unknown))


def usable_gpus(report: Report) -> int:
    """The node's cards, if nothing known keeps TensorFlow from them."""
    snapshot = report.snapshot
    gpus = known(snapshot.machine.gpus)
    about_gpus = [one for one in report.findings if "gpu" in one.rule]
    if not gpus or reaches(about_gpus, Severity.WARNING):
        return 0
    for entry in report.unknown:
        if entry.what.startswith("the GPU"):
            raise NotKnown(entry.why)
    return len(gpus)


def _as_predicted(finding: Finding, target: Snapshot, node: Snapshot) -> Finding:
    environment = target.environment
    if finding.rule == "gpu.library-missing" and not has_cuda_libraries(environment):
        note = "It has none of them, so it may be meant for the CPU, or to get them from the node."
        return replace(finding, severity=Severity.WARNING, evidence=(*finding.evidence, note))
    copies = known_or(environment.cuda_libraries, ())
    compat = next(
        (one for one in copies if one.name == "libcuda.so.1" and "compat" in one.folder), None
    )
    if finding.rule != "gpu.driver-too-old" or compat is None:
        return finding
    if any(_DESKTOP_CARD.search(known_or(gpu.name, "")) for gpu in known_or(node.machine.gpus, ())):
        note = "The image has cuda-compat, but that is for data-centre cards."
        return replace(finding, evidence=(*finding.evidence, note))
    named = re.search(r"cuda-(\d+)", compat.folder)
    major = (compat.cuda or (named[1] if named else "")).partition(".")[0]
    if major and int(major) < parse_version(known(environment.tensorflow.cuda) or "").major:
        return replace(
            finding, evidence=(*finding.evidence, f"Its cuda-compat is for CUDA {major}.")
        )
    fix = Fix(
        "Nothing to change."
        if compat.is_searched
        else f"Under Apptainer, put {compat.folder} on LD_LIBRARY_PATH."
    )
    title = f"Driver {node.machine.driver.version} serves only through the image's cuda-compat"
    return advice("hardware.cuda-compat", title, finding.evidence, fix, finding.culprits)


def _architecture(target: Snapshot, node: Snapshot, matrix: Matrix) -> Iterator[Finding]:
    ours, theirs = (known(one.machine.cpu.architecture).lower() for one in (target, node))
    if _SAME_ARCHITECTURE.get(ours, ours) != _SAME_ARCHITECTURE.get(theirs, theirs):
        yield advice(
            "hardware.architecture",
            f"This environment is for {ours}, and the node is {theirs}",
            ["Its programs will not start."],
            Fix(f"Build it for {theirs}."),
            ["cpu"],
            Severity.ERROR,
        )


def _kernel(target: Snapshot, node: Snapshot, matrix: Matrix) -> Iterator[Finding]:
    glibc, floor = Host.of(target).glibc, matrix.kernel_floor
    if glibc is None or glibc < floor.glibc or node.environment.os.family != "Linux":
        return
    release = known(node.machine.kernel.release)
    if parse_version(re.sub(r"^(\d+\.\d+).*", r"\1", release)) < floor.kernel:
        yield advice(
            "hardware.kernel-too-old",
            f"Kernel {release} is too old for this environment's glibc {glibc}",
            [f"That needs Linux {floor.kernel}, and stops with `FATAL: kernel too old`."],
            Fix(f"Start from an image with a glibc before {floor.glibc}, or upgrade the node."),
            ["kernel"],
            Severity.ERROR,
        )
