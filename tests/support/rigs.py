"""A real Slurm and a real Open MPI, with several nodes on loopback.

`slurm` gives each job whole nodes. On its odd node another protobuf is in front, and on the hung
one nothing ever starts. `site` shares its nodes, as real sites do.
"""

import contextlib
import os
import pwd
import shutil
import socket
import subprocess
import sys
import tempfile
from pathlib import Path

import psutil
from uv import find_uv_bin

from tests.environments.building import run
from tests.support.host import CPUS
from tests.support.program import REPOSITORY, clean_variables, doctor, eventually

SOUND, ODD, HUNG, SPARE, DOWN = NODES = ("n1", "n2", "n3", "n4", "n5")
IS_ROOT = os.geteuid() == 0
USER = pwd.getpwnam("nobody") if IS_ROOT else pwd.getpwuid(os.geteuid())
AS_USER = [f"--reuid={USER.pw_uid}", f"--regid={USER.pw_gid}", "--clear-groups"]
AS_USER = ["setpriv", *AS_USER] if IS_ROOT else []
DAEMON_SECONDS = 2400

SLURM_CONF = """
ClusterName=rig
SlurmctldHost={host}(127.0.0.1)
SlurmctldPort={port}
SlurmUser={user}
SlurmdUser={user}
AuthType=auth/none
CredType=cred/none
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
ProctrackType=proctrack/pgid
TaskPlugin=task/none
JobAcctGatherType=jobacct_gather/none
MpiDefault=none
SlurmdParameters=config_overrides
KillWait=1
TaskProlog={folder}/prolog
StateSaveLocation={folder}/work
SlurmdSpoolDir={folder}/work/spool-%n
SlurmctldPidFile={folder}/work/slurmctld.pid
SlurmdPidFile={folder}/work/%n.pid
"""
WHOLE_NODES = """
PartitionName=all Nodes=ALL Default=YES State=UP
PartitionName=good Nodes=n1,n4 State=UP
"""
SITE_NODES = {
    **dict.fromkeys(("c1", "c2", "d1", "s1"), "CPUs=16 RealMemory=128000"),
    **dict.fromkeys(("g1", "g2"), "CPUs=32 RealMemory=128000 Gres=gpu:4"),
}
SITE = """
SelectType=select/cons_tres
SelectTypeParameters=CR_Core_Memory
DefMemPerCPU=1000
GresTypes=gpu
SchedulerParameters=sched_interval=1,batch_sched_delay=0
SuspendProgram=/bin/true
ResumeProgram={folder}/resume
SuspendTime=86400
SuspendTimeout=1
ResumeTimeout=90
PartitionName=debug Nodes=c[1-2] MaxTime=00:10:00 Default=YES
PartitionName=cpu Nodes=c[1-2]
PartitionName=gpu Nodes=g[1-2] MaxTime=2-00:00:00
PartitionName=other Nodes=d1,s1
"""
RESUME = "#!/bin/sh\ntouch {folder}/work/woken\n"
PROLOG = """#!/bin/sh
echo $SLURMD_NODENAME $SLURM_JOB_ID.$SLURM_STEP_ID cpus=$SLURM_CPUS_ON_NODE \\
  gpus=$SLURM_GPUS_ON_NODE >> {folder}/work/tasks
case $SLURMD_NODENAME in
  n2) echo export PYTHONPATH={folder}/odd ;;
  n3) exec sleep 60 ;;
esac
"""
# What mpirun calls in place of ssh.
AGENT = """#!/bin/sh
node=$1; shift
case $node in
  n2) export PYTHONPATH={folder}/odd ;;
  n3) exec sleep 60 ;;
  n5) echo "ssh: connect to host n5 port 22: No route to host" >&2; exit 255 ;;
esac
mkdir -p {folder}/work/$node
TMPDIR={folder}/work/$node exec sh -c "$*"
"""
SSHD_CONF = """
ListenAddress 127.0.0.1:{port}
HostKey {work}/host-key
AuthorizedKeysFile {work}/user-key.pub
PidFile none
UsePAM no
StrictModes no
"""
SSH_CONF = """
Host {host}
  HostName 127.0.0.1
  User scientist
  Port {port}
  IdentityFile {work}/user-key
  UserKnownHostsFile {work}/known-hosts
  StrictHostKeyChecking accept-new
  BatchMode yes
"""


