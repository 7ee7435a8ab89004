"""Prints the rule reference: python scripts/rule_reference.py > docs/rules.md"""

import itertools
import textwrap

from tfdoctor.diagnose.registry import all_descriptions

INTRODUCTION = """\
# `rules`: every finding

Every finding's id, under the command that reports it, with its usual severity. `tfdoctor rules`
lists the same, and `tfdoctor explain RULE` shows one.

This page is generated from the rules' docstrings, by
`python scripts/rule_reference.py > docs/rules.md`."""


def main() -> None:
    print(INTRODUCTION)
    for command, rules in itertools.groupby(all_descriptions(), lambda rule: rule.commands[0]):
        print(f"\n## {command}")
        for rule in rules:
            print(f"\n### {rule.id}")
            also = "".join(f", also from `{other}`" for other in rule.commands[1:])
            for paragraph in f"**{rule.severity.value}**{also}: {rule.description}".split("\n\n"):
                lines = textwrap.wrap(
                    paragraph, 100, break_long_words=False, break_on_hyphens=False
                )
                print("", *lines, sep="\n")


if __name__ == "__main__":
    main()
