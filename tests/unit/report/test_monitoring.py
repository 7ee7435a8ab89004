"""--format line and --format prometheus."""

from pathlib import Path

from tests.support.in_process import invoke
from tests.support.runs import save
from tests.support.snapshots import HEALTHY, quick, saved


def check(snapshot, *options):
    return invoke("check", "--snapshot", save("node.json", snapshot), *options)


def test_the_line_names_the_first_cause_and_counts_the_rest():
    outcome = check(saved("tf2.10-numpy2"), "--require", "gpu", "--format", "line")
    assert (outcome.code, outcome.stdout) == (
        1,
        "tfdoctor: error packages.numpy-abi: tensorflow 2.10.1 cannot run with numpy 2.2.6 "
        "(and 1 more)\n",
    )


def test_the_line_claims_no_more_than_was_checked():
    assert check(HEALTHY, "--format", "line").stdout == "tfdoctor: no error, no warning\n"
    assert check(quick(HEALTHY), "--format", "line").stdout.endswith("not checked\n")


def test_a_sites_long_title_stays_one_short_line():
    title = "a\\n\\u001b[2Jb" + "c" * 500
    when = '{ fact = "machine.cpu.logical", at_least = 1 }'
    Path("tfdoctor.toml").write_text(f'[[rules]]\nid = "site.a"\ntitle = "{title}"\nwhen = {when}')
    (line,) = check(HEALTHY, "--format", "line").stdout.splitlines()
    assert (len(line), line.isprintable()) == (200, True)


def test_metrics_follow_the_gate_and_the_files_name():
    assert check(HEALTHY, "--require", "gpu", "--output", "node.prom").code == 1
    lines = Path("node.prom").read_text().splitlines()
    assert 'tfdoctor_passed{kind="check"} 0' in lines
    assert 'tfdoctor_findings{kind="check",severity="warning"} 0' in lines
    assert 'tfdoctor_rule_findings{kind="check",rule="policy.unmet",severity="error"} 1' in lines
    assert 'tfdoctor_passed{kind="check"} 1' in check(HEALTHY, "--format", "prometheus").stdout
