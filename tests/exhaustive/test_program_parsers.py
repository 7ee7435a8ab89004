"""Properties of the readers of requirements files and of a program's output."""

import contextlib
from pathlib import Path

from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from packaging.requirements import Requirement

from tfdoctor.base.errors import BadInput
from tfdoctor.collect.program.output import failure_in
from tfdoctor.collect.requirement_files import read_requirement_files

WORDS = (
    "numpy",
    "python",
    "pip",
    "==",
    "=",
    ">=",
    "^",
    "~",
    "1",
    "2.4",
    ".*",
    "*",
    "|",
    "!",
    "py39_0",
)
SIGNS = (" ", "\n", "\\", "#", ";", "@", "[", "]", ",", ":", "-", "_", "-r ", "-e ", "\0", "é")
LINES = st.lists(st.sampled_from(WORDS + SIGNS), max_size=8).map("".join)
FORMS = {
    "r.txt": "{}",
    "e.yml": "dependencies:\n  - {}\n",
    "p.toml": "[tool.poetry.dependencies]\npython = '{0}'\n"
    "numpy = {{version = '{0}', python = '{0}'}}",
}
NAMES = st.from_regex(r"[a-z/]{1,12}\.py", fullmatch=True)


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=600)
@given(st.sampled_from(list(FORMS)), LINES)
def test_any_line_is_a_requirement_is_left_out_or_is_refused(name, line):
    Path(name).write_text(FORMS[name].format(line), "utf-8")
    with contextlib.suppress(BadInput):
        wishes, _ = read_requirement_files([Path(name)])
        assert wishes.packages or wishes.left_out
        assert all(Requirement(wish.text).name == wish.name for wish in wishes.packages)


@given(st.lists(st.tuples(NAMES, st.integers(1, 9999)), min_size=1), st.text("ab :\n", max_size=20))
def test_the_last_traceback_is_read_whatever_was_printed_before(frames, noise):
    stack = "".join(f'  File "{file}", line {line}, in f\n    g()\n' for file, line in frames)
    header = "Traceback (most recent call last):\n"
    failure, found = failure_in(
        f"{header}{stack}OSError: old\n{noise}\n{header}{stack}KeyError: 'x'", 1
    )
    assert (failure.message, failure.earlier) == ("KeyError: 'x'", ())
    assert [(frame.file, frame.line) for frame in found] == frames
