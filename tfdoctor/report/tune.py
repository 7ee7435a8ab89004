"""The screen of `tune`."""

import shlex
import statistics

from tfdoctor.base.wording import figure, quote
from tfdoctor.knowledge.variables import KERAS_BACKEND, ONEDNN_SWITCH
from tfdoctor.model.threads import INTER_OP, INTRA_OP, OPENMP
from tfdoctor.model.tuning import Trial, TuneResult
from tfdoctor.report.findings import add_advice, add_unknown
from tfdoctor.report.screen import Screen

_SHORT_NAMES = {
    INTRA_OP: "intra-op {}",
    INTER_OP: "inter-op {}",
    OPENMP: "OpenMP and BLAS {}",
    ONEDNN_SWITCH: "oneDNN {}",
    "TF_XLA_FLAGS": "XLA",
    "CUDA_VISIBLE_DEVICES": "no GPU",
    KERAS_BACKEND: "Keras on {}",
}


def tune_screen(result: TuneResult) -> Screen:
    screen = Screen()
    screen.heading(f"tfdoctor tune: {quote(shlex.join(result.command))}")
    screen.paragraph(f"For {result.goal}")
    screen.gap()
    runs = ((trial, (*trial.values, *trial.confirming_values)) for trial in result.trials)
    rows = [
        [figure(statistics.median(values)), str(len(values)), _in_short(trial)]
        for trial, values in runs
        if not trial.dropped
    ]
    if rows:
        screen.table("", ["median", "runs", "setting"], rows)
    for trial in result.trials:
        if trial.dropped:
            screen.paragraph(f"Dropped: {_in_short(trial)} ({trial.dropped}).", indent=2)
    add_unknown(screen, "Not tried", result.unknown)
    add_advice(screen, result.findings)
    return screen


def _in_short(trial: Trial) -> str:
    parts = [
        words.format(trial.variables[name])
        for name, words in _SHORT_NAMES.items()
        if name in trial.variables
    ]
    return ", ".join(filter(None, [*parts, " ".join(trial.prefix)])) or "as it is"
