"""What is read from the user's source, and the advice that follows from it."""

from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from tests.support.judging import verdict_on
from tests.support.traces import trace_of
from tfdoctor.collect.watch.placement import file_of_rank, read_rank, read_request
from tfdoctor.collect.watch.sources import Sources
from tfdoctor.model.job_use import Rank
from tfdoctor.model.trace import Spot

IN_FUNCTIONS = """
def loss_of(x):
    return tf.reduce_sum(model(x))  # here
def step(x):
    with tf.GradientTape() as tape:
        loss = loss_of(x)
    optimizer.apply_gradients(zip(tape.gradient(loss, weights), weights))
def train():
    for x in batches:
        step(x)
"""
IN_A_LOOP = """
for x in batches:
    x = np.array(x)
    with tf.GradientTape() as tape:
        loss = model(x)  # here
    gradients = tape.gradient(loss, weights)  # here
    optimizer.apply_gradients(zip(gradients, weights))
    print(loss.numpy())
"""
AN_EPISODE = """
while True:
    with tf.GradientTape() as tape:
        for _ in range(200):
            state = tf.constant(state)
            odds, value = policy(state)  # here
            state = env.step(np.random.choice(2, p=odds))
    gradients = tape.gradient(value, weights)  # here
"""


def marked_lines(source, name="Cell In[1]"):
    numbers = [number for number, line in enumerate(source.splitlines(), 1) if "# here" in line]
    return {f"{name}:{own}": Sources().line(f"{name}:{own}", {name: source}) for own in numbers}


@pytest.mark.parametrize(
    ("source", "words", "code"),
    [
        (IN_FUNCTIONS, "Compile `step`", "step = tf.function(step)"),
        (IN_A_LOOP, "lines 4 to 7", "step = tf.function(step)"),
        (
            AN_EPISODE,
            "`env.step` and `np.random.choice`",
            "compiled = tf.function(policy, reduce_retracing=True)",
        ),
        (
            AN_EPISODE,
            "Run the loop outside the tape",
            "compiled = tf.function(policy, reduce_retracing=True)",
        ),
        ("while x.shape:\n    y = x + x  # here", "the whole loop", "@tf.function"),
        ("x = tfp.optimizer.bfgs_minimize(f)  # here", "search", "tfp.optimizer.bfgs_minimize("),
        ("%time x = 1\nx = tfp.mcmc.sample_chain(9)  # here", "sampler", "tfp.mcmc.sample_chain("),
    ],
)
def test_advice_for_eager_code_fits_that_code(source, words, code):
    lines = marked_lines(source)
    trace = trace_of(*(Spot("eager", location, 30) for location in lines))
    fix = verdict_on(replace(trace, source_lines=lines)).findings[0].fix
    assert words in fix.summary
    assert code in fix.code[0]


@pytest.mark.parametrize(
    ("test", "is_a_wait"),
    [
        ("not done", True),
        ("not request.Test()", True),
        ("simulation.advance()", False),
        ("time.time() < end", False),
    ],
)
def test_an_empty_loop_is_a_wait_unless_its_test_is_the_work(test, is_a_wait):
    (line,) = marked_lines(f"while {test}:\n    pass  # here").values()
    assert line.is_busy_wait is is_a_wait


@pytest.mark.parametrize("location", ["gone.py:3", "<string>:1", "bad.py:1", "bad.py:None"])
def test_a_source_that_cannot_be_read_is_only_unknown(location):
    Path("bad.py").write_bytes(b"print 'a\xff\0'")
    assert Sources().line(location, {}) is None


@given(st.from_regex(r"[a-z]{0,2}[0-9._-]{0,6}[a-z]?\.json", fullmatch=True), st.integers(2, 13))
def test_no_two_ranks_write_the_same_file(name, count):
    assert len({file_of_rank(Path(name), Rank(own, count, "n")) for own in range(count)}) == count


@pytest.mark.parametrize(
    ("name", "own"),
    [("t.json", "t.rank3.json"), ("t-3-98765.json", None), ("rank3/t.json", None), ("-", None)],
)
def test_a_name_that_is_already_the_ranks_own_is_kept(name, own):
    assert file_of_rank(Path(name), Rank(3, 4, "n")) == Path(own or name)


def test_a_batch_script_is_no_rank_and_mpis_numbers_outrank_slurms():
    batch = {"SLURM_JOB_ID": "5", "SLURM_PROCID": "0", "SLURM_NTASKS": "4"}
    assert read_rank(batch) is None
    mpi = {"OMPI_COMM_WORLD_RANK": "3", "OMPI_COMM_WORLD_SIZE": "4", "SLURM_STEP_NUM_TASKS": "2"}
    assert read_rank(batch | mpi).number == 3


@given(
    st.dictionaries(
        st.sampled_from(
            ["SLURM_CPUS_ON_NODE", "SLURM_TASKS_PER_NODE", "SLURM_NTASKS", "SLURM_GPUS"]
        ),
        st.text("0123(x),:; "),
    )
)
def test_junk_in_slurms_variables_gives_no_request_or_a_sound_one(variables):
    request = read_request({"SLURM_JOB_ID": "1", **variables})
    assert request is None or (
        min(request.cpus, request.tasks) >= 1 and ";" not in request.gpu_option
    )


def test_a_training_step_inside_an_if_can_be_compiled():
    source = """
for frame in frames:
    state = env.step(action)
    if frame % 4 == 0:
        batch = np.array(memory)
        with tf.GradientTape() as tape:
            loss = model(batch)
        optimizer.apply(tape.gradient(loss, weights), weights)
"""
    assert Sources().line("Cell In[1]:8", {"Cell In[1]": source}).lines == (6, 8)


def test_counters_and_a_buffer_stay_outside_what_is_compiled():
    source = """
for turn in turns:
    state = env.step(action)
    length += 1
    value = critic(state)
    logp = log_probability(action)
    buffer.store(state, value, logp)
"""
    line = Sources().line("Cell In[1]:5", {"Cell In[1]": source})
    assert (line.lines, "`buffer.store`" in line.obstacles) == ((5, 6), True)
