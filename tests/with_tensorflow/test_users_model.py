"""`bench --model` on real models. No test asserts a speed."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.program import doctor

# Another environment's Python may be named, to try these on another TensorFlow.
PYTHON = os.environ.get("TFDOCTOR_TEST_PYTHON", sys.executable)
MODELS = Path(__file__).parents[1] / "bench_models.py"
OWN_LAYER = """
import tensorflow as tf
class Double(tf.keras.layers.Layer):
    def call(self, x):
        return 2 * x
"""
SAVING = """
import sys, tensorflow as tf
from own_layer import Double
keras, layers = tf.keras, tf.keras.layers
def small(*stack, shape=(4,), **options):
    return keras.Sequential([keras.Input(shape, **options), *stack, layers.Dense(3)])
def export(name, function, shape, dtype=tf.float32):
    module = tf.Module()
    module.run = tf.function(function, input_signature=[tf.TensorSpec(shape, dtype, "x")])
    tf.saved_model.save(module, name, signatures=module.run)
model = small(layers.Dense(8), layers.BatchNormalization())
model.compile("adam", "sparse_categorical_crossentropy")
model.save("plain.keras")
model.save("plain.h5")
model.save_weights("only.weights.h5")
model.export("exported")
tokens = small(layers.Embedding(50, 4), layers.GlobalAveragePooling1D(), shape=(None,))
tokens.save("tokens.keras")
for suffix in ("keras", "h5"):
    marks = layers.Lambda(lambda x: (open("ran", "w").close(), x)[1], output_shape=(4,))
    small(marks).save(f"lambda.{suffix}")
    small(Double()).save(f"custom.{suffix}")
export("writes", lambda x: (tf.io.write_file("ran", "!"), x + 1)[1], (None, 2))
export("integers", lambda x: tf.gather(tf.range(9.0), x), (None, 2), tf.int32)
export("strings", lambda x: tf.strings.length(x), (None,), tf.string)
"""
FUNCTIONS = """
import numpy as np, tensorflow as tf
keras = tf.keras

def two_inputs():
    inputs = {"a": keras.Input((3,), name="a"), "b": keras.Input((2,), name="b")}
    joined = keras.layers.Concatenate()([inputs["a"], inputs["b"]])
    model = keras.Model(inputs, [keras.layers.Dense(4)(joined), keras.layers.Dense(1)(joined)])
    model.compile("sgd", ["sparse_categorical_crossentropy", "mse"])
    return model

class Subclassed(keras.Model):
    def __init__(self):
        super().__init__()
        self.dense = keras.layers.Dense(2)
    def call(self, x):
        return self.dense(x)

def with_examples():
    return Subclassed(), np.random.rand(10, 3)

def with_a_dataset():
    rows = tf.data.Dataset.from_tensor_slices((np.ones((9, 3)), np.ones((9, 2))))
    return Subclassed(), rows.batch(4)

def without_examples():
    return Subclassed()

def draws_in_python():
    return lambda: tf.reduce_sum(tf.constant(np.random.rand(1)))

def one_chain_only():
    return lambda x: -tf.reduce_sum(x**2), tf.zeros(3)

def too_large():
    model = keras.Sequential([keras.Input((4,)), keras.layers.Dense(1)])
    model.train_step = lambda data: {"loss": tf.reduce_max(tf.random.uniform((1 << 22, 1 << 22)))}
    return model

def raises():
    raise KeyError("width")

def returns_a_number():
    return 3
