"""The shape of a policy, and the short form that --require takes. docs/gates.md describes both."""

import datetime
import difflib
import re
from collections.abc import Iterable
from typing import Annotated, Literal

from msgspec import Meta, field
from msgspec.structs import replace
from packaging.requirements import InvalidRequirement, Requirement
from packaging.specifiers import InvalidSpecifier, SpecifierSet

from tfdoctor.base.errors import BadInput
from tfdoctor.model.facts import Count, Entry
from tfdoctor.model.findings import Severity
from tfdoctor.model.measurements import Mode
from tfdoctor.model.packages import normalised
from tfdoctor.model.site import SiteFix, SiteRule, SiteSignature, Words

Amount = Annotated[float, Meta(gt=0, le=1e18)]

INSTRUCTION = re.compile(r"(s?sse|avx|amx_|fma|f16c|asimd|sve|sme|bf16|i8mm)[a-z0-9_]*")
WORKS = "works"
USUAL_INSTRUCTIONS = ("avx2", "avx512f", "sve")
_AMOUNTS = {
    "gpus": "gpus",
    "gpu": "gpus",
    "cpus": "cpus",
    "cpu": "cpus",
    "memory": "memory_gib",
    "ram": "memory_gib",
    "gpu-memory": "gpu_memory_gib",
}
_RANGES = {"python": "python", "driver": "driver", "compute-capability": "compute_capability"}


class Requirements(Entry, frozen=True):
    gpus: Count | None = None
    gpu_memory_gib: Amount | None = None
    cpus: Count | None = None
    memory_gib: Amount | None = None
    python: SpecifierSet | None = None
    driver: SpecifierSet | None = None
    compute_capability: SpecifierSet | None = None
    instructions: tuple[str, ...] = ()
    packages: dict[str, SpecifierSet] = field(default_factory=dict)
    works: bool = False
    nodes_percent: Annotated[float, Meta(gt=0, le=100)] | None = None  # That `cluster` must check.


class Floor(Entry, frozen=True):
    workload: str
    at_least: Amount
    device: Annotated[str, Meta(pattern=r"^(?i:[CG]PU(:[0-9]+)?)$")] | None = None
    mode: Mode | None = None
    # For the workload `model`:
    model: str | None = None  # As --model takes it.
    task: str | None = None
    batch_size: Count | None = None


class Waiver(Entry, frozen=True):
    rule: str
    reason: Words
    culprit: str | None = None
    expires: datetime.date | None = None
    requirement: Words | None = None
    nodes: Annotated[tuple[Words, ...], Meta(min_length=1)] | None = None


class Policy(Entry, frozen=True):
    schema_version: Literal[1] = 1
    fail_on: Literal["error", "warning", "never"] | None = None
    require: Requirements = Requirements()
    floors: tuple[Floor, ...] = ()
    severities: dict[str, Severity] = field(default_factory=dict)
    waivers: tuple[Waiver, ...] = ()
    rules: tuple[SiteRule, ...] = ()
    signatures: tuple[SiteSignature, ...] = ()
    fixes: tuple[SiteFix, ...] = ()

    @property
    def site_ids(self) -> list[str]:
        return [*(rule.id for rule in self.rules), *(signature.id for signature in self.signatures)]


def nearest(word: str, valid: Iterable[str]) -> str:
    close = difflib.get_close_matches(word, list(valid), 1, 0)
    return f" The nearest valid one is `{close[0]}`." if close else ""


def requirement_name(text: str) -> str:
    """One spelling for a requirement, from --require's words or a policy's key."""
    name = normalised(re.split(r"[<>=!~]", text)[0].strip())
    name = name.removesuffix("-gib").removesuffix("-percent")
    name = name.replace("avx-512", "avx512")
    if name in _AMOUNTS:
        return normalised(_AMOUNTS[name]).removesuffix("-gib")
    return "avx512f" if name == "avx512" else name


def version_range(text: str) -> SpecifierSet:
    """A bare "2.22" is that release and its patches."""
    text = text.strip()
    if re.fullmatch(r"[0-9]+(\.[0-9]+)*", text):
        text = f"=={text}.*"
    try:
        return SpecifierSet("" if text == "*" else text)
    except InvalidSpecifier:
        raise ValueError(f'{text!r:.60} is not a version range, such as ">=2.15"') from None


def parse_requirement(text: str) -> Requirements:
    word = text.strip().lower()
    name, operator, value = [*re.split(r"\s*(>=|==|=|(?=[<>!~]))\s*", word, maxsplit=1), "", ""][:3]
    name = name.replace("_", "-")
    try:
        if name == WORKS:
            if word != WORKS:
                raise ValueError("write it as `works`, with no value")
            return Requirements(works=True)
        if name == "nodes" and operator:
            if not re.fullmatch(r"(100|[1-9][0-9]?) ?%", value):
                raise ValueError("write it as a share, such as nodes>=90%")
            return Requirements(nodes_percent=float(value.rstrip("%")))
        if word == "gpu":
            return Requirements(gpus=1)
        if INSTRUCTION.fullmatch(flag := word.replace("avx-512", "avx512").replace(".", "_")):
            return Requirements(instructions=("avx512f" if flag == "avx512" else flag,))
        if name in _AMOUNTS:
            if not re.fullmatch(r"[1-9][0-9]{0,8}", value) or not operator:
                raise ValueError(f"write it as {name}>=NUMBER")
            return replace(Requirements(), **{_AMOUNTS[name]: int(value)})
        if name in _RANGES:
            if not value:
                raise ValueError(f"write it as {name}>=VERSION")
            versions = version_range(value if operator == "=" else operator + value)
            return replace(Requirements(), **{_RANGES[name]: versions})
        if name in ("cuda", "cudnn"):
            raise ValueError(
                "each TensorFlow needs its own, so require `tensorflow`, `driver` or `gpu`"
            )
        requirement = Requirement(f"{name}{version_range(value)}" if operator == "=" else word)
        if requirement.url or requirement.marker or requirement.extras:
            raise ValueError("give only a package's name and a version range")
        return Requirements(packages={normalised(requirement.name): requirement.specifier})
    except InvalidRequirement:
        raise BadInput(
            f"--require {text!r} is not a requirement, such as gpu, avx2 or tensorflow>=2.15."
        ) from None
    except ValueError as error:
        raise BadInput(f"--require {text!r}: {error}.") from None
