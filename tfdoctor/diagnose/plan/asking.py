"""Puts the user's lines to the resolver, which may build nothing."""

import contextlib
import datetime
import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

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
    unbuilt: set[str] = field(default_factory=set)  # Those that the last answer has.

    def resolve(self, question: Question) -> dict[str, str]:
        unbuilt: set[str] = set()
        while True:
            allowing = replace(question, only_wheels=[ALL_PACKAGES], unbuilt=sorted(unbuilt))
            try:
                versions = self.inner.resolve(allowing)
                break
            except NoSolution as error:
                more = set(map(normalised, _NEEDS_A_BUILD.findall(str(error)))) - unbuilt
                # Their source packages are only stubs that fail.
                if not (more := more - set(TENSORFLOW_DISTRIBUTIONS)):
                    raise
                unbuilt |= more
        self.unbuilt = unbuilt & versions.keys()
        pins = {name: f"{name}=={versions[name]}" for name in self.unbuilt}
        # The resolver also names a package of which only some releases have no wheel.
        with_wheels = [
            pin for pin in pins.values() if self.upload(pin, question.python, only_wheels=True)
        ]
        if with_wheels and not set(with_wheels) <= set(question.constraints):
            with contextlib.suppress(NoSolution):
                return self.resolve(constrained(question, *with_wheels))
        return versions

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
