"""A module or a name that was not found."""

import difflib
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from tfdoctor.diagnose.installers.change import name_in
from tfdoctor.diagnose.log.causes import Cause, Context, worded
from tfdoctor.diagnose.log.forms.askers import Asker, asker_in, known_name, package_name
from tfdoctor.diagnose.log.forms.changes import cause_of_change, history_of
from tfdoctor.diagnose.log.forms.claims import claiming
from tfdoctor.diagnose.log.forms.cut_short import cause_in_the_last_line
from tfdoctor.diagnose.log.scanning import Sighting
from tfdoctor.diagnose.log.tracebacks import frames
from tfdoctor.diagnose.names.asking import ASK, Ask, Way, ask_from
from tfdoctor.diagnose.names.pins import pin_for
from tfdoctor.diagnose.names.verdict import Verdict, Why, in_keras_itself, judge_ask
from tfdoctor.knowledge.modules import package_of
from tfdoctor.knowledge.names.history import spelled_alike
from tfdoctor.knowledge.names.libraries import PYTHON, library_of
from tfdoctor.knowledge.names.spelling import as_written

_CHANGES = (Why.REMOVED, Why.NOT_YET)
# A short name is one letter away from many real packages.
_LONG_NAMES = ("tensorflow", "tensorflow_probability", "tensorflow_datasets", "matplotlib")
_SLIP_FROM = 0.9


def causes_in(context: Context, known: Sequence[Cause]) -> Iterator[Cause]:
    found: dict[str, Cause] = {}
    for seen in context.scan.of("lacks-a-name"):
        stack = frames(seen.passage)
        # People cut the frame's own heading off, too.
        asker = asker_in(stack) if stack else Asker(source="\n".join(seen.passage.above[:3]))
        if asker.package == "keras" and any("saving" in frame.path for frame in stack):
            if any(cause.sightings[0].signature.name == "configuration-refused" for cause in known):
                continue
            asker = Asker()  # A saved file names it.
        match = seen.record.search(ASK)
        if (ask := ask_from(match, asker.source) if match else None) is None:
            continue
        existing = [] if ask.way is Way.IMPORT else [ask.module]
        verdict = judge_ask(ask, context.installed(stack, *existing))
        if verdict is None and context.target:  # The log may be of another environment.
            verdict = judge_ask(ask, replace(context, target=None).installed(stack, *existing))
        if context.scan.of("left-out-of-a-bundle") and context.scan.of("frozen-program"):
            continue
        if owners := claiming(seen, known):
            if verdict and verdict.why in _CHANGES:
                _add_the_history(owners, verdict, context)
        elif ask.path in found:
            found[ask.path].sightings.append(seen)
        elif cause := _cause(ask, verdict, asker, seen, context):
            found[ask.path] = cause
    if not context.scan.of("lacks-a-name") and not any(cause.stops for cause in known):
        yield from cause_in_the_last_line(context)
    yield from sorted(found.values(), key=lambda cause: not cause.stops)


def _add_the_history(owners: Sequence[Cause], verdict: Verdict, context: Context) -> None:
    """A signature knows this message. The index may still know its releases better."""
    sentence, *_ = history_of(verdict, context)
    for cause in owners:
        if cause.rule.id.startswith("python.") or cause.rule.id == "packages.damaged-files":
            continue
        cause.evidence = list(dict.fromkeys([*cause.evidence, sentence]))
        has_a_fix = cause.install or cause.upgrade or cause.commands or cause.code
        if not (has_a_fix or cause.is_left_to_fix) and cause.culprits[:1] == [verdict.library.name]:
            cause.install = pin_for(verdict, None, context.matrix).requirements


def _cause(
    ask: Ask, verdict: Verdict | None, asker: Asker, seen: Sighting, context: Context
) -> Cause | None:
    is_whole_package = ask.way is Way.IMPORT and ask.module in (
        "google.protobuf",
        ask.module.split(".")[0],
    )
    is_pythons = (
        verdict is not None and verdict.library.name == PYTHON and not package_of(ask.module)
    )
    if is_whole_package and not is_pythons:
        return _not_installed(ask, asker, seen)
    if verdict is None:
        is_in_doubt = library_of(ask.path) and not asker.package
        return None if is_in_doubt else _foreign(ask, asker, seen)
    if verdict.library.name == PYTHON and verdict.why not in _CHANGES:
        return _part_of_python(ask, verdict, seen)
    if verdict.why is Why.OLD_OR_DAMAGED:
        return _old_or_damaged(verdict, seen)
    if verdict.why is Why.DAMAGED or asker.package == verdict.library.name:
        return _damaged(verdict, asker, seen, context)
    if verdict.why in _CHANGES:
        return cause_of_change(verdict, asker, seen, context)
    return _in_no_release(verdict, ask, asker, seen)


