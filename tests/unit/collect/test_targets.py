"""Which interpreter is chosen, and behind which prefix."""

from tests.support.patients import Patient
from tests.support.program import executable
from tfdoctor.collect.target import locate
from tfdoctor.collect.target.locate import find_target


def test_without_tensorflow_of_our_own_the_order_is_venv_conda_path(tmp_path, monkeypatch):
    venv, conda, on_path = (Patient(tmp_path / name) for name in ("venv", "conda", "path"))
    monkeypatch.setattr(locate, "_has_tensorflow_installed", lambda: False)
    monkeypatch.setenv("VIRTUAL_ENV", str(venv.folder))
    monkeypatch.setenv("CONDA_PREFIX", str(conda.folder))
    monkeypatch.setenv("PATH", str(on_path.python.parent))
    for variable, expected in (("VIRTUAL_ENV", venv), ("CONDA_PREFIX", conda), ("PATH", on_path)):
        assert find_target(None, None).interpreters == (str(expected.python),)
        monkeypatch.delenv(variable)


def test_a_modules_tensorflow_on_pythonpath_is_not_our_own(patient, monkeypatch):
    patient.add_tensorflow()
    monkeypatch.syspath_prepend(patient.site_packages)
    monkeypatch.setenv("PYTHONPATH", str(patient.site_packages))
    monkeypatch.setenv("VIRTUAL_ENV", str(patient.folder))
    assert find_target(None, None).interpreters == (str(patient.python),)


def test_docker_is_asked_to_keep_standard_input_open():
    docker = executable("docker", "#!/bin/sh\n")
    target = find_target(None, f"{docker} --context hpc run --rm image")
    assert target.via == (str(docker), "--context", "hpc", "run", "-i", "--rm", "image")
    assert target.interpreters == ("python3", "python")
