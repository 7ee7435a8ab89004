"""Each cure is given only where it was measured to gain."""

import pytest
from msgspec.structs import replace

from tests.support.judging import verdict_on
from tests.support.traces import judged, trace_of, with_memory, with_ops
from tests.unit.diagnose.watch.cases import LARGE_OPS
from tfdoctor.model.findings import Unchecked
from tfdoctor.model.ops import OPS, OPTIMIZER, Stage
from tfdoctor.model.source import SourceLine
from tfdoctor.model.trace import Spot
from tfdoctor.report.watch import watch_screen

FIT = replace(LARGE_OPS, method="fit")
TINY = {"op_microseconds": 3}
WITH_BFLOAT16 = {"short_floats": ("bfloat16",), "product_gflops": 100, "peak_gflops": 400}


def advice(trace):
    return " ".join(verdict_on(trace).findings[0].fix.code)


@pytest.mark.parametrize(
    ("spot", "shares", "profile", "cure"),
    [
        (LARGE_OPS, {"Mul": 1}, TINY, "@tf.function(jit_compile=True)"),
        (LARGE_OPS, {"MatMul": 1}, {**TINY, "product_gflops": 0.2}, "jit_compile"),
        (LARGE_OPS, {"MatMul": 1}, {**TINY, "product_gflops": 40}, ""),
        (LARGE_OPS, {"Mul": 0.9, "Conv2D": 0.1}, TINY, ""),
        (LARGE_OPS, {"Mul": 0.9, "EagerPyFunc": 0.1}, TINY, ""),
        (LARGE_OPS, {"Mul": 1}, {**TINY, "has_changing_shapes": True}, ""),
        (LARGE_OPS, {"Mul": 1}, {**TINY, "xla_share": 1}, ""),
        (FIT, {"Mul": 1}, {"layers": {OPTIMIZER: 0.8}}, "model.compile(..., jit_compile=True)"),
        (FIT, {"Mul": 0.4, "Square": 0.3, "Gather": 0.3}, {}, "jit_compile"),
        (FIT, {"Mul": 0.4, "Gather": 0.6}, {}, ""),
        (FIT, {"_MklNativeConv2D": 1}, WITH_BFLOAT16, "onednn_bfloat16"),
        (LARGE_OPS, {"_MklMatMul": 1}, WITH_BFLOAT16, ""),  # It is no network.
        (FIT, {"_MklNativeConv2D": 1}, {**WITH_BFLOAT16, "short_floats": ()}, ""),
        (FIT, {"Conv2D": 1}, WITH_BFLOAT16, "TF_ENABLE_ONEDNN_OPTS"),
        (FIT, {"DecodeJpeg": 1}, {"stages": (Stage("ParallelMapV2", 0.2),)}, "dataset.cache()"),
        (FIT, {"DecodeJpeg": 1}, {}, ""),  # Not in tf.data.
        (FIT, {"Conv2D": 1}, {}, ""),  # Not known to be x86.
        (FIT, {"Conv2D": 1}, {"dtypes": {"bfloat16": 1}}, "float32"),
        (FIT, {"Conv2D": 1}, {"dtypes": {"half": 1}, "short_floats": ("float16",)}, ""),
    ],
)
def test_the_cure_for_a_profile(spot, shares, profile, cure):
    given = advice(with_ops(trace_of(spot), shares, **profile))
    assert cure in given
    assert bool(given) == bool(cure)


@pytest.mark.parametrize(("tracing", "is_advised"), [(5, True), (24, False)])
def test_xla_is_advised_only_for_a_run_that_repays_its_compiling(tracing, is_advised):
    traced = Spot("tracing", LARGE_OPS.location, tracing, traces=1, function="draw")
    given = advice(with_ops(trace_of(LARGE_OPS, traced), {"Mul": 1}, **TINY))
    assert ("On `draw`" in given) is is_advised


def test_tfps_own_loop_gets_its_own_option():
    trace = trace_of(replace(LARGE_OPS, largest_op=900))
    lines = {LARGE_OPS.location: SourceLine(("tfp.vi.fit_surrogate_posterior",))}
    assert "fit_surrogate_posterior(..., jit_compile" in advice(replace(trace, source_lines=lines))


@pytest.mark.parametrize(("rows", "call"), [(1, "batch(inputs)"), (None, "batch(tf.stack(")])
def test_predict_in_a_loop_needs_one_word_changed_where_it_gets_one_batch(rows, call):
    spot = Spot("overhead", "train.py:9", 60, "predict", calls=900, rows=rows)
    assert call in advice(trace_of(spot))


