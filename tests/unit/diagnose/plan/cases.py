"""A target and packages that fire each rule of `plan`. A new rule needs one entry in CASES."""

from tests.support.judging import plan
from tests.support.snapshots import HEALTHY, WINDOWS, edit, with_card


def on_python(version, snapshot=HEALTHY):
    return edit(snapshot, environment__python__version=version)


WINDOWS_CARD = edit(with_card(HEALTHY), environment__os=WINDOWS, machine__cpu__architecture="AMD64")


# The rule: (the target, the packages that are asked for).
CASES = {
    "plan.no-fit": (on_python("3.15.0"), []),
    "plan.cpu-only": (WINDOWS_CARD, []),
    "plan.cuda-by-hand": (on_python("3.10.11", WINDOWS_CARD), []),
    "plan.note": (HEALTHY, ["tensorflow-cpu", "tf-keras"]),
}


def findings_of(case):
    snapshot, packages = case
    return plan(snapshot, *packages).findings
