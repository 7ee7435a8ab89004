"""An installer's conflict: the two requirements that clash, and the smallest change."""

import itertools
import re
from collections.abc import Iterator, Sequence

from packaging.specifiers import SpecifierSet

from tfdoctor.base.wording import listing
from tfdoctor.diagnose.log import needs as reading
from tfdoctor.diagnose.log.causes import Cause, Context, worded
from tfdoctor.diagnose.log.needs import Clash, Need, clashes_among, newest_python_in
from tfdoctor.diagnose.log.scanning import Sighting
from tfdoctor.diagnose.log.wheels import turn_to_its_python
from tfdoctor.model.findings import Severity
from tfdoctor.model.packages import TENSORFLOW_DISTRIBUTIONS

_RULE = "packages.conflict"
# A missing wheel ends in a conflict too.
_SAYS_MORE = ("packages.no-wheel", "platform.windows-no-gpu", _RULE)
_MOST_LINES = 200
_MOST_NEEDS = 300
_MOST_NAMED = 3
_NEAR_TENSORFLOW = re.compile(
    r"tensor|tf-|keras|jax|numpy$|protobuf$|ml-dtypes$|h5py$|nvidia-|.*lite"
)
_ABSENT_FROM_CONDA = re.compile(
    r"(?:^|NotFound: )- (?:[\w/-]+::)?(?P<listed>[\w.-]+(?:[=<>]\S*)?)$"
    r"|nothing provides (?:requested )?(?P<old>[\w.-]+)"
    rf"|^{reading.BRANCH}(?P<tree>[\w.-]+) .*(?:does not exist|is missing on the system)"
)


def causes_in(context: Context, known: Sequence[Cause]) -> Iterator[Cause]:
    scan = context.scan
    if not any(cause.stops and cause.rule.id in _SAYS_MORE for cause in known):
        refusals = scan.of("pip-refuses", "uv-refuses", "poetry-refuses", "conda-refuses")
        yield from filter(None, [_refusal(refusals)] if refusals else [])
    if warnings := scan.of("pip-warns"):
        yield from filter(None, [_unmet(warnings)])


def _refusal(sightings: list[Sighting]) -> Cause | None:
    for seen in sightings:
        needs = list(_needs_at(seen))[:_MOST_NEEDS]
        # uv names each range of a holder's releases as it rules it out, and ends with the clash.
        is_a_proof = seen.signature.name in ("uv-refuses", "poetry-refuses")
        clashes = list(clashes_among(needs, lists_releases=not is_a_proof))
        if seen.signature.name == "conda-refuses":  # It lists the builds of one wish side by side.
            clashes = [clash for clash in clashes if clash[0][0].holder or clash[1][0].holder]
        if clashes:
            return _clash(clashes[-1 if is_a_proof else 0], seen, sightings)
    for seen in sightings:
        if cause := _absent(seen, sightings):
            return cause
    lines = sightings[0].passage.unfolded[1][:_MOST_LINES]
    is_condas = sightings[0].signature.name == "conda-refuses"
    cause = worded(_RULE, "conda-conflict-unread" if is_condas else "conflict-unread", sightings)
    chain = (re.match(rf"{reading.BRANCH}([\w.-]+)", line) for line in lines)
    if cause and (names := list(dict.fromkeys(found[1] for found in chain if found))):
        cause.evidence = [
            f"{names[0]} cannot have the {names[-1]} that it needs, in these channels."
        ]
        cause.culprits = [names[0], names[-1]]
    return cause


def _needs_at(seen: Sighting) -> Iterator[Need]:
    above, below = seen.passage.unfolded
    below = below[:_MOST_LINES]
    if seen.signature.name == "conda-refuses":
        return reading.in_condas_report(_with_whole_branches(below))
    if seen.signature.name == "poetry-refuses":
        return reading.in_poetrys_proof(" ".join([*above[-_MOST_LINES:], *below[:2]]))
    if seen.signature.name == "uv-refuses":
        return reading.in_uvs_proof(" ".join(below))
    return reading.in_pips_conflict(" ".join(below).partition("caused by:")[2])


