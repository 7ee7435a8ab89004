"""The options that name the user's own program."""

import click

from tfdoctor.cli.options import option_group
from tfdoctor.commands.program import Program

program_options = option_group(
    "program",
    Program,
    click.argument("command", nargs=-1, type=click.UNPROCESSED, metavar="[-- CMD...]"),
    click.option(
        "--import",
        "modules",
        multiple=True,
        metavar="MODULE",
        help="Also import this module, and count its failure as an error. Repeatable.",
    ),
)
