"""A few stand-in packages whose history has the faults of the real ones. They import at once."""

import os
import sys
import textwrap
from pathlib import Path

from uv import find_uv_bin

from tests.environments.building import run
from tests.support.index import Release
from tests.support.program import clean_variables, doctor

_TENSORFLOW = """
import os, sys, types
import numpy

if os.environ.get("TF_USE_LEGACY_KERAS") == "1":
    import tf_keras as keras
else:
    import keras

if "_tfdoctor_worker" in sys.modules:  # Enough for `check` to find that it works.
    from unittest.mock import MagicMock
    config, device, constant, matmul = (MagicMock() for _ in range(4))
    config.list_logical_devices.return_value = [MagicMock()]
    config.list_logical_devices.return_value[0].name = matmul.return_value.device = "/device:CPU:0"
    matmul.return_value.numpy.return_value.tolist.return_value = [[7.0, 10.0], [15.0, 22.0]]
    sys.modules["_tfdoctor_worker.first_step"].train = lambda tf: None
    if __version__ >= os.environ.get("GPU_FROM_RELEASE", "9"):
        config.list_logical_devices.return_value[0].name = "/device:GPU:0"
        sys.modules["_tfdoctor_worker.live"].run_op = lambda op, device: None
"""
_LAYERS = "import types; layers = types.SimpleNamespace(Dense=lambda units: None)\n"
_KERAS_2_10 = _LAYERS + "def Adam(lr): pass\ndef old_name(): pass\n"
_KERAS_2_15 = (
    _KERAS_2_10
    + """
def Adam(lr):
    import sys
    print("WARNING:absl:`lr` is deprecated in Keras optimizer, please use `learning_rate` or "
          "use the legacy optimizer, e.g.,tf.keras.optimizers.legacy.Adam.", file=sys.stderr)
"""
)
_KERAS_3 = _LAYERS + "def Adam(lr): raise ValueError('Argument(s) not recognized: lr')\n"
_SCRIPT = "[console_scripts]\nfitter = fitter:fit\n"
_MINOR = sys.version_info.minor


def _tensorflows(version, date, *requires):
    return [
        Release(name, version, date, _TENSORFLOW, requires, module="tensorflow")
        for name in ("tensorflow", "tensorflow-cpu")
    ]


def _on_tensorflow(name, date, source, *requires, **more):
    source = "import tensorflow as tf\n" + textwrap.dedent(source)
    return Release(name, "1.0", date, source, ("tensorflow", *requires), **more)


RELEASES = [
    *_tensorflows("2.10.1", "2022-11-16", "keras>=2.10,<2.11", "numpy>=1.20"),
    *_tensorflows("2.15.1", "2024-03-08", "keras>=2.15,<2.16", "numpy>=1.23,<2"),
    *_tensorflows("2.20.0", "2025-08-13", "keras>=3", "numpy>=1.26"),
    *_tensorflows("2.20.0rc0", "2025-07-01"),
    Release("sklearn", "0.0.post12", "2023-12-01", tag=""),
    Release("keras", "2.0.0", "2017-03-14"),
    Release("keras", "2.10.0", "2022-09-02", _KERAS_2_10 + "engine = None\n"),
    Release("keras", "2.15.0", "2023-11-07", _KERAS_2_15),
    Release("keras", "3.11.0", "2025-07-29", _KERAS_3),
    Release("tf-keras", "2.20.0", "2025-08-20", _KERAS_2_15, ("tensorflow>=2.20,<2.21",)),
    Release("numpy", "1.23.5", "2022-11-01", "float = float"),
    Release("numpy", "1.26.4", "2024-02-05"),
    Release("numpy", "2.2.6", "2025-05-17"),
    Release("helper", "1.0", "2022-01-01", "def gone(): pass"),
    Release("helper", "1.5", "2023-01-01", "def gone(): pass"),
    Release("helper", "2.0", "2025-01-01"),
    Release("bystander", "1.0", "2022-01-01"),
    Release("bystander", "2.0", "2025-01-01"),
    Release("tqdm", "4.0", "2022-01-01"),
    Release("pydot", "1.4.2", "2021-02-15"),
    Release("pydoe", "0.3.8", "2022-01-01", module="pyDOE"),
    Release("pandas", "0.24.1", "2019-02-04", "import tqdm", ("tqdm (>=2011k)",)),
    Release("odd-name", "1.0", "2022-01-01", module="oddity"),
    Release("squatter", "6.6", "2022-01-01"),
    Release("needs-new-helper", "1.0", "2025-02-01", requires=("helper>=2",)),
    Release("only-source", "1.0", "2022-01-01", tag=""),
    Release("compiled", "1.0", "2022-01-01", tag=""),
    Release("compiled", "1.0", "2022-01-01", tag=f"cp3{_MINOR - 1}-none-any"),
    Release("compiled", "2.0", "2024-01-01"),
    Release("once-source", "1.0", "2022-01-01", tag=""),
    Release("once-source", "2.0", "2025-02-01", tag=""),
    Release("once-source", "2.0", "2025-02-01", requires=("helper>=2",)),
    Release("tensorflow-probability", "0.23.0", "2023-11-20"),
    Release("tensorflow-probability", "0.25.0", "2024-11-08"),
    Release("setuptools", "80.0", "2025-04-27"),
    _on_tensorflow(
        "fitter",
        "2024-04-01",
        "import helper, bystander\ndef fit():\n    helper.gone()\n",
        "helper",
        "bystander",
        files={"fitter-1.0.dist-info/entry_points.txt": _SCRIPT},
    ),
    _on_tensorflow("two-faults", "2024-04-01", "import tqdm\nfrom helper import gone\n", "helper"),
    _on_tensorflow("careless", "2024-04-01", "import squatter\n"),
    _on_tensorflow("picky", "2024-04-01", "", "tensorflow<2.16"),
    Release("on-keras-2", "1.0", "2025-09-01", "import tensorflow as tf\ntf.keras.old_name()\n"),
    _on_tensorflow(
        "on-old-python",
        "2022-12-01",
        f"import sys\nif sys.version_info.minor >= {_MINOR}:\n    import collections_of_old\n",
    ),
]


