"""Where a result goes, and in what form."""

import itertools
import json
import os
import shutil
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TextIO

import msgspec

from tfdoctor.base.errors import BadInput
from tfdoctor.model.document import SCHEMA_VERSION, Document
from tfdoctor.report.screen import Screen
from tfdoctor.report.stderr import silence

_FORMS_BY_SUFFIX = {
    ".txt": "text",
    ".log": "text",
    ".md": "markdown",
    ".xml": "junit",
    ".prom": "prometheus",
}
_START_OF_A_DOCUMENT = b'{\n  "schema_version"'


def to_json(document: Document) -> str:
    fields = msgspec.to_builtins(document)
    # Plain ASCII survives any console encoding, and holds no raw control character.
    return json.dumps({"schema_version": SCHEMA_VERSION, **fields}, indent=2) + "\n"


class Destination:
    """Made before the work starts, so that a mistyped --output wastes no benchmark."""

    def __init__(
        self,
        form: str | None,
        file: Path | None,
        inputs: Sequence[Path] = (),
        html: Path | None = None,
        to_stderr: bool = False,
    ) -> None:
        self._stream = sys.stderr if to_stderr and file != Path("-") else sys.stdout
        self._form, self._html = form, html
        self._file = None if file == Path("-") else file
        self.saved_form: str | None = None
        if self._file is not None:
            self.saved_form = form or _FORMS_BY_SUFFIX.get(self._file.suffix.lower(), "json")
            _require_writable("--output", self._file, inputs)
            if form is None and self._file.suffix.lower() in (".html", ".htm"):
                raise BadInput(
                    f"--output {file} would hold JSON. bench, compare, scale and watch write a "
                    "page with --html."
                )
        if html is not None:
            _require_writable("--html", html, inputs)
            if self._file is not None and html.resolve() == self._file.resolve():
                raise BadInput(f"--html and --output both name {html}. Give two names.")

    def keep_a_copy(self, unless_it_holds: str) -> Path | None:
        """Of the file that is about to be replaced, unless it is a document of tfdoctor's own."""
        file = self._file
        if file is None or not file.is_file():
            return None
        try:
            old = file.read_bytes()
            if old in (b"", unless_it_holds.encode()) or old.startswith(_START_OF_A_DOCUMENT):
                return None
            suffixes = (f".bak{number or ''}" for number in itertools.count())
            names = (file.with_name(file.name + suffix) for suffix in suffixes)
            copy = next(name for name in names if not os.path.lexists(name))
            shutil.copy2(file, copy)
        except OSError as error:
            raise BadInput(f"Cannot keep a copy of {file}: {error.strerror}.") from None
        return copy

    def deliver(
        self,
        document: Document,
        screen: Screen,
        default_form: str = "text",
        saved_text: str | None = None,
        fail_on: str = "error",
        page: Callable[[], str] | None = None,
        brief: Screen | None = None,
    ) -> None:
        """`saved_text` goes into a text file in place of the screen, and `brief` to the terminal.

        `page` is for --html.
        """
        form = self.saved_form or self._form or default_form
        if form == "text":
            text = saved_text or screen.plain_text()
        elif form == "json":
            text = to_json(document)
        elif form in ("line", "prometheus"):
            from tfdoctor.report.monitoring import as_a_line, as_metrics  # It loads many models.

            text = (as_a_line if form == "line" else as_metrics)(document, fail_on)
        else:
            from tfdoctor.report import ci  # Few runs need its XML writer.

            text = ci.render(form, document, screen, fail_on)
        if self._file is None:
            _show(brief or screen if form == "text" else text, self._stream)
        else:
            try:
                _write(self._file, text)
            except OSError as error:
                _show(screen, self._stream)
                raise BadInput(f"Cannot write {self._file}: {error.strerror}.") from None
            if self._form is None:
                _show(brief or screen, self._stream)
        if page and self._html is not None:
            try:
                _write(self._html, page())
            except OSError as error:
                raise BadInput(f"Cannot write {self._html}: {error.strerror}.") from None


def write_new_text(text: str, file: Path | None) -> None:
    if file is None or file == Path("-"):
        _show(text, sys.stdout)
        return
    try:
        with file.open("x", encoding="utf-8") as new:
            new.write(text)
    except OSError as error:
        raise BadInput(f"Cannot write {file}: {error.strerror}.") from None


def _show(result: Screen | str, stream: TextIO) -> None:
    try:
        if isinstance(result, Screen):
            result.show(stream)
        else:
            print(result, end="", file=stream, flush=True)
    except OSError as error:
        silence(stream)
        if not isinstance(error, BrokenPipeError):  # `| head` has all that it wanted.
            name = "error" if stream is sys.stderr else "output"
            raise BadInput(f"Cannot write to standard {name}: {error.strerror}.") from None


def _require_writable(option: str, file: Path, inputs: Sequence[Path]) -> None:
    exists = os.path.exists(file)
    if os.path.isdir(file):
        raise BadInput(f"{option} {file} is a folder. Give a file name.")
    if not os.path.isdir(file.parent):
        raise BadInput(f"{option} {file}: there is no folder {file.parent}.")
    if not os.access(file if exists else file.parent, os.W_OK):
        raise BadInput(f"{option} {file}: you may not write there.")
    if exists and file.suffix.lower() in (".py", ".ipynb"):
        raise BadInput(f"{option} {file} is a program, and would be lost. Give another name.")
    if exists and any(os.path.exists(source) and file.samefile(source) for source in inputs):
        raise BadInput(f"{option} {file} is also an input, and would be lost. Give another name.")


def _write(file: Path, text: str) -> None:
    """A full disk must not destroy an earlier result of the same name."""
    is_special = file.is_symlink() or (file.exists() and not file.is_file())
    if is_special or not os.access(file.parent, os.W_OK):
        file.write_text(text, encoding="utf-8")
        return
    partial = file.with_name(f".tfdoctor-{os.getpid()}.partial")
    try:
        partial.write_text(text, encoding="utf-8")
        if file.exists():
            shutil.copymode(file, partial)
        partial.replace(file)
    finally:
        partial.unlink(missing_ok=True)
