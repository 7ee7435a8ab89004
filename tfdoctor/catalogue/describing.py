"""Gathers the descriptions: those of `check` from its rules, the rest from descriptions.yaml."""

import functools
import inspect
from collections.abc import Sequence
from pathlib import Path

from tfdoctor.base.strict_yaml import load_yaml
from tfdoctor.diagnose.rules import Rule, all_rules
from tfdoctor.knowledge.signatures.log_signatures import log_signatures
from tfdoctor.model.explanations import RuleDescription
from tfdoctor.model.facts import Entry
from tfdoctor.model.findings import Severity


class _Described(Entry, frozen=True):
    id: str
    severity: Severity
    text: str
    more: str = ""


class _File(Entry, frozen=True):
    commands: dict[str, tuple[_Described, ...]]


@functools.cache
def all_descriptions() -> tuple[RuleDescription, ...]:
    entries = [("check", _from_docstring(rule)) for rule in all_rules()]
    file = load_yaml(Path(__file__).with_name("descriptions.yaml"), _File)
    entries += [(command, one) for command, own in file.commands.items() for one in own]
    in_logs = {signature.rule for signature in log_signatures()}
    return tuple(
        RuleDescription(
            one.id,
            one.severity,
            tuple(dict.fromkeys([command, "explain"] if one.id in in_logs else [command])),
            f"{one.text}\n\n{one.more}".strip(),
        )
        for command, one in entries
    )


def matching(words: Sequence[str]) -> list[RuleDescription]:
    """A word is an area, such as `gpu`, or else stands anywhere in the id or the description."""
    rules = list(all_descriptions())
    areas = {rule.id.partition(".")[0] for rule in rules}
    for word in (one.lower().rstrip(".*") for one in words):
        if word in areas:
            rules = [rule for rule in rules if rule.id.startswith(f"{word}.")]
        else:
            rules = [rule for rule in rules if word in f"{rule.id} {rule.description}".lower()]
    return rules


def _from_docstring(rule: Rule) -> _Described:
    text, *more = (" ".join(one.split()) for one in (inspect.getdoc(rule.test) or "").split("\n\n"))
    if rule.explains:
        more.append(f"Shown under it: {', '.join(f'`{name}`' for name in rule.explains)}.")
    return _Described(rule.id, rule.severity, text, "\n\n".join(more))
