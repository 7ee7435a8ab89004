"""Resolves within what the matrix knows and packages do not declare."""

from collections.abc import Callable, Mapping
from dataclasses import replace

from packaging.specifiers import SpecifierSet
from packaging.version import Version

from tfdoctor.knowledge.matrix.query import Matrix, minor
from tfdoctor.knowledge.matrix.solve import as_requirements
from tfdoctor.model.resolving import NoSolution, Question, Resolver

Ranges = dict[str, SpecifierSet]


def limits_for(tensorflow: str, matrix: Matrix, variables: Mapping[str, str | None]) -> Ranges:
    """Those of the oldest release that the matrix has hold for older ones too."""
    release = max(Version(tensorflow), matrix.oldest_tensorflow)
    return {
        name: limit.versions
        for name, limit in matrix.limits_of(release).items()
        if not limit.is_lifted_by(variables)
    }


def is_within(versions: Mapping[str, str], ranges: Mapping[str, SpecifierSet]) -> bool:
    present = (name for name in ranges if name in versions)
    return all(ranges[name].contains(versions[name], prereleases=True) for name in present)


def resolve_within(
    resolver: Resolver, question: Question, ranges_for: Callable[[dict[str, str]], Ranges]
) -> dict[str, str]:
    """`ranges_for` says what an answer's TensorFlow needs. If that cannot be, an older is tried."""
    while True:
        versions = resolver.resolve(question)
        if "tensorflow" not in versions or is_within(versions, ranges := ranges_for(versions)):
            return versions
        tensorflow = versions["tensorflow"]
        needs = [f"tensorflow=={tensorflow}", *as_requirements(ranges)]
        try:
            return resolver.resolve(constrained(question, *needs))
        except NoSolution:
            question = constrained(question, f"tensorflow<{minor(Version(tensorflow))}")


def constrained(question: Question, *constraints: str) -> Question:
    return replace(question, constraints=[*question.constraints, *constraints])


def keras_2_of(tensorflow: str) -> Ranges:
    """The Keras that was made for it. Before 2.7, TensorFlow declares none, or too wide a range."""
    release = minor(Version(tensorflow))
    if release >= Version("2.7"):
        return {}
    if release == Version("2.6"):
        return dict.fromkeys(("keras", "tensorflow-estimator"), SpecifierSet("==2.6.*"))
    return {"keras": SpecifierSet("<2.5" if release >= Version("2.2") else "<2.4")}
