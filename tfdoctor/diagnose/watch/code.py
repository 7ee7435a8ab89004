"""Time that the script's own code loses. Each second goes to the first cause that explains it."""

from collections.abc import Iterator
from dataclasses import replace

from tfdoctor.base.wording import count, listing
from tfdoctor.diagnose.remedies import pool_lines
from tfdoctor.diagnose.watch import Matrix, Problem, Remedy, Severity, WatchedRun, rule, usual_fix
from tfdoctor.diagnose.watch.compiling import way_to_compile, way_to_xla, why_not_xla
from tfdoctor.diagnose.watch.losses import cores_meanwhile, doing, loss
from tfdoctor.diagnose.watch.op_cures import serial_stage
from tfdoctor.diagnose.watch.storage import slow_storage
from tfdoctor.model.trace import Spot
from tfdoctor.model.trace_figures import (
    LEAST_SECONDS,
    MANY_TRACES,
    by_location,
    calls_at,
    during,
    keeps_cpus_busy,
    keeps_gpu_busy,
    keeps_machine_busy,
    main_location,
    paid_once,
    seconds_of,
    share_of_work,
    working_moments,
    working_spots,
)

_MUCH_TRACING, _MOST_OF_IT = 0.3, 0.7
_MANY_CALLS, _MANY_RETURNS = 15, 5
_COSTLY_CALLS = 0.3  # Their overhead, over the time in their graphs.
_SHORT_STEP_SECONDS = 0.002  # Much of such a step is the start of its graph, which looks like work.
_MANY_EPOCHS, _FEW_STEPS = 20, 16
_FEW_ROWS, _ONE_BATCH = 4, 32
# Some twenty microseconds: less than it takes to hand work to another thread.
_SMALL_OP = 1.5e6
_COMPUTING_CORES, _ONE_CORE = 0.7, 1.5
_IN_A_GRAPH = ("compiled", "first call")
_MANY_STEPS_A_CALL = "model.compile(optimizer, loss, steps_per_execution=64)"
_NO_SETTING = "Thread settings, more cores or a GPU will not help."


def _has_small_ops(spot: Spot) -> bool:
    return spot.largest_op is not None and spot.largest_op < _SMALL_OP


@rule("run.retracing", Severity.WARNING)
@usual_fix(
    "Make the function once, outside any loop, and pass it tensors in place of Python "
    "numbers. If shapes vary, give it an input_signature: a TensorSpec for each argument, "
    "with None for each size that varies. For one vector:",
    code=["step = tf.function(step, input_signature=[tf.TensorSpec([None], tf.float32)])"],
)
def retracing(run: WatchedRun, matrix: Matrix) -> Iterator[Problem]:
    """A `tf.function` is traced again and again, which is slow.

    It or its model is made anew in a loop, or it is called with changing shapes or with Python
    values. `watch` needs six traces at one line.
    """
    found: list[Spot] = []
    for here in by_location(run.spots).values():
        traces, calls = (sum(getattr(spot, name) for spot in here) for name in ("traces", "calls"))
        # Keras traces a little for each `predict`, and the cure for that is fewer calls.
        is_incidental = any(spot.method for spot in here) and calls >= _MANY_CALLS
        tracing = doing(here, "tracing", "first call")
        mostly_traces = 2 * seconds_of(tracing) > seconds_of(here)
        if traces >= MANY_TRACES and (mostly_traces or not is_incidental):
            found += tracing
            # A new graph is also optimised and loaded, and a sample may not see that it is new.
            if 3 * traces >= calls:
                found += doing(here, "overhead")
                found += filter(_has_small_ops, doing(here, "compiled"))
    evidence = [
        f"It traced at least {sum(spot.traces for spot in found):.0f} times. Each new shape or "
        "Python value among the arguments does that, and so does a function made in a loop.",
        _NO_SETTING,
    ]
    title = "TensorFlow traces a function again and again"
    yield from loss(run, found, Problem(title, evidence, ["retracing"]))


@rule("run.traced-once", Severity.INFO)
@usual_fix(
    "Nothing, for a long run. To start sooner, trace less: a Python loop in a compiled function is "
    "unrolled, and one over tf.range is not."
)
def traced_once(run: WatchedRun, matrix: Matrix) -> Iterator[Problem]:
    """Tracing and optimising a function took much of the run, and is paid only once."""
    found = [spot for spot in paid_once(run.trace) if spot in run.spots]
    tracing = sorted(doing(found, "tracing"), key=lambda spot: -spot.seconds)
    names = list(dict.fromkeys(map(_traced_by, tracing)))
    title = f"Tracing {listing(names[:3])} takes a while, and is paid once"
    evidence = [
        f"It took {seconds_of(tracing):,.1f} s, and the first calls, which also optimise, "
        f"{seconds_of(found) - seconds_of(tracing):,.1f} s. A longer run traces no more."
    ]
    if share_of_work(run.trace, found) >= _MUCH_TRACING:
        yield from loss(run, found, Problem(title, evidence, ["tracing"]))


