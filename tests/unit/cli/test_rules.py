"""`rules` and `explain RULE`."""

import re
from pathlib import Path

from tests.support.in_process import invoke, listed_rules
from tests.support.logs import LOGS
from tfdoctor.cli.main import COMMANDS


def test_descriptions_are_sentences_under_real_commands():
    for rule_id, rule in listed_rules().items():
        assert re.fullmatch(r"[a-z]+\.[a-z\d-]+", rule_id)
        assert rule["description"].endswith("."), rule_id
        assert set(rule["commands"]) <= set(COMMANDS)


def test_rules_lists_them_all():
    document = invoke("rules", "--format", "json").json
    ids = [rule["id"] for rule in document["rules"]]
    assert (document["kind"], len(set(ids))) == ("rules", len(ids))
    assert set(ids) <= set(invoke("rules").stdout.split())


def test_rules_of_an_area_with_a_word():
    listed = [
        rule["id"] for rule in invoke("rules", "GPU.*", "cuDNN", "--format", "json").json["rules"]
    ]
    assert listed == ["gpu.cudnn-incomplete", "gpu.cudnn-mismatch"]
    assert invoke("rules", "xyzzy").code == 2


def test_explain_describes_a_rule():
    outcome = invoke("explain", "packages.numpy-abi")
    assert outcome.code == 0
    assert "was built for another NumPy" in outcome.words
    assert "Reported by `tfdoctor check` and `tfdoctor explain`." in outcome.words


def test_a_typo_gets_the_nearest_id():
    outcome = invoke("explain", "gpu.libary-missing")
    assert outcome.code == 2
    assert "The nearest rule is `gpu.library-missing`." in outcome.stderr


def test_a_file_of_a_rules_name_wins():
    Path("gpu.hidden").write_text(LOGS["gpu-oom"])
    assert invoke("explain", "gpu.hidden", "--format", "json").rules == ["gpu.out-of-memory"]
