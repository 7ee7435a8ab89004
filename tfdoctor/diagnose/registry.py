"""Every rule of every command, and the reference that is made from them."""

import functools
import importlib
from collections.abc import Iterator
from typing import Any

from tfdoctor.diagnose.rules import Rule
from tfdoctor.knowledge.signatures.load import log_signatures
from tfdoctor.model.explanations import RuleDescription

# The modules that have a `RULES`, in the order of the reference.
_RULE_SETS = (
    *("check", "policy.requirements", "policy.muting", "policy.hardware", "policy.site"),
    *(
        "site_modules",
        "engine",
        "log",
        "cure",
        "revival",
        "plan",
        "bench",
        "compare",
        "compare.changes",
        "cluster",
        "scale",
        "watch",
        "tune",
    ),
)


def all_rules() -> Iterator[Rule[Any]]:
    """Each set is loaded only once it is reached."""
    for name in _RULE_SETS:
        yield from importlib.import_module(f"{__package__}.{name}").RULES.all()


@functools.cache
def find_rule(rule_id: str) -> Rule[Any]:
    for rule in all_rules():
        if rule.id == rule_id:
            return rule
    raise LookupError(f"there is no rule {rule_id}")


def rule_ids(*commands: str) -> list[str]:
    """Those of these commands, or of all."""
    return [rule.id for rule in all_rules() if not commands or rule.command in commands]


def all_descriptions() -> list[RuleDescription]:
    in_logs = {signature.rule for signature in log_signatures()}
    descriptions = []
    for rule in all_rules():
        paragraphs = [" ".join(text.split()) for text in rule.description.split("\n\n")]
        if rule.explains:
            paragraphs.append(f"Shown under it: {', '.join(f'`{id}`' for id in rule.explains)}.")
        commands = dict.fromkeys(
            [rule.command, "explain"] if rule.id in in_logs else [rule.command]
        )
        text = "\n\n".join(paragraphs)
        descriptions.append(RuleDescription(rule.id, rule.severity, tuple(commands), text))
    return descriptions