def _traced_by(spot: Spot) -> str:
    if spot.method:
        return f"the step of `{spot.method}`"
    return f"`{spot.function}`" if spot.function else "a function"


@rule("run.small-batches", Severity.WARNING)
def small_batches(run: WatchedRun, matrix: Matrix) -> Iterator[Problem]:
    """The network is called for so few examples that the cost of a call outweighs its work.

    That is `predict` in a loop, calls with four examples or fewer, or `fit` with tiny steps or
    epochs.
    """
    found: list[Spot] = []
    for here in by_location(run.spots).values():
        has_few_rows = 0 < max(spot.rows or 0 for spot in here) <= _FEW_ROWS
        graphs = doing(here, *_IN_A_GRAPH)
        methods = {spot.method for spot in here}
        is_repeated = sum(spot.calls for spot in here) >= _MANY_CALLS
        sizes = [spot.largest_op for spot in graphs if spot.largest_op is not None]
        is_small = bool(sizes) and max(sizes) < _SMALL_OP
        if is_repeated and methods & {"predict", "evaluate"}:  # Each call makes a new pipeline.
            found += doing(here, "eager", "overhead", "tracing", "input", "stalled")
        elif "fit" in methods:
            overhead = [spot for spot in doing(here, "overhead") if spot.method]
            found += overhead
            # A long step of tiny ops, such as a recurrent layer's, gains nothing from fewer calls.
            is_costly = seconds_of(overhead) >= _COSTLY_CALLS * seconds_of(graphs)
            all_steps = max((spot.epochs or 0) * (spot.steps or 0) for spot in here)
            is_small &= is_costly or seconds_of(graphs) < _SHORT_STEP_SECONDS * all_steps
        elif has_few_rows and is_repeated:
            found += doing(here, "overhead", "eager")
        else:
            continue
        if is_small:
            found += graphs
    if not found:
        return
    # A script may both `fit` and `predict`. The advice is for the one that loses more.
    main = next(iter(by_location(found).values()))
    method = next((spot.method for spot in main if spot.method), None)
    rows = max(spot.rows or 0 for spot in main)
    size = f"{rows:.0f} example{'' if rows == 1 else 's'}" if rows else "a few examples"
    epochs, steps = (max(getattr(spot, name) or 0 for spot in main) for name in ("epochs", "steps"))
    if method == "fit" and epochs >= _MANY_EPOCHS and 0 < steps <= _FEW_STEPS:
        title = f"Each epoch of `fit` has too little to do, with {count(int(steps), 'step')}"
        fix = Remedy(
            "Each epoch restarts the input pipeline, and runs validation. Repeat the "
            "data ten times in each epoch, and run a tenth as many epochs. Callbacks "
            "then run a tenth as often. If your data is in arrays, repeat those:",
            code=[_MANY_STEPS_A_CALL, "model.fit(dataset.repeat(10), epochs=epochs // 10)"],
        )
    elif method == "fit":
        title = f"Each step of `fit` has too little to do, with {size}"
        fix = Remedy(
            "Run many steps in each call, or use a larger batch_size. A dataset of unknown length "
            "needs steps_per_epoch for the first:",
            code=[_MANY_STEPS_A_CALL],
        )
    else:
        title = f"{f'`{method}`' if method else 'The network'} is called for {size} at a time"
        fix = _fewer_or_cheaper_calls(run, main, method, rows, matrix)
    evidence = ["The fixed cost of each call outweighs its work.", _NO_SETTING]
    yield from loss(run, found, Problem(title, evidence, ["small-batches"], fix))


def _fewer_or_cheaper_calls(
    run: WatchedRun, found: list[Spot], method: str | None, rows: float, matrix: Matrix
) -> Remedy:
    gather = "Where the calls do not depend on each other, gather them into one."
    if method == "predict" and 0 < rows <= _ONE_BATCH:
        return Remedy(
            f"Call `predict_on_batch`, which makes no new pipeline each time. {gather}",
            code=["outputs = model.predict_on_batch(inputs)"],
        )
    if 2 * seconds_of(doing(found, "eager")) > seconds_of(found) and not method:
        fix = way_to_compile(run.trace, doing(run.spots, "eager"), matrix)
        return replace(fix, summary=f"{gather} If they do: {fix.summary}")
    return Remedy(
        "Gather the examples, and make one batched call. Where each depends on the last, as "
        "in a game or a chain, advance many of those side by side.",
        code=["outputs = model.predict_on_batch(tf.stack(examples))"],
    )


