"""`rules` and `explain RULE`."""

import ast
import re
from pathlib import Path

import pytest

from tests.support.logs import LOGS
from tests.support.program import REPOSITORY, doctor
from tfdoctor.catalogue.describing import all_descriptions
from tfdoctor.cli.main import COMMANDS
from tfdoctor.diagnose.policy.gate import rule_ids
from tfdoctor.knowledge.signatures.log_signatures import log_signatures

IDS = [rule.id for rule in all_descriptions()]
# The areas of findings that are not declared as rules, but named where they are made.
AREAS = "bench|compare|plan|fix|policy|hardware|cluster|scale|run|tune|log"
ADVICE = re.compile(rf"({AREAS})\.(?!json$|toml$|py$)[a-z][a-z\d-]*[a-z\d]")


def ids_in_the_source():
    for path in (REPOSITORY / "tfdoctor").rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_text())):
            if isinstance(node, ast.Constant) and ADVICE.fullmatch(str(node.value)):
                yield node.value


def test_every_id_is_described_once_and_none_is_left_over():
    used = {*ids_in_the_source(), *rule_ids(), *(signature.rule for signature in log_signatures())}
    prefixes = {"cluster.node"}
    assert sorted(IDS) == sorted(used - prefixes)


def test_descriptions_are_sentences_under_real_commands():
    for rule in all_descriptions():
        assert re.fullmatch(r"[a-z]+\.[a-z\d-]+", rule.id)
        assert rule.description.endswith("."), rule.id
        assert set(rule.commands) <= set(COMMANDS)


def test_rules_lists_them_all():
    document = doctor("rules", "--format", "json").json
    assert (document["kind"], [rule["id"] for rule in document["rules"]]) == ("rules", IDS)
    assert set(IDS) <= set(doctor("rules").stdout.split())


def test_rules_of_an_area_with_a_word():
    listed = [
        rule["id"] for rule in doctor("rules", "GPU.*", "cuDNN", "--format", "json").json["rules"]
    ]
    assert listed == ["gpu.cudnn-incomplete", "gpu.cudnn-mismatch"]
    assert doctor("rules", "xyzzy").code == 2


def test_explain_describes_a_rule():
    outcome = doctor("explain", "packages.numpy-abi")
    assert outcome.code == 0
    assert "was built for an older NumPy" in outcome.words
    assert "Reported by `tfdoctor check` and `tfdoctor explain`." in outcome.words


def test_a_typo_gets_the_nearest_id():
    outcome = doctor("explain", "gpu.libary-missing")
    assert outcome.code == 2
    assert "The nearest rule is `gpu.library-missing`." in outcome.stderr


def test_a_file_of_a_rules_name_wins():
    Path("gpu.hidden").write_text(LOGS["gpu-oom"])
    assert doctor("explain", "gpu.hidden", "--format", "json").rules == ["gpu.out-of-memory"]


@pytest.mark.parametrize(
    ("typed", "hint"),
    [
        (["chek"], "Did you mean 'check'?"),
        (["explain", "gpu"], "`tfdoctor rules gpu`"),
        (["watch", "--", "train.py"], "`python train.py`"),
        (["plan", "tensorflow-probabilty"], "did you mean tensorflow-probability?"),
    ],
)
def test_a_slip_gets_a_hint(typed, hint):
    Path("train.py").touch()
    outcome = doctor(*typed)
    assert hint in outcome.words + outcome.stderr
