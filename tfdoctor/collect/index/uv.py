"""Runs uv, as the resolver and to make scratch environments."""

import datetime
import importlib.metadata
import json
import os
import re
import tempfile
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from packaging.requirements import InvalidRequirement, Requirement
from packaging.version import Version
from uv import find_uv_bin

from tfdoctor.base import toml
from tfdoctor.base.signals import signals_ignored
from tfdoctor.collect.index.settings import IndexSettings
from tfdoctor.collect.target.child import Child
from tfdoctor.model.packages import normalised
from tfdoctor.model.resolving import IndexUnusable, NoSolution, Question, Upload

_RESOLVE_SECONDS = 300
_INSTALL_SECONDS = 1800
_FIRST_ANSWER_SECONDS = 10
_AS_A_LOCK = "--format=pylock.toml"  # The one form that has the dates.
_PIN = re.compile(r"^([\w.-]+)==(\S+)", re.MULTILINE)
_PRERELEASE = re.compile(r"(?i)tensorflow(?:\[.*\])? *[=>~<][^;!]*\d\.?(?:rc|a|b|dev)\d")
_NO_NETWORK = re.compile(r"error sending request|Failed to fetch|Request failed after|Network conn")
_UNREADABLE = re.compile(r"Metadata for `([\w.-]+)` \(v(\S+)\) could not be parsed")
FULL_DISK = re.compile(r"No space left on device|Disk quota exceeded|not enough space")
# They would make uv change another environment, or answer another question than was asked.
_MISLEADING = ("UV_PYTHON", "UV_SYSTEM_PYTHON", "UV_EXCLUDE_NEWER", "UV_OVERRIDE", "UV_RESOLUTION")


