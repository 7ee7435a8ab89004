"""What one of conda's packages is on the package index, if anything."""

import re

from packaging.requirements import Requirement
from packaging.specifiers import InvalidSpecifier, SpecifierSet

from tfdoctor.knowledge.modules import package_of
from tfdoctor.model.findings import Unchecked
from tfdoctor.model.packages import TENSORFLOW_DISTRIBUTIONS, normalised
from tfdoctor.model.wishes import Wish, Wishes

_OTHER_NAMES = {
    "matplotlib-base": "matplotlib",
    "opencv": "opencv-python",
    "py-opencv": "opencv-python",
    "pytables": "tables",
    "python-flatbuffers": "flatbuffers",
    "python-graphviz": "graphviz",
    "pytorch": "torch",
    "seaborn-base": "seaborn",
    "tensorflow-base": "tensorflow",
    "tensorflow-mkl": "tensorflow",
}
# On the index, these names are those of the Python bindings.
_NOT_PYTHON = ("graphviz", "flatbuffers", "yaml", "grpc", "attr", "tree")
_SAME_IN_BOTH = ("jupyter", "jupyterlab", "notebook", "ipykernel")


def add_conda_entry(wishes: Wishes, name: str, versions: str, build: str, place: str) -> None:
    """`versions` is as conda spells it, such as "=2.4"."""
    name = name.lower()
    specifier = _as_specifier(versions)
    if name == "pip":
        return
    if name == "python" and specifier is not None:
        # Any patch of that minor will do.
        wishes.pythons[place] = SpecifierSet(
            re.sub(r"^==(\d+\.\d+)\..*", r"==\1.*", str(specifier))
        )
        return
    is_known = name in (*_OTHER_NAMES, *_SAME_IN_BOTH, *TENSORFLOW_DISTRIBUTIONS) or (
        package_of(name) == normalised(name) and name not in _NOT_PYTHON
    )
    is_pips = build.startswith("pypi")
    if (
        specifier is None
        or not (name[0] + name[-1]).isalnum()
        or not (is_known or is_pips or "py" in build)
    ):
        wishes.left_out.append(Unchecked(name, "conda's name for it may mean nothing to pip"))
        return
    requirement = Requirement(f"{name if is_pips else _OTHER_NAMES.get(name, name)}{specifier}")
    wish = Wish(
        requirement, place, is_condas_name=not (is_known or is_pips), is_built_by_conda=not is_pips
    )
    wishes.packages.append(wish)


def _as_specifier(versions: str) -> SpecifierSet | None:
    """None for a range that pip has no words for, such as "1.8|1.9"."""
    clauses = []
    for clause in filter(None, versions.replace(" ", "").split(",")):
        if whole := re.fullmatch(r"=?(\d+\.\d+\.\d[\w.]*\w|\d+\.\d+\.\d)", clause):
            clauses.append(f"=={whole[1]}")
        elif start := re.fullmatch(r"=?(\d[\d.]*?)\.?\*?", clause):
            clauses.append(f"=={start[1]}.*")
        elif clause not in ("*", "=*"):
            clauses.append(clause)
    try:
        return SpecifierSet(",".join(clauses))
    except InvalidSpecifier:
        return None
