"""The best set-up of the user's own model, or why it could not be timed."""

from collections.abc import Iterator

from tfdoctor.base.wording import capitalised, figure, listing, quote, times
from tfdoctor.diagnose.bench import BenchResult, Matrix, Problem, Remedy, Severity, rule
from tfdoctor.diagnose.bench.conditions import ran_out_of_memory
from tfdoctor.diagnose.bench.set_up import change_in_words, lines_for
from tfdoctor.model.bench_figures import measurement_of, select
from tfdoctor.model.live import Failure, failure_evidence
from tfdoctor.model.measurements import AXIS_NAMES, Measurement, Outcome
from tfdoctor.model.model_figures import confirmed_gain, size_in_words
from tfdoctor.model.users_model import MODEL, STEP, TRAINING, ModelFacts

_GIVE_EXAMPLES = (
    "Give --model FILE.py:FUNCTION, with a function that returns (model, inputs) or (model, "
    "inputs, targets) for some real examples, or a step to call."
)
_ITS_OWN_KERAS = (
    "Name the environment that saved it with --python. With tf-keras installed, "
    "TF_USE_LEGACY_KERAS=1 also reads Keras 2's files."
)
# By the obstacle's cause: what is wrong with the model, and the cure.
_OBSTACLES = {
    "missing": ("was not found", "Give --model a path that the target can read."),
    "not-a-model": (
        "is not a model that can be timed",
        "Give --model a .keras or .h5 file of a whole model, a SavedModel's folder, or "
        "FILE.py:FUNCTION. That returns a Keras model, a step to call, or (log_prob, state).",
    ),
    "own-code": (
        "holds code of its own, which was not run",
        "If you trust the file, add --allow-code.",
    ),
    "custom-objects": (
        "needs custom objects",
        "Add --custom-objects FILE.py, with the file that defines or imports them.",
    ),
    "free-dimensions": (
        "leaves the shape of an input free",
        "Add --input-shape with the free sizes, such as --input-shape 128, or NAME=128 for one "
        "input of several.",
    ),
    "inputs": ("has inputs that cannot be made up", _GIVE_EXAMPLES),
    "other-backend": ("does not run on TensorFlow", "Set KERAS_BACKEND=tensorflow."),
    "other-keras": ("is from another Keras", _ITS_OWN_KERAS),
    "no-tfp": (
        "needs TensorFlow Probability to be sampled",
        "`tfdoctor plan tensorflow-probability` gives the release that fits.",
    ),
}
_SMALLER_BATCH = "Give a smaller --batch-size, or a smaller --input-shape."


@rule("bench.model-unusable", Severity.ERROR)
def model_unusable(result: BenchResult, matrix: Matrix) -> Iterator[Problem]:
    """The model of `--model` does not load, or a task of it does not run as it is.

    The finding names the option that cures that. Other tasks and workloads are still timed.
    """
    if (model := result.model) is None:
        return
    if obstacle := model.obstacle:
        if obstacle.failure:
            title = f"{model.spec} does not load"
            yield Problem(
                title, failure_evidence(obstacle.failure), [MODEL], _after(obstacle.failure, result)
            )
        else:
            what, cure = _OBSTACLES[obstacle.cause]
            yield Problem(f"{model.spec} {what}", [quote(obstacle.detail)], [MODEL], Remedy(cure))
    for task in model.facts.tasks if model.facts else ():
        failed = next((own for own in result.failures if own.task == task), None)
        if failed and not select(result.measurements, task=task):
            how = "runs out of memory" if ran_out_of_memory(failed.failure) else "fails"
            title = f"{capitalised(task)} of {model.spec} {how} as it is"
            yield Problem(
                title,
                failure_evidence(failed.failure),
                [MODEL],
                _after(failed.failure, result, has_loaded=True),
            )