def _with_whole_branches(lines: Sequence[str]) -> list[str]:
    """A branch of libmamba's tree ends in a mark or in a verb, unless it has been wrapped."""
    whole: list[str] = []
    for line in lines:
        is_open = (
            whole and re.match(reading.BRANCH, whole[-1]) and not whole[-1].endswith((".", ";"))
        )
        if is_open and not re.match(reading.BRANCH, line):
            whole[-1] += f" {line}"
        else:
            whole.append(line)
    return whole


def _clash(clash: Clash, seen: Sighting, sightings: list[Sighting]) -> Cause | None:
    # What gives way comes first: the user's own line, or else whatever is not TensorFlow.
    yielding, firm = sorted(clash, key=lambda side: (bool(side[0].holder), _is_firm(side[0])))
    one, other = yielding[0], firm[0]
    if not other.holder:
        return worded(
            _RULE,
            "asked-for-twice",
            sightings,
            one=one.wanted,
            other=other.wanted,
            package=one.package,
        )
    values = {"package": one.package, "one": one.whose or "your own line", "other": other.whose}
    if (cause := worded(_RULE, "requirements-clash", sightings, **values)) is None:
        return None
    cause.evidence = [f"{_told(yielding)}.", f"{_told(firm)}."]
    cause.culprits = list(filter(None, [one.package, one.holder, other.holder]))
    if one.package == "python":
        cause.fix = f"Use a Python that {other.whose} has a build for."
        python = newest_python_in(need.versions for need in firm)
        cause.commands = [
            f"conda create --name python{python}-env python={python} {_for_conda(other)}"
        ]
        cause.commands = cause.commands if python else ["tfdoctor plan"]
        return cause
    if one.holder:
        cause.fix = f"Let the installer choose a {one.holder} that fits: lift its pin."
        wanted = [other.holders_pin, one.holder]
    else:
        cause.fix = f"Change {one.wanted} to {other.wanted}{_in_which_file(seen)}."
        wanted = [other.holders_pin, other.wanted]
    _install_with(seen.signature.name, wanted, cause)
    return cause


def _is_firm(need: Need) -> bool:
    return need.holder in TENSORFLOW_DISTRIBUTIONS


def _told(side: list[Need]) -> str:
    others = list(dict.fromkeys(need.wanted for need in side))[1:_MOST_NAMED]
    return " or ".join([str(side[0]), *others])


def _for_conda(need: Need) -> str:
    return need.whose.replace(" ", "=")


def _in_which_file(seen: Sighting) -> str:
    above, below = seen.passage.unfolded
    named = re.search(r"-r ([\w./\\:-]+) \(line", " ".join([*above[-3:], *below[:3]]))
    return f" in {named[1]}" if named else ""


def _install_with(refuser: str, wanted: list[str], cause: Cause) -> None:
    if refuser == "conda-refuses":
        specs = " ".join(
            f'"{text.replace("==", "=", 1) if number == 0 else text}"'
            for number, text in enumerate(wanted)
        )
        cause.commands = [f"conda install {specs}"]
    elif refuser == "poetry-refuses":
        cause.commands = [f'poetry add "{wanted[1]}"']
    else:
        cause.install = wanted


def _absent(seen: Sighting, sightings: list[Sighting]) -> Cause | None:
    """Nothing clashes: the one package that all of them need cannot be had."""
    if seen.signature.name == "pip-refuses":
        return _every_release_fails(seen, sightings)
    lines = _with_whole_branches(seen.passage.unfolded[1][:_MOST_LINES])
    lines = list(itertools.takewhile(lambda line: not line.startswith("Current channels"), lines))
    matches = filter(None, map(_ABSENT_FROM_CONDA.search, lines))
    is_a_list = "NotFound" in seen.passage.line
    specs = [found[found.lastgroup or 0] for found in matches if is_a_list or not found["listed"]]
    if seen.signature.name != "conda-refuses" or not specs:
        return None
    names = list(dict.fromkeys(re.split(r"[=<>]", spec)[0] for spec in specs))
    shown = listing(names, _MOST_NAMED)
    wording = "conda-lacks"
    if any(re.search(r"\d[^=]*=\w", spec) for spec in specs):
        wording = "conda-lacks-builds"
    elif "__cuda" in names:
        wording = "conda-sees-no-cuda"
    cause = worded("packages.no-wheel", wording, sightings, names=shown, package=names[0])
    if cause and (holder := re.search(r"needed by ([\w.-]+?)-\d", " ".join(lines))):
        cause.evidence.append(f"{holder[1]} asks for it.")
        cause.fix = (
            f"Add conda-forge. If it has none either, install {holder[1]} on Linux, in its "
            "container, or with pip."
        )
    if cause and "tensorflow-deps" in names:
        cause.evidence.append("tensorflow-deps is only in Apple's channel, for an arm64 conda.")
        cause.fix, cause.commands = (
            "Leave it out: TensorFlow no longer needs it.",
            ["tfdoctor plan"],
        )
    return cause


