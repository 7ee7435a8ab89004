"""The options that name a target."""

from pathlib import Path

import click

from tfdoctor.cli.options import file_option, option_group
from tfdoctor.commands.target import DEFAULT_LIMITS, TargetOptions
from tfdoctor.knowledge.matrix.load import load_matrix

quick_option = click.option(
    "--quick", is_flag=True, help="Go by files alone; do not import TensorFlow."
)
snapshot_option = file_option("--snapshot", "saved", help="Use a saved snapshot, not this machine.")
matrix_option = option_group(
    "matrix",
    load_matrix,
    file_option(
        "--matrix",
        "site_file",
        help="Add a site's own builds and limits to the compatibility matrix.",
    ),
)


def _target(
    python: str | None, via: str | None, timeout: float | None, saved: Path | None = None
) -> TargetOptions:
    target = TargetOptions(python, via, timeout, saved)
    if target.is_named and saved:
        raise click.UsageError("--snapshot is the target: leave out --python and --via.")
    return target


target_options = option_group(
    "target",
    _target,
    click.option(
        "--python",
        metavar="PATH",
        help="The interpreter or environment folder to examine. Default: tfdoctor's own if it "
        "has TensorFlow, then VIRTUAL_ENV, CONDA_PREFIX and PATH.",
    ),
    click.option(
        "--via",
        metavar="PREFIX",
        help='Start that interpreter through a command, such as "apptainer exec tf.sif".',
    ),
    click.option(
        "--timeout",
        type=float,
        metavar="SECONDS",
        help=f"The time limit of each step. Default: {DEFAULT_LIMITS.tensorflow:g} for the import "
        f"and for ops, {DEFAULT_LIMITS.probe:g} for other probes.",
    ),
)
