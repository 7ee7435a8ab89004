"""How a command or a variable is spelled for the user's shell."""

import re
import shlex
from collections.abc import Mapping, Sequence
from enum import Enum


class Shell(Enum):
    POSIX = "sh"
    WINDOWS = "cmd.exe"

    @classmethod
    def of(cls, is_windows: bool) -> "Shell":
        return cls.WINDOWS if is_windows else cls.POSIX

    @property
    def path_separator(self) -> str:
        return ";" if self is Shell.WINDOWS else ":"

    def command(self, words: Sequence[str]) -> str:
        if self is Shell.POSIX:
            return shlex.join(words)
        # The < and > of a requirement are redirections unless they are quoted.
        return " ".join(
            word if re.fullmatch(r"[\w.:\\/-]+", word) else '"' + word.replace('"', '""') + '"'
            for word in words
        )

    def set_variables(self, values: Mapping[str, str | None]) -> list[str]:
        """None unsets a variable."""
        if self is Shell.WINDOWS:
            return [f'set "{name}={value or ""}"' for name, value in values.items()]
        return [
            f"unset {name}" if value is None else f"export {name}={shlex.quote(value)}"
            for name, value in values.items()
        ]

    def put_first(self, variable: str, folders: Sequence[str]) -> str:
        if self is Shell.WINDOWS:
            return f'set "{variable}={";".join(folders)};%{variable}%"'
        # An empty entry would mean the current folder.
        rest = ':"$PATH"' if variable == "PATH" else f'"${{{variable}:+:${variable}}}"'
        return f"export {variable}={shlex.quote(':'.join(folders))}{rest}"
