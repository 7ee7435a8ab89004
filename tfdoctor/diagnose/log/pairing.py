"""The release of a companion, above all of tf-keras, that goes with the log's TensorFlow."""

from tfdoctor.diagnose.log.causes import Cause, Context
from tfdoctor.knowledge.matrix.query import minor, paired_versions

UNPINNED_TF_KERAS = (
    " The log lacks TensorFlow's version, so this install may upgrade it. With `--python ENV`, "
    "tfdoctor gives one that does not."
)


def paired(package: str, context: Context) -> str | None:
    companion = context.matrix.companion(package)
    tensorflow = context.tensorflow
    if companion is None or tensorflow is None:
        return None
    if companion.same_minor is not None and tensorflow in companion.same_minor:
        return f"{package}=={minor(tensorflow)}.*"
    if python := context.python_version:
        pairs = paired_versions(companion, tensorflow, python, None)
    else:
        pairs = [pair.versions for pair in companion.pairs if tensorflow in pair.tensorflow]
    return f"{package}{pairs[0]}" if pairs else None


def needed_tf_keras(context: Context) -> str | None:
    """Only a TensorFlow that comes with Keras 3 needs it."""
    if context.tensorflow and context.matrix.keras_generation(context.tensorflow) == 3:
        return paired("tf-keras", context)
    return None


def install_keras_2(cause: Cause, context: Context) -> None:
    if context.tensorflow is None:
        cause.fix += UNPINNED_TF_KERAS
        cause.install = ["tf-keras"]
    elif requirement := needed_tf_keras(context):
        cause.install = [requirement]
    else:
        cause.fix, cause.variables = "Install the Keras that this TensorFlow declares.", []
        cause.install = [f"keras=={minor(context.tensorflow)}.*"]


def use_tf_keras(cause: Cause, context: Context) -> None:
    cause.fix = (
        "Install tf-keras, and set this before TensorFlow is imported. It changes tf.keras alone, "
        "so code that imports keras itself must import tf_keras, or use TensorFlow 2.15."
    )
    cause.variables = ["TF_USE_LEGACY_KERAS=1"]
    install_keras_2(cause, context)
