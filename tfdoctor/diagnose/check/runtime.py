"""What TensorFlow did once it was imported."""

from collections.abc import Iterator

from tfdoctor.base.wording import quote
from tfdoctor.diagnose.check import Matrix, Problem, Severity, Snapshot, Trait, rule, usual_fix
from tfdoctor.diagnose.check.known_messages import explained
from tfdoctor.diagnose.remedies import Remedy, Run, SetVariables
from tfdoctor.knowledge.signatures.load import signatures_of
from tfdoctor.knowledge.signatures.matching import match
from tfdoctor.model.facts import known
from tfdoctor.model.live import failure_evidence
from tfdoctor.model.steps import (
    CONVOLUTION,
    ELEMENT_WISE,
    PRODUCT,
    TRAINING,
    XLA,
    DeviceStart,
    Step,
)

_OPS = "an op on each device"
_MODEL = (
    "import numpy; model = tf.keras.Sequential([tf.keras.layers.Dense(1)]); "
    "model.compile('sgd', 'mse'); "
)
_OPS_IN_WORDS = {
    PRODUCT: ("compute", "tf.eye(2) @ tf.eye(2)"),
    ELEMENT_WISE: ("cast and multiply", "tf.cast(tf.ones(2, 'int64'), 'float32') * 2"),
    TRAINING: ("train a model", "model.fit(numpy.ones((2, 2)), numpy.ones((2, 1)))"),
    CONVOLUTION: (
        "convolve",
        "tf.nn.conv2d(tf.ones((1, 4, 2, 1)), tf.ones((2, 2, 1, 1)), 1, 'VALID')",
    ),
    XLA: ("use XLA", "tf.function(lambda x: x**x, jit_compile=True)(tf.ones(2))"),
}


def _reproduce(snapshot: Snapshot, code: str, device: str | None = None) -> Remedy:
    if device is not None:  # A `with` statement cannot follow a semicolon.
        code = f"place = tf.device({device!r}); place.__enter__(); {code}"
    return Run(
        "tfdoctor does not know the cause. This shows TensorFlow's own account.",
        [snapshot.environment.python.executable, "-c", f"import tensorflow as tf; {code}"],
    )


@rule("runtime.bad-variable", Severity.ERROR, checks="variables")
@usual_fix("Unset it.")
def bad_variable(snapshot: Snapshot, matrix: Matrix) -> Iterator[Problem]:
    """TensorFlow or protobuf refuses the value of a variable, often one set for an old version."""
    environment = snapshot.environment
    refused: dict[str, tuple[str, list[Step]]] = {}
    for subject, failure in environment.live.failures.items():
        found = match(failure, signatures_of(bad_variable.id))
        if found and (name := found.signature.variables[0]) in environment.variables:
            refused.setdefault(name, (found.meaning, []))[1].append(subject)
    for name, (meaning, subjects) in refused.items():
        yield Problem(
            title=f"{name}={quote(environment.variables[name])} stops TensorFlow",
            evidence=[meaning],
            culprits=[name],
            fix=SetVariables(bad_variable.fix.summary, {name: None}),
            accounts_for=subjects,
        )


@rule("runtime.start-failed", Severity.ERROR, checks=_OPS)
def start_failed(snapshot: Snapshot, matrix: Matrix) -> Iterator[Problem]:
    """TensorFlow imports, but fails when it sets up its devices, so no op can run."""
    if failure := snapshot.environment.live.start_failure:
        problem = Problem(
            title="TensorFlow imports, but cannot start its devices",
            evidence=failure_evidence(failure),
            culprits=["tensorflow"],
            fix=_reproduce(snapshot, "tf.config.list_logical_devices()"),
            subject=DeviceStart(),
        )
        yield explained(problem, failure, snapshot, matrix)


@rule("runtime.op-failed", Severity.ERROR, checks=_OPS, traits=Trait.NAMES_NO_CAUSE)
def op_failed(snapshot: Snapshot, matrix: Matrix) -> Iterator[Problem]:
    """A small op fails on a device that TensorFlow lists, and no other rule knows why.

    Each device gets a matrix product and a training step in Keras. A GPU also gets an element-wise
    op, a convolution and an op compiled by XLA. It counts as a failure when the answer is wrong, or
    when TensorFlow quietly uses another device.
    """
    for device in known(snapshot.environment.live.devices):
        for step, failure in device.failed_ops.items():
            if step.op in _OPS_IN_WORDS:
                verb, code = _OPS_IN_WORDS[step.op]
                set_up = _MODEL if step.op == TRAINING else ""
                problem = Problem(
                    title=f"TensorFlow lists {device.name}, but cannot {verb} on it",
                    evidence=failure_evidence(failure),
                    culprits=[device.name],
                    fix=_reproduce(snapshot, f"{set_up}print({code})", device.name),
                    subject=step,
                )
                yield explained(problem, failure, snapshot, matrix)
