"""How code can be compiled, as far as its source allows."""

import builtins
import posixpath
from collections.abc import Sequence

from tfdoctor.base.wording import listing
from tfdoctor.diagnose.watch import Matrix, Remedy
from tfdoctor.in_target.sampler.tensors import FACTORISATIONS, GRADIENT_OF_A_LOOP, xla_obstacle
from tfdoctor.model.source import SourceLine
from tfdoctor.model.trace import Spot, Trace
from tfdoctor.model.trace_figures import by_location, main_location

_NO_MODELS = ("", *dir(builtins))
_MOST_OBSTACLES = 3
_TAKE_JIT_COMPILE = ("fit_surrogate_posterior", "math.minimize")  # TFP's own training loops.


def way_to_compile(trace: Trace, spots: Sequence[Spot], matrix: Matrix) -> Remedy:
    if spots and spots[0].method:
        return Remedy(
            "Remove run_eagerly=True from `compile`, and any run_functions_eagerly(True)."
        )
    locations = [own for own in by_location(spots) if own in trace.source_lines]
    xla = matrix.xla_option(trace.tensorflow)
    if not locations:
        return Remedy(
            "Put that work in a function, and compile it: a training step, a loop over tf.range, "
            "or MCMC's call of sample_chain. It may not call NumPy or `.numpy()`.",
            code=["step = tf.function(step)"],
        )
    lines = {str(location): trace.source_lines[str(location)] for location in locations}
    location, line = next(iter(lines.items()))
    if sampler := next((own for own in line.calls if own.endswith("sample_chain")), None):
        return Remedy(
            "Compile the sampler. Leave XLA out if it refuses an op.",
            code=[f"tf.function(lambda: {sampler}(...), {xla}=True)()  # With your arguments."],
        )
    if optimizer := next((own for own in line.calls if own.startswith("tfp.optimizer.")), None):
        return Remedy(
            "Compile the search. Its objective may not call NumPy.",
            code=[f"tf.function(lambda: {optimizer}(...))()  # With your arguments."],
        )
    if line.function:
        return Remedy(
            f"Compile `{line.function}`, and pass it tensors in place of Python numbers that "
            "change. After its definition:",
            code=[f"{line.function} = tf.function({line.function})"],
        )
    fix = _whole_step(location, line, lines) or _model_alone(trace, line, lines, matrix)
    return fix or _whole_loop()


def why_not_xla(trace: Trace, spots: Sequence[Spot], matrix: Matrix) -> str | None:
    """What speaks against XLA for the graphs that run at those spots."""
    obstacles = {spot.xla_obstacle for spot in spots if spot.xla_obstacle}
    obstacle = min(obstacles.intersection(FACTORISATIONS), default=None)
    obstacle = obstacle or xla_obstacle(
        {*obstacles, *(trace.profile.kinds if trace.profile else ())}
    )
    if obstacle != GRADIENT_OF_A_LOOP:
        return obstacle and f"it refuses or slows down {obstacle}"
    if trace.uses_gpu or not matrix.has_feature("xla_for_recurrent_layers", trace.tensorflow):
        return "it can slow down the gradient of a loop, such as a recurrent layer's, many times"
    return None


def way_to_xla(trace: Trace, spots: Sequence[Spot], matrix: Matrix) -> str:
    """The line that has XLA compile what is already a graph."""
    location, xla = main_location(spots), f"{matrix.xla_option(trace.tensorflow)}=True"
    here = [spot for spot in trace.spots if spot.location == location]
    line = trace.source_lines.get(location or "", SourceLine())
    if any(spot.method for spot in here):
        return "model.compile(..., jit_compile=True)  # With your arguments."
    if call := next((own for own in line.calls if own.endswith(_TAKE_JIT_COMPILE)), None):
        return f"{call}(..., jit_compile=True)  # With your arguments."
    name = next((spot.function for spot in here if spot.function), "step")
    return f"@tf.function({xla})  # On `{name}`, beside the arguments that it has."


def _whole_step(location: str, line: SourceLine, lines: dict[str, SourceLine]) -> Remedy | None:
    with_gradient = [own for own in lines.values() if _takes_a_gradient(own)]
    is_whole = not with_gradient or any(own.lines == line.lines for own in with_gradient)
    if not line.lines or line.lines[0] == line.lines[1] or not is_whole:
        return None
    file = posixpath.basename(location.rpartition(":")[0])
    return Remedy(
        f"{_why_not_whole(line)}Move lines {line.lines[0]} to {line.lines[1]} of {file} into a "
        "function that is defined once, before the loop. Pass it what changes, as tensors, and "
        "compile it:",
        code=["step = tf.function(step)"],
    )


def _model_alone(
    trace: Trace, line: SourceLine, lines: dict[str, SourceLine], matrix: Matrix
) -> Remedy | None:
    calls_layers = {spot.location for spot in trace.spots if spot.rows}
    likely_first = sorted(lines, key=lambda location: location not in calls_layers)
    callees = (call for location in likely_first for call in lines[location].calls)
    model = next(filter(_may_be_a_model, callees), None)
    if model is None:
        return None
    summary = (
        f"{_why_not_whole(line)}Compile the model's part alone. Make this once, before the loop, "
        f"and call it in place of `{model}`:"
    )
    if any(map(_takes_a_gradient, lines.values())):
        summary = (
            f"{_why_not_whole(line)}Compiling gains nothing under a GradientTape. "
            "Run the loop outside the "
            f"tape, with `{model}` compiled as below, and keep each turn's inputs. Then, "
            f"under the tape, compute the loss with one call of `{model}` on all those "
            f"inputs."
        )
    return Remedy(
        summary, code=[f"compiled = tf.function({model}, {_for_any_shape(trace, matrix)})"]
    )


def _whole_loop() -> Remedy:
    """A call of a compiled function costs more than a few eager ops."""
    return Remedy(
        "Do the work of many turns in one op, on a stacked tensor. Where each turn needs the last, "
        "move the whole loop into a compiled function, over tf.range:",
        code=[
            "@tf.function",
            "def run(x):",
            "    for _ in tf.range(turns):",
            "        x = ...",
            "    return x",
        ],
    )


def _why_not_whole(line: SourceLine) -> str:
    why = listing(line.obstacles[:_MOST_OBSTACLES])
    return f"The code around it cannot be compiled whole, since it has {why}. " if why else ""


def _for_any_shape(trace: Trace, matrix: Matrix) -> str:
    """A sequence that grows would be traced at each length."""
    is_new = matrix.has_feature("reduce_retracing", trace.tensorflow)
    return "reduce_retracing=True" if is_new else "experimental_relax_shapes=True"


def _takes_a_gradient(line: SourceLine) -> bool:
    return any(call.endswith(".gradient") for call in line.calls)


def _may_be_a_model(call: str) -> bool:
    return call not in _NO_MODELS and call.rpartition(".")[0] in ("", "self") and call[0] != "."
