"""`compare`: saved runs, side by side."""

from collections.abc import Sequence
from pathlib import Path

from tfdoctor.base.privacy import scrub
from tfdoctor.collect.saved_files import load_run
from tfdoctor.diagnose.compare.comparison import compare_runs
from tfdoctor.knowledge.matrix.load import shipped_matrix
from tfdoctor.model.measurements import Comparison


def run_compare(files: Sequence[Path], most_percent_slower: float | None) -> Comparison:
    runs = [(scrub(str(file)), load_run(file)) for file in files]
    return compare_runs(runs, shipped_matrix(), most_percent_slower)
