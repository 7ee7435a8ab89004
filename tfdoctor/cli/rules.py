import click

from tfdoctor.cli.options import OutputOptions, output_options
from tfdoctor.commands.rules import list_rules
from tfdoctor.report.explain import rules_screen


@click.command()
@click.argument("words", nargs=-1, metavar="[AREA|WORD]...")
@output_options
def rules(words: tuple[str, ...], output: OutputOptions) -> int:
    """List the rules of every command, or those of an area or with some words.

    \b
    Example:
      tfdoctor rules gpu driver
    """
    destination = output.destination()
    listed = list_rules(words)
    destination.deliver(listed, rules_screen(listed))
    return 0
