"""Modules, metrics, the GitHub Action and the pre-commit hooks, with the real programs."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from tests.support.program import REPOSITORY, clean_variables, doctor
from tests.support.runs import product, result_of, save
from tests.support.snapshots import HEALTHY

pytestmark = [pytest.mark.site, pytest.mark.slow]

MODULE_PROGRAMS = {
    "LMOD_CMD": "/usr/share/lmod/lmod/libexec/lmod",
    "MODULES_CMD": shutil.which("modulecmd") or "",
}
MODULES = {
    "TensorFlow/2.22": f"prepend-path PATH {Path(sys.executable).parent}",
    "TensorFlow/2.9": "module load CUDA/gone",
    "TensorFlow/2.8": "setenv NOTHING 1",
    "TensorFlow/2.7": "prepend-path PYTHONPATH /deleted/lib/python3.11/site-packages",
    "TensorFlow/2.6": f"prepend-path PATH {Path(sys.executable).parent}",
    "PyTorch/2": "",
}


def program(name):
    return shutil.which(name) or pytest.skip(f"needs {name}")


def run(*command, **options):
    return subprocess.run(command, capture_output=True, text=True, **options)


@pytest.fixture(params=MODULE_PROGRAMS)
def with_modules(request, tmp_path):
    if not os.path.exists(MODULE_PROGRAMS[request.param]):
        pytest.skip("needs Debian's lmod, and Environment Modules on PATH")
    for name, line in MODULES.items():
        file = tmp_path / "modules" / name
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(f"#%Module\n{line}\n")
    return {
        **dict.fromkeys(MODULE_PROGRAMS),
        request.param: MODULE_PROGRAMS[request.param],
        "MODULEPATH": tmp_path / "modules",
        "PATH": "/usr/bin:/bin",
        "HOME": tmp_path,
    }


def rules_by_module(outcome):
    modules = outcome.json["modules"]
    return {own["name"]: [finding["rule"] for finding in own["findings"]] for own in modules}


def test_each_module_is_gated_and_one_that_fails_costs_no_other(with_modules):
    options = ("--module", "tensorflow/*", "--quick", "--format", "json")
    outcome = doctor("check", *options, **with_modules)
    assert rules_by_module(outcome) == {
        "TensorFlow/2.22": [],
        "TensorFlow/2.9": ["module.unusable"],
        "TensorFlow/2.8": ["packages.tensorflow-missing"],
        "TensorFlow/2.7": ["python.path-unreachable"],
        "TensorFlow/2.6": ["module.other-version"],
    }
    assert outcome.code == 1
    unusable = next(own for own in outcome.findings if own["rule"] == "module.unusable")
    assert "CUDA/gone" in unusable["evidence"][0]
    assert doctor("check", "--module", "JAX", **with_modules).code == 2


def test_an_activated_environment_does_not_pass_for_the_module(with_modules):
    activated = {**with_modules, "PATH": f"{Path(sys.executable).parent}:/usr/bin:/bin"}
    options = ("--module", "TensorFlow/2.8", "--quick", "--format", "json")
    outcome = doctor("check", *options, **activated)
    assert rules_by_module(outcome) == {"TensorFlow/2.8": ["module.without-tensorflow"]}


def test_the_admins_own_packages_do_not_pass_for_the_module(with_modules):
    variables = clean_variables(**with_modules)
    site = Path(run("/usr/bin/python3", "-m", "site", "--user-site", env=variables).stdout.strip())
    (site / "tensorflow").mkdir(parents=True)
    (site / "tensorflow" / "__init__.py").touch()
    options = ("--module", "TensorFlow/2.8", "--quick", "--format", "json")
    outcome = doctor("check", *options, **with_modules)
    assert rules_by_module(outcome) == {"TensorFlow/2.8": ["packages.tensorflow-missing"]}


def test_promtool_accepts_the_metrics():
    promtool = program("promtool")
    Path("nodes").mkdir()
    for name in ("n1", 'a "b" \\ c\nd'):
        save(f"nodes/{name}.json", result_of(product(100)))
    Path("nodes/n3.json").write_text("junk")
    save("node.json", HEALTHY)
    commands = [
        ("check", "--snapshot", "node.json", "--require", "gpu"),
        ("cluster", "--from", "nodes"),
        ("bench", "--quick", "--only", "matmul"),
    ]
    for command in commands:
        metrics = doctor(*command, "--format", "prometheus").stdout
        assert "tfdoctor_findings{" in metrics
        checked = run(promtool, "check", "metrics", input=metrics)
        assert (checked.returncode, checked.stderr) == (0, "")


def test_actionlint_accepts_the_manuals_use_of_the_action():
    actionlint = program("actionlint")
    manual = (REPOSITORY / "docs" / "gates.md").read_text()
    workflow = manual.partition("```yaml\nname: gate\n")[2]
    workflow = workflow.partition("```")[0].replace("OWNER/tfdoctor@REF", "./")
    run("git", "init")
    shutil.copy(REPOSITORY / "action.yml", ".")
    shutil.copytree(REPOSITORY / ".github", ".github")
    file = Path(".github/workflows/gate.yml")
    file.write_text(workflow)
    assert run(actionlint).stdout == ""
    file.write_text(workflow.replace("require:", "requir:"))
    assert 'input "requir" is not defined' in run(actionlint).stdout


def test_the_actions_script_runs_the_gate_and_takes_its_inputs_as_text(tmp_path):
    action = yaml.safe_load((REPOSITORY / "action.yml").read_text())
    defaults = {f"INPUT_{name.upper()}": own["default"] for name, own in action["inputs"].items()}
    inputs = {"INPUT_PYTHON": sys.executable, "INPUT_ARGUMENTS": "--quick\n--output\n$(touch x)"}
    places = {"RUNNER_TEMP": tmp_path, "GITHUB_ACTION_PATH": REPOSITORY}
    script = ("bash", "-eo", "pipefail", "-c", action["runs"]["steps"][0]["run"])
    for requirement, code in (("tensorflow>=2", 0), ("tensorflow<2", 1)):
        variables = {**defaults, **inputs, **places, "INPUT_REQUIRE": requirement}
        assert run(*script, env=clean_variables(**variables)).returncode == code
    assert "::error title=policy.unmet" in Path("$(touch x)").read_text()


def test_pre_commit_runs_the_hooks(tmp_path):
    """Those of the last commit."""
    pre_commit = program("pre-commit")
    revision = run("git", "rev-parse", "HEAD", cwd=REPOSITORY).stdout.strip()
    hooks = [
        {"id": "tfdoctor-plan", "args": ["-r", "requirements.txt", "--offline"]},
        {"id": "tfdoctor-check", "args": ["--python", sys.executable, "--quick"]},
    ]
    config = {"repos": [{"repo": str(REPOSITORY), "rev": revision, "hooks": hooks}]}
    Path(".pre-commit-config.yaml").write_text(yaml.safe_dump(config))
    run("git", "init")
    variables = clean_variables(PRE_COMMIT_HOME=tmp_path / "cache")
    for numpy, outcomes in (("numpy<2", ["Passed", "Passed"]), ("numpy>=2", ["Failed", "Passed"])):
        Path("requirements.txt").write_text(f"tensorflow==2.16.2\n{numpy}\n")
        run("git", "add", "requirements.txt", ".pre-commit-config.yaml")
        printed = run(pre_commit, "run", env=variables).stdout
        assert [line[-6:] for line in printed.splitlines() if "?)." in line] == outcomes, printed
