"""Every rule that `tfdoctor rules` lists is fired here, from the tables in the folders below."""

import functools

import pytest

from tests.support.in_process import listed_rules
from tests.support.judging import explained
from tests.support.logs import LOG_CASES, LOGS, OWN_BUG, explanation_of
from tests.unit.diagnose.bench import cases as bench
from tests.unit.diagnose.check import cases as check
from tests.unit.diagnose.cluster import cases as cluster
from tests.unit.diagnose.compare import cases as compare
from tests.unit.diagnose.cure import cases as cure
from tests.unit.diagnose.plan import cases as plan
from tests.unit.diagnose.policy import cases as policy
from tests.unit.diagnose.policy import site_cases
from tests.unit.diagnose.scale import cases as scale
from tests.unit.diagnose.tune import cases as tune
from tests.unit.diagnose.watch import cases as watch

# Each has CASES by rule id, and `findings_of(case)`. The cases of `explain` are the stored logs.
TABLES_OF_COMMAND = {
    "bench": [bench],
    "check": [check, policy, site_cases],
    "cluster": [cluster],
    "compare": [compare],
    "fix": [cure],
    "plan": [plan],
    "scale": [scale],
    "tune": [tune],
    "watch": [watch],
}
REPORTED = [
    (command, rule_id) for rule_id, rule in listed_rules().items() for command in rule["commands"]
]


def file_of(table):
    return table.__name__.replace(".", "/") + ".py"


@functools.cache
def rules_in_the_logs():
    explanations = [*map(explanation_of, LOGS), explained(OWN_BUG)]
    return {finding.rule for explanation in explanations for finding in explanation.findings}


@pytest.mark.rule_crashes
@pytest.mark.parametrize(("command", "rule"), [pair for pair in REPORTED if pair[0] != "explain"])
def test_every_rule_has_a_case_that_fires_it(command, rule):
    tables = TABLES_OF_COMMAND.get(command)
    if not tables:
        pytest.fail(f"{rule} needs a table of cases for `{command}`. Add it to TABLES_OF_COMMAND.")
    table = next((table for table in tables if rule in table.CASES), None)
    if table is None:
        files = " or ".join(map(file_of, tables))
        pytest.fail(f'{rule} has no test. Add "{rule}" to CASES in {files}.', pytrace=False)
    fired = [finding.rule for finding in table.findings_of(table.CASES[rule])]
    assert rule in fired, f"The case for {rule} in {file_of(table)} does not fire it."


@pytest.mark.parametrize("rule", [rule for command, rule in REPORTED if command == "explain"])
def test_every_rule_of_explain_has_a_log_that_fires_it(rule):
    if rule not in rules_in_the_logs():
        advice = f"Add one to {LOG_CASES}, under `== ` and its signature's name."
        pytest.fail(f"No log fires {rule}. {advice}", pytrace=False)


@pytest.mark.parametrize("command", TABLES_OF_COMMAND)
def test_every_case_is_for_a_listed_rule(command):
    for table in TABLES_OF_COMMAND[command]:
        unlisted = [rule for rule in table.CASES if (command, rule) not in REPORTED]
        assert not unlisted, f"{file_of(table)} names rules that `{command}` does not have."
