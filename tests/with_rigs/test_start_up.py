"""What a fresh process imports."""

import subprocess
import sys

from tests.support.snapshots import FIXTURES


def test_a_healthy_check_loads_nothing_of_explain():
    code = (
        "import sys; from tfdoctor.cli.main import run; run(['check', '--snapshot', sys.argv[1]]);"
        "sys.exit(any('tfdoctor.explain' in name or 'log_sig' in name for name in sys.modules))"
    )
    command = [sys.executable, "-c", code, FIXTURES / "tf2.22-healthy.json"]
    assert subprocess.run(command, capture_output=True).returncode == 0
