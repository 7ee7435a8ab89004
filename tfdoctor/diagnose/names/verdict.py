"""Why a name was not found, and what would have it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from enum import Enum, auto

from packaging.specifiers import SpecifierSet
from packaging.version import Version

from tfdoctor.diagnose.names.asking import Ask, Way
from tfdoctor.diagnose.names.installed import Installed, keras_of
from tfdoctor.knowledge.names.history import History, of_name, spelled_alike
from tfdoctor.knowledge.names.libraries import PYTHON, TENSORFLOW_FAMILY, Library, Release, Releases
from tfdoctor.knowledge.names.spelling import is_public

_ABOUT_KERAS = re.compile(r"(?:tensorflow\.(?:compat\.v\d\.|python\.)?)?keras\b")
_FIRST_OF_TODAY = {"tensorflow": Version("2"), "keras": Version("2.3")}


class Why(Enum):
    REMOVED = auto()
    NOT_YET = auto()
    DAMAGED = auto()  # The installed release has it.
    OLD_OR_DAMAGED = auto()  # Only very old ones lack it.
    MISSPELT = auto()
    NOWHERE = auto()  # No release in the index has it, and it may be from outside the index.


@dataclass(frozen=True)
class Verdict:
    why: Why
    history: History
    suspects: Releases  # Those that may have been installed.
    run: tuple[Release, ...] = ()  # The releases to turn to, the oldest first.

    @property
    def library(self) -> Library:
        return self.history.library

    @property
    def versions(self) -> SpecifierSet:
        return self.library.as_range(self.run)

    @property
    def is_about_keras(self) -> bool:
        return self.library.name == "keras" or bool(_ABOUT_KERAS.match(self.history.name))

    @property
    def is_on_keras_3(self) -> bool:
        """In the newest of the suspects, which is the likeliest."""
        return self.is_about_keras and _generation(max(self.suspects), self.library) == 3

    @property
    def new_place(self) -> str | None:
        """A public path to the same thing, in the likeliest of the suspects."""
        for path in _other_places(self.history):
            place = of_name(path)
            # Of most libraries, the index leaves out the names that were always there.
            if self._has(place) if place else path == self.history.moved_to:
                return path
        return None

    @property
    def place_in_tf_keras(self) -> str | None:
        if not self.is_on_keras_3:
            return None
        tail = _ABOUT_KERAS.sub("", self.history.name).removeprefix(".src")
        places = (of_name(top + tail) for top in ("tf_keras", "tf_keras.src"))
        current = (own for own in places if own and own.library.releases[-1] in own.having)
        return next((place.name for place in current), None)

    @property
    def private_place(self) -> str | None:
        """Keras 2.13 moved all its private modules under keras.src."""
        place = of_name(self.history.name.replace("keras.", "keras.src.", 1))
        is_keras = place and self.library.name == "keras"
        return place.name if place and is_keras and self._has(place) else None

    def _has(self, place: History) -> bool:
        suspect = max(self.suspects)
        if place.library == self.library:
            return suspect in place.certain or not place.lacking
        beside = suspect.tensorflow and place.library.release_of(suspect.tensorflow)
        return beside in place.certain


def judge_ask(ask: Ask, installed: Installed) -> Verdict | None:
    """None where the index does not explain it."""
    history, whole = ask.history(), ask.whole_history()
    if history is None or whole is None:
        return None
    library = history.library
    suspects = installed.releases(library, history.name)
    if not history.having:
        return Verdict(_why_nowhere(history, installed), history, suspects)
    if verdict := _by_change(_in_keras_3(whole, installed), installed, history):
        return (
            replace(verdict, why=Why.OLD_OR_DAMAGED)
            if _is_far_fetched(verdict, installed)
            else verdict
        )
    if installed.is_older_than(library):
        run = library.runs(whole.having)[-1]
        return Verdict(Why.NOT_YET, whole, frozenset(library.releases[:1]), tuple(run))
    # From Keras 3 on, tf.keras changes with Keras's releases, and not with TensorFlow's.
    later = library.where(lambda release: release >= min(suspects))
    needed = later if _ABOUT_KERAS.match(history.name) and library.name != "keras" else suspects
    is_sure = needed <= (history.having if ask.way is Way.IMPORT else history.certain)
    if is_sure and _is_in_every_build(ask, library, installed):
        return Verdict(Why.DAMAGED, history, suspects)
    return None


def _is_far_fetched(verdict: Verdict, installed: Installed) -> bool:
    """Only TensorFlow 1 or a Keras of its day lacks it, and nothing points at one."""
    library, newest = verdict.library, max(verdict.suspects).version
    is_ancient = library.name in _FIRST_OF_TODAY and newest < _FIRST_OF_TODAY[library.name]
    has_no_sign = installed.releases(library, verdict.history.name) == library.all
    # An old Python alone does not point at the very first releases.
    is_too_early = newest < Version("1.8") and installed.version_of(library) is None
    return verdict.why is Why.NOT_YET and is_ancient and (has_no_sign or is_too_early)


def _is_in_every_build(ask: Ask, library: Library, installed: Installed) -> bool:
    """The index is from Linux's wheels, and does not hold compat within compat."""
    if installed.is_newer_than(library) or ask.module.count("compat") > 1:
        return False
    if library.name in TENSORFLOW_FAMILY:
        return not re.search(r"tensorrt|tpu|nccl|contrib", ask.path)
    is_known = installed.version_of(library) is not None
    return library.name == PYTHON or (is_known and ask.way is Way.IMPORT)


