"""The newest set that the resolver can meet and the matrix has nothing against."""

import contextlib
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from packaging.specifiers import SpecifierSet
from packaging.version import Version

from tfdoctor.diagnose.fitting import Ranges, constrained, keras_2_of
from tfdoctor.diagnose.plan.asking import Asker
from tfdoctor.diagnose.plan.choice import Choice
from tfdoctor.knowledge.matrix import solve
from tfdoctor.knowledge.matrix.query import minor
from tfdoctor.model.resolving import NoSolution, Question
from tfdoctor.model.wishes import Wish


@dataclass
class Resolution:
    versions: dict[str, str]
    added: list[str] = field(default_factory=list)  # What the matrix has had a say in.
    out_of_step: list[str] = field(default_factory=list)  # Companions that it could not move.


def resolve(wishes: Sequence[Wish], choice: Choice, asker: Asker) -> Resolution:
    """Raises NoSolution."""
    question = asker.question(wishes)
    asker.resolver.resolve(question)
    asker.resolver.insist_on_wheels(question)
    freest = asker.resolver.resolve(question)
    # The newest TensorFlow is not worth an older release of what the user came for.
    own = (wish.name for wish in wishes if not wish.is_constraint and _is_users_own(wish, asker))
    newest = constrained(question, *(f"{name}>={Version(freest[name]).public}" for name in own))
    try:
        first, question = asker.answer(newest), newest
    except NoSolution:
        first = asker.answer(question)
    ceiling = minor(Version(first["tensorflow"]))
    releases = [
        release for release in choice.releases_by_preference if minor(release.version) <= ceiling
    ]
    for release in releases:
        with contextlib.suppress(NoSolution):
            in_series = constrained(question, f"tensorflow=={minor(release.version)}.*")
            resolution = _with_companions(in_series, wishes, choice, asker)
            if not resolution.out_of_step:
                return resolution
    return _with_companions(question, wishes, choice, asker)


def _is_users_own(wish: Wish, asker: Asker) -> bool:
    """Not one whose version follows TensorFlow's."""
    following = {"tensorflow", "tensorboard", "tensorflow-estimator", "h5py", "ml-dtypes"}
    following |= {limit.package for limit in asker.matrix.limits}
    return wish.name not in following and asker.matrix.companion(wish.name) is None


def _with_companions(
    question: Question, wishes: Sequence[Wish], choice: Choice, asker: Asker
) -> Resolution:
    resolution = Resolution(asker.answer(question))
    tensorflow = resolution.versions["tensorflow"]
    question = constrained(question, f"tensorflow=={tensorflow}")
    old_keras = keras_2_of(tensorflow)
    for name in [*old_keras, *(companion.package for companion in asker.matrix.companions)]:
        if name not in resolution.versions:
            continue
        try:
            ranges = (
                {name: old_keras[name]}
                if name in old_keras
                else _ranges_for(name, tensorflow, wishes, choice, asker)
            )
            lines = solve.as_requirements(ranges)
            wider = replace(question, requirements=[*question.requirements, *lines])
            resolution.versions = asker.answer(wider)
        except (NoSolution, solve.NoFit):
            resolution.out_of_step.append(name)
        else:
            question = wider
            resolution.added += ranges
    return resolution


def _ranges_for(
    companion: str, tensorflow: str, wishes: Sequence[Wish], choice: Choice, asker: Asker
) -> Ranges:
    asked = SpecifierSet()
    for wish in wishes:
        if wish.name == companion:
            asked &= wish.requirement.specifier
    release = Version(Version(tensorflow).base_version)
    return solve.companion_versions(asker.matrix, release, {companion: asked}, choice.host)
