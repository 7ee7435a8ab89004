"""The variables with which a package chooses between Keras and `tf.keras`, read from its source."""

import itertools
import re
from pathlib import Path

from tfdoctor.model.inventory import Inventory
from tfdoctor.model.program import ProgramRun

_LOOK_UP = re.compile(
    r"""(?:environ(?:\.get\(|\[)|getenv\()\s*['"](\w*(?:KERAS|FRAMEWORK)\w*)['"]"""
)
_NOT_A_PACKAGES_OWN = re.compile(r"KERAS_\w+|TF_USE_LEGACY_KERAS")
_FILES = ("__init__.py", "backend.py", "_backend.py", "backend/__init__.py")


def keras_switches(run: ProgramRun, inventory: Inventory) -> dict[str, str]:
    switches: dict[str, str] = {}
    for name in set(run.packages_on_stack) - {"keras", "tf-keras", *inventory.tensorflows}:
        entry = inventory.installed[name]
        for module, file in itertools.product(entry.modules, _FILES):
            path = Path(entry.package.location, module, file)
            source = path.read_text("utf-8", "replace") if path.is_file() else ""
            takes_a_name = re.search(r"""['"]tf\.keras['"]""", source)
            for variable in _LOOK_UP.findall(source):
                if not _NOT_A_PACKAGES_OWN.fullmatch(variable):
                    switches[variable] = "tf.keras" if takes_a_name else "1"
    return switches
