"""`plan`: the newest set of packages that works on the target."""

import datetime
import os
import re
import sys
from collections.abc import Sequence
from pathlib import Path

from packaging.requirements import InvalidRequirement, Requirement

from tfdoctor.base.errors import BadInput
from tfdoctor.collect.index.platforms import uv_platform
from tfdoctor.collect.index.settings import pips_settings
from tfdoctor.collect.index.uv import Uv
from tfdoctor.collect.requirement_files import read_requirement_files
from tfdoctor.commands.target import TargetOptions
from tfdoctor.diagnose.plan.verdict import OFFLINE, make_plan
from tfdoctor.knowledge.matrix.query import Matrix
from tfdoctor.knowledge.matrix.solve import Host
from tfdoctor.model.facts import NotKnown
from tfdoctor.model.packages import TENSORFLOW_DISTRIBUTIONS, normalised
from tfdoctor.model.plans import Plan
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
    for word in packages:
        # Anyone may publish a package under such a name.
        if normalised(word) not in known and (_FILE_NAME.fullmatch(word) or os.path.isfile(word)):
            raise BadInput(f"{word} is a file's name. To plan for what it lists, put -r before it.")
    wishes, included = read_requirement_files(files)
    wishes.packages[:0] = map(_typed, packages)
    return wishes, included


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
) -> Plan:
    snapshot = target.snapshot(matrix, quick=True)
    resolver = (
        OFFLINE if offline else _resolver_for(snapshot, is_here=not (target.saved or target.via))
    )
    return make_plan(wishes, snapshot, matrix, resolver, as_of)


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
