"""The command group, and the one place where errors become exit codes."""

import contextlib
import importlib
import io
import logging
import os
import signal
import sys
from typing import NoReturn

import click

from tfdoctor.base.command_log import COMMAND_LOG
from tfdoctor.base.errors import INTERRUPTED, SHELL_SIGNAL_OFFSET, CannotExamine, DoctorError
from tfdoctor.base.privacy import scrub
from tfdoctor.base.signals import ENDING_SIGNALS
from tfdoctor.base.version import __version__
from tfdoctor.report.screen import printable
from tfdoctor.report.stderr import complain

COMMANDS = (
    "check",
    "snapshot",
    "fix",
    "plan",
    "explain",
    "rules",
    "bench",
    "compare",
    "watch",
    "tune",
    "policy",
    "cluster",
    "scale",
)


class _ToStderr(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        complain(printable(record.getMessage()))


def _show_commands(ctx: click.Context, option: click.Parameter, is_given: bool) -> None:
    if is_given:
        COMMAND_LOG.setLevel(logging.DEBUG)
        COMMAND_LOG.addHandler(_TO_STDERR)


_TO_STDERR = _ToStderr()
_VERBOSE = click.Option(
    ["-v", "--verbose"],
    is_flag=True,
    expose_value=False,
    callback=_show_commands,
    help="Log each command that is started, on stderr.",
)


class _LazyCommands(click.Group):
    """Imports only the command that runs, since start-up is most of `check --quick`."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        """click's own suggestions know only the commands that are loaded."""
        if args[0] not in COMMANDS and not ctx.resilient_parsing:
            from difflib import get_close_matches

            if close := get_close_matches(args[0].lower(), COMMANDS, 1):
                ctx.fail(f"No such command {args[0]!r}. Did you mean {close[0]!r}?")
        return super().resolve_command(ctx, args)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        module = importlib.import_module(f"tfdoctor.cli.{cmd_name}")
        command: click.Command = getattr(module, cmd_name)
        if _VERBOSE not in command.params:
            command.params.append(_VERBOSE)
        return command


@click.group(
    cls=_LazyCommands, params=[_VERBOSE], context_settings={"help_option_names": ["-h", "--help"]}
)
@click.version_option(__version__, prog_name="tfdoctor")
def tfdoctor() -> None:
    """Find out why TensorFlow is broken or slow here, and what to do about it.

    \b
    Exit codes: 0 nothing at or above --fail-on; 1 findings;
    2 bad usage or input; 3 the target could not be examined.
    """


def run(arguments: list[str] | None = None) -> int:
    _prepare_process()
    try:
        return int(tfdoctor.main(arguments, prog_name="tfdoctor", standalone_mode=False) or 0)
    except click.ClickException as error:
        with contextlib.suppress(OSError):
            error.show()
        return error.exit_code
    except (click.Abort, KeyboardInterrupt):
        complain("Interrupted.")
        return INTERRUPTED
    except DoctorError as error:
        complain(str(error))
        return error.exit_code
    except Exception as error:
        if os.environ.get("TFDOCTOR_DEBUG"):
            raise
        # Python's own exit code would be 1, which a gate reads as a fault of the target.
        what = scrub(repr(error))
        complain(f"Internal error: {what}. TFDOCTOR_DEBUG=1 shows where, for a bug report.")
        return CannotExamine.exit_code
    finally:  # -v holds for one run.
        COMMAND_LOG.setLevel(logging.NOTSET)
        COMMAND_LOG.removeHandler(_TO_STDERR)


def _prepare_process() -> None:
    for name in ("stdout", "stderr"):
        stream = getattr(sys, name)
        if stream is None:  # It was closed, and `print` would turn to the other one.
            setattr(sys, name, open(os.devnull, "w", errors="ignore"))  # noqa: SIM115
        elif isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    for number in ENDING_SIGNALS:
        if signal.getsignal(number) == signal.SIG_DFL:  # Not under nohup.
            signal.signal(number, _unwind)


def _unwind(number: int, frame: object) -> NoReturn:
    """Leave through the `with` blocks, which end the workers."""
    raise SystemExit(SHELL_SIGNAL_OFFSET + number)
