import os
from pathlib import Path

import click

from tfdoctor.cli.options import OutputOptions, output_options
from tfdoctor.cli.program_options import program_options
from tfdoctor.cli.target_options import matrix_option, target_options
from tfdoctor.commands.creating import Creator
from tfdoctor.commands.fix import Fixer
from tfdoctor.commands.fix_program import ProgramFixer
from tfdoctor.commands.program import Program
from tfdoctor.commands.target import TargetOptions
from tfdoctor.knowledge.matrix.query import Matrix
from tfdoctor.model.findings import Severity, reaches
from tfdoctor.report.repair import repair_screen

_BUDGET_MINUTES = 30


@click.command(context_settings={"allow_interspersed_args": False})
@program_options
@click.option("--yes", is_flag=True, help="Run the trials and apply the fixes without asking.")
@click.option(
    "--create",
    type=click.Path(path_type=Path),
    metavar="DIR",
    help="Make a new environment in DIR, in which the command runs, for the project here.",
)
@click.option(
    "--with",
    "additions",
    multiple=True,
    metavar="PACKAGE",
    help="With --create: also install this requirement or URL. Repeatable.",
)
@click.option("--in-place", is_flag=True, help="Run the trials in this folder, not in a copy.")
@click.option(
    "--budget",
    type=click.IntRange(1, 100_000),
    metavar="MINUTES",
    help=f"Start no trial after this long. Default: {_BUDGET_MINUTES}.",
)
@matrix_option
@target_options
@output_options
def fix(
    program: Program,
    yes: bool,
    create: Path | None,
    additions: tuple[str, ...],
    in_place: bool,
    budget: int | None,
    matrix: Matrix,
    target: TargetOptions,
    output: OutputOptions,
) -> int:
    """Repair an environment with its own installer, and undo that unless it helped.

    With a command or --import, try changes in temporary environments until that passes. With
    --create, make a new environment with the versions from when a project was written.

    \b
    Example:
      tfdoctor fix -- python train.py
      tfdoctor fix --create env -- python train.py
    """
    if (in_place or budget) and not program:
        raise click.UsageError("--in-place and --budget are for trials: give `-- CMD` or --import.")
    if create and (program.modules or target.is_named):
        raise click.UsageError(
            "--create chooses the Python: it takes no --import, --python or --via."
        )
    if create and not program.command:
        raise click.UsageError("--create needs `-- CMD`.")
    if additions and not create:
        raise click.UsageError("--with is for --create.")
    destination = output.destination()
    minutes = budget or _BUDGET_MINUTES
    if create:
        folder = Path(os.path.expanduser(create))
        repair = Creator(
            folder, program.command, additions, target, matrix, yes, in_place, minutes
        ).run()
    elif program:
        repair = ProgramFixer(program, target, matrix, yes, in_place, minutes).run()
    else:
        repair = Fixer(target, matrix, always_agrees=yes).run()
    destination.deliver(repair, repair_screen(repair))
    was_not_run = bool(program) and repair.outcome == "declined"
    return int(was_not_run or reaches(repair.findings, Severity.ERROR))
