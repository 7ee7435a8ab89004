"""Which launcher starts something on a cluster's nodes."""

import os
import shlex
import shutil
from pathlib import Path

from tfdoctor.base.errors import BadInput
from tfdoctor.collect.cluster.launchers import Launcher, Mpirun, Slurm, require_program


class LauncherOptions:
    def __init__(
        self,
        launcher: str | None,
        partition: str | None,
        account: str | None,
        gres: str | None,
        hostfile: Path | None,
        launcher_args: str,
    ) -> None:
        self.name, self.partition, self.hostfile = launcher, partition, hostfile
        named = {"account": account, "gres": gres}
        self.for_slurm = [f"--{option}={value}" for option, value in named.items() if value]
        try:
            self.extra = shlex.split(launcher_args)
        except ValueError as error:
            raise BadInput(f"--launcher-args cannot be read as options: {error}.") from None

    @property
    def files(self) -> list[Path]:
        """Those that may be read though no option names them."""
        return [Path(file)] if (file := os.environ.get("PBS_NODEFILE")) else []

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
