from pathlib import Path

import click

from tfdoctor.cli.output_options import output_options
from tfdoctor.commands.rules import list_rules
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
    listed = list_rules(words)
    destination.deliver(listed, rules_screen(listed))
    return 0