"""


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("models")
    for name, text in {"own_layer": OWN_LAYER, "saving": SAVING, "functions": FUNCTIONS}.items():
        (folder / f"{name}.py").write_text(text)
    subprocess.run([PYTHON, "-B", "saving.py"], cwd=folder, check=True, capture_output=True)
    (folder / "ran").unlink(missing_ok=True)
    (folder / "text.keras").write_text("This is no model.")
    return folder


def benched(folder, model, *options):
    arguments = ("--quick", "--python", PYTHON, "--format", "json", "--model", model, *options)
    return doctor("bench", *arguments, cwd=folder)


def cases_of(result, *fields):
    return {tuple(row[name] for name in fields) for row in result["measurements"]}


def slow(*values):
    return pytest.param(*values, marks=pytest.mark.slow)


def test_a_keras_file_is_timed_and_checked_and_its_advice_runs(folder):
    before = sorted(folder.rglob("*"))
    outcome = benched(folder, "plain.keras")
    result = outcome.json
    assert (outcome.code, result["failures"], sorted(folder.rglob("*"))) == (0, [], before)
    assert cases_of(result, "task", "mode") == {
        (task, mode) for task in ("training", "inference") for mode in ("eager", "graph", "xla")
    }
    assert [own["check"] for own in result["model"]["outcomes"]] == ["exact", "exact"]
    assert all(row["numbers"] for row in result["measurements"])
    script = [
        "import numpy as np, tensorflow as tf",
        "model = tf.keras.models.load_model('plain.keras')",
        "x, y = np.ones((600, 4)), np.ones(600)",
        *(
            line
            for own in result["findings"]
            if own["rule"] == "bench.model"
            for line in own["fix"]["code"]
        ),
    ]
    assert "batch_size" in script[-1]
    subprocess.run([PYTHON, "-c", "\n".join(script)], cwd=folder, check=True, capture_output=True)


@pytest.mark.parametrize(
    ("model", "words", "option"),
    [
        ("lambda.h5", "Lambda", "--allow-code"),
        ("writes", "WriteFile", "--allow-code"),
        slow("lambda.keras", "Lambda", "--allow-code"),
        slow("custom.keras", "Double", "--custom-objects"),
        slow("custom.h5", "Double", "--custom-objects"),
        slow("tokens.keras", "[None]", "--input-shape"),
        slow("strings", "string", "FILE.py:FUNCTION"),
        slow("only.weights.h5", "only its weights", "--model"),
        slow("text.keras", "neither", "--model"),
        slow("absent.keras", "absent.keras", "--model"),
        slow("functions.py:without_examples", "inputs", "(model, inputs)"),
        slow("functions.py:raises", "KeyError", "tfdoctor check"),
        slow("functions.py:returns_a_number", "returned int", "--model"),
        slow("functions.py:absent", "no function", "--model"),
    ],
)
def test_what_cannot_be_timed_names_its_cause_and_its_cure(folder, model, words, option):
    outcome = benched(folder, model)
    (finding,) = (own for own in outcome.json["findings"] if own["severity"] == "error")
    assert (outcome.code, finding["rule"]) == (1, "bench.model-unusable")
    assert words in " ".join(finding["evidence"])
    assert option in finding["fix"]["summary"]
    assert not (folder / "ran").exists()


@pytest.mark.slow
@pytest.mark.parametrize(
    ("model", "options", "tasks"),
    [
        ("plain.h5", [], 2),
        ("exported", [], 1),
        ("lambda.keras", ["--allow-code"], 2),
        ("custom.keras", ["--custom-objects", "own_layer.py"], 2),
        ("custom.h5", ["--custom-objects", "own_layer.py"], 2),
        ("tokens.keras", ["--input-shape", "12", "--batch-size", "10"], 2),
        ("integers", ["--integers-below", "9"], 1),
        ("functions.py:two_inputs", [], 2),
        ("functions.py:with_examples", [], 2),
        ("functions.py:with_a_dataset", [], 2),
    ],
)
def test_each_kind_of_model_and_each_cure(folder, model, options, tasks):
    outcome = benched(folder, model, *options)
    (folder / "ran").unlink(missing_ok=True)
    assert (outcome.code, outcome.json["failures"]) == (0, [])
    assert len(outcome.json["model"]["outcomes"]) == tasks


@pytest.mark.slow
def test_compiling_that_freezes_a_steps_python_is_no_gain(folder):
    result = benched(folder, "functions.py:draws_in_python").json
    assert cases_of(result, "mode") == {("eager",)}
    assert all("differs" in own["failure"]["message"] for own in result["failures"])


@pytest.mark.slow
def test_a_log_probability_without_chains_is_still_sampled(folder):
    result = benched(folder, "functions.py:one_chain_only").json
    assert {("HMC", "xla", 1)} <= cases_of(result, "task", "mode", "chains")
    assert "one value for each chain" in result["failures"][0]["failure"]["message"]


@pytest.mark.slow
def test_a_task_that_runs_out_of_memory_costs_no_other_case(folder):
    outcome = benched(folder, "functions.py:too_large", "--only", "dispatch")
    (finding,) = (own for own in outcome.json["findings"] if own["severity"] == "error")
    assert "--batch-size" in finding["fix"]["summary"]
    assert cases_of(outcome.json, "workload", "task") == {
        ("dispatch", None),
        ("model", "inference"),
    }


@pytest.mark.slow
def test_a_whole_search_and_a_floor(tmp_path):
    model = f"{MODELS}:graph_network"
    assert doctor("bench", "--python", PYTHON, "--model", model, "--output", "run.json").code == 0
    assert "computed the same numbers" in doctor("compare", "run.json", "run.json").words
    doctor("policy", "--snapshot", "run.json", "--output", "floors.toml")
    text = Path("floors.toml").read_text()
    Path("floors.toml").write_text(text.replace("at_least = ", "at_least = 1000"))
    outcome = doctor("check", "--python", PYTHON, "--policy", "floors.toml")
    assert (outcome.code, " reached " in outcome.words) == (1, True)
    assert "examples/s in step of" in outcome.words


IN_ANOTHER_PRECISION = """
import tensorflow as tf
from tfdoctor.in_target.worker.users_model.keras_models import with_policy
model = with_policy(tf, tf.keras.models.load_model("plain.keras"), "mixed_bfloat16")
print(model.inputs[0].shape[1], model.layers[0].compute_dtype)
"""


def test_a_saved_sequential_keeps_its_inputs_in_another_precision(folder):
    """Only some CPUs are offered one, so `bench` alone would not always try it."""
    command = [sys.executable, "-c", IN_ANOTHER_PRECISION]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    assert done.stdout.split() == ["4", "bfloat16"], done.stderr
