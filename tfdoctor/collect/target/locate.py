"""Decides which interpreter to examine, and the command that starts it."""

import importlib.util
import os
import re
import shlex
import shutil
import sys
from dataclasses import dataclass
from pathlib import Path

from tfdoctor.base.errors import BadInput, CannotExamine
from tfdoctor.base.privacy import scrub_command
from tfdoctor.base.search_path import is_patients_folder

_INTERPRETERS_IN_AN_ENVIRONMENT = (
    "bin/python",
    "bin/python3",
    "Scripts/python.exe",
    "python.exe",
    "python",
)
# These change how a program runs, not which files it sees.
_LAUNCHER = re.compile(r"env|nice|taskset|numactl|prlimit|timeout|srun|mpirun|mpiexec|qemu-\w+")
_REMOTE_SHELLS = ("ssh", "rsh", "autossh")
_ENTERS_ANOTHER_WORLD = re.compile(r"exec|run|PATH=.*|--container.*")


@dataclass(frozen=True)
class Target:
    interpreters: tuple[str, ...]  # The first that answers is the target.
    via: tuple[str, ...] = ()
    is_default: bool = False
    options: tuple[str, ...] = ()  # The interpreter's own.

    @property
    def prefix_text(self) -> str | None:
        return shlex.join(scrub_command(self.via)) or None

    def command(self, interpreter: str) -> list[str]:
        """ssh joins its words, and the far shell splits them again."""
        is_far = any(Path(word).stem in _REMOTE_SHELLS for word in self.via)
        word = _for_far_shell(interpreter) if is_far else interpreter
        return [*self.via, word, *self.options]


def _for_far_shell(path: str) -> str:
    home, rest = ("~/", path[2:]) if path.startswith("~/") else ("", path)
    # The user may have quoted it already, or may name one of the far side's variables.
    return path if re.search(r"""["'$]|\\ """, path) else home + shlex.quote(rest)


def find_target(python: str | None, via: str | None) -> Target:
    if python == "":
        raise BadInput("--python is empty. Give an interpreter or an environment's folder.")
    if via is None:
        return Target((_named(python) if python else _default(),), is_default=not python)
    prefix = _parse_prefix(via)
    if python:
        return Target(_named_behind_prefix(python), prefix)
    if _shares_our_files(prefix):
        return Target((_default(),), prefix, is_default=True)
    return Target(("python3", "python"), prefix)


def _named(python: str) -> str:
    path = Path(os.path.expanduser(python))
    if os.path.isdir(path):
        interpreter = _interpreter_in(path)
        for folder in (path, path / "bin"):
            if os.path.isdir(folder) and not os.access(folder, os.X_OK):
                raise BadInput(f"--python {python}: you may not enter {folder}.")
        if interpreter is None:
            raise BadInput(f"--python {python} is a folder with no Python (bin/python) in it.")
        return interpreter
    if program := shutil.which(os.path.expanduser(python)):
        return os.path.abspath(program)  # Not resolved: a venv's Python is a link.
    try:
        path.stat()
    except PermissionError:
        real = os.path.realpath(path)
        raise BadInput(
            f"--python {python}: you may not enter a folder that leads to {real}."
        ) from None
    except (OSError, ValueError):
        pass
    if os.path.exists(path):
        if not os.access(path, os.R_OK):
            raise BadInput(f"--python {python}: you may not read it.")
        raise BadInput(f"--python {python} is not a program, so it is no Python interpreter.")
    if os.path.islink(path):
        raise BadInput(f"--python {python} links to {os.readlink(path)}, which no longer exists.")
    raise BadInput(f"--python {python}: there is no such file, folder or command.")


def _named_behind_prefix(python: str) -> tuple[str, ...]:
    """It may exist only on the far side, where it can be a program or a folder."""
    if os.path.isdir(python) and (interpreter := _interpreter_in(Path(python))):
        return (interpreter,)
    return (python, f"{python.rstrip('/')}/bin/python")


def _interpreter_in(folder: Path) -> str | None:
    paths = (folder / name for name in _INTERPRETERS_IN_AN_ENVIRONMENT)
    return next(
        (
            os.path.abspath(path)
            for path in paths
            if os.path.lexists(path) and not os.path.isdir(path)
        ),
        None,
    )


def _default() -> str:
    if _has_tensorflow_installed():
        return sys.executable
    for variable in ("VIRTUAL_ENV", "CONDA_PREFIX"):
        folder = os.environ.get(variable)
        if folder and (interpreter := _interpreter_in(Path(folder))):
            return interpreter
    if program := shutil.which("python") or shutil.which("python3"):
        return program
    raise CannotExamine("There is no Python on PATH. Name the one to examine with --python.")


def _has_tensorflow_installed() -> bool:
    """One on PYTHONPATH does not count: `module load` puts it there for another Python."""
    spec = importlib.util.find_spec("tensorflow")
    if spec is None or spec.origin is None or spec.submodule_search_locations is None:
        return False
    folder = str(Path(spec.origin).parents[1])
    return Path(folder).is_relative_to(sys.prefix) or not is_patients_folder(folder)


def _parse_prefix(via: str) -> tuple[str, ...]:
    try:
        words = shlex.split(via.replace("\\", "\\\\") if sys.platform == "win32" else via)
    except ValueError as error:
        raise BadInput(f"--via cannot be read as a command: {error}.") from None
    if not words:
        raise BadInput('--via is empty. Give a command prefix, such as "apptainer exec tf.sif".')
    words = [os.path.expanduser(word) for word in words]
    if shutil.which(words[0]) is None:
        if os.path.isfile(words[0]):
            raise BadInput(f"--via: {words[0]} is not executable, or needs ./ in front.")
        raise BadInput(f"--via: there is no command named {words[0]}.")
    return tuple(_with_standard_input(words))


def _with_standard_input(words: list[str]) -> list[str]:
    """The worker arrives on standard input, which docker and podman close unless given -i."""
    for engine, word in enumerate(words):
        if Path(word).stem in ("docker", "podman"):
            for verb in range(engine, len(words)):
                if words[verb] in ("run", "exec"):
                    return [*words[: verb + 1], "-i", *words[verb + 1 :]]
    return words


def _shares_our_files(prefix: tuple[str, ...]) -> bool:
    return bool(_LAUNCHER.fullmatch(Path(prefix[0]).name)) and not any(
        _ENTERS_ANOTHER_WORLD.fullmatch(word) for word in prefix
    )
