"""Reading a policy, and naming a mistake in it."""

from pathlib import Path

import pytest

from tests.support.documents import POLICY
from tests.support.in_process import invoke_check
from tests.support.judging import policy_of
from tests.support.program import REPOSITORY
from tests.support.runs import save
from tests.support.snapshots import HEALTHY
from tfdoctor.base.errors import BadInput

BESIDE = b'[tool.tfdoctor]\nfail_on = "error"\n[require]\ngpus = 4'
WAIVER = b'[[waivers]]\nrule = "%s"\nreason = "Ticket 7"\nrequirement = "%s"'


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        (POLICY, "utf-8-sig"),
        (POLICY.replace("\n", "\r\n"), "utf-16"),
        (POLICY.replace("\n", "\n\n"), "utf-8"),
        (POLICY.replace('fail_on = "warning', 'Fail-On = "WARNING').replace("avx", "AVX"), "utf-8"),
    ],
)
def test_a_policy_reads_the_same_however_it_was_saved(text, encoding):
    assert policy_of(text, encoding=encoding) == policy_of(POLICY)
    assert policy_of(POLICY).require.gpus == 1


@pytest.mark.parametrize(
    ("old", "new", "line", "words"),
    [
        ("gpus", "gpsu", 5, "nearest valid one is `gpus`"),
        ("[require]", "[requires]", 4, "`require`"),
        ("reason", "reasons", 13, "`reason`"),
        ("gpu.hidden", "gpu.hiden", 12, "`gpu.hidden`"),
        ('"On purpose"', '" "', 13, "reason"),
        ('reason = "On purpose"', "", 11, "reason"),
        ("gpus = 1", 'gpus = "one"', 5, "Expected `int"),
        ('">=2.15"', "2.20", 9, "in quotes"),
        ('">=2.15"', '"newest"', 9, "not a version range"),
        ('"avx2"', '"vax2"', 6, "`avx2`"),
        ('"warning"', '"warn"', 2, "fail_on"),
        ("gpus = 1", "gpus 1", 5, "not a TOML file"),
        ("# Our nodes.", "schema_version = 2", 1, "schema_version"),
    ],
)
def test_a_mistake_in_a_policy_is_named_with_its_line(old, new, line, words):
    with pytest.raises(BadInput, match=rf"line {line}\b") as error:
        policy_of(POLICY.replace(old, new))
    assert words in str(error.value)


def test_an_empty_policy_is_refused():
    with pytest.raises(BadInput, match="empty"):
        policy_of("# It was cut off here.")


def test_a_policy_in_the_current_folder_applies_and_is_named():
    Path("pyproject.toml").write_text('[project]\nname = "x"\n[tool.tfdoctor.require]\ngpus = 1\n')
    outcome = invoke_check("--snapshot", save("ok.json", HEALTHY))
    assert (outcome.code, outcome.rules) == (1, ["policy.unmet"])
    assert outcome.json["policy"] == "pyproject.toml"
    Path("pyproject.toml").write_text("[someone else's, and not even TOML")
    assert invoke_check("--snapshot", "ok.json").code == 0


@pytest.mark.parametrize(
    "text",
    [
        "[tool]\ntfdoctor.require.gpus = 4",
        "[tool]\ntfdoctor = {require = {gpus = 4}}",
        "tool = {tfdoctor = {require = {gpus = 4}}}",
        '[tool."tfdoctor".require]\ngpus = 4',
        "['Tool'.'TFdoctor']\nrequire.gpus = 4",
    ],
)
def test_every_spelling_of_the_table_is_found(text):
    Path("pyproject.toml").write_text(text)
    assert invoke_check("--snapshot", save("ok.json", HEALTHY)).rules == ["policy.unmet"]


def test_a_project_that_only_mentions_tfdoctor_has_no_policy():
    Path("pyproject.toml").write_text('[project]\nreadme = """\n[tool.tfdoctor]\n"""')
    assert invoke_check("--snapshot", save("ok.json", HEALTHY)).json["policy"] is None


@pytest.mark.parametrize(
    ("name", "content", "words"),
    [
        ("pyproject.toml", b"# caf\xe9\n[tool.tfdoctor.require]\ngpus = 4", "not UTF-8"),
        ("pyproject.toml", b"[tool.tfdoctor.require]\ngpus 4", "not a TOML file"),
        ("pyproject.toml", b"[tfdoctor.require]\ngpus = 4", "one [tool.tfdoctor] table"),
        ("pyproject.toml", BESIDE, "line 3: `require` stands outside"),
        ("tfdoctor.toml", BESIDE, "line 3: `require` stands outside"),
        ("pyproject.toml", None, "No such file"),
        ("tfdoctor.toml", None, "No such file"),
        ("tfdoctor.toml", WAIVER % (b"policy.unmet", b"Works"), "cannot be waived"),
        ("tfdoctor.toml", WAIVER % (b"gpu.hidden", b"gpus"), "policy.unmet or"),
    ],
)
def test_a_policy_that_cannot_be_read_is_never_skipped(name, content, words):
    if content is None:
        Path(name).symlink_to("gone.toml")
    else:
        Path(name).write_bytes(content)
    outcome = invoke_check("--snapshot", save("ok.json", HEALTHY))
    assert (outcome.code, words in outcome.stderr) == (2, True), outcome.stderr


def test_the_documented_policy_loads():
    page = (REPOSITORY / "docs" / "gates.md").read_text()
    policy = policy_of(page.split("```toml")[1].split("```")[0])
    assert all([policy.floors, policy.waivers, policy.severities, policy.require.packages])
