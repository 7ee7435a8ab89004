"""The notebook example in the docs."""

import subprocess
import sys

from tests.support.program import REPOSITORY, doctor


def test_the_documented_example_runs_without_importing_tensorflow():
    code = (REPOSITORY / "docs" / "notebooks.md").read_text().split("```python")[1].split("```")[0]
    code += "import sys; assert callable(tfdoctor.bench) and 'tensorflow' not in sys.modules"
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert doctor("compare", "laptop.json", "laptop.json").code == 0
