"""The manual's recipes for Slurm, Apptainer, Charliecloud, ssh and Lmod, on those programs."""

import contextlib
import json
import re
import shutil
import sys

import pytest

from tests.environments.building import run
from tests.support.docs import blocks
from tests.support.images import make_root
from tests.support.machines import GPU_NODE
from tests.support.program import REPOSITORY, eventually
from tests.support.rigs import IS_ROOT, USER, new_rig
from tests.support.runs import save

pytestmark = [pytest.mark.site, pytest.mark.slow]

PROGRAMS = ("srun", "mpirun", "apptainer", "ch-run", "sshd", "debootstrap")
NEEDS_A_SITE = re.compile(r"# needs .*(Slurm|Apptainer|Charliecloud|ssh|Lmod)")
LMOD = "/usr/share/lmod/lmod/init/bash"
TWO_TASKS = ["salloc", "--quiet", "--partition=cpu", "--nodes=2", "--ntasks=2"]
TRAIN = "import tensorflow as tf\nfor _ in range(20_000): tf.ones(2) + 1\n"
MODEL = """import keras
model = keras.Sequential([keras.Input((8,)), keras.layers.Dense(2)])
model.compile("sgd", "mse")
model.save("model.keras")
"""
# The rig's GPUs are no real ones, its image has none of CUDA, and one of its nodes is drained.
# So a gate on those must fail. Each recipe has its exit code, and words of its report.
OUTCOMES = {
    'tfdoctor check --via "apptainer exec --nv tf.sif"': (0, "TensorFlow works"),
    'tfdoctor check --via "ch-run tf-image --"': (0, "TensorFlow works"),
    'tfdoctor check --via "ssh node17" --python envs/bayes/bin/python': (0, "TensorFlow works"),
    'tfdoctor check --via "apptainer exec tf.sif" --hardware h100.json --require gpu': (1, "%post"),
    "tfdoctor check --module 'TensorFlow/*' --require works": (0, "TensorFlow/2.22"),
    'tfdoctor check --via "srun -n1 -c1"': (0, "may use 1 of"),
    'tfdoctor cluster --partition gpu --require "gpus>=4" --bench': (1, "2 of 2 nodes checked"),
    'tfdoctor cluster --launcher mpirun --hostfile hosts --via "apptainer exec --nv tf.sif"': (
        0,
        "2 of 2 nodes checked",
    ),
    "tfdoctor cluster --partition cpu --bench --output good.json": (0, "1 of 2 nodes checked"),
    "tfdoctor cluster --partition cpu --baseline good.json": (0, "1 of 2 nodes checked"),
    "tfdoctor cluster --partition gpu --bench --model model.keras": (0, "2 of 2 nodes checked"),
    "tfdoctor scale --workers 8 --partition gpu --gres gpu:4": (0, "8 workers ran on g[1-2]"),
    'tfdoctor scale --workers 2 --partition cpu --via "apptainer exec --cleanenv tf.sif"': (
        0,
        "2 workers ran on c[1-2]",
    ),
    "srun tfdoctor bench --model model.keras --output cluster.json": (0, "Training"),
    "srun tfdoctor watch --output trace.json -- python train.py": (0, "It finished"),
    "tfdoctor watch --trace trace.rank*.json": (0, "rank 0 of 2, on c1"),
}


def recipes():
    """In the manual's order, since one may read what the last has saved."""
    needing = (block for _, block in blocks() if NEEDS_A_SITE.match(block[0]))
    commands = (line.partition("  #")[0].strip() for block in needing for line in block[1:])
    return list(dict.fromkeys(own for own in commands if own.startswith(("tfdoctor", "srun"))))


def in_the_manual(page, start):
    text = (REPOSITORY / "docs" / page).read_text()
    return start + text.partition(start)[2].partition("```")[0]


@pytest.fixture(scope="module")
def site():
    if not IS_ROOT or not all(map(shutil.which, PROGRAMS)):
        pytest.skip("needs root, and the programs that scripts/test-site installs")
    with new_rig() as rig, rig.site(), rig.ssh("node17"):
        add_an_image(rig)
        add_the_users_files(rig)
        yield rig


