"""`plan`: the newest set of packages that works on the target."""

import datetime
import os
import re
import sys
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from packaging.requirements import InvalidRequirement, Requirement

from tfdoctor.base.errors import BadInput
from tfdoctor.base.wording import listing
from tfdoctor.collect.checkout import read_checkout
from tfdoctor.collect.index.platforms import uv_platform
from tfdoctor.collect.index.settings import pips_settings
from tfdoctor.collect.index.uv import Uv
from tfdoctor.collect.requirement_files import read_requirement_files
from tfdoctor.collect.trials.pythons import installed_pythons
from tfdoctor.commands.project import base_recipe, require_tensorflow
from tfdoctor.commands.target import TargetOptions
from tfdoctor.diagnose.plan.candidate import plan_for_a_project
from tfdoctor.diagnose.plan.verdict import OFFLINE, make_plan
from tfdoctor.diagnose.revival.calendar import Calendar
from tfdoctor.diagnose.revival.claims import Claims
from tfdoctor.diagnose.revival.settling import Settler
from tfdoctor.diagnose.wheel_resolver import WheelResolver
from tfdoctor.knowledge.matrix.query import Matrix
from tfdoctor.knowledge.matrix.solve import Host
from tfdoctor.knowledge.modules import package_of
from tfdoctor.model.checkout import Checkout
from tfdoctor.model.facts import NotKnown, known_or
from tfdoctor.model.packages import TENSORFLOW_DISTRIBUTIONS, normalised
from tfdoctor.model.plans import Plan
from tfdoctor.model.requirements import markers_of
from tfdoctor.model.resolving import IndexUnusable, NoIndex, Resolver
from tfdoctor.model.snapshot import Snapshot
from tfdoctor.model.wishes import Wish, Wishes

# Not every .py or .yaml: discord.py and ruamel.yaml are packages.
_FILE_NAME = re.compile(
    r".*\.(?:txt|in|toml|yml|lock|cfg|json|ipynb|whl|gz|zip)|(?:setup|main|train)\.py"
    r"|(?:env|conda)[\w-]*\.yaml|requirements|pipfile|dockerfile",
    re.IGNORECASE,
)


def read_wishes(
    packages: Sequence[str], files: Sequence[Path], matrix: Matrix
) -> tuple[Wishes, list[Path]]:
    """Also returns the files that those include."""
    known = {*TENSORFLOW_DISTRIBUTIONS, *(companion.package for companion in matrix.companions)}
    packages = [word for word in packages if not _is_a_folder(word)]
    for word in packages:
        # Anyone may publish a package under the name of a file or a folder.
        if word.lower().endswith((".py", ".ipynb")) and os.path.isfile(word):
            raise BadInput(f"{word} is a script. To plan for its project, name its folder.")
        if normalised(word) not in known and not package_of(word) and _holds_a_project(word):
            raise BadInput(
                f"{word} is also a folder here. For that project write {word}{os.sep}, and for a "
                f"package of that name write '{word}>0'."
            )
        if normalised(word) not in known and (_FILE_NAME.fullmatch(word) or os.path.isfile(word)):
            raise BadInput(f"{word} is a file's name. To plan for what it lists, put -r before it.")
    wishes, included = read_requirement_files(files)
    wishes.packages[:0] = map(_typed, packages)
    return wishes, included


def _holds_a_project(word: str) -> bool:
    return os.path.isdir(word) and any(Path(word).glob("*.py"))


def folder_among(words: Sequence[str]) -> Path | None:
    folders = [Path(word) for word in words if _is_a_folder(word)]
    if folders[1:]:
        raise BadInput(f"{listing(map(str, folders))} are each a project. Name one.")
    return next(iter(folders), None)


def _is_a_folder(word: str) -> bool:
    has_a_slash = "/" in word or os.sep in word
    return word in (".", "..") or (has_a_slash and "://" not in word and not os.path.isfile(word))


def _typed(text: str) -> Wish:
    try:
        requirement = Requirement(text)
    except InvalidRequirement:
        requirement = None
    if requirement is None or requirement.url or requirement.marker:
        raise BadInput(f"{text!r} is not a package name, with or without a version range.")
    return Wish(requirement)


def run_plan(
    wishes: Wishes,
    target: TargetOptions,
    matrix: Matrix,
    *,
    as_of: datetime.date | None,
    offline: bool,
    folder: Path | None = None,
) -> Plan:
    checkout = read_checkout(folder) if folder else None
    snapshot = target.snapshot(matrix, quick=True)
    resolver = (
        OFFLINE if offline else _resolver_for(snapshot, is_here=not (target.saved or target.via))
    )
    if checkout is None:
        return make_plan(wishes, snapshot, matrix, resolver, as_of)
    others = {} if target.saved or target.via else installed_pythons()
    try:
        return plan_project(checkout, wishes, snapshot, matrix, resolver, as_of, others)
    except IndexUnusable as error:
        return plan_project(checkout, wishes, snapshot, matrix, NoIndex(str(error)), as_of, others)


def plan_project(
    checkout: Checkout,
    wishes: Wishes,
    snapshot: Snapshot,
    matrix: Matrix,
    resolver: Resolver = OFFLINE,
    as_of: datetime.date | None = None,
    other_pythons: Mapping[str, str] | None = None,
) -> Plan:
    """What is typed must hold. The lines of -r are the project's most trusted claims."""
    own = checkout.declared
    declared = replace(
        own,
        packages=[*(wish for wish in wishes.packages if wish.place), *own.packages],
        left_out=[*wishes.left_out, *own.left_out],
        pythons=wishes.pythons | own.pythons,
    )
    checkout = replace(checkout, declared=declared)
    if as_of:
        day = min(checkout.dates.last_change, as_of)
        dates = replace(checkout.dates, last_change=day, is_given=day == as_of)
        checkout = replace(checkout, dates=dates)
    pythons = [snapshot.environment.python.minor_version, *(other_pythons or ())]
    calendar = Calendar(resolver, Claims(checkout, markers_of(snapshot)), pythons)
    base = base_recipe(checkout, [wish.requirement for wish in wishes.packages if not wish.place])
    require_tensorflow(calendar, base)
    has_a_gpu = bool(known_or(snapshot.machine.gpus, ()))
    settler = Settler(calendar, WheelResolver(resolver), matrix, lambda python: True, has_a_gpu)
    return plan_for_a_project(settler, base, as_of, snapshot, other_pythons or {})


def _resolver_for(snapshot: Snapshot, is_here: bool) -> Resolver:
    """Another machine's is resolved with this one's indexes."""
    try:
        python = snapshot.environment.python.executable if is_here else sys.executable
        platform = None if is_here else uv_platform(Host.of(snapshot))
        if not is_here and platform is None:
            return NoIndex("the resolver does not know that machine's platform")
        uv = Uv(pips_settings(python), python, platform)
        uv.require_an_index()
    except (IndexUnusable, NotKnown) as error:
        return NoIndex(str(error))
    return uv