def _after(failure: Failure, result: BenchResult, has_loaded: bool = False) -> Remedy:
    assert result.model is not None
    spec = result.model.spec
    if ran_out_of_memory(failure):
        return Remedy(_SMALLER_BATCH)
    if failure.how == "timed-out":
        guard = ' Put what trains under `if __name__ == "__main__":`.' * bool(spec.function)
        return Remedy(f"Allow more with --timeout, or give a smaller --batch-size.{guard}")
    if "indices[" in failure.story or "outside the valid range" in failure.story:
        return Remedy("An integer was out of range. Give the range with --integers-below.")
    if has_loaded and result.model.facts and result.model.facts.has_examples:
        return Remedy(f"It fails on what `{spec.function}` returned. Mend that error there.")
    if has_loaded:
        return Remedy(f"It got made-up data. If that is the cause: {_GIVE_EXAMPLES}")
    if spec.function:
        return Remedy(
            f"Mend that error. `tfdoctor check -- python {spec.file}` looks for its cause."
        )
    return Remedy(_ITS_OWN_KERAS)


@rule("bench.model", Severity.INFO)
def model_set_up(result: BenchResult, matrix: Matrix) -> Iterator[Problem]:
    """The best set-up that was found for each task of the model, with its gain and its memory.

    The gain is from fresh rounds against the model as it is.
    """
    if result.model is None or (facts := result.model.facts) is None:
        return
    tensorflow = result.snapshot.environment.tensorflow_if_known
    version = tensorflow.version if tensorflow else None
    for outcome in result.model.outcomes:
        usual, best = (
            measurement_of(result.measurements, own) for own in (outcome.usual, outcome.best)
        )
        if usual is None or best is None:
            continue
        task = "Your step" if usual.task == STEP else capitalised(usual.task or "")
        if (gain := confirmed_gain(outcome)) is None:
            evidence = [" ".join([_speed(usual, facts), *_no_gain(outcome), *_memory(outcome)])]
            verdict = "no set-up is clearly faster than yours"
            if not outcome.tried:
                verdict = "time ran out before another set-up was tried"
            yield Problem(f"{task}: {verdict}", evidence, [MODEL])
            continue
        axes = sorted(outcome.parts, key=outcome.parts.__getitem__, reverse=True)
        changes = {axis: change_in_words(axis, best, facts) for axis in axes}
        evidence = [
            f"{figure(best.value)} against {figure(usual.value)} {usual.unit}; the "
            f"gain is {times(gain.low)} to {times(gain.high)}.",
            *_memory(outcome),
        ]
        if axes[1:]:
            parts = (f"{changes[axis]} {times(outcome.parts[axis])}" for axis in axes)
            evidence.append(f"In the search, each gained: {', '.join(parts)}.")
        code = lines_for(outcome.best, outcome.usual, facts, version, matrix)
        yield Problem(
            f"{task}: {times(gain.value)} as fast with {listing(changes.values())}",
            [" ".join(evidence)],
            [MODEL],
            Remedy(" ".join([*_cautions(outcome), "In your script:"]), code=list(code)),
            gain=gain.value,
        )


def _speed(usual: Measurement, facts: ModelFacts) -> str:
    size = f", with {size_in_words(usual, facts.axis)}" if facts.has_sizes else ""
    return f"It runs at {figure(usual.value)} {usual.unit} on {usual.device}{size}."


def _no_gain(outcome: Outcome) -> Iterator[str]:
    if outcome.tried:
        yield f"Tried: {listing(AXIS_NAMES[axis] for axis in outcome.tried)}."


def _memory(outcome: Outcome) -> Iterator[str]:
    if outcome.memory_mib:
        on_gpu = (
            f", and {outcome.gpu_memory_mib:,} MiB on the GPU" if outcome.gpu_memory_mib else ""
        )
        yield f"It needs {outcome.memory_mib:,} MiB of memory{on_gpu}, beside your data."


def _cautions(outcome: Outcome) -> Iterator[str]:
    if "size" in outcome.parts and outcome.best.task in (TRAINING, STEP):
        yield "Another batch size can need another learning rate."
    if outcome.best.chains > outcome.usual.chains:
        yield "Each chain needs its own burn-in."
    if outcome.check == "rough":
        yield "It draws random numbers, so its results were compared only roughly."
    elif outcome.check == "none":
        yield "It gives no finite numbers, so its results were not compared."
