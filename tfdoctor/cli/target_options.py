"""The options that name a target."""

import functools
from collections.abc import Callable

import click

from tfdoctor.cli.output_options import PATH
from tfdoctor.commands.target import DEFAULT_LIMITS, TargetOptions
from tfdoctor.knowledge.matrix.load import load_matrix

quick_option = click.option(
    "--quick", is_flag=True, help="Go by files alone; do not import TensorFlow."
)
snapshot_option = click.option(
    "--snapshot",
    "saved",
    type=PATH,
    metavar="FILE",
    help="Use a saved snapshot, not this machine.",
)
matrix_option = click.option(
    "--matrix",
    type=PATH,
    metavar="FILE",
    callback=lambda _, __, file: load_matrix(file),
    help="Add a site's own builds and limits to the compatibility matrix.",
)


def target_options(command: Callable[..., object]) -> Callable[..., object]:
    """The command receives them together, as `target`."""

    @functools.wraps(command)
    def with_target(
        python: str | None, via: str | None, timeout: float | None, **others: object
    ) -> object:
        target = TargetOptions(python, via, timeout)
        if target.is_named and others.get("saved"):
            raise click.UsageError("--snapshot is the target: leave out --python and --via.")
        return command(target=target, **others)

    python = click.option(
        "--python",
        metavar="PATH",
        help="The interpreter or environment folder to examine. Default: tfdoctor's own if it "
        "has TensorFlow, then VIRTUAL_ENV, CONDA_PREFIX and PATH.",
    )
    via = click.option(
        "--via",
        metavar="PREFIX",
        help='Start that interpreter through a command, such as "apptainer exec tf.sif".',
    )
    timeout = click.option(
        "--timeout",
        type=float,
        metavar="SECONDS",
        help=f"The time limit of each step. Default: {DEFAULT_LIMITS.tensorflow:g} for the import "
        f"and for ops, {DEFAULT_LIMITS.probe:g} for other probes.",
    )
    return python(via(timeout(with_target)))
