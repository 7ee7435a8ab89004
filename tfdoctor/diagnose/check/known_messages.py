"""Lets a failure that no rule explains have the meaning and the fix that a signature knows."""

from tfdoctor.diagnose.check import Matrix, Problem, Snapshot
from tfdoctor.model.live import Failure


def explained(problem: Problem, failure: Failure, snapshot: Snapshot, matrix: Matrix) -> Problem:
    # Imported late, since a healthy check needs none of it.
    from tfdoctor.diagnose.log.known_meaning import with_known_meaning

    return with_known_meaning(problem, failure, snapshot, matrix)
