"""`plan`, with the real uv and an index of stand-in packages."""

from pathlib import Path

import pytest

from tests.support.snapshots import FIXTURES


def from_file(world, text, *arguments):
    Path("requirements.txt").write_text(text)
    return world.plan("-r", "requirements.txt", *arguments)


@pytest.mark.parametrize(
    ("packages", "expected"),
    [
        (["picky"], "tensorflow==2.15.1 picky==1.0 numpy==1.26.4"),
        (["tensorflow-cpu", "helper<2"], "tensorflow-cpu==2.20.0 helper==1.5 numpy==2.2.6"),
        (["tensorflow-cpu", "fitter"], "tensorflow==2.20.0 fitter==1.0 numpy==2.2.6"),
        (["tensorflow==2.10.1"], "tensorflow==2.10.1 numpy==1.26.4"),
        (
            ["picky", "tensorflow-probability"],
            "tensorflow==2.15.1 picky==1.0 tensorflow-probability==0.23.0 numpy==1.26.4",
        ),
    ],
)
def test_the_plan_heeds_what_packages_declare_and_what_they_do_not(world, packages, expected):
    plan = from_file(world, "\n".join(packages)).json
    assert (" ".join(plan["requirements"]), plan["is_resolved"]) == (expected, True)
    world.install(*plan["requirements"])


def test_a_date_pins_every_package(world):
    plan = world.plan("fitter", "--as-of", "2024-06-01").json
    assert sorted(plan["requirements"]) == [
        *("bystander==1.0", "fitter==1.0", "helper==1.5", "keras==2.15.0", "numpy==1.26.4"),
        "tensorflow==2.15.1",
    ]


def test_an_index_without_dates_says_so(world, index):
    plan = world.plan("fitter", "--as-of", "2024-06-01", PIP_INDEX_URL=f"{index}/undated").json
    assert {"what": "the versions as of 2024-06-01", "why": "the index gives no dates"} in plan[
        "unknown"
    ]


def test_a_conflict_names_both_lines_and_the_gate_points_at_the_one_to_change(world):
    text = "bystander\ntensorflow==2.15.1\n# a note\nnumpy==2.2.6\nhelper==1.0\n"
    outcome = from_file(world, text)
    assert (outcome.code, outcome.json["requirements"], outcome.json["is_resolved"]) == (
        1,
        [],
        False,
    )
    assert outcome.finding["title"] == (
        "tensorflow==2.15.1 (requirements.txt:2) and numpy==2.2.6 (requirements.txt:4) cannot be "
        "installed together"
    )
    assert outcome.finding["fix"]["summary"].endswith("to numpy==1.26.4.")
    gate = world.doctor(
        "plan", "-r", "requirements.txt", "--python", world.python, "--format", "github"
    )
    assert "::error title=plan.conflict,file=requirements.txt,line=4::" in gate.stdout


def test_lines_that_install_but_cannot_work_are_refused(world):
    finding = from_file(world, "tensorflow==2.10.1\nnumpy>=2\n").finding
    assert finding["title"].endswith("would install, but not work")
    assert "compiled for NumPy 1" in finding["evidence"][0]


def test_no_source_package_is_built_and_the_plan_is_not_called_resolved(
    world, requests_to_the_index
):
    outcome = from_file(world, "only-source\ncompiled==1.0\n")
    assert (outcome.code, outcome.json["is_resolved"]) == (0, False)
    assert outcome.json["requirements"][1:] == ["only-source==1.0", "compiled==1.0", "numpy==2.2.6"]
    assert (outcome.finding["rule"], outcome.finding["location"]) == (
        "plan.no-wheel",
        "requirements.txt:2",
    )
    assert not [path for path in requests_to_the_index if path.endswith(".tar.gz")]


def test_one_release_without_a_wheel_does_not_hide_the_conflict_of_another(world):
    outcome = from_file(world, "once-source\nhelper<2\n")
    assert (outcome.code, outcome.finding["rule"]) == (1, "plan.conflict")


def test_what_conda_has_built_and_pip_would_have_to_build_is_left_to_conda(world):
    Path("environment.yml").write_text("dependencies:\n- only-source=1.0=py_0\n- helper=1.5=py_0\n")
    plan = world.plan("-r", "environment.yml").json
    assert (plan["requirements"][1:], plan["is_resolved"]) == (
        ["helper==1.5", "numpy==2.2.6"],
        True,
    )
    (left_out,) = plan["left_out"]
    assert "only-source" in left_out["what"]
    assert "install it with conda" in left_out["why"]


def test_another_machines_snapshot_is_resolved_for_its_own_markers(world):
    Path("r.txt").write_text("helper; python_version == '3.12'\nsquatter; os_name == 'nt'\n")
    snapshot = FIXTURES / "tf2.22-healthy.json"
    plan = world.doctor("plan", "-r", "r.txt", "--snapshot", snapshot, "--format", "json").json
    assert (plan["requirements"], plan["is_resolved"]) == (
        ["tensorflow==2.20.0", "helper==2.0", "numpy==2.2.6"],
        True,
    )


@pytest.mark.parametrize("arguments", [(), ("--offline",)])
def test_without_an_index_it_gives_the_matrixs_answer_unresolved(world, arguments):
    outcome = world.plan(
        "tensorflow-probability", *arguments, PIP_INDEX_URL="http://127.0.0.1:9/simple"
    )
    assert (outcome.code, outcome.json["is_resolved"]) == (0, False)
    assert "tensorflow-probability==0.25.*" in outcome.json["requirements"]


def test_an_extra_index_that_is_gone_is_passed_over_as_pip_does(world):
    plan = world.plan("picky", PIP_EXTRA_INDEX_URL="http://me:hunter22@127.0.0.1:9/simple")
    assert plan.json["is_resolved"]
    assert "hunter22" not in plan.stdout + plan.stderr


def test_a_release_candidate_is_planned_only_if_it_is_asked_for(world):
    finding = from_file(world, "keras==2.0.0\n").finding
    assert "No TensorFlow for this Python goes with it" in finding["evidence"][0]
    assert "rc0" not in str(finding)
    plan = from_file(world, "tensorflow==2.20.0rc0\n").json
    assert plan["requirements"][0] == "tensorflow==2.20.0rc0"


def test_a_line_that_fits_no_tensorflow_is_held_against_the_files_own(world):
    finding = from_file(world, "tensorflow==2.15.1\nkeras==2.0.0\n").finding
    assert finding["title"].startswith("tensorflow==2.15.1 (requirements.txt:1) and keras==2.0.0")
    assert finding["fix"]["summary"].endswith("to keras==2.15.0.")


def test_a_modules_name_and_a_retired_distribution_are_pointed_out(world):
    findings = from_file(world, "tensorflow-gpu\nsklearn\n").json["findings"]
    assert [finding["title"] for finding in findings] == [
        "sklearn is the name of a module, and its package is scikit-learn",
        "tensorflow stands in for tensorflow-gpu",
    ]
