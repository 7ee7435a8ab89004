"""A target and packages that fire each rule of `plan`. A new rule needs one entry in CASES."""

from tests.support.snapshots import HEALTHY, WINDOWS, edit, with_card


def on_python(version, snapshot=HEALTHY):
    return edit(snapshot, environment__python__version=version)


WINDOWS_CARD = edit(with_card(HEALTHY), environment__os=WINDOWS, machine__cpu__architecture="AMD64")