@pytest.mark.parametrize(("traces", "is_a_leak"), [(1, False), (50, True)])
def test_the_memory_of_a_graph_that_is_built_once_is_no_leak(traces, is_a_leak):
    trace = trace_of(Spot("tracing", "train.py:9", 60, traces=traces))
    findings = verdict_on(with_memory(trace, range(900, 3900, 100))).findings
    assert ("run.memory-growth" in [finding.rule for finding in findings]) is is_a_leak


def test_ops_that_could_not_be_timed_get_no_all_clear():
    trace = replace(trace_of(LARGE_OPS), unknown=(Unchecked(OPS, "the profiler failed"),))
    assert "could not be timed" in watch_screen(verdict_on(trace)).plain_text()


def test_a_glimpse_of_jax_is_not_worth_a_remark():
    trace = judged(LARGE_OPS, Spot("ops", "train.py:2", 0.5, framework="JAX"))
    assert not any("JAX" in entry.what for entry in trace.unknown)


@pytest.mark.parametrize(
    ("obstacle", "tensorflow", "is_advised"),
    [
        (None, "2.15.1", True),
        ("Conv2D", "2.22.1", False),
        ("TensorListPushBack", "2.15.1", False),
        ("TensorListPushBack", "2.22.1", True),
    ],
)
def test_tiny_ops_get_xla_only_where_it_suits_their_graph(obstacle, tensorflow, is_advised):
    trace = trace_of(replace(FIT, largest_op=900, xla_obstacle=obstacle))
    assert ("jit_compile" in advice(replace(trace, tensorflow=tensorflow))) is is_advised


@pytest.mark.parametrize(("overhead", "rule"), [(3, "run.small-ops"), (30, "run.small-batches")])
def test_a_long_step_of_tiny_ops_is_not_blamed_on_its_calls(overhead, rule):
    graph = replace(FIT, seconds=50, largest_op=900)
    calls = Spot("overhead", graph.location, overhead, "fit", calls=900)
    assert [finding.rule for finding in verdict_on(trace_of(graph, calls)).findings] == [rule]


@pytest.mark.parametrize(("steps", "rule"), [(5000, "run.small-ops"), (60000, "run.small-batches")])
def test_a_very_short_step_is_blamed_on_its_call_though_little_of_that_shows(steps, rule):
    graph = replace(FIT, seconds=50, largest_op=900, epochs=1, steps=steps)
    calls = Spot("overhead", graph.location, 3, "fit", calls=900)
    assert [finding.rule for finding in verdict_on(trace_of(graph, calls)).findings] == [rule]


def test_the_batch_of_fit_is_not_taken_for_that_of_predict():
    fits = Spot("overhead", "train.py:5", 2, "fit", calls=9, rows=64)
    predicts = Spot("overhead", "train.py:9", 60, "predict", calls=900, rows=1)
    (finding,) = verdict_on(trace_of(fits, predicts)).findings
    assert finding.title == "`predict` is called for 1 example at a time"


def test_tracing_that_is_paid_once_hides_no_lasting_loss():
    spots = Spot("tracing", "train.py:5", 70, traces=1), Spot("eager", "train.py:9", 20)
    findings = verdict_on(trace_of(*spots, replace(LARGE_OPS, seconds=10))).findings
    assert [finding.rule for finding in findings] == ["run.eager", "run.traced-once"]


@pytest.mark.parametrize(("runnable", "is_crowded"), [(5, False), (12, True)])
def test_tensorflows_own_pools_are_no_crowd(runnable, is_crowded):
    trace = replace(trace_of(LARGE_OPS, runnable=runnable, cores=2), cpus=2)
    assert ("run.oversubscribed" in [own.rule for own in verdict_on(trace).findings]) is is_crowded


def test_a_cholesky_factor_keeps_its_float64_and_gets_no_xla():
    spot = replace(LARGE_OPS, float64_seconds=LARGE_OPS.seconds, xla_obstacle="Cholesky")
    (finding,) = verdict_on(trace_of(spot)).findings
    assert (finding.severity, finding.fix.code) == ("info", ())
    assert "jit_compile" not in finding.fix.summary


@pytest.mark.parametrize(("steps", "cure"), [(8, "repeat(10)"), (900, "steps_per_execution")])
def test_short_epochs_need_another_cure_than_short_steps(steps, cure):
    assert cure in advice(
        trace_of(Spot("overhead", "train.py:9", 60, "fit", epochs=50, steps=steps))
    )


def test_a_sleep_is_called_a_sleep():
    trace = trace_of(Spot("waiting", "train.py:9", 60, returns=99))
    trace = replace(trace, source_lines={"train.py:9": SourceLine(("time.sleep",))})
    assert verdict_on(trace).findings[0].title == "The script sleeps between its steps"