def judge_entry(history: History, installed: Installed, is_fixed: bool) -> Verdict | None:
    """Of an argument, which `is_fixed` by the release, or of an object's member.

    A member may also be missing since the object is not built or compiled yet.
    """
    verdict = _by_change(history, installed)
    if verdict is None or is_fixed:
        return verdict
    is_likely = max(installed.releases(history.library)) in history.lacking
    return verdict if is_likely or (verdict.is_on_keras_3 and verdict.why is Why.REMOVED) else None


def _by_change(
    history: History, installed: Installed, first: History | None = None
) -> Verdict | None:
    """`first` is of the first part of its name that the error misses."""
    library = history.library
    possible = installed.releases(library, history.name)
    suspects = possible & history.lacking
    if first and first.library == library:
        suspects = suspects & first.lacking or suspects
    if library.name == "keras" and len(generations := installed.keras_generations()) == 1:
        suspects = (
            library.where(lambda own: own.version.major in generations) & suspects or suspects
        )
    if not suspects or not history.having:
        return None
    run = _run_to_turn_to(history, max(suspects))
    why = Why.NOT_YET if min(history.having) > max(suspects) else Why.REMOVED
    return Verdict(why, history, suspects, tuple(run))


def _run_to_turn_to(history: History, suspect: Release) -> list[Release]:
    """The newest, unless that means a step from Keras 2 to Keras 3."""
    library = history.library
    having = history.certain or history.having
    is_keras = library.name == "keras" or _ABOUT_KERAS.match(history.name)
    # Where a late Keras 3 has a name of Keras 2 again, the rest of such code still fails.
    was_in_keras_2 = is_keras and any(_generation(own, library) == 2 for own in having)
    is_past_it = not any(own < suspect and _generation(own, library) == 3 for own in having)
    if was_in_keras_2 and is_past_it:
        having = frozenset(own for own in having if _generation(own, library) == 2) or having
    return library.runs(having)[-1]


def _generation(release: Release, library: Library) -> int:
    return release.version.major if library.name == "keras" else keras_of(release)


def _in_keras_3(history: History, installed: Installed) -> History:
    """A part of tf.keras that a later Keras 3 brought needs that Keras, and no other TensorFlow."""
    possible = installed.releases(history.library, history.name)
    if not history.name.startswith("tensorflow.keras.") or keras_of(min(possible)) != 3:
        return history
    own = of_name(history.name.removeprefix("tensorflow."))
    is_new = history.library.releases[-1] in history.having
    return own if own and is_new and own.library.releases[-1] in own.having else history


def _why_nowhere(history: History, installed: Installed) -> Why:
    library = history.library
    version = installed.version_of(library)
    is_in_the_index = version is not None and library.release_of(version) is not None
    is_whole = library.name in TENSORFLOW_FAMILY
    if is_whole and is_public(history.name) and (is_in_the_index or spelled_alike(history)):
        return Why.MISSPELT
    return Why.NOWHERE


def _other_places(history: History) -> Iterator[str]:
    name, moved = history.name, history.moved_to
    if name.startswith(("keras.", "tensorflow.python.keras.")):
        yield "tensorflow.keras" + _ABOUT_KERAS.sub("", name)
    if moved:
        yield moved
    if name.startswith("tensorflow.") and not _ABOUT_KERAS.match(name):
        yield name.replace(".", ".compat.v1.", 1)


def in_keras_itself(history: History) -> History | None:
    """tf.keras never had the private modules of Keras, but people try them there."""
    if not history.name.startswith("tensorflow.keras."):
        return None
    own = of_name(history.name.removeprefix("tensorflow."))
    return own if own and own.having else None
