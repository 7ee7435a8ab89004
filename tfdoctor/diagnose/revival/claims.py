"""What a project says that it needs. Any of it may be stale, so the most trusted comes first."""

import functools
import sys
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace

from packaging.requirements import Requirement
from packaging.specifiers import SpecifierSet

from tfdoctor.diagnose.installers.change import name_in
from tfdoctor.diagnose.names.project import Fit, ProjectFit, fit_of, imports_of
from tfdoctor.knowledge.modules import package_of
from tfdoctor.knowledge.names.libraries import PYTHON, Release
from tfdoctor.model.checkout import Checkout
from tfdoctor.model.packages import TENSORFLOW_DISTRIBUTIONS, normalised
from tfdoctor.model.requirements import overlap
from tfdoctor.model.resolving import any_patch
from tfdoctor.model.wishes import Wish

BY_ITS_NAMES = "the names that the code uses"
_RENAMED = {
    **dict.fromkeys(TENSORFLOW_DISTRIBUTIONS, "tensorflow"),
    **{"sklearn": "scikit-learn", "pil": "pillow", "skimage": "scikit-image", "yaml": "pyyaml"},
    **{
        "cv2": "opencv-python-headless",
        "keras-gpu": "keras",
        "tfp-nightly": "tensorflow-probability",
    },
}
# They come with the environment, or `pip freeze` listed them by mistake.
_NEVER_INSTALLED = ("pip", "python", "pkg-resources", "virtualenv", "keras-nightly", "tb-nightly")
# Parts of Python 3 for Python 2. They hide the real ones.
_BACKPORTS = ("enum34", "futures", "functools32", "subprocess32", "funcsigs", "backports-weakref")
_MOST_CHOSEN_BY_HAND = 40
_FOR_A_COMMAND = {"jupyter": ("nbconvert", "ipykernel"), "ipython": ("ipython",)}


@dataclass(frozen=True)
class Claims:
    checkout: Checkout
    markers: Mapping[str, str]  # This machine's.
    command: tuple[str, ...] = ()

    @functools.cached_property
    def fit(self) -> ProjectFit:
        return fit_of(self.checkout.code)

    @functools.cached_property
    def imports(self) -> dict[str, str]:
        return imports_of(self.checkout.code)

    def on(self, python: str, tensorflow: Release | None = None) -> list[Wish]:
        """A README may have one line to install for each TensorFlow."""
        series = SpecifierSet(f"=={tensorflow}.*" if tensorflow else "")
        others = [
            own for own in self.of_tensorflow if not overlap(own.requirement.specifier, series)
        ]
        lines = {wish.place for wish in others} & {
            own.place for own in self.checkout.mentioned.packages
        }
        markers = {
            **self.markers,
            "python_version": python,
            "python_full_version": any_patch(python),
        }
        return [wish for wish in self.wishes if wish.applies(markers) and wish.place not in lines]

    @functools.cached_property
    def wishes(self) -> list[Wish]:
        written = [*self._declared(), *self._mentioned()]
        by_names = (_by_names(fit) for name, fit in self.fit.fits.items() if name != PYTHON)
        return [*by_names, *written, *self._for_imports(written)]

    @property
    def of_tensorflow(self) -> list[Wish]:
        """The ranges that somebody wrote."""
        own = (wish for wish in self.wishes if wish.name == "tensorflow")
        return [wish for wish in own if wish.requirement.specifier and wish.place != BY_ITS_NAMES]

    @property
    def pythons(self) -> dict[str, SpecifierSet]:
        return {**self.checkout.declared.pythons, **self.checkout.mentioned.pythons}

    @property
    def strangers(self) -> list[str]:
        """The imports for which neither the table nor the project has a package of that name."""
        asked = {wish.name for wish in self.wishes if not wish.is_constraint}
        return [own for own in self.imports if not package_of(own) and normalised(own) not in asked]

    def _declared(self) -> Iterator[Wish]:
        """A long list has all that its author had installed, for whatever purpose."""
        wishes = list(self._of_others(self.checkout.declared.packages))
        is_a_dump = len(wishes) > _MOST_CHOSEN_BY_HAND and not self._has_a_gap(wishes)
        for wish in wishes:
            is_in_doubt = (is_a_dump or wish.is_condas_name) and not self.is_imported(wish.name)
            yield replace(wish, is_constraint=wish.is_constraint or is_in_doubt)

    def _has_a_gap(self, wishes: list[Wish]) -> bool:
        """An import has no package of its name, so any of them may supply it."""
        unknown = (normalised(module) for module in self.imports if not package_of(module))
        return not {wish.name for wish in wishes}.issuperset(unknown)

    def _mentioned(self) -> Iterator[Wish]:
        """A README also names what only some need, so it is followed where the code agrees."""
        wishes = list(self._of_others(self.checkout.mentioned.packages))
        has_a_gap = self._has_a_gap([*self.checkout.declared.packages, *wishes])
        for wish in wishes:
            is_needed = self.is_imported(wish.name) or (has_a_gap and not wish.is_constraint)
            if is_needed or wish.requirement.specifier:
                yield replace(wish, is_constraint=not is_needed)

    def _of_others(self, wishes: list[Wish]) -> Iterator[Wish]:
        packaging, homes = self.checkout.packaging, self.checkout.code.own_modules
        own = {normalised(name) for name in (*homes, packaging.name if packaging else "") if name}
        standard = set(map(normalised, sys.stdlib_module_names))
        for wish in wishes:
            if wish.name in _RENAMED:
                versions = "" if "nightly" in wish.name else wish.requirement.specifier
                requirement = Requirement(f"{_RENAMED[wish.name]}{versions}")
                requirement.marker = wish.requirement.marker
                yield replace(wish, requirement=requirement, is_condas_name=False)
            elif wish.name not in (*own, *standard, *_NEVER_INSTALLED, *_BACKPORTS):
                yield wish

    def _for_imports(self, written: list[Wish]) -> Iterator[Wish]:
        has_opencv = any("opencv" in wish.name and not wish.is_constraint for wish in written)
        for module, place in self.imports.items():
            if (supplier := package_of(module)) and not (module == "cv2" and has_opencv):
                yield Wish(Requirement(supplier), place)
        program = "".join(self.command[2:3] if self.command[1:2] == ("-m",) else self.command[:1])
        names = _FOR_A_COMMAND.get(program) or filter(None, [package_of(program)])
        if program.partition(".")[0] not in self.checkout.homes:
            yield from (Wish(Requirement(name), "the command") for name in names)

    def is_imported(self, package: str) -> bool:
        suppliers = map(name_in, filter(None, map(package_of, self.imports)))
        return package in map(normalised, (*self.imports, *suppliers))


def _by_names(fit: Fit) -> Wish:
    library, having = fit.library, sorted(fit.releases)
    between = (own for own in library.releases if having[0] < own < having[-1])
    gaps = (f"!={own}.*" for own in between if own not in having)
    versions = library.as_range(having) & ",".join(gaps)
    return Wish(Requirement(f"{library.name}{versions}"), BY_ITS_NAMES, is_constraint=True)
