"""Python runs this as it starts, since `watch` puts its folder first on PYTHONPATH.

Any Python must be able to parse it.
"""

import os
import sys

folder = os.path.dirname(os.path.abspath(__file__))
try:  # noqa: SIM105
    __import__("_tfdoctor_sampler.sampling").sampling.start(folder)
except Exception:  # The job matters more than its report.
    pass
sys.path[:] = [entry for entry in sys.path if os.path.abspath(entry) != folder]

# Make way for the one that Python would have run. It expects the ImportError if there is none.
this_module = sys.modules.pop(__name__)
__import__(__name__)
