"""Puts the user's lines to the resolver, which may build nothing."""

import contextlib
import datetime
import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from packaging.specifiers import SpecifierSet
from packaging.version import Version

from tfdoctor.diagnose.fitting import constrained, limits_for, resolve_within
from tfdoctor.knowledge.matrix.query import Matrix
from tfdoctor.model.packages import TENSORFLOW_DISTRIBUTIONS, normalised
from tfdoctor.model.resolving import ALL_PACKAGES, NoSolution, Question, Resolver, Upload
from tfdoctor.model.wishes import Wish

_NEEDS_A_BUILD = re.compile(r"Wheels are required for `([\w.-]+)`")


@dataclass
class WheelResolver:
    """A `Resolver` that lets a package without a wheel in, without knowing what it needs."""

    inner: Resolver
    # By Python, the packages that may come as source. It saves finding them for each question.
    _as_source: dict[str, set[str]] = field(default_factory=dict)

    def resolve(self, question: Question) -> dict[str, str]:
        unbuilt = self._as_source.setdefault(question.python, set())
        while True:
            allowing = replace(question, only_wheels=[ALL_PACKAGES], unbuilt=sorted(unbuilt))
            try:
                return self.inner.resolve(allowing)
            except NoSolution as error:
                named = set(map(normalised, _NEEDS_A_BUILD.findall(str(error))))
                # TensorFlow's source packages are only stubs that fail.
                if not (more := named - unbuilt - set(TENSORFLOW_DISTRIBUTIONS)):
                    raise
                unbuilt |= more

    def insist_on_wheels(self, question: Question) -> None:
        """For each package for which this question can be answered with one."""
        unbuilt = self._as_source.setdefault(question.python, set())
        for name in sorted(unbuilt):
            fewer = replace(question, only_wheels=[ALL_PACKAGES], unbuilt=sorted(unbuilt - {name}))
            with contextlib.suppress(NoSolution):
                self.inner.resolve(fewer)
                unbuilt.remove(name)

    def resolve_exactly(self, question: Question) -> tuple[dict[str, str], list[str]]:
        """Also returns the packages that really have no wheel, and whose needs are unknown."""
        versions = self.resolve(question)
        unbuilt = self._as_source[question.python] & versions.keys()
        pins = {name: f"{name}=={versions[name]}" for name in sorted(unbuilt)}
        # The resolver also names a package of which only other releases have no wheel.
        lacking = [name for name in pins if not has_a_wheel(pins[name], question.python, self)]
        if len(lacking) < len(pins):
            strict = replace(question, only_wheels=[ALL_PACKAGES], unbuilt=lacking)
            with contextlib.suppress(NoSolution):
                return self.inner.resolve(constrained(strict, *pins.values())), lacking
        return versions, list(pins)

    def upload(
        self, requirement: str, python: str, *, oldest: bool = False, only_wheels: bool = False
    ) -> Upload | None:
        return self.inner.upload(requirement, python, oldest=oldest, only_wheels=only_wheels)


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


def has_a_wheel(requirement: str, python: str, resolver: Resolver) -> bool:
    return resolver.upload(requirement, python, only_wheels=True) is not None


def older_python_with_a_wheel(requirement: str, python: str, resolver: Resolver) -> str | None:
    for minor in range(Version(python).minor - 1, 5, -1):
        if has_a_wheel(requirement, f"3.{minor}.99", resolver):
            return f"3.{minor}"
    return None


def is_only_source(requirement: str, python: str, resolver: Resolver) -> bool:
    """The index has it, but with no wheel for this Python or an older one."""
    return (
        not has_a_wheel(requirement, python, resolver)
        and resolver.upload(requirement, python) is not None
        and older_python_with_a_wheel(requirement, python, resolver) is None
    )
