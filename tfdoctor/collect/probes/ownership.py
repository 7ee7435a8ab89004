"""After a failed import: which packages took part in it, and whose files are damaged."""

import re
from collections.abc import Sequence

import msgspec
from msgspec.structs import replace

from tfdoctor.collect.target import jobs
from tfdoctor.collect.target.worker import Worker
from tfdoctor.model.facts import Unknown, known_or
from tfdoctor.model.live import SIGNALS_OF_A_DAMAGED_LIBRARY, Damage, Failure, Live
from tfdoctor.model.packages import name_in_entry

_MOST_FILES_KEPT = 200


class _Owner(msgspec.Struct):
    folder: str
    entry: str
    modules: list[str]
    owns: list[str]

    @property
    def package(self) -> str:
        return name_in_entry(self.entry)

    def has(self, module: str) -> bool:
        return any(f"{module}.".startswith(f"{own}.") for own in self.modules)


def add_ownership(worker: Worker, live: Live) -> Live:
    """A slow import is no fault of any package, and reading their records would be as slow."""
    imports = known_or(live.imports, ())
    failed = (attempt.failure for attempt in imports if attempt.failure)
    failures = [failure for failure in failed if failure.how != "timed-out"]
    if not failures:
        return live
    files = [file for failure in failures for file in (*failure.files, *failure.paths)]
    owners = worker.ask(jobs.ownership.owners, list[_Owner], "the packages' files", files)
    if isinstance(owners, Unknown):
        return replace(live, damage=owners)
    owned = (
        replace(attempt, failure=_with_owners(attempt.failure, owners))
        if attempt.failure
        else attempt
        for attempt in imports
    )
    live = replace(live, imports=tuple(owned))
    return replace(live, damage=_damage(worker, list(live.failed_imports.values()), owners))


def _damage(
    worker: Worker, failures: Sequence[Failure], owners: Sequence[_Owner]
) -> tuple[Damage, ...] | Unknown:
    """Of the packages that took part in a failure."""
    implicated = {name for failure in failures for name in (*failure.owners, *failure.named)}
    found = []
    for owner in owners:
        if owner.package not in implicated:
            continue
        answer = worker.ask(
            jobs.ownership.damage,
            tuple[list[str], list[str]],
            f"the files of {owner.package}",
            folder=owner.folder,
            entry=owner.entry,
            files=owner.owns,
            libraries=any(failure.signal in SIGNALS_OF_A_DAMAGED_LIBRARY for failure in failures),
        )
        if isinstance(answer, Unknown):
            return answer
        missing, altered = (_most_telling(names, failures) for names in answer)
        if missing or altered:
            found.append(Damage(owner.package, owner.folder, missing, altered))
    return tuple(found)


def _most_telling(names: list[str], failures: Sequence[Failure]) -> tuple[str, ...]:
    """Of thousands of lost files, keep those that a failure mentions, and those nearest the top."""
    words = {word for failure in failures for word in failure.words}

    def rank(name: str) -> tuple[int, int]:
        parts = set(re.findall(r"\w+", name)) - {"py", "so", "__init__"}
        return len(parts - words), name.count("/")

    return tuple(sorted(names, key=rank)[:_MOST_FILES_KEPT])


def _with_owners(failure: Failure, packages: Sequence[_Owner]) -> Failure:
    def owners(files: Sequence[str]) -> list[str]:
        return [owner.package for file in files for owner in packages if file in owner.owns]

    by_module = [
        owner.package for module in failure.modules for owner in packages if owner.has(module)
    ]
    return replace(
        failure,
        owners=tuple(dict.fromkeys(owners(failure.files))),
        named=tuple(dict.fromkeys(owners(failure.paths) + by_module)),
    )