def _every_release_fails(seen: Sighting, sightings: list[Sighting]) -> Cause | None:
    needs = list(_needs_at(seen))
    tried = re.findall(r"([A-Za-z][\w.-]*)==\d", seen.record.joined.partition("because")[0])
    holders = {need.holder for need in needs} or (set(tried) if tried[1:] else set())
    if len(holders) != 1 or not (holder := holders.pop()):
        return None
    if not needs:
        return worded("packages.no-wheel", "every-release-fails", sightings, holder=holder)
    values = {"package": needs[0].package, "holder": holder}
    cause = worded("packages.no-wheel", "dependency-has-no-wheel", sightings, **values)
    if cause and needs[0].package in TENSORFLOW_DISTRIBUTIONS:
        turn_to_its_python(cause, needs[0].package, needs[0].versions, [holder])
    return cause


def _unmet(sightings: list[Sighting]) -> Cause | None:
    """pip has installed something that an earlier package does not allow."""
    needs = list(dict.fromkeys(need for seen in sightings for need in _warnings_at(seen)))
    needs = sorted(needs[:_MOST_NEEDS], key=_distance_from_tensorflow)
    if not needs:
        return None
    first = needs[0]
    values = {"holder": first.whose, "package": first.package, "found": first.found}
    if (cause := worded("packages.unmet-requirement", "pip-conflict", sightings, **values)) is None:
        return None
    about_it = [need for need in needs if need.package == first.package]
    cause.evidence[:0] = [f"{need}." for need in about_it[:_MOST_NAMED]]
    if others := list(dict.fromkeys(need.package for need in needs))[1:]:
        cause.evidence.append(f"It also warns of {listing(others[:_MOST_NAMED])}.")
    if clash := next(clashes_among(about_it), None):
        yielding, firm = (side[0] for side in sorted(clash, key=lambda side: _is_firm(side[0])))
        cause.title = f"No {first.package} suits both {yielding.whose} and {firm.whose}"
        cause.culprits = [yielding.holder, first.package]
        cause.fix = f"Give {yielding.holder} an environment of its own. This finds what it needs."
        cause.commands = [f"tfdoctor plan {yielding.holder}"]
    else:
        allowed = SpecifierSet(",".join(str(need.versions) for need in about_it))
        cause.install = [first._replace(versions=allowed).wanted]
    if not _is_near_tensorflow(first) and not cause.stops:
        cause.severity = Severity.INFO
    return cause


def _warnings_at(seen: Sighting) -> list[Need]:
    above, below = seen.passage.unfolded
    found = list(reading.in_pips_warnings(" ".join([*above[-3:], *below[:_MOST_LINES]])))
    # One line that a terminal has cut does not show that it was cut.
    return found or list(reading.in_pips_warnings(seen.record.joined))


def _is_near_tensorflow(need: Need) -> bool:
    return any(map(_NEAR_TENSORFLOW.match, (need.holder, need.package)))


def _distance_from_tensorflow(need: Need) -> tuple[bool, bool]:
    is_about_it = (
        need.holder in TENSORFLOW_DISTRIBUTIONS or need.package in TENSORFLOW_DISTRIBUTIONS
    )
    return not is_about_it, not _is_near_tensorflow(need)
