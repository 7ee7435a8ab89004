"""--format and --output: where a command's result goes, and in what form."""

from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

import click

F = TypeVar("F", bound=Callable[..., object])

# Whoever opens it says why it cannot be read, which click would not.
PATH = click.Path(path_type=Path, readable=False)

html_option = click.option(
    "--html",
    type=PATH,
    metavar="FILE",
    help="Also write one self-contained page, with the advice and plots.",
)


def output_options(command: F) -> F:
    form = click.option(
        "--format",
        "form",
        type=click.Choice(["text", "json", "markdown", "junit", "github"], case_sensitive=False),
        help="The form of the result.",
    )
    output = click.option(
        "--output",
        type=PATH,
        metavar="FILE",
        help="Save the result there. Without --format, the text is still shown, and the file is "
        "JSON unless its name ends in .txt, .log, .md or .xml.",
    )
    return form(output(command))
