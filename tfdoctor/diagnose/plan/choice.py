"""The newest set of packages that works on a snapshot's machine."""

import difflib
from collections.abc import Iterator, Sequence

from msgspec.structs import replace
from packaging.requirements import InvalidRequirement, Requirement
from packaging.specifiers import SpecifierSet
from packaging.version import Version

from tfdoctor.base.errors import BadInput, CannotExamine
from tfdoctor.diagnose.installers import Change
from tfdoctor.diagnose.plan.obstacles import missing_instructions, plan_finding, why_nothing_fits
from tfdoctor.diagnose.remedies import Install
from tfdoctor.knowledge.matrix.query import Matrix, minor
from tfdoctor.knowledge.matrix.schema import Release
from tfdoctor.knowledge.matrix.solve import Host, as_requirements, newest_first, newest_fit
from tfdoctor.model.facts import NotKnown, Unknown, known_or, parse_version
from tfdoctor.model.findings import Finding, Severity, Unchecked
from tfdoctor.model.gpus import cards
from tfdoctor.model.packages import TENSORFLOW_DISTRIBUTIONS, normalised
from tfdoctor.model.plans import Plan
from tfdoctor.model.requirements import overlap
from tfdoctor.model.snapshot import Snapshot

_TYPO_FROM = 0.93  # Most of their names start alike.


def make_plan(packages: Sequence[str], snapshot: Snapshot, matrix: Matrix) -> Plan:
    try:
        planner = _Planner(_parse(packages), snapshot, matrix)
        requirements, findings = planner.choose()
    except NotKnown as unknown:
        raise CannotExamine(f"No plan can be made: {unknown.why}.") from None
    commands = Install("", planner.change(requirements)).as_fix(snapshot).commands
    return Plan(
        matrix_date=matrix.date,
        requirements=tuple(requirements),
        commands=commands if requirements else (),
        findings=tuple(findings),
        unknown=tuple(planner.unknown()),
        snapshot=snapshot,
    )


def _parse(packages: Sequence[str]) -> list[Requirement]:
    requirements = []
    for text in packages:
        try:
            requirement = Requirement(text)
        except InvalidRequirement:
            requirement = None
        if requirement is None or requirement.url or requirement.marker:
            raise BadInput(f"{text!r} is not a package name, with or without a version range.")
        requirements.append(requirement)
    return requirements


def _patches_up_to(last: Version) -> SpecifierSet:
    return SpecifierSet(f"=={minor(last)}.*,<={last.public}")


def _note(title: str, text: str, package: str) -> Finding:
    return plan_finding("plan.note", Severity.INFO, title, text, package, "Nothing to do now.")


