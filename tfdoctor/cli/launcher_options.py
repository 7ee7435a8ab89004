"""The options that say how to start something on a cluster's nodes."""

import functools
import shlex
from collections.abc import Callable
from pathlib import Path

import click

from tfdoctor.base.errors import BadInput
from tfdoctor.cli.output_options import PATH
from tfdoctor.commands.launcher import LauncherOptions


def launcher_options(*names: str) -> Callable[[Callable[..., object]], Callable[..., object]]:
    """The command receives them together, as `launching`."""

    def decorate(command: Callable[..., object]) -> Callable[..., object]:
        @click.option(
            "--launcher",
            type=click.Choice(names, case_sensitive=False),
            help="Default: Slurm where it is in use.",
        )
        @click.option("--partition", metavar="NAME", help="Slurm's partition.")
        @click.option("--account", metavar="NAME", help="Slurm's account.")
        @click.option(
            "--gres", metavar="LIST", help="Slurm's resources for each node, such as gpu:4."
        )
        @click.option(
            "--hostfile",
            type=PATH,
            metavar="FILE",
            help="mpirun's nodes.",
        )
        @click.option(
            "--launcher-args", default="", metavar="TEXT", help="More options for srun or mpirun."
        )
        @functools.wraps(command)
        def with_launcher(
            launcher: str | None,
            partition: str | None,
            account: str | None,
            gres: str | None,
            hostfile: Path | None,
            launcher_args: str,
            **others: object,
        ) -> object:
            try:
                extra = shlex.split(launcher_args)
            except ValueError as error:
                raise BadInput(f"--launcher-args cannot be read as options: {error}.") from None
            named = {"account": account, "gres": gres}
            for_slurm = [f"--{option}={value}" for option, value in named.items() if value]
            return command(
                launching=LauncherOptions(launcher, partition, for_slurm, hostfile, extra), **others
            )

        return with_launcher

    return decorate
