"""The docs agree with the program. with_tensorflow/test_docs.py runs their commands."""

import re
import runpy
import shlex

import click
import msgspec
import pytest

from tests.support.docs import CONTRIBUTING, PAGES, lines
from tests.support.in_process import invoke
from tests.support.judging import explained
from tests.support.logs import LOGS
from tests.support.program import REPOSITORY
from tests.support.snapshots import (
    FIXTURES,
)
from tfdoctor.cli.main import tfdoctor
from tfdoctor.knowledge.matrix.load import load_matrix
from tfdoctor.model.plans import Repair
from tfdoctor.report.explain import explanation_screen
from tfdoctor.report.repair import repair_screen


@pytest.mark.parametrize("line", lines(lambda block, line: line.startswith("tfdoctor ")))
def test_each_command_has_only_options_that_exist(line):
    _, name, *arguments = shlex.split(line, comments=True)
    context = click.Context(tfdoctor)
    assert tfdoctor.get_command(context, name).make_context(name, arguments, context).params


@pytest.mark.parametrize("page", [*PAGES, CONTRIBUTING], ids=lambda page: page.name)
def test_each_link_leads_somewhere(page):
    for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        headings = re.findall(r"(?m)^#+ (.*)", (page.parent / (file or page.name)).read_text())
        anchors = [
            re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings
        ]
        assert anchor in ("", *anchors), (file, anchor)


@pytest.mark.parametrize("page", [*PAGES, CONTRIBUTING], ids=lambda page: page.name)
def test_each_path_in_the_repository_exists(page):
    # An example whose first line is only a path is a file for the reader to create.
    text = re.sub(r"```python\n# \S+\n", "", page.read_text())
    folders = r"tfdoctor|tests|scripts|benchmarks|docs|\.ci|\.github"
    paths = re.findall(rf"(?<![\w/.-])(?:{folders})/[\w/.-]*[\w/]", text)
    assert [path for path in paths if not (REPOSITORY / path).exists()] == []


def test_only_the_page_on_testing_names_the_data_outside_the_repository():
    naming_it = {page.name for page in [*PAGES, CONTRIBUTING] if "../shared" in page.read_text()}
    assert naming_it <= {"testing.md"}


def test_the_manual_shows_real_output():
    explanation = explained(LOGS["numa"] + LOGS["cudnn-version"], name="job.log")
    shown = explanation_screen(explanation).plain_text()
    assert shown in (REPOSITORY / "docs" / "explain.md").read_text()


def test_the_rule_reference_is_current(capsys):
    runpy.run_path(str(REPOSITORY / "scripts" / "rule_reference.py"), run_name="__main__")
    is_current = (REPOSITORY / "docs" / "rules.md").read_text() == capsys.readouterr().out
    assert is_current, "Run: python scripts/rule_reference.py > docs/rules.md"


def test_the_readme_and_the_walk_through_show_a_real_repair():
    repair = msgspec.json.decode((FIXTURES / "repairs/gpflow-fix.json").read_bytes(), type=Repair)
    readme, page = (
        (REPOSITORY / name).read_text() for name in ("README.md", "docs/your-program.md")
    )
    assert invoke("check", "--snapshot", FIXTURES / "repairs/gpflow-check.json").stdout in page
    for text in (readme, page):
        assert repair_screen(repair).plain_text() in text
        for number, trial in enumerate(repair.trials, 1):
            assert f"Trial {number}: {trial.what}" in text
            assert trial.detail in text


def test_the_documented_site_matrix_loads(tmp_path):
    page = (REPOSITORY / "docs" / "matrix.md").read_text()
    (tmp_path / "site.yaml").write_text(page.split("```yaml")[1].split("```")[0])
    assert str(load_matrix(tmp_path / "site.yaml").releases[0].version) == "2.22.0+site"
