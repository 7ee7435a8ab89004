"""Real scripts under `watch`, and the first finding that each must get."""

import json
import re
import sys
from pathlib import Path

from tests.support.host import on_cpus
from tests.support.program import REPOSITORY, TFDOCTOR, doctor

OWN_SCRIPTS = sorted((REPOSITORY / "tests" / "scripts").glob("*.py"))
SLOW_SCRIPTS = REPOSITORY / "tests" / "slow_scripts"
CAUSE_OF_SLOW_SCRIPT = {
    "eager_mcmc.py": "run.eager",
    "graph_sizes.py": "run.retracing",
    "small_ops.py": "run.small-ops",
    "online_simulator.py": "run.python-bound",
    "slow_input.py": "run.input-bound",
    "one_at_a_time.py": "run.small-batches",
    "double_precision.py": "run.float64",
    "healthy.py": None,
}


def watched(*command, options=(), **variables):
    outcome = doctor("watch", "--output", "trace.json", *options, "--", *command, **variables)
    return outcome, json.loads(Path("trace.json").read_text())


def cause_in_docstring(script):
    named = re.match(r'"""(run\.[\w-]+):', script.read_text())
    return named[1] if named else None


def assert_judged_rightly(script, cause, python=sys.executable):
    # The scripts are sized for two CPUs. One of them ends in an exception, on purpose.
    command = ("sh", "-c", 'exec "$0" "$1" 2>&1', python, script)
    _, trace = watched(*command, program=(*on_cpus(2), *TFDOCTOR))
    alarms = [finding for finding in trace["findings"] if finding["severity"] != "info"]
    seen = json.dumps({part: trace[part] for part in ("findings", "spots", "timeline")})
    if cause is None:
        assert (trace["exit_status"], alarms) == (0, []), seen
        return
    assert [finding["rule"] for finding in alarms[:1]] == [cause], seen
    assert alarms[0]["location"].rpartition(":")[0] == str(script)
    assert 0 < alarms[0]["share"] <= 1


SPIN = """
import time
def spin(seconds):
    end = time.time() + seconds
    while time.time() < end:
        sum(range(100))
"""


def job_file(text, name="job.py"):
    Path(name).write_text(text)
    return name
