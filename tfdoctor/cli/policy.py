from pathlib import Path

import click

from tfdoctor.cli.options import file_option
from tfdoctor.cli.target_options import snapshot_option, target_options
from tfdoctor.commands.policy import policy_from
from tfdoctor.commands.target import TargetOptions
from tfdoctor.report.destination import write_new_text


@click.command()
@snapshot_option
@target_options
@file_option("--output", help="Save it there. An existing file is never replaced.")
def policy(target: TargetOptions, output: Path | None) -> None:
    """Write a first policy from a good node. A saved bench result also gives floors.

    \b
    Example:
      tfdoctor policy --snapshot good-node.json --output tfdoctor.toml
    """
    write_new_text(policy_from(target), output)
