"""Words a name that came or went: which releases have it, where it is now, and the pin."""

import re

from tfdoctor.base.wording import listing
from tfdoctor.diagnose.log.causes import Cause, Context, worded
from tfdoctor.diagnose.log.forms.askers import Asker
from tfdoctor.diagnose.log.pairing import use_tf_keras
from tfdoctor.diagnose.log.scanning import Sighting
from tfdoctor.diagnose.names.installed import FIRST_WITH_KERAS_3
from tfdoctor.diagnose.names.pins import Pin, pin_for
from tfdoctor.diagnose.names.verdict import Verdict, Why
from tfdoctor.knowledge.names.history import of_module
from tfdoctor.knowledge.names.libraries import PYTHON
from tfdoctor.knowledge.names.spelling import as_written
from tfdoctor.model.requirements import overlap

_COMPAT = "tensorflow.compat.v1."
_UNPICKLES = re.compile(r"(?:pickle|pkl|joblib|dill)\.loads?\(")  # The file has the name.
# Keras's own notices of deprecation named these.
_SUCCESSORS = {
    "fit_generator": "model.fit(generator)",
    "evaluate_generator": "model.evaluate(generator)",
    "predict_generator": "model.predict(generator)",
    "predict_proba": "model.predict(x)",
    "predict_classes": "model.predict(x).argmax(axis=-1)",
}


def cause_of_change(
    verdict: Verdict, asker: Asker, seen: Sighting, context: Context
) -> Cause | None:
    rule, wording = _wording(verdict)
    values = {"library": str(verdict.library), "name": as_written(verdict.history.name)}
    if (cause := worded(rule, wording, [seen], asker=str(asker), **values)) is None:
        return None
    cause.culprits = list(dict.fromkeys([_culprit(verdict), *filter(None, [asker.package])]))
    cause.evidence = [*history_of(verdict, context), *_asked_by(asker, wording)]
    if verdict.why is Why.NOT_YET and ".python." in verdict.history.name and not asker.package:
        cause.evidence.append("Its own files ask for that too, where two releases are mixed.")
    _give_a_fix(cause, verdict, asker, context)
    return cause


def _wording(verdict: Verdict) -> tuple[str, str]:
    library, name = verdict.library.name, verdict.history.name
    if library == "numpy":
        return (
            "packages.numpy-abi",
            f"numpy-{'dropped' if verdict.why is Why.REMOVED else 'not-yet'}",
        )
    if verdict.why is Why.NOT_YET:
        is_of_keras_3 = (
            verdict.is_about_keras and not verdict.is_on_keras_3 and _needs_keras_3(verdict)
        )
        if is_of_keras_3:
            return "packages.keras-mismatch", "name-of-keras-3"
        return "packages.missing-name", "name-not-yet"
    if verdict.is_about_keras:
        return "packages.keras-2-code", "name-of-older-keras"
    is_on_2 = min(verdict.suspects).version.major == 2 or verdict.run[-1].series == "1.15"
    if library == "tensorflow" and verdict.run[-1].version.major == 1 and is_on_2:
        return "packages.tensorflow-1-code", "name-of-tensorflow-1"
    if library == "tensorflow" and re.match(r"tensorflow\.(?:compat\.v1\.)?estimator\b", name):
        return "packages.tensorflow-1-code", "estimator-removed"
    return "packages.missing-name", "name-removed"


def _needs_keras_3(verdict: Verdict) -> bool:
    first = verdict.run[0].version
    return first.major == 3 if verdict.library.name == "keras" else first >= FIRST_WITH_KERAS_3


def _culprit(verdict: Verdict) -> str:
    return "keras" if verdict.is_about_keras else verdict.library.name


def history_of(verdict: Verdict, context: Context) -> list[str]:
    history, library = verdict.history, verdict.library
    having = library.spelled(history.certain or history.having)
    sentences = [f"{as_written(history.name)} is in {library} {having}."]
    version = (
        context.python_version if library.name == PYTHON else context.versions.get(library.name)
    )
    if version and library.release_of(version) in verdict.suspects:
        sentences[0] += f" This is {version}."
    elif len(verdict.suspects) < len(history.lacking):
        sentences[0] += f" The log fits {library.spelled(verdict.suspects)}."
    if verdict.why is Why.REMOVED and min(verdict.suspects) < verdict.run[0] and not version:
        sentences.append("A release that is too old fails in the same way.")
    place = verdict.new_place or verdict.private_place or verdict.place_in_tf_keras
    if verdict.why is Why.REMOVED and place:
        sentences.append(f"It lives on as {as_written(place)}.")
    return sentences


def _asked_by(asker: Asker, wording: str) -> list[str]:
    """These two titles do not say who."""
    is_unsaid = wording in ("name-of-tensorflow-1", "estimator-removed")
    return [f"{asker.package} asks for it."] if asker.package and is_unsaid else []


