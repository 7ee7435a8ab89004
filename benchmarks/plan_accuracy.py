"""Follows `plan` on other people's requirements files.

FOLDER/index.json lists them, each with its `folder`, `file` and `python`. A plan is right if it
installs as printed and then trains a step. A refusal is right if pip's own dry run fails too.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from uv import find_uv_bin

from tests.environments.building import find_python, run
from tfdoctor.collect.requirement_files import read_requirement_files

STEP = (
    "import numpy, tensorflow as tf; model = tf.keras.Sequential([tf.keras.layers.Dense(1)]); "
    "model.compile('sgd', 'mse'); model.fit(numpy.ones((4, 2)), numpy.ones((4, 1)), verbose=0)"
)
LIMIT_SECONDS = 600


def failure_of(command, **options):
    """Its last words, or None if it passes."""
    try:
        done = subprocess.run(
            command, capture_output=True, text=True, timeout=LIMIT_SECONDS, **options
        )
    except subprocess.TimeoutExpired:
        return "it ran out of time"
    return " ".join(done.stderr.split())[-300:] if done.returncode else None


def pips_dry_run(file, python, scratch):
    """pip reads only its own format, so it is given the lines of the others."""
    run(python, "-m", "venv", scratch / "pip")
    pip = [scratch / "pip" / "bin" / "python", "-m", "pip", "install"]
    run(*pip, "--upgrade", "pip")
    wanted = ["-r", file]
    if file.suffix != ".txt":
        wishes = read_requirement_files([file])[0].packages
        wanted = [str(wish.requirement) for wish in wishes if not wish.is_condas_name]
    return failure_of([*pip, "--dry-run", *wanted])


def verdict_on(file, python, scratch):
    """Whether it is right, and in what way."""
    environment = scratch / "env"
    run(find_uv_bin(), "venv", "--python", python, environment)
    path = os.pathsep.join([os.path.dirname(find_uv_bin()), os.defpath])
    variables = {**os.environ, "PATH": path}
    doctor = [sys.executable, "-m", "tfdoctor", "plan", "--format", "json"]
    start = time.monotonic()
    done = subprocess.run(
        [*doctor, "-r", file, "--python", environment],
        capture_output=True,
        text=True,
        env=variables,
    )
    if not done.stdout:
        return False, f"no answer: {done.stderr.strip()}"
    plan = json.loads(done.stdout)
    said = [f"{time.monotonic() - start:.0f} s"]
    said += [f"{finding['title']} ({finding['fix']['summary']})" for finding in plan["findings"]]
    if not plan["requirements"]:
        refusal = pips_dry_run(file, python, scratch)
        return refusal is not None, "\n  ".join(["refused", *said, f"pip: {refusal or 'passes'}"])
    failure = failure_of(["sh", "-ec", "\n".join(plan["commands"])], env=variables)
    failure = failure or failure_of([environment / "bin" / "python", "-c", STEP])
    kind = "resolved" if plan["is_resolved"] else "not resolved in full"
    return not failure, "\n  ".join(
        [f"{kind}, {plan['requirements'][0]}", *said, failure or "trains"]
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("starts", nargs="*", default=[""], help="only folders that start so")
    options = parser.parse_args()
    cases = json.loads((options.folder / "index.json").read_text())
    cases = [case for case in cases if case["folder"].startswith(tuple(options.starts))]
    right = 0
    for case in cases:
        file = options.folder.absolute() / case["folder"] / case["file"]
        with tempfile.TemporaryDirectory() as scratch:
            is_right, how = verdict_on(file, find_python(case["python"]), Path(scratch))
        right += is_right
        print(f"{'right' if is_right else 'WRONG'} {case['folder']}: {how}", flush=True)
    print(f"{right} of {len(cases)} are right.")
    return int(right < len(cases))


if __name__ == "__main__":
    sys.exit(main())
