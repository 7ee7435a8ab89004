"""When each TensorFlow was in use, and the Pythons for which it can be had here."""

import collections
import datetime
import functools
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from packaging.specifiers import SpecifierSet
from packaging.version import Version

from tfdoctor.diagnose.revival.claims import Claims
from tfdoctor.knowledge.names.libraries import Release, library_named
from tfdoctor.model.requirements import overlap
from tfdoctor.model.resolving import NoIndex, Resolver, Upload, any_patch

OLDEST_PYTHON = Version("3.7")  # That the doctor can see into.
# Code for an old TensorFlow was seldom run with the other packages of a much later day.
_DAYS_IN_USE = datetime.timedelta(365)


def of_series(release: Release) -> SpecifierSet:
    return SpecifierSet(f"=={release}.*")


def came_out(release: Release) -> datetime.date:
    assert release.came_out is not None  # Only Python's own releases have no date.
    return release.came_out


def last_day_as_newest(release: Release) -> datetime.date | None:
    later = (came_out(own) for own in library_named("tensorflow").releases if own > release)
    return min((day for day in later if day > came_out(release)), default=None)


@dataclass(frozen=True)
class Calendar:
    resolver: Resolver
    claims: Claims
    installed: Sequence[str]  # The Pythons of this machine, the one in use first.
    admits: Callable[[Release], bool] = lambda release: True

    @functools.cached_property
    def releases(self) -> list[Release]:
        """The oldest first."""
        known = filter(self.admits, library_named("tensorflow").releases)
        return [own for own in known if self._span(own)]

    @functools.cached_property
    def with_its_names(self) -> list[Release]:
        """Those that have the most of the names that the code uses."""
        fit = self.claims.fit.fits.get("tensorflow")
        counts = collections.Counter(
            own for one in (fit.demands if fit else ()) for own in one.having
        )
        most = max((counts[own] for own in self.releases), default=0)
        return [own for own in self.releases if counts[own] == most]

    def in_its_time(self, release: Release, day: datetime.date) -> datetime.date:
        """The nearest day on which that release was in use."""
        is_the_newest = release == library_named("tensorflow").releases[-1]
        last = day if is_the_newest else came_out(release) + _DAYS_IN_USE
        return max(came_out(release), min(day, last))

    def pythons_for(self, release: Release, day: datetime.date | None) -> dict[str, Upload]:
        """The best first, each with its first wheel of that release."""
        syntax = self.claims.checkout.code.newest_syntax
        names = self._span(release)
        if self.installed[0] not in names and not isinstance(self.resolver, NoIndex):
            names.append(self.installed[0])  # A site's own index may have other builds.
        uploads = {
            name: upload
            for name in names
            if Version(name) >= (Version(syntax[0]) if syntax else OLDEST_PYTHON)
            and (upload := self._wheel(release, name))
        }

        def preference(name: str) -> tuple[bool, bool, int, bool, int]:
            uploaded = uploads[name].date
            is_late = day is not None and uploaded is not None and uploaded > day
            unmet = sum(not _admits(own, name) for own in self.claims.pythons.values())
            is_in_use = name in self.installed[:1]
            return name not in self.installed, is_late, unmet, not is_in_use, -Version(name).minor

        return {name: uploads[name] for name in sorted(uploads, key=preference)}

    def _span(self, release: Release) -> list[str]:
        oldest, newest = max(release.pythons[0], OLDEST_PYTHON), release.pythons[1]
        return [f"3.{minor}" for minor in range(oldest.minor, newest.minor + 1)]

    def _wheel(self, release: Release, python: str) -> Upload | None:
        if isinstance(self.resolver, NoIndex):
            return Upload(str(release.version), None) if python in self._span(release) else None
        requirement = f"tensorflow{of_series(release)}"
        upload = self.resolver.upload(requirement, any_patch(python), oldest=True, only_wheels=True)
        return None if upload and Version(upload.version).is_prerelease else upload


def _admits(versions: SpecifierSet, python: str) -> bool:
    """The oldest Python stands in for those before it."""
    own = SpecifierSet(f"<={python}.99" if Version(python) == OLDEST_PYTHON else f"=={python}.*")
    return overlap(versions, own)
