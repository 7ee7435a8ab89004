"""Real processes that are held back by a binding, a limit or a variable."""

import subprocess

from tests.support.host import needs, needs_two_cores, needs_two_cpus, needs_x86, on_cpus
from tests.support.patients import tampering
from tests.support.program import TFDOCTOR, check_json


def test_junk_is_listed_as_unknown_and_the_rest_stands():
    outcome = check_json("--quick", SLURM_JOB_ID=7, SLURM_CPUS_PER_TASK="all", OMP_NUM_THREADS="x")
    reasons = {entry["why"] for entry in outcome.json["unknown"]}
    assert {
        f"{name} does not hold a count" for name in ("SLURM_CPUS_PER_TASK", "OMP_NUM_THREADS")
    } <= reasons
    assert outcome.rules == []


@needs("taskset")
def test_taskset_with_too_many_threads():
    one_cpu = [*on_cpus(1), *TFDOCTOR]
    finding = check_json("--quick", program=one_cpu, TF_NUM_INTRAOP_THREADS=8).finding
    assert finding["title"] == "TF_NUM_INTRAOP_THREADS=8, but this process has 1 CPU"


@needs("mpirun")
@needs_two_cores
def test_open_mpi_binds_a_lone_rank_to_one_core():
    mpirun = "mpirun --allow-run-as-root -np 1"
    assert check_json("--quick", "--via", mpirun).rules == ["cpu.narrow-binding"]
    assert check_json("--quick", "--via", f"{mpirun} --bind-to none").rules == []


@needs("prlimit")
def test_a_real_limit_on_the_address_space():
    finding = check_json("--via", f"prlimit --as={900 << 20}").finding
    assert (finding["rule"], finding["severity"]) == ("allocation.address-space", "error")


@needs("cc")
@needs_two_cpus
def test_a_real_openmp_runtime_pins_the_process(tmp_path):
    gomp = subprocess.run(["cc", "-print-file-name=libgomp.so.1"], capture_output=True, text=True)
    loading = tampering(tmp_path / "site", f"import ctypes; ctypes.CDLL({gomp.stdout.strip()!r})")
    assert check_json(OMP_PROC_BIND="true", **loading).rules == ["threads.pinned-by-openmp"]


@needs_x86  # The wheel for Arm is built with OpenMP.
def test_the_stock_wheel_ignores_openmps_variables_and_openblas_does_not():
    outcome = check_json(OMP_NUM_THREADS=1, KMP_BLOCKTIME=0)
    assert outcome.finding["title"] == "This TensorFlow ignores OMP_NUM_THREADS and KMP_BLOCKTIME"
    pools = outcome.json["snapshot"]["environment"]["live"]["runtime"]["pools"]
    assert {(pool["kind"], pool["threads"]) for pool in pools} == {("OpenBLAS", 1)}


def test_an_unknown_xla_flag_is_named():
    outcome = check_json(TF_XLA_FLAGS="--no_such_flag")
    assert (outcome.rules, outcome.finding["culprits"]) == (
        ["runtime.bad-variable"],
        ["TF_XLA_FLAGS"],
    )
