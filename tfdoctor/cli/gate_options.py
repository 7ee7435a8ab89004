"""--policy, --require, --select, --ignore and --fail-on."""

import click

from tfdoctor.cli.options import choice, file_option, option_group
from tfdoctor.commands.gate import load_gate

gate_options = option_group(
    "gating",
    load_gate,
    file_option(
        "--policy",
        help="Requirements, floors, severities and waivers. Default: tfdoctor.toml, or "
        "[tool.tfdoctor] in pyproject.toml, in the current folder; or else $TFDOCTOR_POLICY.",
    ),
    click.option(
        "--require",
        multiple=True,
        metavar="WHAT",
        help="Fail unless this is verified: works, gpu, gpus>=4, avx2, driver>=535, "
        "tensorflow==2.22.*",
    ),
    click.option("--select", multiple=True, metavar="IDS", help="Run only these rules or areas."),
    click.option("--ignore", multiple=True, metavar="IDS", help="Leave out these rules or areas."),
    click.option(
        "--fail-on",
        type=choice(["error", "warning", "never"]),
        help="The least severe finding that gives exit code 1. Default: the policy's, or error.",
    ),
)