class Rig:
    """Jobs run as an unprivileged user, who may not be able to read the tests' own Python."""

    def __init__(self, folder):
        self.folder, self.work = folder, folder / "work"
        self.work.mkdir()
        shutil.chown(self.work, USER.pw_uid)
        self.variables = {
            "HOME": self.work,
            "SLURM_CONF": folder / "slurm.conf",
            "OMPI_MCA_plm_rsh_agent": folder / "agent",
            "OMPI_MCA_plm_rsh_no_tree_spawn": 1,
            "OMPI_MCA_if_base_do_not_resolve": 1,
            "OMPI_MCA_oob_tcp_if_include": "lo",
            "OMPI_MCA_rmaps_base_oversubscribe": 1,
        }
        for name, script in (("prolog", PROLOG), ("agent", AGENT), ("resume", RESUME)):
            (folder / name).write_text(script.format(folder=folder))
            (folder / name).chmod(0o755)
        metadata = folder / "odd" / "protobuf-6.99.0.dist-info"
        metadata.mkdir(parents=True)
        (metadata / "METADATA").write_text("Name: protobuf\nVersion: 6.99.0\n")

    def install(self):
        python = "/usr/bin/python3" if IS_ROOT else sys.executable
        run(find_uv_bin(), "venv", "--python", python, self.folder / "env")
        options = ["--compile-bytecode", "--python", self.folder / "env"]
        run(find_uv_bin(), "pip", "install", *options, "tensorflow-cpu", REPOSITORY)

    def doctor(self, *arguments, under=()):
        program = [*AS_USER, *under, self.folder / "env/bin/tfdoctor"]
        return doctor(*arguments, program=program, cwd=self.work, **self.variables)

    def shell(self, script, under=(), **variables):
        """As a user who has activated the environment."""
        path = f"{self.folder}/bin:{self.folder}/env/bin:{os.environ['PATH']}"
        variables = {**self.variables, "PATH": path, **variables}
        program = [*AS_USER, *under, "bash", "-c"]
        return doctor(script, program=program, cwd=self.work, **variables)

    def ask(self, *command):
        options = {"env": clean_variables(**self.variables), "cwd": self.work, "text": True}
        return subprocess.run([*AS_USER, *command], capture_output=True, **options).stdout

    @contextlib.contextmanager
    def running(self, *command, under=()):
        process = subprocess.Popen(
            [*under, *AS_USER, "timeout", str(DAEMON_SECONDS), *command],
            env=clean_variables(**self.variables),
            cwd=self.work,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
        )
        try:
            yield
        finally:
            children = psutil.Process(process.pid).children(recursive=True)
            process.terminate()
            for child in psutil.wait_procs(children, timeout=5)[1]:
                child.kill()
            process.wait()

    @contextlib.contextmanager
    def slurm(self):
        cpus = len(CPUS)  # With fewer, TensorFlow's pools would rightly be called too large.
        with self._daemons(dict.fromkeys(NODES, f"CPUs={cpus}"), WHOLE_NODES, without=DOWN):
            self.ask("scontrol", "update", f"NodeName={DOWN}", "State=DOWN", "Reason=rig")
            yield self

    @contextlib.contextmanager
    def site(self):
        """Its GPUs are ordinary files, which Slurm schedules all the same."""
        for number in range(4):
            (self.folder / f"nvidia{number}").touch()
        gres = f"NodeName=g[1-2] Name=gpu File={self.folder}/nvidia[0-3]\n"
        (self.folder / "gres.conf").write_text(gres)
        with self._daemons(SITE_NODES, SITE, without="s1"):
            self.ask("scontrol", "update", "NodeName=d1", "State=DRAIN", "Reason=bad DIMM | B2")
            # Slurm powers down only a node that has been up.
            with self.running("/usr/sbin/slurmd", "-D", "-N", "s1"):
                self.power_down("s1")
            yield self

    def power_down(self, name):
        self.await_idle(name)
        self.ask("scontrol", "update", f"NodeName={name}", "State=POWER_DOWN")
        eventually(lambda: self.state(name).endswith("~"))

    @contextlib.contextmanager
    def ssh(self, host):
        """OpenSSH on loopback, under that name, for a user who exists only there."""
        (port,) = _free_ports(1)
        for key in ("host", "user"):
            self.ask("ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", f"{key}-key")
        files = {
            "sshd.conf": SSHD_CONF,
            "ssh.conf": SSH_CONF,
            "passwd": f"scientist:*:{USER.pw_uid}:{USER.pw_gid}::{self.work}:/bin/bash\n",
            "bin/ssh": f'#!/bin/sh\nexec {shutil.which("ssh")} -F {self.folder}/ssh.conf "$@"\n',
        }
        (self.folder / "bin").mkdir(exist_ok=True)
        for name, text in files.items():
            (self.folder / name).write_text(text.format(work=self.work, port=port, host=host))
        (self.folder / "bin/ssh").chmod(0o755)
        bind = f'mount --bind {self.folder}/passwd /etc/passwd && exec "$@"'
        sshd = [shutil.which("sshd"), "-D", "-f", self.folder / "sshd.conf"]
        with self.running(*sshd, under=["unshare", "--mount", "sh", "-c", bind, "sh"]):
            eventually(lambda: self.shell(f"ssh {host} true").code == 0)
            yield

    @contextlib.contextmanager
    def _daemons(self, nodes, more_settings, without):
        port, *ports = _free_ports(1 + len(nodes))
        lines = "".join(
            f"NodeName={name} NodeHostname=localhost NodeAddr=127.0.0.1 Port={own} {nodes[name]}\n"
            for name, own in zip(nodes, ports, strict=True)
        )
        host = socket.gethostname().partition(".")[0]
        settings = {"host": host, "port": port, "user": USER.pw_name, "folder": self.folder}
        text = (SLURM_CONF + lines + more_settings).format(**settings)
        self.variables["SLURM_CONF"].write_text(text)
        started = [name for name in nodes if name != without]
        with contextlib.ExitStack() as daemons:
            daemons.enter_context(self.running("/usr/sbin/slurmctld", "-D", "-c"))
            for name in started:
                daemons.enter_context(self.running("/usr/sbin/slurmd", "-D", "-N", name))
            self.await_idle(*started)
            yield

    def tasks(self):
        """What Slurm gave each task since the last call: its node, and its step's share of that."""
        file = self.work / "tasks"
        lines = file.read_text().splitlines() if file.exists() else []
        file.unlink(missing_ok=True)
        return sorted(f"{node} {cpus} {gpus}" for node, _, cpus, gpus in map(str.split, lines))

    def state(self, name):
        """A node may have a line for each of its partitions."""
        return self.ask("sinfo", "--Node", "--noheader", "--format=%T", f"--nodes={name}").split(
            "\n"
        )[0]

    def await_idle(self, *names):
        eventually(lambda: all(self.state(name) == "idle" for name in names))


@contextlib.contextmanager
def new_rig():
    with tempfile.TemporaryDirectory(prefix="tfdoctor-rig-") as folder:
        os.chmod(folder, 0o755)
        rig = Rig(Path(folder))
        rig.install()
        yield rig


def _free_ports(count):
    with contextlib.ExitStack() as held:
        servers = [held.enter_context(socket.create_server(("127.0.0.1", 0))) for _ in range(count)]
        return [server.getsockname()[1] for server in servers]