class Uv:
    """A `Resolver`. `platform` is uv's name for another machine's."""

    def __init__(self, settings: IndexSettings, python: str, platform: str | None = None) -> None:
        self._settings = settings
        self._platform = ["--python-platform", platform] if platform else []
        self.builders = {"": python}  # By version, the Pythons with which it may build a package.
        self._answers: dict[str, dict[str, str] | NoSolution] = {}
        self._uploads: dict[tuple[str, str, bool, bool], Upload | None] = {}
        self._mended: dict[tuple[str, str], list[str]] = {}

    def require_an_index(self) -> None:
        """Fails quickly, where a resolution would wait and try again."""
        options = ["--no-deps", "--no-build", "--refresh-package", "tensorflow"]
        try:
            self._compile({"": ["tensorflow"]}, "", options, patience=_FIRST_ANSWER_SECONDS)
        except NoSolution:
            return

    def resolve(self, question: Question) -> dict[str, str]:
        key = repr(question)
        if key not in self._answers:
            try:
                self._answers[key] = self._resolve_to_a_release(question)
            except NoSolution as refusal:
                self._answers[key] = refusal
        if isinstance(answer := self._answers[key], NoSolution):
            raise answer
        return dict(answer)

    def _resolve_to_a_release(self, question: Question) -> dict[str, str]:
        """uv falls back on a release candidate, whose ranges are often looser by mistake."""
        while True:
            versions = self._resolve(question)
            found = versions.get("tensorflow", "0")
            if not Version(found).is_prerelease or _names_a_prerelease(question):
                return versions
            constraints = [*question.constraints, f"tensorflow!={found}"]
            question = replace(question, constraints=constraints)

    def _resolve(self, question: Question) -> dict[str, str]:
        files = {
            "": question.requirements,
            "--constraints": question.constraints,
            "--overrides": question.overrides,
            "--excludes": question.excluded,
            "--output-file": [f"{name}=={version}" for name, version in question.preferred.items()],
        }
        options = [f"--only-binary={name}" for name in question.only_wheels]
        if question.as_of is not None:
            options.append(f"--exclude-newer={question.as_of}T23:59:59Z")
        if not question.with_dependencies:
            options.append("--no-deps")
        if question.wants_oldest:
            options.append("--resolution=lowest-direct")
        options += [f"--no-binary={name}" for name in question.unbuilt]
        # With its metadata given, uv has no reason to build a package.
        entries = [_metadata(name=name) for name in question.unbuilt]
        entries += [
            _metadata(name=name, version=version, requires_dist=list(requires))
            for (name, version), requires in {**self._mended, **question.own_builds}.items()
        ]
        try:
            answer = self._compile(files, question.python, options, "".join(entries))
        except NoSolution as refusal:
            unreadable = _UNREADABLE.search(str(refusal))
            if unreadable is None or unreadable.group(1, 2) in self._mended:
                raise
            name, version = unreadable.groups()
            self._mended[name, version] = self._needs_of(f"{name}=={version}", question.python)
            return self._resolve(question)
        return {normalised(name): version for name, version in _PIN.findall(answer)}

    def _needs_of(self, pin: str, python: str) -> list[str]:
        """uv refuses a wheel with a range such as pandas 0.24's `pytz>=2011k`, which pip took."""
        with tempfile.TemporaryDirectory(prefix="tfdoctor-") as folder:
            words = ["pip", "install", "--no-deps", "--no-build", "--target", folder, pin]
            words += ["--python", self.builders[""], "--python-version", python]
            self._run([*words, *self._platform, *self._settings.options], _INSTALL_SECONDS)
            found = importlib.metadata.distributions(path=[folder])
            lines = [line for distribution in found for line in distribution.requires or ()]
        return [_without_a_bad_range(line) for line in lines if "extra ==" not in line]

    def upload(
        self, requirement: str, python: str, *, oldest: bool = False, only_wheels: bool = False
    ) -> Upload | None:
        key = (requirement, python, oldest, only_wheels)
        if key not in self._uploads:
            options = ["--no-deps", _AS_A_LOCK]
            options += ["--resolution=lowest"] if oldest else []
            options += ["--no-build"] if only_wheels else []
            # A limit on the date passes over the copies in an index that gives no dates.
            dated = self._find(requirement, python, [*options, "--exclude-newer=2999-01-01"])
            self._uploads[key] = dated or self._find(requirement, python, options)
        return self._uploads[key]

    def make_environment(self, folder: Path, python: str) -> None:
        options = ["--no-project", "--allow-existing", "--python", python]
        self._run(["venv", *options, str(folder)], _RESOLVE_SECONDS)

    def download_python(self, version: str, folder: Path) -> None:
        options = ["--install-dir", str(folder), "--no-bin", "--no-registry"]
        self._run(["python", "install", *options, version], _INSTALL_SECONDS)

    def install(self, python: Path, requirements: Sequence[str]) -> None:
        """Exactly these, without their dependencies."""
        options = ["--python", str(python), "--no-deps", "--reinstall", *self._settings.options]
        self._run(["pip", "install", *options, *requirements], _INSTALL_SECONDS)

    def uninstall(self, python: Path, names: Sequence[str]) -> None:
        self._run(["pip", "uninstall", "--python", str(python), *names], _INSTALL_SECONDS)

    def _find(self, requirement: str, python: str, options: Sequence[str]) -> Upload | None:
        try:
            (package,) = toml.loads(self._compile({"": [requirement]}, python, options))["packages"]
        except NoSolution:
            return None
        files = [*package.get("wheels", ()), package.get("sdist", {})]
        times: list[datetime.datetime] = [f["upload-time"] for f in files if "upload-time" in f]
        wheels = [str(wheel) for wheel in package.get("wheels", ())]
        is_compiled = bool(wheels) and not any("-any.whl" in wheel for wheel in wheels)
        return Upload(package["version"], min(times).date() if times else None, is_compiled)

    def _compile(
        self,
        files: dict[str, Sequence[str]],
        python: str,
        options: Sequence[str],
        settings: str = "",
        patience: float | None = None,
    ) -> str:
        """`files` has the lines of each file, by the option that names it."""
        builder = self.builders.get(python.removesuffix(".99"), self.builders[""])
        words = ["pip", "compile", "--no-header", "--no-annotate", "--python", builder]
        words += ["--python-version", python] if python else []
        words += [*self._platform, *self._settings.options, *options]
        words += [f"--constraints={file}" for file in self._settings.constraint_files]
        with tempfile.TemporaryDirectory(prefix="tfdoctor-") as folder:
            answer = Path(folder, "pylock.toml" if _AS_A_LOCK in options else "answer.txt")
            for option, lines in files.items():
                if option == "--output-file":  # uv keeps the versions that it finds there.
                    answer.write_text("\n".join(lines), "utf-8")
                elif lines or not option:
                    Path(folder, f"in{option}.txt").write_text("\n".join(lines), "utf-8")
                    words += filter(None, [option, f"in{option}.txt"])
            Path(folder, "uv.toml").write_text(settings, "utf-8")
            words += ["--output-file", answer.name, "--directory", folder]
            self._run(words, patience or _RESOLVE_SECONDS, patience)
            return answer.read_text("utf-8")

    def _run(self, words: Sequence[str], limit: float, patience: float | None = None) -> None:
        variables = {name: value for name, value in os.environ.items() if name not in _MISLEADING}
        variables |= {
            **self._settings.variables(),
            "UV_PYTHON_DOWNLOADS": "manual" if words[0] == "python" else "never",
            "UV_NO_WRAP": "1",
        }
        if patience is not None:
            variables |= {"UV_HTTP_RETRIES": "0", "UV_HTTP_TIMEOUT": f"{patience / 2:.0f}"}
        status, said = _run([*words, "--quiet", "--color=never"], variables, limit)
        if status == 0:
            return None
        if FULL_DISK.search(said):
            raise IndexUnusable("the disk is full")
        if status is None:
            problem = f"uv had not finished after {limit:g} s"
            raise IndexUnusable(problem) if patience else NoSolution(problem)
        if _NO_NETWORK.search(said) and "Failed to build" not in said:
            if self._settings.drop_extra_index_in(said):
                return self._run(words, limit, patience)
            reason = said.splitlines()[0].removeprefix("error: ")
            raise IndexUnusable(f"the package index cannot be reached: {reason}")
        raise NoSolution(said)


def _names_a_prerelease(question: Question) -> bool:
    lines = [*question.requirements, *question.constraints, *question.overrides]
    lines.append(f"tensorflow=={question.preferred.get('tensorflow')}")
    return any(map(_PRERELEASE.match, lines))


def _without_a_bad_range(line: str) -> str:
    try:
        return str(Requirement(line))
    except InvalidRequirement:
        return re.split(r"[^\w.-]", line)[0]


def _metadata(**values: str | list[str]) -> str:
    """JSON's strings and lists are TOML's too."""
    lines = (f"{key.replace('_', '-')} = {json.dumps(value)}\n" for key, value in values.items())
    return "[[dependency-metadata]]\n" + "".join(lines)


def _run(words: Sequence[str], variables: dict[str, str], limit: float) -> tuple[int | None, str]:
    # From an empty folder, where no project's settings reach it.
    with tempfile.TemporaryDirectory(prefix="tfdoctor-") as folder:
        try:
            child = Child([find_uv_bin(), *words], folder=folder, variables=variables)
        except OSError as error:
            raise IndexUnusable(f"uv, which comes with tfdoctor, does not start: {error}") from None
        try:
            child.close_input()
            child.wait(limit)
            status = child.exit_status()
        finally:
            with signals_ignored():
                child.end(idle=False)
    return status, child.output.text()
