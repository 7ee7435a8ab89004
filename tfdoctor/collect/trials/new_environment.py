"""An environment that is made from nothing, and the files from which pip can make it again."""

import contextlib
import os
import re
import shutil
import zipfile
from collections.abc import Iterator, Sequence
from pathlib import Path

from tfdoctor.base.errors import BadInput
from tfdoctor.base.signals import signals_ignored
from tfdoctor.base.wording import quote
from tfdoctor.collect.file_trees import remove
from tfdoctor.collect.index.uv import Uv
from tfdoctor.collect.installer import InstallerFailed, run_installer
from tfdoctor.model.cures import CannotTry, Cure, DoesNotBuild
from tfdoctor.model.packages import normalised
from tfdoctor.model.resolving import NoSolution

PINS, PYTHON_VERSION, PYTHONS, _WHEELS = "requirements.txt", ".python-version", "pythons", "wheels"
_UNFINISHED = "UNFINISHED"  # Only a `fix` that is killed outright leaves it.
_FAILED_BUILD = re.compile(r"Failed to (?:download and )?build `([\w.-]+)")
_LINES_OF_A_BUILD = 40
_LINK = "project_folders-0"
_LINKS_METADATA = "Metadata-Version: 2.1\nName: project-folders\nVersion: 0\n"
_LINKS_TAGS = "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n"


def require_that_it_is_free(folder: Path) -> None:
    if not os.path.lexists(folder):
        return
    try:
        names = os.listdir(folder)
    except OSError as error:
        raise BadInput(f"--create {folder}: {error.strerror}.") from None
    if _UNFINISHED in names:
        raise BadInput(f"{folder} is of a `fix` that was killed, or still runs. Delete it first.")
    if names:
        raise BadInput(f"{folder} is not empty. --create needs a new folder, and replaces nothing.")


class NewEnvironment:
    def __init__(self, prefix: Path, uv: Uv) -> None:
        self.prefix = prefix
        self.python = prefix / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
        self.lines: list[str] = []  # Of its requirements file.
        self._uv = uv
        self._is_kept = False

    @contextlib.contextmanager
    def removed_unless_kept(self) -> Iterator[None]:
        made = [own for own in (self.prefix, *self.prefix.parents) if not os.path.lexists(own)]
        try:
            try:
                self.prefix.mkdir(parents=True, exist_ok=True)
                (self.prefix / _UNFINISHED).touch()
            except OSError as error:
                raise BadInput(f"Cannot make {self.prefix}: {error.strerror}.") from None
            yield
        finally:
            if not self._is_kept:
                with signals_ignored(), contextlib.suppress(OSError):
                    self._empty()
                    for folder in made:
                        folder.rmdir()

    def build(self, python: str, cure: Cure) -> None:
        self.prefix.mkdir(exist_ok=True)
        self._empty(PYTHONS, _UNFINISHED)
        try:
            self._uv.make_environment(self.prefix, python)
            self.lines = [*cure.pins, *cure.local]
            if cure.links:
                self.lines.append(_as_line(self._wheel_of_links(cure.links)))
            if "pip" not in cure.install:
                with contextlib.suppress(NoSolution):  # An index may lack it.
                    self._uv.install(self.python, ["pip"])
            self._install()
        except NoSolution as error:
            raise CannotTry(f"it does not install: {quote(str(error))}") from None

    def add_project(self, folder: Path) -> None:
        self.lines.append(self._built("the project", str(folder)))

    def keep(self, heading: Sequence[str], version: str) -> None:
        for folder in (self.prefix / PYTHONS).glob("*"):
            if folder.name != version.rpartition(".")[0]:
                shutil.rmtree(folder)
        lines = [*(f"# {line}" for line in heading), *self.lines]
        (self.prefix / PINS).write_text("".join(f"{line}\n" for line in lines), "utf-8")
        (self.prefix / PYTHON_VERSION).write_text(f"{version}\n", "utf-8")
        (self.prefix / _UNFINISHED).unlink()
        self._is_kept = True

    def adopt(self, other: "NewEnvironment", lines: Sequence[str]) -> list[str]:
        """Returns those lines of another environment, with its wheels copied here."""
        theirs, ours = other.prefix / _WHEELS, self.prefix / _WHEELS / "gpu"
        if theirs.exists():
            shutil.copytree(theirs, ours)
        return [line.replace(theirs.as_uri(), ours.as_uri()) for line in lines]

    def _install(self) -> None:
        """With today's build tools, as pip would. What needs older ones is kept as a wheel."""
        stubborn: dict[str, str] = {}
        while True:
            try:
                self._uv.install(self.python, [own for own in self.lines if own not in stubborn])
                break
            except NoSolution as error:
                failed = _FAILED_BUILD.search(str(error))
                name = normalised(failed[1]) if failed else ""
                line = next((own for own in self.lines if own.startswith(f"{name}==")), None)
                if line is None or line in stubborn:
                    raise
                stubborn[line] = name
        for line, name in stubborn.items():
            self.lines[self.lines.index(line)] = self._built(name, line)

    def _built(self, name: str, source: str) -> str:
        """First with the environment's own setuptools and NumPy, which are of its day."""
        folder = self.prefix / _WHEELS
        earlier = set(folder.glob("*.whl"))
        command = [str(self.python), "-m", "pip", "wheel", "--no-deps", "--wheel-dir", str(folder)]
        failures = []
        for options in (["--no-build-isolation"], []):
            try:
                run_installer([*command, *options, source], lambda pid: None, _LINES_OF_A_BUILD)
            except InstallerFailed as error:
                failures.append(str(error))
                continue
            (wheel,) = set(folder.glob("*.whl")) - earlier
            self._uv.install(self.python, [_as_line(wheel)])
            return _as_line(wheel)
        raise DoesNotBuild(name, failures[0])

    def _wheel_of_links(self, folders: Sequence[str]) -> Path:
        """As an editable install does, but with nothing written into the project."""
        files = {
            "project-folders.pth": "".join(f"{folder}\n" for folder in folders),
            f"{_LINK}.dist-info/METADATA": _LINKS_METADATA,
            f"{_LINK}.dist-info/WHEEL": _LINKS_TAGS,
        }
        record = f"{_LINK}.dist-info/RECORD"
        files[record] = "".join(f"{name},,\n" for name in (*files, record))
        wheel = self.prefix / _WHEELS / f"{_LINK}-py3-none-any.whl"
        wheel.parent.mkdir(exist_ok=True)
        with zipfile.ZipFile(wheel, "w") as archive:
            for name, text in files.items():
                archive.writestr(name, os.fsencode(text))
        return wheel

    def _empty(self, *spared: str) -> None:
        for path in (path for path in self.prefix.iterdir() if path.name not in spared):
            remove(path)


def _as_line(wheel: Path) -> str:
    return f"{normalised(wheel.name.partition('-')[0])} @ {wheel.as_uri()}"
