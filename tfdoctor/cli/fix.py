import sys
from dataclasses import dataclass
from pathlib import Path

import click

from tfdoctor.cli.asking import agrees
from tfdoctor.cli.output_options import output_options
from tfdoctor.cli.target_options import matrix_option, target_options
from tfdoctor.commands.fix import Fixer
from tfdoctor.commands.target import TargetOptions
from tfdoctor.knowledge.matrix.query import Matrix
from tfdoctor.model.findings import Finding, Severity, reaches
from tfdoctor.report.destination import Destination
from tfdoctor.report.findings import add_finding
from tfdoctor.report.repair import repair_screen
from tfdoctor.report.screen import Screen, printable


@dataclass(frozen=True)
class _UserAtTerminal:
    """The conversation is on stderr, since stdout carries the result."""

    always_agrees: bool

    def agrees_to_fix(self, finding: Finding) -> bool:
        screen = Screen()
        add_finding(screen, finding)
        screen.show(sys.stderr)
        return self._agrees("Apply this fix? It is undone unless a new check is better.")

    def agrees_to_restore(self, folder: str) -> bool:
        self.tell(f"An earlier repair did not finish. The files from before it are in {folder}.")
        return self._agrees("Put them back first?")

    def tell(self, message: str) -> None:
        print(printable(message), file=sys.stderr, flush=True)

    def _agrees(self, question: str) -> bool:
        return self.always_agrees or agrees(question)


@click.command()
@click.option("--yes", is_flag=True, help="Apply the fixes without asking.")
@matrix_option
@target_options
@output_options
def fix(
    yes: bool,
    matrix: Matrix,
    target: TargetOptions,
    form: str | None,
    output: Path | None,
) -> int:
    """Repair an environment with its own installer, and undo that unless it helped.

    \b
    Example:
      tfdoctor fix --python ~/envs/bayes
    """
    destination = Destination(form, output)
    fixer = Fixer(lambda: target.snapshot(matrix, quick=False), matrix, _UserAtTerminal(yes))
    repair = fixer.run()
    destination.deliver(repair, repair_screen(repair))
    return int(reaches(repair.findings, Severity.ERROR))
