from pathlib import Path

import click

from tfdoctor.cli.output_options import PATH
from tfdoctor.cli.target_options import snapshot_option, target_options
from tfdoctor.commands.policy import policy_from
from tfdoctor.commands.target import TargetOptions
from tfdoctor.report.destination import write_new_text


@click.command()
@snapshot_option
@target_options
@click.option(
    "--output",
    type=PATH,
    metavar="FILE",
    help="Save it there. An existing file is never replaced.",
)
def policy(saved: Path | None, target: TargetOptions, output: Path | None) -> None:
    """Write a first policy from a good node. A saved bench result also gives floors.

    \b
    Example:
      tfdoctor policy --snapshot good-node.json --output tfdoctor.toml
    """
    write_new_text(policy_from(target, saved), output)
