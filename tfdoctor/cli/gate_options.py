"""--policy, --require, --select, --ignore and --fail-on."""

import functools
from collections.abc import Callable
from pathlib import Path

import click

from tfdoctor.cli.output_options import PATH
from tfdoctor.commands.gate import load_gate


def gate_options(command: Callable[..., object]) -> Callable[..., object]:
    """The command receives them together, as `gating`."""

    @click.option(
        "--policy",
        type=PATH,
        metavar="FILE",
        help="Requirements, floors, severities and waivers. Default: tfdoctor.toml, or "
        "[tool.tfdoctor] in pyproject.toml, in the current folder.",
    )
    @click.option(
        "--require",
        multiple=True,
        metavar="WHAT",
        help="Fail unless this is verified: gpu, gpus>=4, avx2, driver>=535, tensorflow==2.22.*",
    )
    @click.option("--select", multiple=True, metavar="IDS", help="Run only these rules or areas.")
    @click.option("--ignore", multiple=True, metavar="IDS", help="Leave out these rules or areas.")
    @click.option(
        "--fail-on",
        type=click.Choice(["error", "warning", "never"], case_sensitive=False),
        help="The least severe finding that gives exit code 1. Default: the policy's, or error.",
    )
    @functools.wraps(command)
    def with_gate(
        policy: Path | None,
        require: tuple[str, ...],
        select: tuple[str, ...],
        ignore: tuple[str, ...],
        fail_on: str | None,
        **others: object,
    ) -> object:
        return command(gating=load_gate(policy, require, select, ignore, fail_on), **others)

    return with_gate