class World:
    """An environment with some of them, and a working folder."""

    def __init__(self, folder, index, cache):
        self.prefix = folder / "env"
        self.python = self.prefix / "bin" / "python"
        self.made = folder / "new" / "env"  # For --create.
        self.scratch = folder / "tmp"
        self.scratch.mkdir()
        (folder / "tools").mkdir()
        (folder / "tools" / "uv").symlink_to(find_uv_bin())
        for program in ("sh", "env", "git", "basename"):
            (folder / "tools" / program).symlink_to(Path("/usr/bin", program))
        self.variables = {
            **dict.fromkeys(name for name in os.environ if name.startswith(("PIP_", "UV_"))),
            **dict.fromkeys(("PIP_INDEX_URL", "UV_DEFAULT_INDEX"), f"{index}/simple"),
            "PIP_CONFIG_FILE": os.devnull,
            "UV_CACHE_DIR": cache,
            "PATH": f"{self.python.parent}:{folder / 'tools'}",
            "PYENV_ROOT": folder / "no-pyenv",
            "TMPDIR": self.scratch,
        }
        self.uv("venv", "--python", sys.executable, self.prefix)

    def uv(self, *arguments):
        return run(find_uv_bin(), *arguments, env=clean_variables(**self.variables))

    def install(self, *packages, script=None):
        self.uv("pip", "install", "--python", self.python, *packages)
        if script is not None:
            Path("train.py").write_text(textwrap.dedent(script))

    def versions(self):
        lines = self.uv("pip", "freeze", "--python", self.python).splitlines()
        return dict(line.split("==") for line in lines if "==" in line)

    def doctor(self, *arguments, **variables):
        return doctor(*arguments, **{**self.variables, **variables})

    def fix(self, *options, command=("python", "train.py"), **variables):
        words = ("--", *command) if command else ()
        outcome = self.doctor("fix", "--yes", "--format", "json", *options, *words, **variables)
        assert not list(self.scratch.glob("tfdoctor-*")), "a scratch folder was left"
        return outcome

    def create(self, *options, command=("python", "train.py"), **variables):
        return self.fix("--create", self.made, *options, command=command, **variables)

    def check(self, *options, command=("python", "train.py"), **variables):
        words = ("--", *command) if command else ("--python", self.python)
        return self.doctor("check", "--format", "json", *options, *words, **variables)

    def plan(self, *arguments, **variables):
        options = ("--python", self.python, "--format", "json")
        return self.doctor("plan", *options, *arguments, **variables)


def files_in(folder):
    """Bytecode is left out."""
    paths = (path for path in Path(folder).rglob("*") if "__pycache__" not in path.parts)
    return {path: path.read_bytes() for path in paths if path.is_file()}
