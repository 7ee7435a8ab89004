"""The options that say how to start something on a cluster's nodes."""

import functools
import os
import shlex
import shutil
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import click

from tfdoctor.base.errors import BadInput
from tfdoctor.cli.output_options import PATH
from tfdoctor.collect.cluster.launchers import Launcher, Mpirun, Slurm, require_program


@dataclass(frozen=True)
class LauncherOptions:
    name: str | None
    partition: str | None
    for_slurm: list[str]
    hostfile: Path | None
    extra: list[str]

    def choose(
        self, *, may_be_local: bool, more_for_slurm: tuple[str, ...] = ()
    ) -> Launcher | None:
        """None: on this machine, with no launcher."""
        wants_slurm = bool(self.partition or self.for_slurm) or "SLURM_JOB_ID" in os.environ
        name = self.name or ("mpirun" if self.hostfile else "slurm" if wants_slurm else None)
        name = name or ("local" if may_be_local else "slurm" if shutil.which("srun") else "mpirun")
        if name != "slurm" and (self.partition or self.for_slurm):
            raise BadInput("--partition, --account and --gres are for --launcher slurm.")
        if name == "local":
            return None
        if not self.name and not shutil.which("srun") and not shutil.which("mpirun"):
            raise BadInput(
                "Neither Slurm's `srun` nor `mpirun` is on PATH. Load the module of one."
            )
        require_program("srun" if name == "slurm" else name)
        if name == "mpirun":
            return Mpirun(self.hostfile, self.extra)
        return Slurm(self.partition, [*more_for_slurm, *self.for_slurm, *self.extra])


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
