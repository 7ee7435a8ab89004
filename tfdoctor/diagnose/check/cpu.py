"""The processor: what TensorFlow's binaries need of it, and what holds it back."""

from collections.abc import Iterator

from tfdoctor.diagnose.check import Matrix, Problem, Severity, Snapshot, Trait, rule, usual_fix
from tfdoctor.diagnose.installers.conda import conda_program
from tfdoctor.diagnose.remedies import Remedy, Run, SetVariables, run_doctor
from tfdoctor.diagnose.subjects import Symptom
from tfdoctor.knowledge.signatures.load import signatures_of
from tfdoctor.knowledge.signatures.matching import find_in, match
from tfdoctor.model.facts import known, known_or, require_known
from tfdoctor.model.steps import TENSORFLOW_IMPORT, Step
from tfdoctor.model.threads import INTRA_OP

_INSTRUCTIONS = "the CPU's instruction sets"
# With these, `powersave` scales with the load. With any other, it holds the lowest clock.
_SELF_SCALING_DRIVERS = ("intel_pstate", "amd-pstate-epp", "amd_pstate_epp")
_CAPPED_SHARE = 0.6
_MANY_CPUS = 32


def ended_by(signal: str, snapshot: Snapshot) -> list[Step]:
    failures = snapshot.environment.live.failures
    return [step for step, failure in failures.items() if failure.signal == signal]


@rule("cpu.emulated", Severity.WARNING, checks="emulation")
def emulated(snapshot: Snapshot, matrix: Matrix) -> Iterator[Problem]:
    """This Python is built for x86-64, and runs under Rosetta or another emulator.

    That is slow, and most emulators lack AVX, so TensorFlow dies as it is imported.
    """
    emulator, environment = snapshot.machine.cpu.emulator, snapshot.environment
    if emulator is None or (emulator == "QEMU" and not environment.live.imported("tensorflow")):
        return  # Plain QEMU plays whatever CPU it was told to, and that CPU is judged.
    evidence = "Its instructions are translated one by one."
    fix = Remedy("Use an image or a Python for the machine's own architecture.")
    if environment.os.family == "Darwin":
        evidence = "Its instructions are translated, and it cannot use the Metal plug-in."
        create = [
            conda_program(environment.python),
            "create",
            "--platform",
            "osx-arm64",
            "-n",
            "tf-arm64",
        ]
        version = environment.python.minor_version
        summary = "Use an arm64 Python: from python.org, or with conda."
        fix = Run(summary, [*create, "-c", "conda-forge", f"python={version}"])
    elif environment.os.is_windows:
        fix = Remedy("Use WSL2, where TensorFlow has wheels for Arm.")
    yield Problem(
        title=f"This x86-64 Python is emulated, by {emulator}",
        evidence=[evidence],
        culprits=["python"],
        fix=fix,
        accounts_for=[Symptom.MISSING_INSTRUCTIONS, *ended_by("SIGILL", snapshot)],
    )


@rule("cpu.missing-instructions", Severity.ERROR, checks=_INSTRUCTIONS, traits=Trait.PORTABLE)
@usual_fix(
    "In a virtual machine or an emulator, pass the host's CPU type through. On Apple silicon, use "
    "an arm64 Python or image. Otherwise use a newer machine, or a TensorFlow compiled for this "
    "one."
)
def missing_instructions(snapshot: Snapshot, matrix: Matrix) -> Iterator[Problem]:
    """The CPU lacks AVX, which TensorFlow's x86-64 wheels use, or what another build says it uses.

    Old and low-end CPUs lack it, and some virtual machines hide it. A conda or local build may
    not need it, and is judged only if its import dies.
    """
    cpu, environment = snapshot.machine.cpu, snapshot.environment
    if environment.live.imported("tensorflow"):
        return
    failure = environment.live.failed_imports.get("tensorflow")
    flag = matrix.x86_instructions.flag
    said = failure and match(failure, signatures_of(missing_instructions.id, "compiled-to-use"))
    require_known(cpu.architecture)
    if said is None and (not cpu.is_x86 or flag in known(cpu.flags)):
        return
    who = "every TensorFlow wheel"
    if environment.interpreter is not None:
        if (tensorflow := environment.tensorflow_package()) is None:
            return
        if said is None and not tensorflow.is_stock_wheel:
            failure = known(environment.live.tensorflow).failure
            if failure is None or failure.signal != "SIGILL":
                return
        who = str(tensorflow)
    name = said.groups["name"] if said else flag.upper()
    seen = f"as {cpu.emulator} plays it" if cpu.emulator else "as the system shows it"
    yield Problem(
        title=f"This CPU lacks {name}, which {who} needs",
        evidence=[
            f"This build says that it was compiled to use {name}."
            if said
            else f"{known_or(cpu.model, 'The CPU')}, {seen}, has no `{flag}` flag."
        ],
        culprits=["cpu"],
        subject=Symptom.MISSING_INSTRUCTIONS,
        accounts_for=[TENSORFLOW_IMPORT],
    )