def _give_a_fix(cause: Cause, verdict: Verdict, asker: Asker, context: Context) -> None:
    pin = pin_for(verdict, context.python_version, context.matrix)
    can_be_edited = not asker.package and not _UNPICKLES.search(asker.source)
    place = verdict.new_place if verdict.why is Why.REMOVED and can_be_edited else None
    cause.code = _edit(verdict, place, cause) if place else []
    kind, _, member = verdict.history.name.partition(".")
    if kind in ("Model", "Sequential") and member in _SUCCESSORS and not asker.package:
        place, cause.code = member, [f"{_SUCCESSORS[member]}  # in place of model.{member}"]
    by_switch = _is_served_by_tf_keras(verdict, asker)
    # Nobody wants Python 3.7 back for a line that can be rewritten.
    if place and (asker.is_users or pin.new_python):
        cause.fix = f"Write it as shown. To leave the code as it is, use {_pinned(pin, verdict)}."
        return
    otherwise = "If that line is yours, write it as shown. Otherwise " if place else ""
    if by_switch:
        use_tf_keras(cause, context)
        cause.evidence.append(f"Without tf-keras, it takes {_pinned(pin, verdict)}.")
        advice = cause.fix
    elif asker.package == "keras" and verdict.library.name == "tensorflow":
        advice = _match_keras(cause, verdict)
    else:
        advice = _install(cause, pin, verdict, asker, context)
    cause.fix = otherwise + advice[0].lower() + advice[1:] if otherwise else advice


def _match_keras(cause: Cause, verdict: Verdict) -> str:
    cause.commands = ["{python} -m pip uninstall keras-nightly", "tfdoctor fix"]
    cause.code = ["from tensorflow import keras"]
    advice = "This Keras was made for another TensorFlow. Import TensorFlow's own, or install"
    if verdict.why is Why.REMOVED:
        return f"{advice} the newer Keras that goes with it."
    return (
        f"{advice} the matching Keras. TensorFlow 1 needs Keras 2.3, and TensorFlow 2.6 to "
        f"2.15 need the Keras with their own version number."
    )


def _is_served_by_tf_keras(verdict: Verdict, asker: Asker) -> bool:
    """The switch changes tf.keras alone: `import keras` still gives Keras 3."""
    if verdict.why is not Why.REMOVED or not verdict.is_on_keras_3:
        return False
    if "(" in verdict.history.name or verdict.history.name[0].isupper():  # Of an object.
        return verdict.run[-1].series == "2.15"
    is_public = ".src." not in (verdict.place_in_tf_keras or ".src.")
    return (
        is_public
        and verdict.history.name.startswith("tensorflow.")
        and ".python." not in verdict.history.name
    )


def _install(cause: Cause, pin: Pin, verdict: Verdict, asker: Asker, context: Context) -> str:
    library = verdict.library
    declared = context.release.declares.get(library.name) if context.release else None
    is_removed = verdict.why is Why.REMOVED
    if declared and library.name != "keras" and not overlap(declared, verdict.versions):
        cause.evidence.append(f"TensorFlow {context.tensorflow} needs {library.name}{declared}.")
        cause.commands = [f"tfdoctor fix -- {cause.values['command']}"]
        return f"Use {'a newer' if is_removed else 'an older'} release of {asker}. This tries them."
    cause.install, cause.new_python = pin.requirements, pin.new_python
    advice = f"Install a {library} that has it"
    if library.name == PYTHON:
        advice = "Use a Python that has it"
    is_python_open = not context.python_version and not pin.new_python
    if pin.pythons and is_python_open and pin.requirements[0].startswith("tensorflow"):
        advice += f", on Python {pin.pythons[0]} to {pin.pythons[1]}"
    if asker.package:
        advice += f", or {'a newer' if is_removed else 'an older'} {asker.package}"
    elif "(" in verdict.history.name:
        advice += ", or change that call"
    return f"{advice}."


def _pinned(pin: Pin, verdict: Verdict) -> str:
    if not pin.requirements:
        return f"Python {pin.new_python}"
    own = [
        text for text in pin.requirements if text.startswith(("tensorflow", verdict.library.name))
    ]
    return listing(own) + (f" on Python {pin.new_python}" if pin.new_python else "")


def _edit(verdict: Verdict, place: str, cause: Cause) -> list[str]:
    if place.startswith(_COMPAT) and cause.rule.id == "packages.tensorflow-1-code":
        return list(cause.rule.fix.code)  # Such code seldom uses only one of those names.
    module, _, name = place.rpartition(".")
    importable = of_module(module)
    if importable and importable.having and "attribute" not in (cause.sightings[0].words or ""):
        old = verdict.history.name.rpartition(".")[2]
        return [f"from {module} import {name}" + (f" as {old}" if old != name else "")]
    return [f"{as_written(place)}  # in place of {as_written(verdict.history.name)}"]
