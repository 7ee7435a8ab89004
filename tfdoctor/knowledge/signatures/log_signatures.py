"""The messages that are known in a log. Only a log or a failure makes this load in_logs/."""

import functools
import re
from pathlib import Path

from msgspec.structs import replace

from tfdoctor.base.strict_yaml import load_yaml
from tfdoctor.knowledge.signatures.matching import Signature, all_signatures
from tfdoctor.model.facts import Entry
from tfdoctor.model.findings import Severity

# Of two equally severe signatures of one rule, the earlier one words the finding.
_FILES = ("packages", "scripts", "platforms", "gpu", "running", "harmless", "clues")


class Message(Entry, frozen=True, kw_only=True):
    """Case does not matter, and a space in a phrase or a pattern also matches a line break."""

    name: str
    phrases: tuple[str, ...]  # Literal text. One of 15 letters or more costs no time to look for.
    pattern: str = ""  # Tried where a phrase stands. By default, the phrases themselves.
    details: tuple[str, ...] = ()  # Patterns for further values that may stand near it.


class LogSignature(Message, frozen=True, kw_only=True):
    """Texts may use the named groups. An item of a list is left out if it lacks one."""

    title: str
    fix: str = "Nothing to do."
    rule: str = ""  # This, the pattern and the meaning default to the same name's in the rules.
    meaning: str = ""
    severity: Severity = Severity.ERROR  # A warning that was raised is an error.
    notes: tuple[str, ...] = ()
    culprits: tuple[str, ...] = ()
    install: tuple[str, ...] = ()  # Requirements.
    variables: tuple[str, ...] = ()  # NAME=value, or a bare NAME to unset.
    commands: tuple[str, ...] = ()
    code: tuple[str, ...] = ()
    lookup: str | None = None  # A function of explain/lookups/ that makes the fix specific.
    raised_in: str = ""  # A pattern for the innermost file of its traceback, if it needs one.
    when: tuple[str, ...] = ()  # It counts only if the log has one of these names too,
    unless: tuple[str, ...] = ()  # and none of these.
    follows: tuple[str, ...] = ()  # The rules or areas under whose finding it is listed.
    survivable: bool = False  # The program goes on, so it does not account for a later failure.
    ambiguous: bool = False  # The message allows several causes.
    confirmed_by: tuple[str, ...] = ()  # Other rules of `check` that would name its cause.


class _File(Entry, frozen=True):
    signatures: tuple[LogSignature, ...] = ()
    clues: tuple[Message, ...] = ()


@functools.cache
def _files() -> list[_File]:
    folder = Path(__file__).with_name("in_logs")
    return [load_yaml(folder / f"{name}.yaml", _File) for name in _FILES]


@functools.cache
def log_signatures() -> tuple[LogSignature, ...]:
    return tuple(_completed(one) for file in _files() for one in file.signatures)


@functools.cache
def clues() -> tuple[Message, ...]:
    """Messages that make no finding, and say something of the machine or the run."""
    return tuple(one for file in _files() for one in file.clues)


def shared_with_rules(name: str) -> Signature | None:
    return next((one for one in all_signatures() if one.name == name), None)


def _completed(signature: LogSignature) -> LogSignature:
    shared = shared_with_rules(signature.name)
    if shared is None:
        return signature
    return replace(
        signature,
        rule=shared.rule,
        pattern=signature.pattern or shared.pattern,
        meaning=f"{shared.meaning} {signature.meaning}".strip(),
        culprits=signature.culprits or tuple(filter(None, [shared.package, shared.variable])),
        variables=signature.variables or tuple(filter(None, [shared.variable])),
    )


@functools.cache
def pattern_of(message: Message) -> re.Pattern[str]:
    literal = (" ".join(map(re.escape, phrase.split())) for phrase in message.phrases)
    return compiled(message.pattern or "|".join(literal))


@functools.cache
def compiled(pattern: str) -> re.Pattern[str]:
    """Wrapping a line may drop the space at the break, or add some."""
    return re.compile(pattern.replace(" ", r"\s*"), re.IGNORECASE)