@rule("cpu.slow-clock", Severity.WARNING, checks="the CPU's clock")
def slow_clock(snapshot: Snapshot, matrix: Matrix) -> Iterator[Problem]:
    """The governor holds the CPU at its lowest clock, or a limit holds it under 60% of its highest.

    `powersave` is the normal governor of intel_pstate and amd-pstate-epp, and is no fault there.
    acpi-cpufreq's limit is the base clock at most, and the CPU boosts beyond it.
    """
    clock = snapshot.machine.cpu.clock
    if clock is None:
        return
    command, top = ["sudo", "cpupower", "frequency-set"], clock.max_mhz
    if clock.governor == "powersave" and clock.driver not in _SELF_SCALING_DRIVERS:
        held, why = clock.min_mhz, f"With {clock.driver}, the `powersave` governor never raises it."
        command += ["--governor", "performance"]
    else:
        held, why = clock.limit_mhz, "scaling_max_freq says so; a power profile may have set it."
        if clock.driver == "acpi-cpufreq" and clock.base_mhz:
            top = clock.base_mhz
        elif clock.driver == "acpi-cpufreq" and held > clock.min_mhz:
            return  # It may be the base clock.
        command += ["--max", f"{top}MHz"]
    if held <= _CAPPED_SHARE * top:
        title = f"The CPU is held at {held:,} of {top:,} MHz"
        yield Problem(
            title,
            [why],
            ["governor"],
            Run("Remove the frequency limit. It returns at the next boot.", command),
        )


@rule("cpu.processor-groups", Severity.WARNING, checks="Windows' processor groups")
def processor_groups(snapshot: Snapshot, matrix: Matrix) -> Iterator[Problem]:
    """Windows splits this machine's CPUs into groups of at most 64, and TensorFlow counts one.

    From Windows 11 and Server 2022 on, more threads reach the other groups. Before that, only
    more processes do.
    """
    groups, environment = snapshot.machine.cpu.processor_groups, snapshot.environment
    if len(groups) < 2 or known(snapshot.allocation.cpus) <= groups[0]:
        return
    fix = Remedy("Run one process in each group, with `start /node N`. More threads will not help.")
    first_build = matrix.windows.spans_groups_from_build
    if any(windows.build >= first_build for windows in known(environment.windows)):
        if INTRA_OP in environment.variables:
            return
        fix = SetVariables(
            "For large ops, let TensorFlow use all CPUs.", {INTRA_OP: str(sum(groups))}
        )
    yield Problem(
        title=f"TensorFlow uses {groups[0]} of these {sum(groups)} CPUs",
        evidence=[
            f"Windows has them in {len(groups)} processor groups, and it counts only its own."
        ],
        culprits=[INTRA_OP],
        fix=fix,
    )


@rule("cpu.many-cores", Severity.INFO, checks="the CPU's layout", traits=Trait.ABOUT_THE_JOB)
def many_cores(snapshot: Snapshot, matrix: Matrix) -> Iterator[Problem]:
    """One process has a whole server of several NUMA nodes, where a laptop may well be faster.

    Python code, such as a simulator, and small ops run on one core, and a server's core is no
    faster than a laptop's. Memory on another node is slower to reach.
    """
    cpu, allocation = snapshot.machine.cpu, snapshot.allocation
    logical = known_or(cpu.logical, 0)
    if logical < _MANY_CPUS or known(cpu.numa_nodes) < 2 or allocation.cpus_per_rank() < logical:
        return
    clock = f", at up to {cpu.clock.max_mhz / 1000:.1f} GHz" if cpu.clock else ""
    yield Problem(
        title=f"{logical} CPUs in {cpu.numa_nodes} NUMA nodes speed up only large ops",
        evidence=[f"Python code, such as a simulator, and small ops run on one core{clock}."],
        culprits=["cpu"],
        fix=run_doctor(
            "Run such work in several processes. This measures what helps.", snapshot, "bench"
        ),
    )


@rule("cpu.rebuild-notice", Severity.INFO, checks=_INSTRUCTIONS)
@usual_fix(
    "Do not rebuild on the strength of that line. `tfdoctor bench` measures what it would gain."
)
def rebuild_notice(snapshot: Snapshot, matrix: Matrix) -> Iterator[Problem]:
    """TensorFlow's start-up log suggests a rebuild for AVX-512. That is no sign of a gain.

    The line lists what the CPU has and the compiler's flags lack. The kernels that matter pick
    their instructions at run time.
    """
    live = snapshot.environment.live
    if not live.runtime or not live.runtime.uses_onednn:
        return
    if find_in(live.output, signatures_of(rebuild_notice.id, "avx512-advice")):
        yield Problem(
            title="The log's advice to rebuild for AVX-512 is no sign of a fault",
            evidence=["Matrix products and convolutions pick their instructions at run time."],
            culprits=["tensorflow"],
        )
