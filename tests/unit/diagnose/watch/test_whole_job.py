"""Growth, ranks, the request and storage, on traces of jobs that cannot be had here."""

import random

import msgspec
import pytest
from msgspec.structs import replace

from tests.support.judging import verdict_on
from tests.support.traces import as_ranks, judged, trace_of, with_memory, with_ops
from tests.unit.diagnose.watch.cases import AWAITS_RANKS, CASES, CAUSES, LARGE_OPS, SIMULATOR
from tfdoctor.base.errors import BadInput
from tfdoctor.diagnose.watch.joining import joined
from tfdoctor.model.job_use import GpuUse, Rank, Reads, Request
from tfdoctor.model.ops import Stage
from tfdoctor.model.source import SourceLine
from tfdoctor.model.standstill import Standstill, StillThread
from tfdoctor.model.trace import Spot, Trace
from tfdoctor.report.pages import watch_page
from tfdoctor.report.watch import watch_screen

FOUR_GPUS = tuple(GpuUse(index, "A100", 95 * (index == 2), 39000, 40960) for index in range(4))
ON_A_GPU = {"gpu": (True, True), "gpu_percent": 95}


def rules(trace):
    return [finding.rule for finding in verdict_on(trace).findings]


def finding_of(rule, trace):
    (finding,) = (own for own in verdict_on(trace).findings if own.rule == rule)
    return finding


def shown(trace):
    return " ".join(watch_screen(verdict_on(trace)).plain_text().split())


def test_growth_has_its_rate_and_the_time_that_is_left():
    finding = finding_of("run.memory-growth", CASES["run.memory-growth"])
    assert finding.title.endswith("50.0 MiB a second")
    assert "9 minutes later" in finding.evidence[1]  # 28,200 MiB are left.


