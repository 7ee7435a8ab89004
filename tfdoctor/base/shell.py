"""How a command or a variable is spelled for the user's shell."""

import re
import shlex
from collections.abc import Mapping, Sequence
from enum import Enum

_PLAIN_WORD = re.compile(r"[\w.:\\/-]+")


class Shell(Enum):
    POSIX = "sh"
    CSH = "csh"
    FISH = "fish"
    CMD = "cmd.exe"
    POWERSHELL = "powershell"

    @classmethod
    def of(cls, is_windows: bool) -> "Shell":
        """Where it is not known which is in use."""
        return cls.CMD if is_windows else cls.POSIX

    @property
    def is_for_windows(self) -> bool:
        return self in (Shell.CMD, Shell.POWERSHELL)

    def command(self, words: Sequence[str]) -> str:
        line = " ".join(map(self._quoted, words))
        # To PowerShell, a quoted first word is only text.
        return f"& {line}" if self is Shell.POWERSHELL and line.startswith("'") else line

    def comment(self, text: str) -> str:
        return f"rem {text}" if self is Shell.CMD else f"# {text}"

    def set_variables(self, values: Mapping[str, str | None]) -> list[str]:
        """None unsets a variable."""
        return [
            self._unsetting(name) if value is None else self._setting(name, value)
            for name, value in values.items()
        ]

    def put_first(self, variable: str, folders: Sequence[str], separator: str) -> str:
        """It leaves no empty entry, which the loader would take for the current folder."""
        first = separator.join(folders)
        if self is Shell.CMD:
            return f'set "{variable}={first};%{variable}%"'
        if self is Shell.POWERSHELL:
            both = f"@({_in_single_quotes(first)}, $env:{variable}) -ne $null"
            return f"$env:{variable} = {both} -join '{separator}'"
        if self is Shell.FISH:
            return f"set -gx --path {variable} {self.command(folders)} ${variable}"
        if self is Shell.CSH:  # It refuses to expand a variable that is not set.
            rest = f"""`printenv {variable} | sed '/./s/^/:/'`"""
            return f'setenv {variable} {self._quoted(first)}"{rest}"'
        rest = ':"$PATH"' if variable == "PATH" else f'"${{{variable}:+:${variable}}}"'
        return f"export {variable}={self._quoted(':'.join(folders))}{rest}"

    def _setting(self, name: str, value: str) -> str:
        if self is Shell.CMD:
            return f'set "{name}={value}"'
        if self is Shell.POWERSHELL:
            return f"$env:{name} = {_in_single_quotes(value)}"
        if self is Shell.CSH:
            return f"setenv {name} {self._quoted(value)}"
        return f"export {name}={self._quoted(value)}"  # fish has `export` too.

    def _unsetting(self, name: str) -> str:
        return {
            Shell.CMD: f'set "{name}="',
            Shell.POWERSHELL: f"$env:{name} = $null",
            Shell.CSH: f"unsetenv {name}",
            Shell.FISH: f"set -e {name}",
        }.get(self, f"unset {name}")

    def _quoted(self, word: str) -> str:
        # The < and > of a requirement are redirections unless they are quoted.
        if self is Shell.CMD:
            return word if _PLAIN_WORD.fullmatch(word) else '"' + word.replace('"', '""') + '"'
        if self is Shell.POWERSHELL:
            is_plain = _PLAIN_WORD.fullmatch(word) and not re.match(r"-[^-].*[.:]", word)
            return word if is_plain else _in_single_quotes(word)
        if self is Shell.CSH:
            return shlex.quote(word).replace("!", "\\!")
        if self is Shell.FISH and "\\" in word:  # It reads escapes between single quotes too.
            return "'" + re.sub(r"['\\]", r"\\\g<0>", word) + "'"
        return shlex.quote(word)


def _in_single_quotes(text: str) -> str:
    """For PowerShell, which takes typographic quotes for plain ones."""
    return "'" + re.sub("['\u2018-\u201b]", r"\g<0>\g<0>", text) + "'"
