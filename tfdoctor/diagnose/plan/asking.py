"""Puts the user's lines to the resolver, which may build nothing."""

import datetime
from collections.abc import Sequence
from dataclasses import dataclass

from packaging.specifiers import SpecifierSet
from packaging.version import Version

from tfdoctor.diagnose.fitting import limits_for, resolve_within
from tfdoctor.diagnose.wheel_resolver import WheelResolver, has_a_wheel
from tfdoctor.knowledge.matrix.query import Matrix
from tfdoctor.model.resolving import NoSolution, Question, Resolver, any_patch
from tfdoctor.model.wishes import Wish


@dataclass(frozen=True)
class Asker:
    resolver: WheelResolver
    matrix: Matrix
    python: str
    as_of: datetime.date | None
    wanted_pythons: Sequence[SpecifierSet] = ()  # By the user's files.

    def question(self, wishes: Sequence[Wish]) -> Question:
        """TensorFlow comes last, so that it gives way to the user's own packages."""
        return Question(
            [*(wish.text for wish in wishes if not wish.is_constraint), "tensorflow"],
            self.python,
            constraints=[wish.text for wish in wishes if wish.is_constraint],
            as_of=self.as_of,
        )

    def answer(self, question: Question) -> dict[str, str]:
        """Within the matrix's limits, outside which TensorFlow is known not to work."""
        return resolve_within(
            self.resolver, question, lambda found: limits_for(found["tensorflow"], self.matrix, {})
        )

    def can_meet(self, wishes: Sequence[Wish]) -> bool:
        try:
            self.answer(self.question(wishes))
        except NoSolution:
            return False
        return True


def older_python_with_a_wheel(requirement: str, python: str, resolver: Resolver) -> str | None:
    for minor in range(Version(python).minor - 1, 5, -1):
        if has_a_wheel(requirement, any_patch(f"3.{minor}"), resolver):
            return f"3.{minor}"
    return None


def is_only_source(requirement: str, python: str, resolver: Resolver) -> bool:
    """The index has it, but with no wheel for this Python or an older one."""
    return (
        not has_a_wheel(requirement, python, resolver)
        and resolver.upload(requirement, python) is not None
        and older_python_with_a_wheel(requirement, python, resolver) is None
    )
