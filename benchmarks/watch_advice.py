"""Applies the advice of `watch` to each slow script, and times it before and after.

    python benchmarks/watch_advice.py --python ENV/bin/python

Times are without the imports. The exit code is 1 unless every script gets faster.
"""

import argparse
import os
import re
import sys
import tempfile
import textwrap
from collections.abc import Callable
from pathlib import Path

from check_speed import run

Edit = Callable[[str], str]

SLOW_SCRIPTS = Path(__file__).parents[1] / "tests" / "slow_scripts"
START, STOP = (
    "import time; started = time.perf_counter()\n",
    "print(time.perf_counter() - started)\n",
)
SIGNATURE = "[tf.TensorSpec((None, 16)), *[tf.TensorSpec([None], tf.int64)] * 2]"
# Fifty graphs as one, whose parts have no edges between them.
JOINED_GRAPHS = """
sizes = range(20, 70)
for _ in range(4):
    starts = np.cumsum([0, *sizes])
    parts = [start + rng.integers(n, size=(2, 3 * n)) for start, n in zip(starts, sizes)]
    nodes = tf.constant(rng.normal(size=(starts[-1], 16)), tf.float32)
    energy = propagate(nodes, tf.constant(np.hstack(parts)))
"""


def swap(old: str, new: str) -> Edit:
    def edit(text: str) -> str:
        edited, count = re.subn(old, new, text, count=1, flags=re.DOTALL)
        if not count:
            sys.exit(f"The script no longer has {old!r}.")
        return edited

    return edit


def in_processes(text: str) -> str:
    start, end = text.index("def simulate"), text.index("hidden =")
    task = "def task(drift):\n    random.seed(drift)\n    return simulate(drift)\n"
    pool = f"pool = multiprocessing.get_context('spawn').Pool({os.cpu_count()})\n"
    rest = text[end:].replace("[simulate(d) for d in drifts]", "pool.map(task, drifts, 1)")
    guarded = textwrap.indent(text[:start] + pool + rest, "    ")
    head = "import multiprocessing, random\n"
    return f"{head}{text[start:end]}{task}if __name__ == '__main__':\n{guarded}"


XLA = "tf.function(jit_compile=True)"
ADVICE: list[tuple[str, str, Edit]] = [
    ("eager_mcmc", "XLA", swap(r"(tfp.mcmc.sample_chain.*?seed=1\))", rf"{XLA}(lambda: \1)()")),
    (
        "graph_sizes",
        "a signature",
        swap("@tf.function", f"@tf.function(input_signature={SIGNATURE})"),
    ),
    ("small_ops", "batching", swap(r"\nfor size in .*?edges\)\n(?=print)", JOINED_GRAPHS)),
    ("online_simulator", "processes", in_processes),
    (
        "slow_input",
        "parallel reads",
        swap(r"\[256\]\)\n\)", "[256]), num_parallel_calls=16).prefetch(tf.data.AUTOTUNE)"),
    ),
    (
        "one_at_a_time",
        "one call",
        swap(r"moves = .*?\n", "moves = list(network.predict_on_batch(positions).argmax(1))\n"),
    ),
    ("double_precision", "float32", swap(r"1024\)\)\)", "1024)), tf.float32)")),
    ("double_precision", "XLA", swap("@tf.function", f"@{XLA}")),
]


def working_seconds(python: str, text: str) -> float:
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "script.py").write_text(text)
        return float(run([python, str(Path(folder, "script.py"))]).stdout.split()[-1])


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=Path, nargs="?", default=SLOW_SCRIPTS)
    parser.add_argument("--python", default=sys.executable, type=os.path.abspath)
    options, gains = parser.parse_args(), []
    for name, advice, edit in ADVICE:
        text = (options.folder / f"{name}.py").read_text()
        imports = list(re.finditer(r"(?m)^import .*\n", text))[-1].end()
        timed = text[:imports] + START + text[imports:] + STOP
        before, after = (working_seconds(options.python, script) for script in (timed, edit(timed)))
        gains.append(before / after)
        print(
            f"{name:<18}{advice:<16}{before:6.1f} s ->{after:6.1f} s  {gains[-1]:.1f}x", flush=True
        )
    return int(min(gains) <= 1)


if __name__ == "__main__":
    sys.exit(main())
