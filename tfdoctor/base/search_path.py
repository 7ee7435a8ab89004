"""The current folder and PYTHONPATH belong to the patient, and must not break the doctor.

Only `os` and `sys` may be imported here: Python has loaded both before any stray file counts.
"""

import os
import sys


def is_patients_folder(folder: str) -> bool:
    entries = ["", *os.environ.get("PYTHONPATH", "").split(os.pathsep)]
    try:
        return folder != os.path.dirname(os.__file__) and os.path.abspath(folder) in {
            os.path.abspath(entry) for entry in entries
        }
    except OSError:  # The current folder was deleted.
        return folder in entries


def prefer_own_libraries() -> None:
    sys.path.sort(key=is_patients_folder)
