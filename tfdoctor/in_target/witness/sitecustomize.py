"""Python runs this as it starts, since the doctor puts its folder first on PYTHONPATH.

Any Python must be able to parse it.
"""

import os
import sys

folder = os.path.dirname(os.path.abspath(__file__))
try:  # noqa: SIM105
    __import__("_tfdoctor_target.witness.reporting").witness.reporting.start(folder)
except Exception:  # Then this Python does not report, and the doctor says so.
    pass
sys.path[:] = [entry for entry in sys.path if os.path.abspath(entry) != folder]

# Make way for the one that Python would have run. It expects the ImportError if there is none.
this_module = sys.modules.pop(__name__)
__import__(__name__)
