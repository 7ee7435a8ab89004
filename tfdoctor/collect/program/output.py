"""What a program's output says: its traceback, the errors that it got past, and its warnings."""

import re

from tfdoctor.base.privacy import scrub
from tfdoctor.base.text import without_colour
from tfdoctor.base.wording import quote
from tfdoctor.collect.target.child import BoundedOutput
from tfdoctor.collect.target.crashes import describe_crash
from tfdoctor.knowledge.warnings import is_a_reinterpretation
from tfdoctor.model.live import PRINTED_ERROR, Failure
from tfdoctor.model.program import SUGGESTION, Frame

NOT_THE_USERS = re.compile(
    r"[/\\](?:lib(?:64)?[/\\]python\d[\d.]*|Lib)[/\\]|(?:site|dist)-packages"
)
_HEADER = "Traceback (most recent call last):"
_FRAME = re.compile(r'^  File "([^<].*)", line (\d+)', re.MULTILINE)
_CHAINED = re.compile(
    r"\n+(?:During handling of the above|The above exception was the direct).*\s*$"
)
_WORTH_READING = re.compile(r"(?i)error|exception|warn|ignor|deprecat|module named|cannot import")
_MOST_REMARKS = 10
_MOST_EARLIER = 3
_LONGEST_LINE = 1000
_LONGEST_MESSAGE = 4000


class Remarks(BoundedOutput):
    """Also keeps the telling lines of the middle, which a long output loses."""

    def __init__(self) -> None:
        super().__init__()
        self._errors: dict[str, None] = {}
        self._reinterpretations: dict[str, None] = {}

    def add(self, data: bytes) -> None:
        super().add(data)
        self.read(data.decode(errors="replace"))

    def read(self, text: str) -> None:
        if not _WORTH_READING.search(text):
            return
        for whole in filter(_WORTH_READING.search, without_colour(text).splitlines()):
            line = whole[:_LONGEST_LINE]
            if PRINTED_ERROR.match(line) and len(self._errors) < _MOST_REMARKS:
                self._errors[quote(scrub(line))] = None
            elif is_a_reinterpretation(line) and len(self._reinterpretations) < _MOST_REMARKS:
                # Without the file that warned, which differs from one trial to the next.
                self._reinterpretations[quote(scrub(re.sub(r"^\S+:\d+: ", "", line)))] = None

    @property
    def reinterpretations(self) -> tuple[str, ...]:
        return tuple(self._reinterpretations)

    def errors_other_than(self, failure: Failure | None) -> tuple[str, ...]:
        story = " ".join(failure.story.split()) if failure else ""
        texts = (
            (line, SUGGESTION.sub("", line.partition(": ")[2]).removesuffix("..."))
            for line in self._errors
        )
        return tuple(line for line, text in texts if not text or text not in story)


def failure_in(output: str, status: int) -> tuple[Failure, tuple[Frame, ...]]:
    """For a program whose Python did not report an exception itself."""
    crash = describe_crash(status, output)
    if crash.signal is not None:
        last_words = output.rpartition("Fatal Python error:")[2] if crash.files else ""
        return crash, tuple(reversed(_frames(last_words)))
    _, *tracebacks = without_colour(output).split(_HEADER)
    if not tracebacks or not (message := _message(tracebacks[-1])):
        return crash, ()
    earlier = []
    for traceback in reversed(tracebacks[:-1]):
        if not _CHAINED.search(traceback):
            break
        earlier.append(_message(_CHAINED.sub("", traceback)))
    stack = _frames(tracebacks[-1].partition(message)[0])
    failure = Failure(
        "raised",
        message,
        location=str(stack[-1]) if stack else None,
        output=output,
        exit_status=status,
        earlier=tuple(earlier[:_MOST_EARLIER]),
        files=tuple(dict.fromkeys(frame.file for frame in reversed(stack))),
    )
    return failure, stack


def _frames(text: str) -> tuple[Frame, ...]:
    found = (Frame(file, int(line)) for file, line in _FRAME.findall(text))
    return tuple(frame for frame in found if not re.search(r"importlib.__init__\.py$", frame.file))


def _message(traceback: str) -> str:
    """All from the first line that is not indented."""
    start = re.search(r"^\S", traceback, re.MULTILINE)
    return traceback[start.start() :].strip()[:_LONGEST_MESSAGE] if start else ""
