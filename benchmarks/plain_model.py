"""Times a model of tests/bench_models.py the plain way, with none of tfdoctor's code.

    python benchmarks/plain_model.py NAME TASK STEP_SIZE [LINE OF ADVICE]...

For each line on standard input, it prints the rate of a run of a second or a few.
"""

import inspect
import runpy
import sys
import time
from pathlib import Path

name, task, step_size, *advice = sys.argv[1:]
scope = {}


def paste(*beginnings):
    """Runs those lines of the advice, and says whether there were any."""
    lines = [line for line in advice if line.startswith(beginnings)]
    exec("\n".join(lines), scope)
    return bool(lines)


paste("import os", "os.environ")
exec("import numpy as np, tensorflow as tf", scope)
np, tf = scope["np"], scope["tf"]
tf.keras.utils.set_random_seed(0)
paste("tf.keras.mixed_precision")
build = runpy.run_path(str(Path(__file__).parents[1] / "tests" / "bench_models.py"))[name]


def keras_model():
    model = scope["model"] = build()
    paste("model.jit_compile", "model.run_eagerly")
    usual = "model.fit(x, y)" if task == "training" else "model.predict(x)"
    call = next((line for line in advice if line.startswith(usual[:-1])), usual)
    (tensor,) = model.inputs
    dtype = getattr(tensor.dtype, "name", tensor.dtype)

    def timed_call():
        """An epoch, or all of `predict` once its data is ready. A long job has only that."""
        times = []
        clock = tf.keras.callbacks.LambdaCallback(
            on_epoch_begin=lambda *_: times.append(time.perf_counter()),
            on_epoch_end=lambda *_: times.append(time.perf_counter()),
        )
        clock.on_predict_begin = lambda *_: times.append(time.perf_counter())
        exec(call[:-1] + ", verbose=0, callbacks=[clock])", {**scope, "clock": clock})
        times.append(time.perf_counter())
        return times[1] - times[0]

    def prepare(count):
        values = np.random.rand(512 * count, *tensor.shape[1:]) * (1000 if "int" in dtype else 1)
        scope.update(x=values.astype(dtype), y=np.random.randint(10, size=len(values)))
        return timed_call, len(values)

    return prepare


def step():
    scope["batch_size"] = inspect.signature(build).parameters["batch_size"].default
    paste("batch_size")
    scope["step"] = build(scope["batch_size"])
    paste("step")

    def prepare(count):
        return lambda: [scope["step"]() for _ in range(count)], count * scope["batch_size"]

    return prepare


def sampler():
    import tensorflow_probability as tfp

    log_prob, scope["state"] = build()
    chains = len(scope["state"]) if paste("state") else 1
    kernel = tfp.mcmc.HamiltonianMonteCarlo(log_prob, float(step_size), 10)
    if task == "NUTS":
        kernel = tfp.mcmc.NoUTurnSampler(log_prob, float(step_size), 6)

    def prepare(count):
        def sample(state, seed):
            return tfp.mcmc.sample_chain(count, state, kernel=kernel, trace_fn=None, seed=seed)

        def go_on():
            seed = tf.constant(np.random.randint(1 << 30, size=2), tf.int32)
            scope["state"] = scope["sample"](scope["state"], seed)[-1]

        scope["sample"] = sample
        paste("sample")
        return go_on, count * chains

    return prepare


def seconds_of(call):
    start = time.perf_counter()
    own = call()
    return own if isinstance(own, float) else time.perf_counter() - start


prepare = {"step": step, "HMC": sampler, "NUTS": sampler}.get(task, keras_model)()
count, seconds = 2, 0.0
# NUTS's draws differ in length, and eager mode makes few.
wanted = 5 if task == "NUTS" and not advice else 1.5
while seconds < 0.7 * wanted:
    count = round(count * min(300, wanted / seconds)) if seconds else count
    call, work = prepare(count)
    call()
    seconds = seconds_of(call)
for _ in sys.stdin:
    print(work / seconds_of(call), flush=True)
