"""The ops that take a program's time, as `watch --ops` saw them."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from tfdoctor.base.wording import figure, listing
from tfdoctor.diagnose.watch import Matrix, Problem, Remedy, Severity, WatchedRun, rule
from tfdoctor.diagnose.watch.losses import LEAST_SHARE, located
from tfdoctor.diagnose.watch.op_cures import cure_for, serial_stage
from tfdoctor.model.ops import WHOLE_XLA_PROGRAM, Op, Profile
from tfdoctor.model.trace_figures import (
    computing_spots,
    lasting_seconds,
    seconds_of,
)

_DOMINATES_FROM = 0.3  # Of the time of all ops.
_NEAR_THE_PEAK = 0.4
_MOSTLY_PRODUCTS, _SOME_PRODUCTS = 0.6, 0.1
_FLOATS = ("float", "double", "half", "bfloat16")


@rule("run.costly-op", Severity.WARNING)
def costly_op(run: WatchedRun, matrix: Matrix) -> Iterator[Problem]:
    """One kind of op, or one stage of tf.data, takes much of the time. It needs `watch --ops`.

    It is a warning where a cure is known that costs no precision or memory, and otherwise `info`.
    """
    trace, profile, spots = run.trace, run.trace.profile, computing_spots(run.spots)
    if profile is None or seconds_of(spots) <= LEAST_SHARE * lasting_seconds(trace):
        return
    kind, share = max(profile.kinds.items(), key=lambda pair: pair[1])
    if cure := serial_stage(trace, profile) or cure_for(trace, profile, spots, matrix):
        evidence = [*cure.evidence, *_on_products(profile)]
        yield located(replace(cure, evidence=evidence), trace, spots)
    elif share >= _DOMINATES_FROM and kind != WHOLE_XLA_PROGRAM:
        title = f"{kind} takes {share:.0%} of the ops' time"
        evidence = [*_where([op for op in trace.ops if op.kind == kind]), *_on_products(profile)]
        problem = Problem(title, evidence, [kind], _what_is_left(profile), Severity.INFO)
        yield located(problem, trace, spots)


@rule("run.no-costly-op", Severity.INFO)
def no_costly_op(run: WatchedRun, matrix: Matrix) -> Iterator[Problem]:
    """The time is inside TensorFlow's ops, and `watch --ops` found none that dominates."""
    trace, profile, spots = run.trace, run.trace.profile, computing_spots(run.spots)
    if profile is None or seconds_of(spots) <= LEAST_SHARE * lasting_seconds(trace):
        return
    kinds = sorted(profile.kinds, key=profile.kinds.__getitem__, reverse=True)[:3]
    if kinds[0] == WHOLE_XLA_PROGRAM:
        title = "The time is in a program that XLA compiled"
        evidence = [f"TensorFlow {trace.tensorflow} does not time the parts of one on a CPU."]
        fix = Remedy("To see its ops, watch it once with jit_compile=False. Compare the times too.")
    else:
        title = "No one op dominates"
        largest = listing(f"{kind} ({profile.kinds[kind]:.0%})" for kind in kinds)
        evidence = [f"The largest kinds are {largest}.", *_on_products(profile)]
        fix = _what_is_left(profile)
    yield located(Problem(title, evidence, ["ops"], fix), trace, spots)


def _where(ops: Sequence[Op]) -> Iterator[str]:
    if ops:
        op = ops[0]
        inputs = f", on {op.inputs.replace(';', ' and ')}" if op.inputs else ""
        yield f"The largest is in {op.layer or op.name}{inputs}."


def _on_products(profile: Profile) -> Iterator[str]:
    if profile.product_share < _SOME_PRODUCTS:
        return
    lead = f"Matrix products and convolutions take {profile.product_share:.0%}"
    if profile.product_gflops is None:
        yield f"{lead}. Their speed could not be worked out."
    elif (near := _share_of_the_peak(profile)) is None:
        yield f"{lead}, at {figure(profile.product_gflops)} GFLOP/s. The best here is not known."
    else:
        speed = f"{figure(profile.product_gflops)} GFLOP/s"
        yield f"{lead}, at {speed}. That is {near:.0%} of what the job's CPUs can do at best."


def _share_of_the_peak(profile: Profile) -> float | None:
    floats = (name for name in profile.dtypes if name in _FLOATS)
    dtype = max(floats, key=profile.dtypes.__getitem__, default=None)
    if profile.gpu_share or dtype not in ("float", "double"):
        return None
    if not profile.peak_gflops or profile.product_gflops is None:
        return None
    return profile.product_gflops / profile.peak_gflops * (2 if dtype == "double" else 1)


def _what_is_left(profile: Profile) -> Remedy:
    is_near = (_share_of_the_peak(profile) or 0) >= _NEAR_THE_PEAK
    if is_near and profile.product_share >= _MOSTLY_PRODUCTS:
        return Remedy(
            "No setting or rebuild has much left to gain. Only less arithmetic, more cores or a "
            "GPU will make it much faster."
        )
    layer, share = max(profile.layers.items(), key=lambda pair: pair[1], default=("", 0))
    smaller = f"Less work in {layer} would save the most. " if share >= _DOMINATES_FROM else ""
    return Remedy(
        f"No cure is known for these ops. {smaller}`tfdoctor tune` measures whether threads, "
        "oneDNN or XLA gain anything, with no edit."
    )
