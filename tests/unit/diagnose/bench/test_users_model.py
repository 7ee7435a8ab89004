"""The search for a model's best set-up and its advice, on simulated models."""

import itertools
import random
from pathlib import Path

import pytest
from msgspec.structs import replace

from tests.support.in_process import invoke
from tests.support.judging import advice_for, gated, merged, policy_of
from tests.support.machines import BARE, GPU_NODE, with_cpus
from tests.support.model_runs import (
    NETWORK,
    SimulatedPool,
    gains_from_xla_and_batches,
    searched,
    with_onednn,
)
from tests.support.runs import save
from tests.support.snapshots import HEALTHY
from tests.unit.diagnose.bench.cases import CASES
from tfdoctor.base.errors import BadInput
from tfdoctor.collect.saved_files import load_run
from tfdoctor.collect.timing.model_run import ModelTiming
from tfdoctor.collect.timing.runner import Runner
from tfdoctor.diagnose.bench.verdict import judge_bench
from tfdoctor.knowledge.matrix.load import shipped_matrix
from tfdoctor.model.model_figures import advised
from tfdoctor.model.users_model import ModelSpec, file_and_function
from tfdoctor.report.bench_advice import MOST_LINES, advice_screen
from tfdoctor.report.pages import bench_page
from tfdoctor.report.policy import first_policy


def advice(result, rule="bench.model"):
    (finding,) = (finding for finding in advice_for(result) if finding.rule == rule)
    return finding


def screen_of(result):
    return advice_screen(judge_bench(result, shipped_matrix())).plain_text()


def test_the_best_set_up_is_lines_to_paste_with_its_gain_and_memory():
    finding = advice(searched(gains_from_xla_and_batches))
    assert finding.title == "Training: 6.9x as fast with batches of 512 and XLA"
    assert finding.gain == pytest.approx(2 * (512 / 612) / (32 / 132), rel=0.02)
    assert [line.partition("  #")[0] for line in finding.fix.code] == [
        "model.jit_compile = True",
        "model.fit(x, y, batch_size=512)",
    ]
    assert "1,112 MiB" in finding.evidence[0]
    assert "learning rate" in finding.fix.summary


def test_a_change_that_gains_only_at_the_first_batch_is_taken_back():
    def speed(case):
        overhead, each = {"eager": (900, 1), "graph": (100, 1), "xla": (10, 2)}[case.mode]
        return 1e5 * case.size / (overhead + each * case.size)

    best = searched(speed).model.outcomes[0].best
    assert (best.mode, best.size) == ("graph", 512)


@pytest.mark.parametrize("seed", range(10))
def test_it_ends_near_the_best_of_all_combinations_on_a_large_machine(seed):
    chance = random.Random(seed)
    onednn, xla, friction = (chance.uniform(0.7, 1.4) for _ in range(3))

    def speed(case):
        threads = case.intra_op or 64
        work = case.size * (0.05 + 0.95 / threads) + 10 + friction * threads / 4
        by_mode = {"eager": 0.3, "graph": 1, "xla": xla}[case.mode]
        return 1e4 * by_mode * (onednn if case.onednn is False else 1) * case.size / work

    result = searched(speed, with_onednn(with_cpus(BARE, 64)), seed=seed, noise=0.02)
    (outcome,) = result.model.outcomes
    grid = itertools.product(("graph", "xla"), (32, 128, 512), range(1, 65), (None, False))
    fields = ("mode", "size", "intra_op", "onednn")
    best = max(speed(replace(outcome.usual, **dict(zip(fields, own, strict=True)))) for own in grid)
    assert speed(advised(outcome)) >= 0.95 * best


def test_noise_alone_seldom_gives_advice():
    results = (searched(lambda case: 1000, seed=seed, noise=0.08) for seed in range(40))
    assert sum(advice(result).gain is not None for result in results) <= 2


def test_a_setting_with_another_result_is_left_out_and_blames_no_device():
    def numbers(case):
        return [1.0, 3.0 if case.mode == "xla" else 2.0]

    result = searched(gains_from_xla_and_batches, numbers=numbers)
    judged = judge_bench(result, shipped_matrix())
    assert [finding.title for finding in judged.findings] == [
        "Training: 3.5x as fast with batches of 512"
    ]
    assert "its result differs from the default's by 32%" in [own.why for own in judged.unknown]


def test_a_batch_that_runs_out_of_memory_costs_only_the_larger_ones():
    result = searched(lambda case: gains_from_xla_and_batches(case) * (case.size < 512))
    assert "batches of 128" in advice(result).title
    finding = advice(searched(lambda case: 0), "bench.model-unusable")
    assert ("out of memory" in finding.title, "--batch-size" in finding.fix.summary) == (True, True)


def on_a_gpu(overhead):
    def speed(case):
        fixed, each = (overhead, 0.01) if case.device == "GPU:0" else (10, 1)
        return 1e5 * case.size / (fixed + each * case.size) * (0.1 if case.mode == "eager" else 1)

    return searched(speed, GPU_NODE)


def test_the_size_at_which_the_gpu_wins():
    title = advice(on_a_gpu(overhead=300), "bench.gpu-crossover").title
    assert title.endswith("starts to win between batches of 128 and batches of 512")


def test_a_gpu_that_never_wins_is_hidden():
    finding = advice(on_a_gpu(overhead=20_000))
    assert 'os.environ["CUDA_VISIBLE_DEVICES"] = "-1"' in finding.fix.code


def test_a_prefix_that_starts_a_job_gets_no_more_workers():
    result = searched(gains_from_xla_and_batches, with_onednn(BARE), via=["srun"])
    assert all(row.is_default for row in result.measurements)
    assert "run tfdoctor inside the job" in result.unknown[0].why


