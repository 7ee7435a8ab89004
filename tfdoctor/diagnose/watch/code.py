"""Time that the script's own code loses. Each second goes to the first cause that explains it."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from tfdoctor.diagnose.remedies import pool_lines
from tfdoctor.diagnose.watch import Matrix, Problem, Remedy, Severity, WatchedRun, rule, usual_fix
from tfdoctor.model.trace import Spot, Trace
from tfdoctor.model.trace_figures import (
    LEAST_SECONDS,
    by_location,
    during,
    has_unread_gpu,
    keeps_cpus_busy,
    keeps_gpu_busy,
    keeps_machine_busy,
    main_location,
    seconds_of,
    working_moments,
    working_spots,
)

_LEAST_SHARE = 0.3  # Of the time after start-up.
_MOST_OF_IT = 0.7
_MANY_TRACES, _MANY_CALLS, _MANY_RETURNS = 6, 15, 5
_FEW_ROWS = 4
# Some twenty microseconds: less than it takes to hand work to another thread.
_SMALL_OP = 1.5e6
_COMPUTING_CORES, _ONE_CORE = 0.7, 1.5
_IN_A_GRAPH = ("compiled", "first call")
_NO_SETTING = "Thread settings, more cores or a GPU will not help."


def loss(run: WatchedRun, spots: Sequence[Spot], problem: Problem) -> Iterator[Problem]:
    """The problem with its share of the time and its line, if those spots cost enough to matter."""
    least = max(LEAST_SECONDS, _LEAST_SHARE * seconds_of(working_spots(run.trace)))
    if seconds_of(spots) >= least and not keeps_gpu_busy(run.trace, spots):
        if has_unread_gpu(run.trace):
            doubt = "The GPU's load could not be read. If it was busy meanwhile, nothing was lost."
            problem = replace(problem, evidence=[*problem.evidence, doubt], severity=Severity.INFO)
        share = seconds_of(spots) / run.trace.seconds
        yield replace(problem, share=share, location=main_location(spots), accounts_for=spots)


def _doing(spots: Sequence[Spot], *activities: str) -> list[Spot]:
    return [spot for spot in spots if spot.activity in activities]


def _has_small_ops(spot: Spot) -> bool:
    return spot.largest_op is not None and spot.largest_op < _SMALL_OP


def _cores(trace: Trace, spots: Sequence[Spot]) -> list[str]:
    cores = during(trace, spots, "cores")
    return [] if cores is None else [f"Meanwhile it used {cores:.1f} of {trace.cpus:g} CPUs."]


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
        tracing = _doing(here, "tracing", "first call")
        mostly_traces = 2 * seconds_of(tracing) > seconds_of(here)
        if traces >= _MANY_TRACES and (mostly_traces or not is_incidental):
            found += tracing
            # A new graph is also optimised and loaded, and a sample may not see that it is new.
            if 3 * traces >= calls:
                found += _doing(here, "overhead")
                found += filter(_has_small_ops, _doing(here, "compiled"))
    evidence = [
        f"It traced at least {sum(spot.traces for spot in found):.0f} times. Each new shape or "
        "Python value among the arguments does that, and so does a function made in a loop.",
        _NO_SETTING,
    ]
    title = "TensorFlow traces a function again and again"
    yield from loss(run, found, Problem(title, evidence, ["retracing"]))


@rule("run.small-batches", Severity.WARNING)
def small_batches(run: WatchedRun, matrix: Matrix) -> Iterator[Problem]:
    """The network is called for so few examples that the cost of a call outweighs its work.

    That is `predict` in a loop, calls with four examples or fewer, or `fit` with tiny steps.
    """
    found: list[Spot] = []
    for here in by_location(run.spots).values():
        has_few_rows = 0 < max(spot.rows or 0 for spot in here) <= _FEW_ROWS
        graphs = _doing(here, *_IN_A_GRAPH)
        methods = {spot.method for spot in here}
        is_repeated = sum(spot.calls for spot in here) >= _MANY_CALLS
        sizes = [spot.largest_op for spot in graphs if spot.largest_op is not None]
        is_small = bool(sizes) and max(sizes) < _SMALL_OP
        if is_repeated and methods & {"predict", "evaluate"}:  # Each call makes a new pipeline.
            found += _doing(here, "eager", "overhead", "tracing", "input", "stalled")
        elif "fit" in methods and (has_few_rows or is_small):
            found += _doing(here, "overhead")
        elif has_few_rows and is_repeated:
            found += _doing(here, "overhead", "eager")
        else:
            continue
        if is_small:
            found += graphs
    if not found:
        return
    method = found[0].method
    rows = max(spot.rows or 0 for spot in found)
    size = f"{rows:.0f} example{'' if rows == 1 else 's'}" if rows else "a few examples"
    if method == "fit":
        title = f"Each step of `fit` has too little to do, with {size}"
        fix = Remedy(
            "Use a larger batch_size. If the batch must stay, run many steps in each call:",
            code=["model.compile(optimizer, loss, steps_per_execution=64)"],
        )
    else:
        title = f"{f'`{method}`' if method else 'The network'} is called for {size} at a time"
        fix = Remedy(
            "Gather the examples, and make one batched call. Where each depends on the last, as "
            "in a game or a chain, advance many of those side by side.",
            code=["outputs = model.predict_on_batch(tf.stack(examples))"],
        )
    evidence = ["The fixed cost of each call outweighs its work.", _NO_SETTING]
    yield from loss(run, found, Problem(title, evidence, ["small-batches"], fix))


@rule("run.eager", Severity.WARNING)
def eager(run: WatchedRun, matrix: Matrix) -> Iterator[Problem]:
    """Python hands TensorFlow one small op at a time.

    An eager loop of large ops is not reported, since compiling would gain it little.
    """
    found = _doing(run.spots, "eager")
    if seconds_of(found) < 2 * seconds_of(_doing(run.spots, "ops")) / 3:
        return  # The ops are large enough that compiling would gain little.
    xla = matrix.xla_option(run.trace.tensorflow)
    fix = Remedy(
        "Put that work in a function, and compile it: a training step, a loop over tf.range, or "
        "MCMC's call of sample_chain. Leave XLA out if it refuses an op or shapes keep changing.",
        code=[f"step = tf.function(step, {xla}=True)"],
    )
    if found and found[0].method:
        fix = Remedy("Remove run_eagerly=True from `compile`, and any run_functions_eagerly(True).")
    evidence = ["Python hands over one small op at a time, which takes longer than the op."]
    title = "TensorFlow runs in eager mode"
    yield from loss(run, found, Problem(title, [*evidence, _NO_SETTING], ["eager"], fix))


@rule("run.input-bound", Severity.WARNING)
def input_bound(run: WatchedRun, matrix: Matrix) -> Iterator[Problem]:
    """The script waits for tf.data, for a generator or for its own reads.

    It is only `info` where the pipeline already keeps all the CPUs busy, and no GPU waits for it.
    """
    trace, spots = run
    waits = [spot for spot in _doing(spots, "waiting") if spot.location]
    is_loader = trace.tensorflow and sum(spot.returns for spot in waits) >= _MANY_RETURNS
    pipeline = _doing(spots, "input", "stalled")
    found = pipeline + (waits if is_loader else [])
    is_a_pipeline = seconds_of(pipeline) >= seconds_of(found) / 2
    is_busy = keeps_machine_busy(trace, found)
    if is_busy and not is_a_pipeline:
        return  # It waits for its own workers.
    if 2 * seconds_of(found) > seconds_of(working_spots(trace)):
        is_busy = keeps_cpus_busy(trace, found)
    fix = _input_fix(during(trace, found, "cores") or 0, is_a_pipeline, is_busy)
    evidence = [*_cores(trace, found), "Thread settings or a GPU will not help."]
    title = "The script waits for its input"
    severity = Severity.INFO if is_busy and not trace.uses_gpu else Severity.WARNING
    yield from loss(run, found, Problem(title, evidence, ["input-bound"], fix, severity))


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
        f"{advice} Give a Keras Sequence `workers`; turn a generator into a dataset of names, with "
        "`read` as its reader:",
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
    found = _doing(spots, "python")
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
    evidence = [*_cores(trace, found), f"{_NO_SETTING[:-1]} while it runs in one process."]
    yield from loss(run, found, Problem(title, evidence, ["python-bound"], fix))


@rule("run.float64", Severity.WARNING)
def float64(run: WatchedRun, matrix: Matrix) -> Iterator[Problem]:
    """Large ops run in float64, without XLA."""
    found = [
        spot
        for spot in _doing(run.spots, "ops", *_IN_A_GRAPH)
        if 2 * spot.float64_seconds > spot.seconds and not spot.is_xla and not _has_small_ops(spot)
    ]
    evidence = [
        "That is at least twice the work of float32, and TensorFlow has no tuned code for it. "
        "NumPy's arrays are float64 unless told otherwise. Thread settings will not help."
    ]
    xla = matrix.xla_option(run.trace.tensorflow)
    fix = Remedy(
        f"If you need float64, as a Cholesky factor often does, keep it and try "
        f"tf.function(step, {xla}=True). If seven digits serve, cast, and check the results:",
        code=["inputs = [tf.cast(one, tf.float32) for one in inputs]"],
    )
    title = "Large ops run in float64"
    yield from loss(run, found, Problem(title, evidence, ["float64"], fix))


@rule("run.small-ops", Severity.WARNING)
def small_ops(run: WatchedRun, matrix: Matrix) -> Iterator[Problem]:
    """A compiled function has no op that is large enough to share between threads.

    The sizes are estimated from its shapes. A function that XLA compiles is not reported.
    """
    trace, spots = run
    graphs = _doing(spots, *_IN_A_GRAPH)
    found = [spot for spot in graphs if _has_small_ops(spot) and not spot.is_xla]
    lines = {spot.location for spot in found}
    found += [spot for spot in _doing(spots, "overhead") if spot.location in lines]
    # Threads that hand tiny ops to each other spin, and look like a second busy core.
    is_wide = (during(trace, found, "cores") or 0) >= max(3, trace.cpus / 2)
    is_a_pool = (during(trace, found, "processes") or 1) > 2 and keeps_machine_busy(trace, found)
    if is_wide or is_a_pool:
        return
    evidence = [
        "None is large enough to share between threads, so it gets one core's work done.",
        _NO_SETTING,
    ]
    xla = matrix.xla_option(run.trace.tensorflow)
    fix = Remedy(
        "Batch many graphs, chains or examples into one call, or run several processes side "
        "by side. Where the shapes stay the same, XLA also joins tiny ops:",
        code=[f"step = tf.function(step, {xla}=True)"],
    )
    title = "The compiled function is a chain of tiny ops"
    yield from loss(run, found, Problem(title, evidence, ["small-ops"], fix))
