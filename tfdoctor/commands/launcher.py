"""Which launcher starts something on a cluster's nodes."""

import os
import shlex
import shutil
from pathlib import Path

from tfdoctor.base.errors import BadInput
from tfdoctor.collect.cluster.mpirun import Mpirun
from tfdoctor.collect.cluster.slurm import Slurm
from tfdoctor.collect.cluster.slurm_state import require_program
from tfdoctor.collect.cluster.srun_options import value_of

# srun ignores these for a step, since the job has them already.
_OF_A_JOB = {
    ("--partition", "-p"): "SLURM_JOB_PARTITION",
    ("--account", "-A"): "SLURM_JOB_ACCOUNT",
    ("--reservation",): "SLURM_JOB_RESERVATION",
    ("--qos", "-q"): "SLURM_JOB_QOS",
}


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

    def choose(self, *, may_be_local: bool) -> Slurm | Mpirun | None:
        """None: on this machine, with no launcher."""
        wants_slurm = bool(self.partition or self.for_slurm) or "SLURM_JOB_ID" in os.environ
        name = self.name or ("mpirun" if self.hostfile else "slurm" if wants_slurm else None)
        name = name or ("local" if may_be_local else "slurm" if shutil.which("srun") else "mpirun")
        if name != "slurm" and (self.partition or self.for_slurm):
            raise BadInput("--partition, --account and --gres are for --launcher slurm.")
        if name != "mpirun" and self.hostfile:
            raise BadInput("--hostfile is for --launcher mpirun. For Slurm, give --nodes.")
        if name == "local":
            return None
        if not self.name and not shutil.which("srun") and not shutil.which("mpirun"):
            raise BadInput(
                "Neither Slurm's `srun` nor `mpirun` is on PATH. Load the module of one."
            )
        require_program("srun" if name == "slurm" else name)
        if name == "mpirun":
            return Mpirun(self.hostfile, self.extra)
        slurm = Slurm(self.partition, [*self.for_slurm, *self.extra])
        if slurm.job:
            self._refuse_what_the_job_has_settled(slurm)
        return slurm

    def _refuse_what_the_job_has_settled(self, slurm: Slurm) -> None:
        words = [f"--partition={self.partition or ''}", *slurm.options]
        for names, variable in _OF_A_JOB.items():
            wanted, settled = value_of(words, *names), os.environ.get(variable)
            if wanted and settled not in wanted.split(","):
                raise BadInput(
                    f"{names[0]} {wanted} cannot be used inside Slurm job {slurm.job}, which has "
                    f"{settled or 'none'}. Leave it out, or run tfdoctor outside the job."
                )
