"""Variables that cost speed, or that do nothing on this build."""

from collections.abc import Iterator

from tfdoctor.base.wording import listing, quote
from tfdoctor.diagnose.check import Matrix, Problem, Severity, Snapshot, rule
from tfdoctor.diagnose.remedies import Remedy, SetVariables
from tfdoctor.diagnose.subjects import Variable
from tfdoctor.knowledge.variables import ONEDNN_CAPS, ONEDNN_SWITCH
from tfdoctor.model.environment import Environment
from tfdoctor.model.facts import known
from tfdoctor.model.threads import INTRA_OP, MKL, OPENMP, TENSORFLOW_POOLS, thread_count

_SETTINGS = "thread settings"
# By how oneDNN's name for a cap starts: the CPU flags that lie beyond it.
_BEYOND = {
    "SSE": ("avx512f", "avx2", "avx"),
    "AVX512": ("amx_tile",),
    "AVX10": (),
    "AVX2": ("avx512f",),
    "AVX": ("avx512f", "avx2"),
}
_ONEDNN_IS_DEFAULT_WITH = {"avx512_vnni", "avx512_bf16", "avx_vnni", "amx_tile"}
_OPENMP_VARIABLES = ("KMP_AFFINITY", "KMP_BLOCKTIME", "OMP_PROC_BIND", "OMP_PLACES")


@rule("threads.costly-setting", Severity.WARNING, checks=_SETTINGS)
def costly_setting(snapshot: Snapshot, matrix: Matrix) -> Iterator[Problem]:
    """A variable for debugging or for exact repeats is set, and slows TensorFlow down.

    Switching oneDNN off is only `info`, since small ops can be faster without it.
    """
    environment = snapshot.environment
    variables = environment.variables

    def costly(name: str, effect: str, severity: Severity | None = None) -> Problem:
        fix = SetVariables("Unset it, unless you need it.", {name: None})
        title = f"{name}={quote(variables[name])} costs speed"
        return Problem(title, [effect], [name], fix, severity)

    if variables.get("CUDA_LAUNCH_BLOCKING") == "1" and environment.live.gpu_works:
        yield costly("CUDA_LAUNCH_BLOCKING", "The CPU waits for each op before it queues the next.")
    for name in ONEDNN_CAPS:
        cap = variables.get(name, "").upper()
        beyond = next((flags for start, flags in _BEYOND.items() if cap.startswith(start)), ())
        unused = [flag for flag in beyond if flag in known(snapshot.machine.cpu.flags)]
        if unused and "AMX" not in cap:
            yield costly(name, f"Matrix products leave this CPU's {listing(unused)} unused.")
    is_off = variables.get(ONEDNN_SWITCH, "").lower() in ("0", "false")
    if is_off and _ONEDNN_IS_DEFAULT_WITH.intersection(known(snapshot.machine.cpu.flags)):
        effect = "On this CPU, TensorFlow would use oneDNN's kernels for large ops."
        yield costly(ONEDNN_SWITCH, effect, Severity.INFO)


@rule("threads.no-effect", Severity.INFO, checks=_SETTINGS)
def no_effect(snapshot: Snapshot, matrix: Matrix) -> Iterator[Problem]:
    """A variable does nothing for this TensorFlow, though guides to tuning recommend it.

    The stock wheels load no OpenMP runtime and no MKL. What is loaded is read from the process.
    """
    environment = snapshot.environment
    for name in TENSORFLOW_POOLS:
        value = environment.variables.get(name, "0")
        if value.strip() != "0" and ("," in value or not thread_count(value)):
            fix = SetVariables("Unset it, or give it a number of threads.", {name: None})
            title = f"This TensorFlow ignores {name}={quote(value)!r}"
            yield Problem(title, ["That is no number of threads."], [name], fix)
    idle = dict(_idle_variables(environment))
    job, ranks = snapshot.allocation.job, snapshot.allocation.ranks_on_node
    # PBS sets it unasked, and beside TensorFlow's own it is there for NumPy.
    if (job and job.scheduler == "PBS") or ranks != 1 or INTRA_OP in environment.variables:
        idle.pop(OPENMP, None)
    if idle:
        yield Problem(
            title=f"This TensorFlow ignores {listing(idle)}",
            evidence=list(dict.fromkeys(idle.values())),
            culprits=list(idle),
            fix=Remedy("TF_NUM_INTRAOP_THREADS and TF_NUM_INTEROP_THREADS size its pools."),
            accounts_for=list(map(Variable, idle)),
            tentative=True,
        )


def _idle_variables(environment: Environment) -> Iterator[tuple[str, str]]:
    variables, runtime = environment.variables, environment.live.runtime
    flags = variables.get("TF_XLA_FLAGS", "")
    lacks_cpu_flag = "--tf_xla_auto_jit" in flags and "cpu_global_jit" not in flags
    if lacks_cpu_flag and runtime and not environment.live.gpu_works:
        yield "TF_XLA_FLAGS", "On the CPU, --tf_xla_auto_jit also needs --tf_xla_cpu_global_jit."
    named = [name for name in (OPENMP, MKL, *_OPENMP_VARIABLES) if name in variables]
    if not named or not runtime:  # Only an import tells what is loaded.
        return
    loaded = {pool.kind for pool in known(runtime.pools)}
    if MKL in named and "MKL" not in loaded:
        yield MKL, "Neither it nor this NumPy loads MKL."
    if not any("OpenMP" in kind for kind in loaded):
        why = "It loads no OpenMP runtime."
        if OPENMP in named:
            why += " OMP_NUM_THREADS still sizes NumPy's OpenBLAS."
        yield from ((name, why) for name in named if name != MKL)
