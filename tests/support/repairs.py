"""An environment that `fix` can repair, with a stand-in for pip that acts on cue."""

import os
import textwrap

from tests.support.program import doctor

WORKS_WITH_NUMPY_1 = """
from unittest.mock import MagicMock
import numpy
assert numpy.major == 1
config, keras, device, constant, matmul = (MagicMock() for _ in range(5))
config.list_logical_devices.return_value = [MagicMock()]
config.list_logical_devices.return_value[0].name = matmul.return_value.device = "/device:CPU:0"
matmul.return_value.numpy.return_value.tolist.return_value = [[7.0, 10.0], [15.0, 22.0]]
import sys; sys.modules["_tfdoctor_worker.first_step"].train = lambda tf: None
"""
REMOVES_NUMPY = """
import os, pathlib, shutil, sys, time
site = pathlib.Path(__file__).parents[1]
shutil.rmtree(site / "numpy")
shutil.rmtree(site / "numpy-2.2.6.dist-info")
pathlib.Path(sys.prefix, "bin", "f2py").write_text("new")
with open(site / "easy-install.pth", "a") as file:
    file.write("# edited in place")
"""
INSTALLS_NUMPY = """
(site / "numpy").mkdir()
(site / "numpy" / "__init__.py").write_text("major = {major}")
(site / "numpy-1.26.4.dist-info").mkdir()
"""
STALLS = """
pathlib.Path(os.environ["STALLED"] + ".partial").write_text(str(os.getpid()))
os.rename(os.environ["STALLED"] + ".partial", os.environ["STALLED"])
time.sleep(3600)
"""
SUCCEEDS = REMOVES_NUMPY + INSTALLS_NUMPY.format(major=1)


def make_ill(patient, pip):
    patient.add_tensorflow(WORKS_WITH_NUMPY_1, version="2.10.1")
    for name, version, file, source in (
        ("numpy", "2.2.6", "__init__", "major = 2"),
        ("pip", "25", "__main__", pip),
    ):
        patient.add_metadata(name, version)
        (patient.site_packages / name).mkdir()
        (patient.site_packages / name / f"{file}.py").write_text(textwrap.dedent(source))
    (patient.site_packages / "easy-install.pth").write_text("# as it was\n")
    return contents(patient)


def contents(patient):
    return {
        str(path): os.readlink(path) if path.is_symlink() else path.is_dir() or path.read_bytes()
        for path in patient.folder.rglob("*")
    }


def fix(patient, *arguments, **variables):
    arguments = ("fix", "--python", patient.python, "--format", "json", *arguments)
    return doctor(*arguments, PYTHONDONTWRITEBYTECODE=1, **variables)