@rule("run.eager", Severity.WARNING)
def eager(run: WatchedRun, matrix: Matrix) -> Iterator[Problem]:
    """Python hands TensorFlow one small op at a time.

    An eager loop of large ops is not reported, since compiling would gain it little.
    """
    found = doing(run.spots, "eager")
    if seconds_of(found) < 2 * seconds_of(doing(run.spots, "ops")) / 3:
        return  # The ops are large enough that compiling would gain little.
    fix = way_to_compile(run.trace, found, matrix)
    evidence = ["Python hands over one small op at a time, which takes longer than the op."]
    title = "TensorFlow runs in eager mode"
    yield from loss(run, found, Problem(title, [*evidence, _NO_SETTING], ["eager"], fix))


@rule("run.input-bound", Severity.WARNING)
def input_bound(run: WatchedRun, matrix: Matrix) -> Iterator[Problem]:
    """The script waits for tf.data, for a generator or for its own reads.

    It is only `info` where the pipeline already keeps all the CPUs busy, and no GPU waits for it.
    """
    trace, spots = run
    waits = [spot for spot in doing(spots, "waiting") if spot.location]
    is_loader = trace.tensorflow and sum(spot.returns for spot in waits) >= _MANY_RETURNS
    pipeline = doing(spots, "input", "stalled")
    found = pipeline + (waits if is_loader else [])
    is_a_pipeline = seconds_of(pipeline) >= seconds_of(found) / 2
    is_busy = keeps_machine_busy(trace, found)
    if is_busy and not is_a_pipeline:
        return  # It waits for its own workers.
    if 2 * seconds_of(found) > seconds_of(working_spots(trace)):
        is_busy = keeps_cpus_busy(trace, found)
    cores = during(trace, found, "cores") or 0
    fix = _input_fix(cores, is_a_pipeline, is_busy)
    evidence = [*cores_meanwhile(trace, found), "Thread settings or a GPU will not help."]
    title, culprits = "The script waits for its input", ["input-bound"]
    if trace.profile and (stage := serial_stage(trace, trace.profile)):
        evidence[:0], fix = stage.evidence, stage.fix or fix
    if not is_busy and cores < _COMPUTING_CORES and (storage := slow_storage(trace)):
        title, fix = f"{title}, {storage.title}", storage.fix or fix
        evidence[:0], culprits = storage.evidence, [*culprits, *storage.culprits]
    if not is_a_pipeline and "sleep" in calls_at(trace, main_location(waits)):
        title = "The script sleeps between its steps"
        fix = replace(fix, summary=f"Remove that sleep. If it stands for a read: {fix.summary}")
    severity = Severity.INFO if is_busy and not trace.uses_gpu else Severity.WARNING
    yield from loss(run, found, Problem(title, evidence, culprits, fix, severity))


def _input_fix(cores: float, is_a_pipeline: bool, is_busy: bool) -> Remedy:
    if not is_a_pipeline:
        return Remedy(
            "Read several records at once, and ahead of their use. With `read` as your reader:",
            code=(
                "from concurrent.futures import ThreadPoolExecutor",
                "records = ThreadPoolExecutor(16).map(read, names)",
            ),
        )
    if is_busy:
        return Remedy(
            "The pipeline already takes the CPUs, so make it do less: decode once, into smaller "
            "records. If its results fit in memory and are the same in each epoch:",
            code=["dataset = dataset.cache()"],
        )
    advice, calls = "The pipeline mostly waits. Read many records at once, and ahead of use.", "16"
    if cores >= _COMPUTING_CORES:
        advice = (
            "The pipeline computes. `cache` what is the same in each epoch, and replace any Python "
            "in it, which holds to one core, by TensorFlow's ops. Run it in parallel and ahead."
        )
        calls = "tf.data.AUTOTUNE"
    return Remedy(
        f"{advice} `read` stands for what your slow `map` calls. A generator must first become a "
        "dataset of names, and a Keras Sequence takes `workers`:",
        code=(
            f"dataset = dataset.map(read, num_parallel_calls={calls}).prefetch(tf.data.AUTOTUNE)",
        ),
    )


