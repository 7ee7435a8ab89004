"""Precision, batch size and the number of chains."""

from collections.abc import Iterator, Sequence

from tfdoctor.diagnose.bench.device_and_mode import choose
from tfdoctor.knowledge.workloads import WORKLOADS, title_of
from tfdoctor.model.bench_figures import advice, fastest, gain, select, twin
from tfdoctor.model.findings import Finding, Fix
from tfdoctor.model.measurements import UNPLACED, Measurement
from tfdoctor.model.speed import judge

_NEAR_THE_BEST = 0.85


def precision(measurements: Sequence[Measurement]) -> Iterator[Finding]:
    products = [one for one in select(measurements, workload="matmul") if one.is_default]
    for device in dict.fromkeys(one.device for one in products if one.dtype != "float32"):
        others = [one for one in select(products, device=device) if one.dtype != "float32"]
        pairs = [(one, plain) for one in others if (plain := twin(products, one, dtype="float32"))]
        best = {
            one.dtype: (one, plain) for one, plain in sorted(pairs, key=lambda pair: pair[0].value)
        }
        evidence = []
        for dtype, (one, plain) in best.items():
            outcomes = {
                "faster": f"{dtype} is {gain(one, plain)} as float32.",
                "slower": f"float32 is {gain(plain, one)} as {dtype}.",
            }
            evidence.append(outcomes.get(judge(one, plain), f"{dtype} is not clearly different."))
        wins = [one for one, plain in best.values() if judge(one, plain) == "faster"]
        if reduced := [one for one in wins if one.dtype != "float64"]:
            dtype = fastest(reduced).dtype
            code = f'tf.keras.mixed_precision.set_global_policy("mixed_{dtype}")'
            fix = Fix(
                "For networks, and not for MCMC. Check that the loss still falls:", code=(code,)
            )
            yield advice(
                "bench.precision",
                f"Precision on {device}: use {dtype} where it will do",
                evidence,
                fix,
            )
        elif evidence:
            code = "inputs = [tf.cast(one, tf.float32) for one in inputs]"
            fix = Fix("NumPy's arrays are float64 unless told otherwise:", code=(code,))
            yield advice(
                "bench.precision",
                f"Precision on {device}: use float32 where it will do",
                evidence,
                fix,
            )


def batches(measurements: Sequence[Measurement]) -> Iterator[Finding]:
    usual = [one for one in measurements if one.is_default and one.device != UNPLACED]
    for name in ("inference", "conv"):
        if knee := _knee(select(usual, workload=name, mode="graph"), "size"):
            best, first = knee
            note = " A larger batch can need another learning rate." if name == "conv" else ""
            yield advice(
                "bench.batch-size",
                f"{title_of(best)}: use batches of {best.size:,} or more on {best.device}",
                [f"That is {gain(best, first)} as batches of {first.size:,}.{note}"],
                Fix(
                    "With `dataset` as your examples:",
                    code=(f"dataset = dataset.batch({best.size})",),
                ),
            )
    for workload in (one for one in WORKLOADS.values() if one.is_mcmc):
        own = select(usual, workload=workload.name, size=workload.usual_size)
        mode = next((one.mode for one in own if one.chains > 1), None)
        if knee := _knee(select(own, mode=mode), "chains"):
            best, first = knee
            yield advice(
                "bench.chains",
                f"{title_of(best)}: run {best.chains:,} chains at once on {best.device}",
                [f"That is {gain(best, first)} as one chain. Each chain needs its own burn-in."],
                Fix(
                    "With a log-probability that gives one value for each row:",
                    code=(f"state = tf.repeat(state[tf.newaxis], {best.chains}, axis=0)",),
                ),
            )


def _knee(measurements: Sequence[Measurement], axis: str) -> tuple[Measurement, Measurement] | None:
    """On the best device: the smallest that is nearly the fastest, and the smallest of all."""
    if not measurements:
        return None
    on_device = select(measurements, device=choose(measurements).device)
    ordered = sorted(on_device, key=lambda one: getattr(one, axis))
    enough = _NEAR_THE_BEST * fastest(ordered).value
    best = next(one for one in ordered if one.value >= enough)
    return (best, ordered[0]) if judge(best, ordered[0]) == "faster" else None
