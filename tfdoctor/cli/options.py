"""What the commands' options are made with, and the options for where a result goes."""

import functools
import inspect
import os
import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

import click

from tfdoctor.report.destination import Destination

Command = Callable[..., object]
Decorator = Callable[[Command], Command]

# Whoever opens it says why it cannot be read, which click would not.
PATH = click.Path(path_type=Path, readable=False)

_MAY_NAME_FILES = (
    "python",
    "via",
    "command",
    "subject",
    "launcher_args",
    "model_file",
    "custom_objects",
)

file_option = functools.partial(click.option, type=PATH, metavar="FILE")
choice = functools.partial(click.Choice, case_sensitive=False)


def option_group(name: str, build: Callable[..., object], *options: Decorator) -> Decorator:
    """The command receives one argument, `name`, in place of those that `build` takes."""
    taken = inspect.signature(build).parameters

    def decorate(command: Command) -> Command:
        @functools.wraps(command)
        def with_group(**values: object) -> object:
            own = {key: values.pop(key) for key in taken if key in values}
            return command(**values, **{name: build(**own)})

        decorated: Command = with_group
        for option in reversed(options):
            decorated = option(decorated)
        return decorated

    return decorate


@dataclass(frozen=True)
class OutputOptions:
    form: str | None
    file: Path | None
    html: Path | None = None

    def destination(self, *inputs: Path, to_stderr: bool = False) -> Destination:
        """It refuses to write over a file that the command line names, or any of `inputs`."""
        read = [*_files_named(click.get_current_context().params), *inputs]
        return Destination(self.form, self.file, read, self.html, to_stderr)


def _files_named(values: Mapping[str, object]) -> Iterator[Path]:
    """Also a script or an image that stands among the words of a command."""
    for name, value in values.items():
        for entry in value if isinstance(value, tuple) else [value]:
            if isinstance(entry, Path) and name not in ("file", "html"):
                yield entry
            elif isinstance(entry, str) and name in _MAY_NAME_FILES:
                words = [
                    entry,
                    *re.split(r"""[\s='"]+""", entry),
                    entry.rpartition(":")[0] or entry,
                ]
                yield from (Path(os.path.expanduser(word)) for word in words)


output_options = option_group(
    "output",
    OutputOptions,
    click.option(
        "--format",
        "form",
        type=choice(["text", "json", "markdown", "junit", "github", "line", "prometheus"]),
        help="The form of the result.",
    ),
    file_option(
        "--output",
        "file",
        help="Save the result there. Without --format, the text is still shown, and the file is "
        "JSON unless its name ends in .txt, .log, .md, .xml or .prom.",
    ),
)
html_option = file_option(
    "--html", help="Also write one self-contained page, with the advice and plots."
)