@rule("run.python-bound", Severity.WARNING)
def python_bound(run: WatchedRun, matrix: Matrix) -> Iterator[Problem]:
    """The script's own Python takes the time, while other cores are idle.

    Work that is done only once counts only if it is most of the run.
    """
    trace, spots = run
    if not working_moments(trace):
        return  # It may have filled every CPU.
    found = doing(spots, "python")
    is_recurring = sum(spot.returns for spot in found) >= _MANY_RETURNS
    most = max(_MOST_OF_IT * seconds_of(working_spots(trace)), 3 * LEAST_SECONDS)
    is_most = seconds_of(found) >= most
    # A library such as NumPy may be computing on several cores.
    is_parallel = not is_recurring and (during(trace, found, "cores") or 0) >= _ONE_CORE
    if not (is_recurring or is_most) or is_parallel or keeps_machine_busy(trace, found):
        return
    fix = Remedy(
        "Vectorise it, or run it in worker processes. Give each task its own seed, or workers "
        "repeat each other's random numbers; `map` keeps the order, so runs stay reproducible. "
        "Put the rest of the script, and TensorFlow's import, under the `if`:",
        code=pool_lines(max(1, int(trace.cpus))),
    )
    title = "Your own Python takes the time, not TensorFlow"
    evidence = [*cores_meanwhile(trace, found), f"{_NO_SETTING[:-1]} while it runs in one process."]
    yield from loss(run, found, Problem(title, evidence, ["python-bound"], fix))


@rule("run.float64", Severity.WARNING)
def float64(run: WatchedRun, matrix: Matrix) -> Iterator[Problem]:
    """Large ops run in float64, without XLA. It is `info` where a Cholesky factor needs that."""
    found = [
        spot
        for spot in doing(run.spots, "ops", *_IN_A_GRAPH)
        if 2 * spot.float64_seconds > spot.seconds and not spot.is_xla and not _has_small_ops(spot)
    ]
    evidence = [
        "That is at least twice the work of float32, and TensorFlow has no tuned code for it. "
        "NumPy's arrays are float64 unless told otherwise. Thread settings will not help."
    ]
    summary = "If seven digits serve, cast, and check the results:"
    if not why_not_xla(run.trace, found, matrix):
        xla = f"tf.function(step, {matrix.xla_option(run.trace.tensorflow)}=True)"
        summary = f"If you need float64, keep it and try {xla}. {summary}"
    fix = Remedy(summary, code=["inputs = [tf.cast(one, tf.float32) for one in inputs]"])
    severity = None
    kinds = {
        *(spot.xla_obstacle for spot in found),
        *(run.trace.profile.kinds if run.trace.profile else ()),
    }
    if "Cholesky" in kinds:
        fix = Remedy(
            "Keep float64: its Cholesky factors often fail in float32, and XLA slows them down. "
            "Only smaller matrices, as from fewer points, or a GPU made for float64 will help."
        )
        severity = Severity.INFO
    if keeps_gpu_busy(run.trace, found):
        evidence.insert(0, "That is why the GPU is busy. Most cards are far slower at float64.")
    title = "Large ops run in float64"
    problem = Problem(title, evidence, ["float64"], fix, severity)
    yield from loss(run, found, problem, loads_the_gpu=True)


@rule("run.small-ops", Severity.WARNING)
def small_ops(run: WatchedRun, matrix: Matrix) -> Iterator[Problem]:
    """A compiled function has no op that is large enough to share between threads.

    The sizes are estimated from its shapes. A function that XLA compiles is not reported.
    """
    trace, spots = run
    graphs = doing(spots, *_IN_A_GRAPH)
    found = [spot for spot in graphs if _has_small_ops(spot) and not spot.is_xla]
    lines = {spot.location for spot in found}
    found += [spot for spot in doing(spots, "overhead") if spot.location in lines]
    # Threads that hand tiny ops to each other spin, and look like a second busy core.
    is_wide = (during(trace, found, "cores") or 0) >= max(3, trace.cpus / 2)
    is_a_pool = (during(trace, found, "processes") or 1) > 2 and keeps_machine_busy(trace, found)
    if is_wide or is_a_pool:
        return
    evidence = [
        "None is large enough to share between threads, so it gets one core's work done.",
        _NO_SETTING,
    ]
    batch = "Batch many graphs, chains or examples into one call"
    if any(spot.method for spot in found):
        batch = "Use a larger batch_size, which may need another learning rate"
    advice = f"{batch}, or run several processes side by side."
    if why := why_not_xla(trace, found, matrix):
        fix = Remedy(f"{advice} Leave XLA off: {why}.")
    else:
        summary = f"Have XLA join the ops, if the shapes stay the same. Otherwise: {advice}"
        fix = Remedy(summary, code=[way_to_xla(trace, found, matrix)])
    title = "The compiled function is a chain of tiny ops"
    yield from loss(run, found, Problem(title, evidence, ["small-ops"], fix))
