"""Finds the known messages in a log, and works out which are causes.

A signature may belong to a rule of any command. The rules here are those that only a log shows.
"""

from tfdoctor.diagnose.remedies import Remedy
from tfdoctor.diagnose.rules import RuleSet, Trait
from tfdoctor.knowledge.signatures.load import HARMLESS
from tfdoctor.model.findings import Severity

RULES = RuleSet[None](__name__, "explain")

RULES.declare(
    HARMLESS,
    Severity.INFO,
    "A message in the log looks alarming, and needs no action.\n\n"
    'Among them are "already been registered", NUMA node -1, TF-TRT, oneDNN\'s notice and "End of '
    'sequence". Some are logged at level E. If the program failed, the cause is elsewhere.',
)
UNKNOWN_FAILURE = RULES.declare(
    "log.unknown-failure",
    Severity.ERROR,
    "The log has a traceback or a crash, and no signature knows its cause.\n\n"
    "The finding shows the likeliest line, and names no culprit. Its next step is `fix -- CMD`.",
)
RULES.declare(
    "packages.no-wheel",
    Severity.ERROR,
    "The installer found no wheel of TensorFlow for this Python and platform.\n\n"
    '"from versions: none" points at the interpreter, and a list of versions at the pin.',
    traits=Trait.OF_ANOTHER_TIME,
)
RULES.declare(
    "packages.keras-2-code",
    Severity.ERROR,
    "Code, a model or a layer that is made for Keras 2 has met Keras 3.\n\n"
    "Keras 2 lives on as the package tf-keras. One model must use one generation throughout.",
)
RULES.declare(
    "packages.tensorflow-1-code",
    Severity.ERROR,
    "The code uses a part of TensorFlow 1 that TensorFlow 2 has moved or dropped.\n\n"
    "Most of it lives on in tf.compat.v1. tf.contrib does not, nor tf.estimator after 2.15.",
    Remedy(
        "Upgrade or port that code. Until then, put these in place of its import of TensorFlow.",
        code=["import tensorflow.compat.v1 as tf", "tf.disable_v2_behavior()"],
    ),
    Trait.OF_ANOTHER_TIME,
)
RULES.declare(
    "packages.companion-missing",
    Severity.ERROR,
    "The code imports a companion, such as TensorFlow Probability, that is not installed.",
)
RULES.declare(
    "gpu.out-of-memory",
    Severity.ERROR,
    "A tensor, or one of CUDA's libraries, did not fit in the GPU's free memory.\n\n"
    "A smaller batch helps, unless a whole array is copied at once. It is a warning where "
    "TensorFlow tried again with less, and `info` where only an optional workspace was refused.",
    traits=Trait.ABOUT_MEMORY,
)
RULES.declare(
    "allocation.out-of-memory",
    Severity.ERROR,
    "The process ran out of host memory, or was killed at its job's memory limit.\n\n"
    'The line "exceeds 10% of free system memory" is only `info` by itself.',
    traits=Trait.ABOUT_MEMORY,
)
RULES.declare(
    "runtime.device-placement",
    Severity.ERROR,
    "An op is pinned to a device that has no kernel for it, or that does not exist.",
)
RULES.declare(
    "runtime.configured-too-late",
    Severity.ERROR,
    "The script had not set its devices, memory growth or threads by TensorFlow's first op.",
)
RULES.declare(
    "platform.static-tls",
    Severity.ERROR,
    "A library found no room for its thread-local storage, as is common on ARM.",
)
RULES.declare(
    "distributed.nccl-over-tcp",
    Severity.INFO,
    "NCCL joins the nodes over TCP sockets. It logs that only under NCCL_DEBUG=INFO.",
    Remedy(
        "If the nodes have InfiniBand, `tfdoctor check` inside the job says what keeps NCCL off it."
    ),
)


RULES.declare(
    "distributed.nccl-failed",
    Severity.ERROR,
    "NCCL, through which GPUs exchange data, failed or is not in this build.\n\n"
    "Under NCCL_DEBUG=INFO, its first warning names the cause.",
)


RULES.declare(
    "distributed.stalled",
    Severity.ERROR,
    "Some ranks wait in a collective operation that the others have not entered.\n\n"
    "A rank has died, has fewer batches, or takes another path through the code.",
)
PASTED = RULES.declare(
    "log.pasted",
    Severity.INFO,
    "A list of packages or a table of nvidia-smi stands in the log, and was read.",
)
RULES.declare(
    "packages.missing-name",
    Severity.ERROR,
    "Code asks a package for a module, a name or an argument that the installed release lacks.\n\n"
    "For the libraries in the index of names, the finding gives the releases that have it.",
)
RULES.declare(
    "packages.saved-model",
    Severity.ERROR,
    "A saved model needs a layer, an op or a format that the release which loads it lacks.",
)
RULES.declare(
    "packages.conflict",
    Severity.ERROR,
    "An installer gave up, since two requirements allow no common version of a package.",
    traits=Trait.OF_ANOTHER_TIME,
)
RULES.declare(
    "packages.build-failed",
    Severity.ERROR,
    "An installer found no wheel of a package for this Python, and could not build its source.",
    traits=Trait.OF_ANOTHER_TIME,
)
RULES.declare(
    "packages.install-refused",
    Severity.ERROR,
    "An install did not start: the shell, the index or the system's Python refused it.",
)
RULES.declare(
    "python.incomplete",
    Severity.ERROR,
    "This Python lacks one of its own modules, since it was built without a system library.",
)
RULES.declare(
    "platform.library-missing",
    Severity.ERROR,
    "A package needs a system library or a program that is not found.",
)
RULES.declare(
    "platform.library-clash",
    Severity.ERROR,
    "Compiled libraries in one process do not fit each other, or one is loaded twice.",
)
RULES.declare(
    "runtime.native-crash",
    Severity.ERROR,
    "The process crashed, and its backtrace shows in whose code.\n\n"
    "That is where it happened. The fault may lie in another library of the process.",
    traits=Trait.NAMES_NO_CAUSE,
)
RULES.declare(
    "runtime.symbolic-tensor",
    Severity.ERROR,
    "Code wants the value of a tensor while a graph is traced, when there is none yet.",
)
RULES.declare(
    "runtime.lite",
    Severity.ERROR,
    "TensorFlow Lite's interpreter or converter lacks an op or a delegate that a model needs.",
)
RULES.declare(
    "program.optimizer-reused",
    Severity.ERROR,
    "One of Keras 3's optimizers is used on other variables than it was built for.",
)
RULES.declare("program.not-a-number", Severity.WARNING, "Keras prints a loss of NaN.")
RULES.declare(
    "program.windows-line-ends",
    Severity.ERROR,
    "A shell or Slurm meets a file that was saved with Windows line ends.",
)
RULES.declare(
    "allocation.disk-full",
    Severity.ERROR,
    "A file could not be written, since a disk is full or a quota is used up.",
)
RULES.declare(
    "allocation.time-limit",
    Severity.ERROR,
    "The scheduler ended the job at its time limit.",
)
