"""Shows each trial of `fix -- CMD` on stderr, as it goes."""

from tfdoctor.base.wording import count, shortened
from tfdoctor.model.cures import Cure
from tfdoctor.model.plans import Trial
from tfdoctor.report.stderr import tell

_MOST_PINS_SHOWN = 3
_LONGEST_DETAIL = 110


def announce_trial(number: int, what: str, cure: Cure) -> None:
    pins = cure.pins
    if cure.is_from_nothing:
        tell(f"Trial {number}: {what} ({cure.outline})")
        return
    shown = " ".join(pins) if len(pins) <= _MOST_PINS_SHOWN else count(len(pins), "package")
    tell(f"Trial {number}: {what}" + (f" ({shown})" if pins and shown != what else ""))


def conclude_trial(trial: Trial) -> None:
    detail = shortened(trial.detail, _LONGEST_DETAIL)
    tell(f"  {'failed: ' if trial.ending == 'failed' else ''}{detail}")
