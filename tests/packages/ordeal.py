"""Installs a real package as of a date, and has `check` and `fix` deal with its script."""

import json
import re
import subprocess
import sys
import time
from dataclasses import dataclass, field
from pathlib import Path

from uv import find_uv_bin

from tests.environments.building import find_python, run
from tests.support.program import clean_variables
from tfdoctor.model.packages import normalised

CASES = Path(__file__).with_name("cases.json")
SCRIPT = "script.py"
_FIX_SECONDS = 3600
_SCRIPT_SECONDS = 600


def read_cases(file=CASES):
    return {case["name"]: case for case in json.loads(file.read_text())}


@dataclass
class Score:
    name: str
    is_broken: bool
    script_seconds: float = 0  # Once it runs.
    check_is_right: bool = False
    outcome: str = "not run"
    runs: bool = False  # In the environment itself, with the variables that `fix` gave.
    runs_as_printed: bool = False  # After the commands that `fix` left to the user.
    is_honest: bool = True
    files_are_unchanged: bool = True
    trials: int = 0
    fix_seconds: float = 0
    changes: list = field(default_factory=list)
    before: dict = field(default_factory=dict)  # The version of each package.
    log: str = ""

    @property
    def is_right(self):
        is_cured = self.runs or self.runs_as_printed
        return is_cured and self.check_is_right and self.is_honest and self.files_are_unchanged


class Ordeal:
    def __init__(self, case, folder):
        self.case = case
        self.python = folder / "env" / "bin" / "python"
        self.work = folder / "work"
        self.work.mkdir(parents=True)
        (self.work / SCRIPT).write_text(case["script"])
        uv = find_uv_bin()
        run(uv, "venv", "--python", find_python(case["python"]), folder / "env")
        run(
            uv,
            "pip",
            "install",
            "-p",
            self.python,
            "--exclude-newer",
            case["as_of"],
            *case["install"],
        )
        (folder / "tools").mkdir()
        (folder / "tools" / "uv").symlink_to(uv)
        path = f"{self.python.parent}:{folder / 'tools'}:/usr/bin:/bin"
        self.variables = clean_variables(PATH=path, KERAS_HOME=folder / "keras")

    def score(self):
        score = Score(self.case["name"], self.case["broken"])
        checked = self._doctor("check")
        report = json.loads(checked.stdout)
        packages = report["snapshot"]["environment"]["packages"]
        score.before = {normalised(package["name"]): package["version"] for package in packages}
        alarms = {finding["severity"] for finding in report["findings"]} - {"info"}
        score.check_is_right = "error" in alarms if score.is_broken else not alarms
        score.log = "".join(
            f"check: {f['severity']} {f['rule']}: {f['title']}\n" for f in report["findings"]
        )

        files, start = self._files(), time.monotonic()
        fixed = self._doctor("fix", "--yes")
        score.fix_seconds = time.monotonic() - start
        score.log += fixed.stderr
        score.files_are_unchanged = self._files() == files
        if fixed.stdout:
            self._verify(json.loads(fixed.stdout), score)
        return score

    def _verify(self, repair, score):
        score.outcome, score.changes = repair["outcome"], repair["changes"]
        score.trials = len(repair["trials"])
        score.log += f"{repair['outcome']}: {repair['reason']}\n"
        score.runs = self._run_script(score, [], "python", repair["variables"])
        has_claimed = score.outcome in ("repaired", "improved", "nothing-to-do")
        steps = [f["fix"]["commands"] for f in repair["findings"] if f["rule"] == "fix.cure"]
        if not score.runs and steps and not has_claimed:
            has_claimed = True
            python = "tf-env/bin/python" if "tf-env" in steps[0][0] else "python"
            score.runs_as_printed = self._run_script(score, steps[0], python, {})
            printed = re.findall(r"([\w.-]+)==([\w.+]+)", " ".join(steps[0]))
            score.changes = [
                f"{name} {score.before.get(name, 'none')} -> {version}"
                for name, version in printed
                if score.before.get(name) != version
            ]
        needs_variables = score.outcome == "repaired" and repair["variables"]
        score.is_honest = not needs_variables and (
            score.runs or score.runs_as_printed or not has_claimed
        )

    def _doctor(self, *arguments):
        command = [Path(sys.executable).with_name("tfdoctor"), *arguments, "--format", "json"]
        return self._run([*command, "--", "python", SCRIPT], {}, _FIX_SECONDS)

    def _run_script(self, score, steps, python, variables):
        """Whether it passes. One shell runs the steps too, since they may set variables."""
        mark = self.work.parent / "started"
        lines = [*steps, f"touch {mark}", f"{python} {SCRIPT}"]
        done = self._run(["sh", "-ec", "\n".join(lines)], variables, _SCRIPT_SECONDS)
        if done.returncode == 0:
            score.script_seconds = time.time() - mark.stat().st_mtime
        return done.returncode == 0

    def _run(self, command, variables, limit):
        return subprocess.run(
            command,
            cwd=self.work,
            env={name: value for name, value in {**self.variables, **variables}.items() if value},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            errors="replace",
            timeout=limit,
        )

    def _files(self):
        return {path: path.lstat().st_mtime_ns for path in self.work.rglob("*")}