class _Planner:
    def __init__(self, asked: list[Requirement], snapshot: Snapshot, matrix: Matrix) -> None:
        self._snapshot, self._matrix, self._host = snapshot, matrix, Host.of(snapshot)
        self._name, self._versions = "tensorflow", SpecifierSet()
        self._wanted: dict[str, SpecifierSet] = {}
        self._extras = {normalised(one.name): sorted(one.extras) for one in asked if one.extras}
        for requirement in asked:
            name = normalised(requirement.name)
            if name in ("tensorflow", "tensorflow-cpu"):
                self._name, self._versions = name, self._versions & requirement.specifier
            elif name in TENSORFLOW_DISTRIBUTIONS:
                raise BadInput(f"The matrix does not describe {name}. Ask for tensorflow.")
            else:
                self._wanted[name] = self._wanted.get(name, SpecifierSet()) & requirement.specifier
        self._releases = [
            # An earlier patch may declare other ranges.
            release if release.version in self._versions else replace(release, declares={})
            for release in newest_first(matrix)
            if overlap(self._versions, _patches_up_to(release.version))
        ]
        self._asked = {self._name: self._versions, **self._wanted}
        self._gpus = known_or(snapshot.machine.gpus, ()) if self._name == "tensorflow" else ()

    def choose(self) -> tuple[list[str], list[Finding]]:
        if obstacle := missing_instructions(self._snapshot, self._matrix):
            return [], [obstacle]
        with_gpu = [release for release in self._releases if self._reaches_gpu(release)]
        fit = self._fit(with_gpu, self._host) or self._fit(self._releases, self._host)
        if fit is None:
            return [], [
                why_nothing_fits(
                    self._snapshot, self._matrix, self._releases, self._asked, self._wanted
                )
            ]
        release, versions = fit
        findings = list(self._gpu_findings(release, release in with_gpu))
        for companion in filter(None, map(self._matrix.companion, versions)):
            name = companion.package
            if companion.note:
                findings.append(_note(f"A note on {name}", companion.note, name))
            if companion.requires_tensorflow_by_name and self._name != "tensorflow":
                why = f"{name} would install `tensorflow` over it, so the plan has that instead."
                findings.append(_note(f"{self._name} cannot be used", why, self._name))
                self._name = "tensorflow"
        return self._spelled(release, versions, release in with_gpu), findings

    def change(self, requirements: list[str]) -> Change:
        """Another TensorFlow distribution must go first, or the two would share a folder."""
        packages = known_or(self._snapshot.environment.packages, ())
        installed = [one for one in packages if one.name in TENSORFLOW_DISTRIBUTIONS]
        is_in_the_way = any(one.name != self._name for one in installed)
        return Change(requirements, remove=installed if is_in_the_way else ())

    def unknown(self) -> Iterator[Unchecked]:
        if isinstance(gpus := self._snapshot.machine.gpus, Unknown):
            yield Unchecked("the GPU", gpus.why)
        companions = [companion.package for companion in self._matrix.companions]
        limited = {limit.package for limit in self._matrix.limits}
        for name in self._wanted:
            if name not in (*companions, *limited):
                why = "it is not in the matrix, so the installer picks its version"
                close = difflib.get_close_matches(name, companions, 1, _TYPO_FROM)
                yield Unchecked(name, why + "".join(f"; did you mean {one}?" for one in close))

    def _fit(
        self, releases: Sequence[Release], host: Host
    ) -> tuple[Release, dict[str, SpecifierSet]] | None:
        return newest_fit(self._matrix, releases, self._wanted, host)

    def _spelled(self, release: Release, versions: dict[str, SpecifierSet], gpu: bool) -> list[str]:
        extra, extras = self._matrix.cuda_extra, dict(self._extras)
        if gpu and release.version in extra.tensorflow:
            extras[self._name] = [extra.name]
        series = SpecifierSet(f"=={minor(release.version)}.*")
        exact = SpecifierSet(f"=={release.version}")
        is_pinned = any(one.operator == "==" for one in self._versions)
        pin = self._versions if is_pinned else self._versions & series
        pin = exact if release.version in self._versions else pin
        return as_requirements(
            {
                f"{name}[{','.join(extras[name])}]" if name in extras else name: spec
                for name, spec in {self._name: pin, **versions}.items()
            }
        )

    def _reaches_gpu(self, release: Release) -> bool:
        if not self._gpus or release.cuda is None:
            return False
        is_windows = self._host.platform == "windows-x86_64"
        if is_windows and release.version not in self._matrix.native_windows_gpu.tensorflow:
            return False
        if not is_windows and self._host.platform != "linux-x86_64":
            return False
        machine, floor = self._snapshot.machine, self._matrix.driver_floor(str(release.cuda))
        needed = floor.windows if is_windows or known_or(machine.kernel.wsl, None) else floor.linux
        driver = known_or(machine.driver.version, None)
        capabilities = [known_or(gpu.compute_capability, "") for gpu in self._gpus]
        oldest_supported = min(release.compute_capabilities, default=Version("0"))
        return (driver is None or parse_version(driver) >= parse_version(needed)) and all(
            parse_version(one) >= oldest_supported for one in capabilities if one
        )

    def _gpu_findings(self, release: Release, reaches_gpu: bool) -> Iterator[Finding]:
        is_windows = self._host.platform == "windows-x86_64"
        by_hand = f"Install CUDA {release.cuda} and cuDNN {release.cudnn}."
        wsl = "Use WSL2, where the newest TensorFlow reaches the GPU."
        if reaches_gpu and (
            is_windows or release.version not in self._matrix.cuda_extra.tensorflow
        ):
            yield plan_finding(
                "plan.cuda-by-hand",
                Severity.INFO,
                f"TensorFlow {release.version} is the newest that fits and reaches this GPU",
                "pip does not set up its CUDA libraries.",
                "gpu",
                f"{by_hand} Or: {wsl}" if is_windows else by_hand,
            )
        elif self._gpus and not reaches_gpu:
            yield plan_finding(
                "plan.cpu-only",
                Severity.WARNING,
                f"This set will not use the {cards(self._gpus)}",
                "No TensorFlow that fits has CUDA for this system, Python, card and driver.",
                "gpu",
                wsl if is_windows else "Upgrade the driver, or use NVIDIA's TensorFlow container.",
            )