@pytest.mark.parametrize("seed", range(20))
def test_noise_neither_hides_a_leak_nor_makes_one(seed):
    noise = random.Random(seed)
    shapes = {
        "leak": lambda step: 5 * step,
        "stairs": lambda step: 150 * (step // 20),
        "flat": lambda step: 0,
        "cache": lambda step: 10 * min(step, 70),
        "slowly filling cache": lambda step: 800 * (1 - 0.96**step),
        "waves": lambda step: 20 * (step % 30),
        "late second phase": lambda step: 900 * (step > 100),
    }
    for name, shape in shapes.items():
        sizes = [1000 + shape(step) + noise.choice([0, 0, 20, 200]) for step in range(120)]
        found = rules(with_memory(trace_of(LARGE_OPS), sizes))
        assert found == (["run.memory-growth"] if name in ("leak", "stairs") else []), name


@pytest.mark.parametrize(
    ("status", "order"),
    [
        (None, ["run.memory-growth", "run.memory-pressure"]),
        (-9, ["run.memory-pressure", "run.memory-growth"]),
    ],
)
def test_a_leak_that_fills_the_memory_is_one_finding(status, order):
    trace = with_memory(trace_of(LARGE_OPS, status=status), range(1000, 32000, 500))
    (finding,) = verdict_on(trace).findings
    assert [finding.rule, *(effect.rule for effect in finding.effects)] == order


@pytest.mark.parametrize("ending", [[0], [1500], [1700, 1450], [1700, 900, 900]])
def test_what_is_freed_on_the_way_out_hides_no_leak(ending):
    trace = with_memory(trace_of(LARGE_OPS), [*range(1000, 1800, 20), *ending])
    assert rules(trace) == ["run.memory-growth"]


def test_a_leak_is_not_laid_at_a_line_that_sleeps():
    sleeps = Spot("waiting", "train.py:11", 9, grown_mib=700)
    keeps = replace(LARGE_OPS, location="train.py:10", grown_mib=100)
    trace = with_memory(trace_of(sleeps, keeps), range(1000, 1800, 20))
    trace = replace(trace, source_lines={"train.py:11": SourceLine(calls=("time.sleep",))})
    assert finding_of("run.memory-growth", trace).location == "train.py:10"


def test_retracing_comes_before_the_leak_that_it_makes():
    traces = replace(CAUSES["run.retracing"], grown_mib=800)
    other = replace(LARGE_OPS, location="train.py:99", seconds=traces.seconds / 4)
    trace = with_memory(trace_of(traces, other), range(1000, 1800, 20))
    assert rules(trace) == ["run.retracing", "run.memory-growth"]


def request_lines(trace, **request):
    trace = replace(trace, request=Request(**{"cpus": 16, "tasks": 1, "nodes": 1, **request}))
    found = [own for own in verdict_on(trace).findings if own.rule == "run.over-requested"]
    return [line.removeprefix("#SBATCH ") for own in found for line in own.fix.commands]


@pytest.mark.parametrize(
    ("readings", "request_", "lines"),
    [
        ({"cores": 15}, {"memory_mib": 2000}, []),
        ({"cores": 3.1}, {"memory_mib": 64000}, ["--cpus-per-task=4", "--mem=1536M"]),
        ({"cores": 1}, {"tasks": 16}, ["--ntasks=1", "--cpus-per-task=1"]),
        ({"cores": 4, "processes": 5}, {"tasks": 4}, ["--cpus-per-task=1"]),
        # With fewer CPUs, the same memory for each would be too little.
        (
            {"cores": 1, "memory_mib": 14000},
            {"memory_mib": 16000, "is_memory_per_cpu": True},
            ["--cpus-per-task=1", "--mem-per-cpu=16000M"],
        ),
        ({"cores": 1, "status": 1}, {}, []),
        ({"cores": 1}, {"nodes": 2}, []),
    ],
)
def test_the_corrected_request(readings, request_, lines):
    assert request_lines(trace_of(LARGE_OPS, **readings), **request_) == lines


def test_each_gpu_is_shown_and_set_against_the_request():
    trace = replace(trace_of(LARGE_OPS, cores=15, **ON_A_GPU), gpus=FOUR_GPUS)
    assert finding_of("run.gpu-idle", trace).title == "3 of 4 GPUs did nothing"
    assert "2 A100 95% busy, with 38 GiB of 40 GiB taken" in shown(trace)
    assert request_lines(trace, gpus=4) == ["--gres=gpu:1"]
    assert request_lines(trace, gpus=4, gpu_option="--gpus=a100:") == ["--gpus=a100:1"]
    assert request_lines(replace(trace, gpus=()), gpus=4) == []  # Not read is not idle.


def test_a_leak_is_not_told_to_ask_for_less_memory():
    assert request_lines(CASES["run.memory-growth"], cpus=1, memory_mib=32000) == []


def test_float64_is_why_a_gpu_is_busy():
    (finding,) = judged(CAUSES["run.float64"], **ON_A_GPU).findings
    assert (finding.rule, finding.severity) == ("run.float64", "warning")


def test_the_slow_rank_is_named_with_its_node_and_its_line():
    waiting, slow = trace_of(AWAITS_RANKS, LARGE_OPS), trace_of(SIMULATOR, LARGE_OPS)
    job = as_ranks(waiting, waiting, slow, waiting, nodes=["a", "a", "b", "b"])
    finding = finding_of("run.slow-rank", job)
    assert (finding.title, finding.location) == ("Rank 2, on b, holds the job up", "train.py:4")
    assert finding_of("run.python-bound", job).title.startswith("Rank 2: ")
    assert rules(as_ranks(slow, slow)) == ["run.python-bound"]


def test_a_slow_rank_shows_where_the_others_spin_in_their_steps():
    spinning = trace_of(replace(LARGE_OPS, seconds=120))
    job = as_ranks(spinning, trace_of(CAUSES["run.input-bound"], LARGE_OPS))
    assert finding_of("run.slow-rank", job).culprits == ("rank 1",)


def test_the_rank_that_is_missing_from_a_collective():
    thread = StillThread(7, "main", "collective", "train.py:9", is_users=True)
    hung = replace(trace_of(AWAITS_RANKS, status=None), standstill=Standstill(40, (thread,)))
    finding = finding_of("run.stalled", as_ranks(hung, trace_of(LARGE_OPS), hung))
    assert finding.title.endswith("which rank 1 has not joined")
    assert finding.evidence == (
        "Rank 1: has exited with status 0.",
        "Ranks 0, 2: waits for other ranks at train.py:9.",
    )


def test_ranks_that_share_one_gpu_leave_the_others_idle():
    rank = replace(trace_of(LARGE_OPS, **ON_A_GPU), gpus=FOUR_GPUS)
    finding = finding_of("run.gpu-idle", as_ranks(rank, rank))
    assert finding.evidence == ("Idle: GPU 0 of n1, GPU 1 of n1 and GPU 3 of n1.",)


def test_a_request_is_judged_only_from_all_ranks_and_their_memory_adds_up():
    rank = replace(trace_of(LARGE_OPS, memory_mib=3000), request=Request(16, 2, 1, 64000))
    lines = finding_of("run.over-requested", as_ranks(rank, rank)).fix.commands
    assert lines == ("#SBATCH --cpus-per-task=1", "#SBATCH --mem=7680M")
    part = as_ranks(rank, rank, count=4)
    assert (rules(part), "ranks 2-3 (no trace was given)" in shown(part)) == ([], True)


def test_a_saved_report_on_ranks_is_judged_the_same_again():
    report = verdict_on(CASES["run.slow-rank"])
    assert verdict_on(msgspec.convert(msgspec.to_builtins(report), Trace)) == report


@pytest.mark.parametrize(
    ("other", "words"),
    [(None, "not of a rank"), (Rank(0, 2, "n"), "both of rank 0"), (Rank(1, 3, "n"), "different")],
)
def test_traces_that_are_not_of_one_job_are_refused(other, words):
    trace = trace_of(LARGE_OPS)
    with pytest.raises(BadInput, match=words):
        joined({"a": replace(trace, rank=Rank(0, 2, "n")), "b": replace(trace, rank=other)})


@pytest.mark.parametrize(
    ("reads", "cores", "ending", "command"),
    [
        (Reads("/p/my data", 150, 40, "lustre"), 0.1, "network file system", "tar -cf '/p/my data"),
        (Reads("/p/data", 2, 9e6, "nfs4"), 0.1, "files on a network file system", "cp -r /p/data"),
        (Reads("/data", 150, 40, "ext4"), 0.1, "many small files", ""),
        (Reads("/data", 2, 9e6, "ext4"), 0.1, "its input", ""),
        (Reads("/p/data", 150, 40, "lustre"), 1, "its input", ""),  # It is decoding.
    ],
)
def test_storage(reads, cores, ending, command):
    trace = replace(trace_of(CAUSES["run.input-bound"], cores=cores), reads=reads)
    finding = finding_of("run.input-bound", trace)
    assert finding.title.endswith(ending)
    assert "".join(finding.fix.commands[:1]).startswith(command)


def test_another_framework_is_said_not_to_be_judged():
    trace = replace(trace_of(SIMULATOR, tensorflow=None), framework="PyTorch")
    assert rules(trace) == []
    assert shown(trace).endswith("It ran PyTorch and not TensorFlow, so its code was not judged.")


def test_compiled_code_gets_no_all_clear_until_its_ops_are_seen():
    assert shown(trace_of(LARGE_OPS)).endswith("tfdoctor watch --ops -- python '<b>.py'")
    assert "--ops" not in shown(CASES["run.costly-op"])


def test_tracing_that_is_paid_once_names_its_function():
    assert "`update`" in finding_of("run.traced-once", CASES["run.traced-once"]).title
    one_long_call = trace_of(Spot("tracing", "a:1", 2, traces=1), Spot("first call", "a:1", 90))
    assert rules(one_long_call) == []


@pytest.mark.parametrize(("gflops", "words"), [(700, "Only less arithmetic"), (50, "tune")])
def test_products_near_the_peak_leave_only_other_hardware(gflops, words):
    trace = with_ops(trace_of(LARGE_OPS), {"MatMul": 1}, product_gflops=gflops, peak_gflops=1000)
    assert words in finding_of("run.costly-op", trace).fix.summary


def test_a_serial_map_inside_a_compiled_step_is_named():
    profile = {"input_share": 0.8, "stages": (Stage("Batch::Map", 0.8),)}
    trace = with_ops(trace_of(LARGE_OPS), {"DecodeJpeg": 1}, **profile)
    assert "num_parallel_calls" in finding_of("run.costly-op", trace).fix.code[0]


@pytest.mark.parametrize("rule", CASES)
def test_the_page_shows_every_trace_and_its_text_stays_text(rule):
    page = watch_page(verdict_on(CASES[rule]))
    assert "<b>" not in page
    assert ("Time by layer" in page, ">Ranks<" in page) == ("costly" in rule, "rank" in rule)


@pytest.mark.parametrize(("percent", "found"), [(None, False), (0, True)])
def test_a_long_wait_for_a_gpu_is_a_stall_only_if_that_is_seen_to_be_idle(percent, found):
    thread = StillThread(7, "main", "tensorflow", "train.py:9", is_users=True)
    trace = trace_of(LARGE_OPS, status=None, gpu=(True, True), gpu_percent=percent)
    assert ("run.stalled" in rules(replace(trace, standstill=Standstill(40, (thread,))))) is found


def test_a_leak_is_found_where_the_later_readings_are_far_apart():
    sizes = [49, 49, 59, 75, 89, 89, 89, 89, 106, 119, 129, 129, 129, 129, 169, 210, 250, 290]
    trace = with_memory(trace_of(LARGE_OPS), sizes)
    timeline = (
        replace(own, seconds=2.5 if own.memory_mib > 129 else 0.4) for own in trace.timeline
    )
    assert rules(replace(trace, timeline=tuple(timeline))) == ["run.memory-growth"]