def _not_installed(ask: Ask, asker: Asker, seen: Sighting) -> Cause | None:
    supplier = package_of(ask.module)
    values = {"module": ask.module, "asker": str(asker)}
    if supplier is None and asker.is_users and (meant := _module_meant(ask.module)):
        return worded("program.own-mistake", "module-misspelt", [seen], **values, meant=meant)
    if supplier is None:
        return worded("packages.missing-dependency", "module-of-unknown-origin", [seen], **values)
    cause = worded("packages.missing-dependency", "module-not-installed", [seen], **values)
    if cause:
        cause.install, cause.culprits = [supplier], [name_in(supplier)]
    if cause and supplier == "keras":  # The newest would not fit an older TensorFlow.
        cause.fix = "From 2.6 on, TensorFlow brings it. With an earlier one, import it as shown."
        cause.install, cause.code = ["tensorflow"], ["from tensorflow import keras"]
    return cause


def _module_meant(module: str) -> str | None:
    """A name that only adds to a known one, as tensorflowjs does, may well be a package."""
    others = [known for known in _LONG_NAMES if known not in module]
    return next(iter(difflib.get_close_matches(module, others, 1, _SLIP_FROM)), None)


def _part_of_python(ask: Ask, verdict: Verdict, seen: Sighting) -> Cause | None:
    """Such as _bz2, which a Python lacks if it was built without that library's headers."""
    if ask.way is not Way.IMPORT or verdict.why is not Why.DAMAGED:
        return None
    return worded("python.incomplete", "python-lacks-a-module", [seen], module=ask.module)


def _foreign(ask: Ask, asker: Asker, seen: Sighting) -> Cause | None:
    """Of a package outside the index. One of the user's own modules is not the doctor's affair."""
    top = ask.module.partition(".")[0]
    is_installed = re.search(rf"-packages[/\\]+{top}\b", seen.record.joined) or package_of(top)
    if not (is_installed or asker.package or ask.way is Way.IMPORT):
        return None
    package = package_name(ask.module if top == "google" else top)
    wording = "foreign-own-name" if asker.package == package else "foreign-name"
    values = {"package": package, "name": ask.path, "asker": str(asker), "module": top}
    cause = worded("packages.missing-name", wording, [seen], **values, **known_name(package))
    if cause and asker.package:
        cause.culprits = list(dict.fromkeys([package, asker.package]))
    return cause


def _old_or_damaged(verdict: Verdict, seen: Sighting) -> Cause | None:
    library, name = verdict.library, verdict.history.name
    values = {"library": str(library), "package": library.name, "module": name.partition(".")[0]}
    values |= {"name": as_written(name), "first": str(verdict.run[0])}
    return worded("packages.damaged-files", "name-old-or-unreachable", [seen], **values)


def _damaged(verdict: Verdict, asker: Asker, seen: Sighting, context: Context) -> Cause | None:
    library, name = verdict.library, verdict.history.name
    version = context.versions.get(library.name)
    if verdict.why is not Why.DAMAGED:
        reason = f"One of its own files asks for {name}, so they are of two releases"
    elif version:
        reason = f"{library} {version} has {name}"
    else:
        reason = f"{library} {library.spelled(verdict.suspects)} all have {name}"
    top = "google.protobuf" if library.name == "protobuf" else name.partition(".")[0]
    values = {"library": str(library), "package": library.name, "module": top, "reason": reason}
    cause = worded("packages.damaged-files", "name-unreachable", [seen], **values)
    if cause:
        if name.startswith("tensorflow.keras"):
            cause.evidence.append(
                "The same error appears if Keras is missing, or is for another TensorFlow."
            )
        # Without its version, pip would take the newest.
        again = f'{{python}} -m pip install --force-reinstall --no-deps "{library.name}=={version}"'
        cause.commands.append(again if version else "tfdoctor fix")
    return cause


def _in_no_release(verdict: Verdict, ask: Ask, asker: Asker, seen: Sighting) -> Cause | None:
    history, library = verdict.history, verdict.library
    values = {
        "library": str(library),
        "package": library.name,
        "name": as_written(history.name),
        "releases": library.spelled(library.all),
        "asker": str(asker),
    }
    if asker.package or verdict.why is Why.NOWHERE:
        cause = worded("packages.missing-name", "name-in-no-release", [seen], **values)
    else:
        near = spelled_alike(history, is_a_module=ask.way is Way.IMPORT)
        meant = {"meant": as_written(near)} if near else {}
        cause = worded("program.own-mistake", "name-misspelt", [seen], **values, **meant)
        if cause and not near:
            top, module = history.name.partition(".")[0], history.name.rpartition(".")[0]
            cause.commands = [f'{{python}} -c "import {top}; print(dir({module}))"']
    if cause and (own := in_keras_itself(history)):
        place = f" It lives on as {own.moved_to}." if own.moved_to else ""
        cause.evidence.append(f"{own.name} is in Keras {own.library.spelled(own.having)}.{place}")
    return cause
