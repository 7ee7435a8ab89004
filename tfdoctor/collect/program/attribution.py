"""Says which package each part of a run belongs to, and which would supply a missing module."""

import os
import re
from collections.abc import Iterable, Iterator

from msgspec.structs import replace
from packaging.requirements import InvalidRequirement, Requirement

from tfdoctor.collect.program.output import NOT_THE_USERS
from tfdoctor.knowledge.modules import package_of
from tfdoctor.model.inventory import Inventory
from tfdoctor.model.packages import normalised
from tfdoctor.model.program import Frame, MissingModule, ProgramRun

_NO_MODULE = re.compile(r"No module named '?([\w.]+)")
_ADVICE = re.compile(r"\binstall (?:-\S+ |the )*[`'\"]?(\w[\w.-]*\w)", re.IGNORECASE)


def attributed(run: ProgramRun, inventory: Inventory) -> ProgramRun:
    """`run` comes with the names of modules in `uses` and `loaded`."""
    stack = tuple(_with_package(frame, inventory) for frame in run.stack)
    run = replace(
        run,
        stack=stack,
        uses=_known(map(inventory.owner_of, run.uses)),
        loaded=_known(map(inventory.owner_of, run.loaded)),
    )
    if (failure := run.failure) is None:
        return run
    named = [
        *map(inventory.owner_of, failure.modules),
        *(_owner_of_file(path, inventory) for path in failure.paths),
    ]
    owners = _known(frame.package for frame in reversed(stack))
    story = failure.story if failure.how == "raised" else failure.output
    return replace(
        run,
        failure=replace(failure, owners=owners, named=_known(named)),
        missing=tuple(dict.fromkeys(_missing([story, *reversed(run.printed_errors)], inventory))),
    )


def _known(names: Iterable[str | None]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(filter(None, names)))


def _owner_of_file(path: str, inventory: Inventory) -> str | None:
    """The inventory has real paths, and a venv's `lib64` is a link."""
    return inventory.owner_of_file(path) or inventory.owner_of_file(os.path.realpath(path))


def _with_package(frame: Frame, inventory: Inventory) -> Frame:
    package = _owner_of_file(frame.file, inventory)
    # Cython's frames have paths into the source that a package was built from.
    is_code_here = not frame.file.endswith((".pyx", ".pxi", ".pxd"))
    is_users = package is None and is_code_here and not NOT_THE_USERS.search(frame.file)
    return replace(frame, package=package, is_users=is_users)


def _missing(texts: Iterable[str], inventory: Inventory) -> Iterator[MissingModule]:
    for text in texts:
        for module in _NO_MODULE.findall(text):
            if inventory.owner_of(module) is None:
                yield MissingModule(module, _supplier(module, inventory))
        for name in _ADVICE.findall(text):
            requirement = _supplier(name, inventory)
            if requirement and normalised(Requirement(requirement).name) not in inventory.installed:
                yield MissingModule(name, requirement)


def _supplier(module: str, inventory: Inventory) -> str | None:
    """Never a guess: anyone may publish a package under the name of a module."""
    listed = package_of(module)
    if listed is not None and Requirement(listed).specifier:
        return listed
    name = normalised(listed or module.partition(".")[0])
    for entry in inventory.installed.values():
        for text in entry.requires:
            try:
                declared = Requirement(text) if normalised(text).startswith(name) else None
            except InvalidRequirement:
                continue
            if declared and not declared.url and normalised(declared.name) == name:
                return name
    return listed
