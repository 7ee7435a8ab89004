"""`rules`, and `explain RULE`."""

import difflib
from collections.abc import Sequence

from tfdoctor.base.errors import BadInput
from tfdoctor.base.privacy import scrub
from tfdoctor.diagnose.registry import all_descriptions
from tfdoctor.model.explanations import RuleDescription, RuleList


def list_rules(words: Sequence[str]) -> RuleList:
    """A word is an area, such as `gpu`, or else stands anywhere in the id or the description."""
    rules = all_descriptions()
    areas = {rule.id.partition(".")[0] for rule in rules}
    for word in (typed.lower().rstrip(".*") for typed in words):
        if word in areas:
            rules = [rule for rule in rules if rule.id.startswith(f"{word}.")]
        else:
            rules = [rule for rule in rules if word in f"{rule.id} {rule.description}".lower()]
    if not rules:
        raise BadInput(f"No rule fits `{' '.join(words)}`. `tfdoctor rules` lists them all.")
    return RuleList(rules=tuple(rules))


def describe_rule(typed: str) -> RuleDescription:
    word = typed.lower()
    rules = {rule.id: rule for rule in all_descriptions()}
    if word in rules:
        return rules[word]
    if any(name.startswith(f"{word}.") for name in rules):
        raise BadInput(f"`{word}` is an area, whose rules `tfdoctor rules {word}` lists.")
    close = [name for name in rules if word in name] or difflib.get_close_matches(word, rules, 1)
    hint = f"The nearest rule is `{close[0]}`." if close else "`tfdoctor rules` lists them."
    raise BadInput(f"There is no file and no rule `{scrub(typed)}`. {hint}")