def test_it_is_saved_whole_and_has_a_page():
    result = judge_bench(searched(gains_from_xla_and_batches), shipped_matrix())
    assert load_run(Path(save("run.json", result))) == result
    assert "Your model, training" in bench_page(result)


def test_the_screen_ranks_by_gain_and_fits_however_much_there_is():
    rows = [row for result in CASES.values() for row in result.measurements if not row.task]
    unique = {row.case: row for row in rows}.values()
    model = searched(gains_from_xla_and_batches)
    lines = screen_of(replace(model, measurements=(*model.measurements, *unique))).splitlines()
    gains = [
        float(word[:-1])
        for line in lines
        if (word := line[:7].strip())[:1].isdigit() and line[0] != " "
    ]
    assert len(lines) <= MOST_LINES
    assert gains == sorted(gains, reverse=True) != []
    assert any(line.startswith("Training: 6.9x") for line in lines)
    assert "more findings" in lines[-1]


def test_what_needs_no_change_takes_one_line():
    rows = [
        row
        for rule in ("threads", "processes", "onednn")
        for row in CASES[f"bench.{rule}"].measurements
    ]
    rows = [replace(row, default_samples=row.samples) for row in rows]
    shown = screen_of(replace(CASES["bench.threads"], measurements=tuple(rows)))
    assert "No clear gain from: threads, processes and oneDNN." in shown


@pytest.mark.parametrize(
    ("floor", "outcome"),
    [
        ("at_least = 2000", None),
        ("at_least = 3000", "policy.unmet"),  # Its best set-up would pass.
        ('at_least = 2000\nmodel = "models/net.keras"\ntask = "Training"', None),
        ('at_least = 1\nmodel = "other.keras"', "policy.unverified"),
        ('at_least = 1\ntask = "inference"', "policy.unverified"),
        ("at_least = 1\nbatch_size = 64", "policy.unverified"),
    ],
)
def test_a_floor_holds_the_model_as_it_is(floor, outcome):
    timings = searched(gains_from_xla_and_batches)
    policy = policy_of(f'[[floors]]\nworkload = "model"\n{floor}')
    rules = [own.rule for own in gated(timings.snapshot, policy=policy, timings=timings)]
    assert [rule for rule in rules if rule.startswith("policy.")] == [outcome] * bool(outcome)


def test_a_first_policy_has_a_floor_for_the_model():
    (floor,) = policy_of(first_policy(searched(gains_from_xla_and_batches))).floors
    assert (floor.model, floor.task, floor.at_least) == ("net.keras", "training", 1700)


def test_a_policy_that_was_only_found_runs_no_code():
    policy_of('[[floors]]\nworkload = "model"\nmodel = "net.py:build"\nat_least = 1')
    outcome = invoke("check")
    assert (outcome.code, "--policy" in outcome.stderr) == (2, True)


def test_a_node_that_is_slow_only_in_the_model_is_named():
    timings = [searched(lambda case, own=own: own) for own in (1000, 1010, 990, 500)]
    (finding,) = merged([own.snapshot for own in timings], timings).findings
    assert finding.title == "n3: slower than its peers on CPU:0, in your model's training"


@pytest.mark.parametrize(
    ("text", "parts"),
    [
        ("net.py:build", ("net.py", "build")),
        (r"C:\work\Net.PY:build", (r"C:\work\Net.PY", "build")),
        (r"C:\work\net.keras", (r"C:\work\net.keras", None)),
        ("runs/12:30", ("runs/12:30", None)),
    ],
)
def test_how_a_model_is_named(text, parts):
    assert file_and_function(text) == parts


@pytest.mark.parametrize("text", ["net.py", "net.py:", "net.py:build()", " "])
def test_a_python_file_needs_its_function(text):
    with pytest.raises(BadInput):
        file_and_function(text)


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["--model", "m.keras", "--input-shape", "None,3"], "not a shape"),
        (["--model", "m.keras", "--input-shape", "0"], "not a shape"),
        (["--batch-size", "8"], "--model"),
        (["--only", "model"], "--model"),
    ],
)
def test_options_that_make_no_sense(arguments, words):
    outcome = invoke("bench", *arguments)
    assert (outcome.code, words in outcome.stderr) == (2, True)


def test_a_model_without_targets_is_given_none():
    result = searched(gains_from_xla_and_batches, has_targets=False)
    assert advice(result).fix.code[-1] == "model.fit(x, batch_size=512)"


def test_a_search_that_tried_nothing_gives_no_verdict():
    result = searched(lambda case: 1000)
    (outcome,) = result.model.outcomes
    model = replace(result.model, outcomes=(replace(outcome, tried=()),))
    assert "time ran out" in advice(replace(result, model=model)).title


def test_a_program_is_never_overwritten_by_a_result():
    Path("other.py").write_text("pass")
    assert invoke("bench", "--output", "other.py").code == 2


def test_a_hiccup_while_calibrating_does_not_leave_the_samples_short():
    class SlowToStart(SimulatedPool):
        def sample(self, key, calls):
            self.samples += 1
            hiccup = 0.02 if self.samples == 1 else 0
            return {"seconds": hiccup + 0.002 + calls * 0.001, "work": calls}

    pool = SlowToStart(lambda case: 1, lambda case: [1.0], NETWORK, None, 0)
    pool.runner = runner = Runner(pool, 0.1, has_several_devices=False)
    timing = ModelTiming(ModelSpec("net.keras"), runner, HEALTHY, "usual")
    timing.run((), is_searched=False, advance=lambda *_: None)
    assert runner.measurements()[0].value == pytest.approx(1000, rel=0.03)
