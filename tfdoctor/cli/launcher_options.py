"""The options that say how to start something on a cluster's nodes."""

import click

from tfdoctor.cli.options import Decorator, choice, file_option, option_group
from tfdoctor.commands.launcher import LauncherOptions


def launcher_options(*names: str) -> Decorator:
    return option_group(
        "launching",
        LauncherOptions,
        click.option("--launcher", type=choice(names), help="Default: Slurm where it is in use."),
        click.option("--partition", metavar="NAME", help="Slurm's partition."),
        click.option("--account", metavar="NAME", help="Slurm's account."),
        click.option(
            "--gres", metavar="LIST", help="Slurm's resources for each node, such as gpu:4."
        ),
        file_option("--hostfile", help="mpirun's nodes."),
        click.option(
            "--launcher-args", default="", metavar="TEXT", help="More options for srun or mpirun."
        ),
    )
