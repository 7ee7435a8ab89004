from pathlib import Path

import click

from tfdoctor.base.errors import BadInput
from tfdoctor.catalogue.describing import matching
from tfdoctor.cli.output_options import output_options
from tfdoctor.model.explanations import RuleList
from tfdoctor.report.destination import Destination
from tfdoctor.report.explain import rules_screen


@click.command()
@click.argument("words", nargs=-1, metavar="[AREA|WORD]...")
@output_options
def rules(words: tuple[str, ...], form: str | None, output: Path | None) -> int:
    """List the rules of every command, or those of an area or with some words.

    \b
    Example:
      tfdoctor rules gpu driver
    """
    destination = Destination(form, output)
    listed = RuleList(rules=tuple(matching(words)))
    if not listed.rules:
        raise BadInput(f"No rule fits `{' '.join(words)}`. `tfdoctor rules` lists them all.")
    destination.deliver(listed, rules_screen(listed))
    return 0
