"""`plan`: the newest set of packages that works on the target."""

import os
import re
from collections.abc import Sequence

from tfdoctor.base.errors import BadInput
from tfdoctor.commands.target import TargetOptions
from tfdoctor.diagnose.plan.verdict import make_plan
from tfdoctor.knowledge.matrix.query import Matrix
from tfdoctor.model.packages import TENSORFLOW_DISTRIBUTIONS, normalised
from tfdoctor.model.plans import Plan

# Not every .py or .yaml: discord.py and ruamel.yaml are packages.
_FILE_NAME = re.compile(
    r".*\.(?:txt|in|toml|yml|lock|cfg|json|ipynb|whl|gz|zip)|(?:setup|main|train)\.py"
    r"|(?:env|conda)[\w-]*\.yaml|requirements|pipfile|dockerfile",
    re.IGNORECASE,
)


def run_plan(packages: Sequence[str], target: TargetOptions, matrix: Matrix) -> Plan:
    known = {*TENSORFLOW_DISTRIBUTIONS, *(companion.package for companion in matrix.companions)}
    for word in packages:
        # Anyone may publish a package under such a name.
        if normalised(word) not in known and (_FILE_NAME.fullmatch(word) or os.path.isfile(word)):
            raise BadInput(f"{word} is a file's name. Give the names of the packages in it.")
    return make_plan(packages, target.snapshot(matrix, quick=True), matrix)