def add_an_image(rig):
    """A directory under a SIF's name, since a user may not be allowed to mount one."""
    root = rig.work / "tf.sif"
    make_root(root, "tensorflow-cpu")
    shutil.rmtree(root / "dev")
    (root / "dev").mkdir()
    run("chown", "--recursive", "--no-dereference", f"{USER.pw_uid}:{USER.pw_gid}", root)
    (rig.work / "tf-image").symlink_to(root)
    rig.variables |= {
        "APPTAINER_HOME": rig.work,
        "APPTAINER_CONFIGDIR": rig.work / "apptainer",
        "USER": USER.pw_name,
    }


def add_the_users_files(rig):
    module = f"#%Module\nprepend-path PATH {rig.folder}/env/bin\n"
    files = {"train.py": TRAIN, "hosts": "n1\nn4\n", "modules/TensorFlow/2.22": module}
    for name, text in files.items():
        (rig.work / name).parent.mkdir(parents=True, exist_ok=True)
        (rig.work / name).write_text(text)
    for folder in ("envs", "nodes"):
        (rig.work / folder).mkdir()
    (rig.work / "envs/bayes").symlink_to(rig.folder / "env")
    for name in ("h100.json", "nodes/h100.json"):
        save(rig.work / name, GPU_NODE)
    rig.ask(rig.folder / "env/bin/python", "-c", MODEL)


@contextlib.contextmanager
def another_job_on(site, node):
    """The nodes share this machine's CPUs, so only one at a time gives a speed worth keeping."""
    with site.running("srun", "--exclusive", f"--nodelist={node}", "sleep", "300"):
        eventually(lambda: site.state(node) == "allocated")
        yield


@pytest.mark.parametrize("recipe", recipes())
def test_each_recipe(site, recipe):
    code, words = OUTCOMES[recipe]
    eventually(lambda: not site.ask("squeue", "--noheader"))
    script = recipe
    if "--module" in recipe:  # With no environment activated.
        script = f". {LMOD}; export MODULEPATH=modules PATH=/usr/bin:/bin; {site.folder}/env/bin/"
        script += recipe
    with another_job_on(site, "c2") if "good.json" in recipe else contextlib.nullcontext():
        outcome = site.shell(script, under=TWO_TASKS if "srun tfdoctor watch" in recipe else ())
    printed = outcome.stdout + outcome.stderr
    assert (outcome.code, words in " ".join(printed.split())) == (code, True), printed


def test_the_health_check_drains_only_a_broken_node(site):
    script = in_the_manual("sites.md", "reason=$(")
    site.shell(script, SLURMD_NODENAME="c2")
    assert site.state("c2") == "idle"
    broken = site.folder / "broken" / "numpy"
    broken.mkdir(parents=True)
    (broken / "__init__.py").write_text("raise ImportError('half copied')")
    site.shell(script, SLURMD_NODENAME="c2", PYTHONPATH=broken.parent)
    listed = site.ask("sinfo", "--noheader", "--nodes=c2", "--partition=cpu", "--format=%T %E")
    site.ask("scontrol", "update", "NodeName=c2", "State=RESUME")
    assert listed.startswith("drained tfdoctor: error "), listed


def test_the_definitions_test_stops_the_build_and_gives_a_line_for_post(site):
    run(sys.executable, "-m", "pip", "wheel", "--wheel-dir", site.work / "wheels", REPOSITORY)
    (site.work / "gated.def").write_text(in_the_manual("gates.md", "Bootstrap: "))
    outcome = site.shell("apptainer build --sandbox gated gated.def")
    assert outcome.code, outcome.stdout
    assert "gpu.cpu-only-build" in outcome.stdout, outcome.stdout + outcome.stderr
    assert "%post" in outcome.stdout


def test_an_image_is_examined_from_the_inside(site):
    command = 'tfdoctor check --quick --via "apptainer exec tf.sif" --format json'
    environment = json.loads(site.shell(command).stdout)["snapshot"]["environment"]
    assert environment["tensorflow"]["location"].startswith("/usr/local/lib/")
