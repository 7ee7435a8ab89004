"""The user's own program, as `check` and `fix` are given it."""

import os
import re
from collections.abc import Sequence
from dataclasses import dataclass

from tfdoctor.base.errors import BadInput

_MODULE = re.compile(r"(?!\d)\w+(?:\.(?!\d)\w+)*")


@dataclass(frozen=True)
class Program:
    command: Sequence[str] = ()
    modules: Sequence[str] = ()  # Named by --import.

    def __post_init__(self) -> None:
        for module in self.modules:
            if not _MODULE.fullmatch(module) or (module.endswith(".py") and os.path.isfile(module)):
                hint = f" Did you mean {module.replace('-', '_')}?" if "-" in module else ""
                raise BadInput(f"--import takes the name of a module, not {module!r}.{hint}")
        if self.command and not self.command[0]:
            raise BadInput("The command after `--` is empty.")

    def __bool__(self) -> bool:
        return bool(self.command or self.modules)


NO_PROGRAM = Program()
