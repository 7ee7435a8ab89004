"""Resolves without building anything."""

import contextlib
import re
from dataclasses import dataclass, field, replace

from tfdoctor.diagnose.fitting import constrained
from tfdoctor.model.packages import TENSORFLOW_DISTRIBUTIONS, normalised
from tfdoctor.model.resolving import ALL_PACKAGES, NoSolution, Question, Resolver, Upload

_NEEDS_A_BUILD = re.compile(r"Wheels are required for `([\w.-]+)`")


@dataclass
class WheelResolver:
    """A `Resolver` that lets a package without a wheel in, without knowing what it needs."""

    inner: Resolver
    # By Python, the packages that may come as source. It saves finding them for each question.
    _as_source: dict[str, set[str]] = field(default_factory=dict)

    def resolve(self, question: Question) -> dict[str, str]:
        versions = self._resolve_with_sources(question)
        if question.as_of is not None:  # A release's wheel may not have been there yet.
            return versions
        let_in = self._as_source[question.python] - set(question.only_wheels)
        # One release without a wheel is no reason to pass over what the chosen one needs.
        with_wheels = [
            name
            for name in sorted(let_in & versions.keys())
            if has_a_wheel(f"{name}=={versions[name]}", question.python, self)
        ]
        if not with_wheels:
            return versions
        return self.resolve(replace(question, only_wheels=[*question.only_wheels, *with_wheels]))

    def _resolve_with_sources(self, question: Question) -> dict[str, str]:
        unbuilt = self._as_source.setdefault(question.python, set())
        while True:
            allowing = replace(
                question,
                only_wheels=[ALL_PACKAGES],
                unbuilt=sorted(unbuilt - set(question.only_wheels)),
            )
            try:
                return self.inner.resolve(allowing)
            except NoSolution as error:
                named = set(map(normalised, _NEEDS_A_BUILD.findall(str(error))))
                # TensorFlow's source packages are only stubs that fail.
                if not (
                    more := named - unbuilt - {*TENSORFLOW_DISTRIBUTIONS, *question.only_wheels}
                ):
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


def has_a_wheel(requirement: str, python: str, resolver: Resolver) -> bool:
    return resolver.upload(requirement, python, only_wheels=True) is not None
