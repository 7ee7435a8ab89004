"""The lines with which DeepGalaxy, Keras and two benchmarks report their progress."""

import codecs
import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from tfdoctor.base.text import without_colour

_LONGEST_LINE = 2000
_MOST_WITHOUT_A_BREAK = 1 << 16
_NUMBER = r"([0-9]{1,12}(?:\.[0-9]{1,12})?)"
# Open MPI's "[1,0]<stdout>:", horovodrun's "[0]<stdout>:", MPICH's "[0] " and srun's "0: ".
_LABEL = re.compile(r"(?<!\w)\[(?:[^\[\],]*,)?(\d{1,6})\](<std\w+>:)?|^\s*(\d{1,6}): ")
_PERFORMANCE = re.compile(
    rf"epoch (\d{{1,9}}) takes .*?{_NUMBER} images/sec \(per worker\),"
    rf" +{_NUMBER} images/sec \(total\)"
)
_SETTING = re.compile(
    r"""(?<!\w)(num_workers|batch_size|global_batch_size)['"]? *[=:] *([1-9]\d{0,8})(?!\.?\d)"""
)
_EPOCH = re.compile(r"\bepoch (\d{1,9})/(\d+)\s*$")
_EPOCH_END = re.compile(
    rf"(?<![\d/])([1-9]\d{{0,8}})/\1 .*?\b(\d{{1,9}})s\b(?:.*?{_NUMBER}(us|ms|s)/step|.* - \w+: )"
)
_TIME = re.compile(rf"{_NUMBER}(us|ms|s)/(step|epoch)")
# Horovod's benchmark, and tf_cnn_benchmarks.
_ITERATION = re.compile(rf"iter #(\d{{1,9}}): {_NUMBER} img/sec per ")
_NUMBER_OF_DEVICES = re.compile(r"(?:number of [cg]pus: +|total img/sec on )([1-9]\d{0,5})\b")
_LIST_OF_DEVICES = re.compile(r"\bdevices: +\[(u?'.*)")
_TOTAL = re.compile(rf"total images/sec: +{_NUMBER}")
_SECONDS = {"us": 1e-6, "ms": 1e-3, "s": 1.0}
# Text that was copied from a web page may have spaces for its line ends, or nothing.
_RECORD_START = re.compile(
    r"\[performance\]|epoch \d{1,9}/(?:\d{1,9}(?= +\d+/\d+ )|\d{1,9}?(?=(\d{1,9})/\1 ))"
)


class Settings(NamedTuple):
    values: list[tuple[str, int]]


class EpochStart(NamedTuple):
    number: int
    total: int


class EpochEnd(NamedTuple):
    steps_per_second: float
    rounding: float  # The share by which that may be off.


class Performance(NamedTuple):
    """DeepGalaxy's, in images a second."""

    epoch: int
    per_worker: float
    total: float


class Iteration(NamedTuple):
    """Of Horovod's benchmark, in images a second."""

    number: int
    per_worker: float


class Total(NamedTuple):
    """The result of tf_cnn_benchmarks, in images a second."""

    of_all_workers: float


class Devices(NamedTuple):
    """How many a benchmark uses."""

    number: int
    is_at_its_end: bool = False


class Label(NamedTuple):
    """What stands before a line, and may be a rank. A time stamp or a list can look the same."""

    number: int
    is_surely_a_rank: bool


BenchmarkEvent = Iteration | Total | Devices
Event = Settings | EpochStart | EpochEnd | Performance | BenchmarkEvent


def events(pieces: Iterable[bytes]) -> Iterator[tuple[Label | None, Event | None]]:
    """A line without an event comes only for its label."""
    for whole in _lines(pieces):
        found = _LABEL.search(whole, 0, 60)
        label = Label(int(found[1] or found[3]), bool(found[2])) if found else None
        if label is not None:
            yield label, None
        is_of_a_benchmark = "/sec" in whole or "pus: " in whole or "devices: " in whole
        if is_of_a_benchmark and (of_a_benchmark := _benchmark_events(whole)):
            yield from ((label, own) for own in of_a_benchmark)
        elif "ep" in whole or "_" in whole or " - " in whole:
            for record in _records(whole):
                if (event := _event(record[:_LONGEST_LINE])) is not None:
                    yield label, event


def _lines(pieces: Iterable[bytes]) -> Iterator[str]:
    rest = ""
    for piece in codecs.iterdecode(pieces, "utf-8", "replace"):
        plain = piece.lower().replace("\b", "").replace("\xa0", " ")
        *lines, rest = (rest + plain).split("\n")
        if len(rest) > _MOST_WITHOUT_A_BREAK:
            starts = [start.start() for start in _RECORD_START.finditer(rest)]
            cut = max(*starts[-1:], rest.rfind("\r"), len(rest) - _MOST_WITHOUT_A_BREAK // 2)
            lines.append(rest[:cut])
            rest = rest[cut:]
        yield from (without_colour(line) if "\x1b" in line else line for line in lines)
    yield without_colour(rest)


def _records(line: str) -> list[str]:
    """A progress bar redraws itself within one line."""
    if "epoch " in line:
        line = _RECORD_START.sub("\r\\g<0>\r", line)
    return line.split("\r")


def _benchmark_events(line: str) -> list[BenchmarkEvent]:
    return [event for part in line.split("\r") if (event := _benchmark_event(part))]


def _benchmark_event(line: str) -> BenchmarkEvent | None:
    if found := _ITERATION.search(line):
        return Iteration(int(found[1]), float(found[2]))
    if found := _TOTAL.search(line):
        return Total(float(found[1]))
    if found := _NUMBER_OF_DEVICES.search(line):
        return Devices(int(found[1]), is_at_its_end=found[0].startswith("total"))
    if (found := _LIST_OF_DEVICES.search(line)) and (devices := found[1].count("pu:")):
        return Devices(devices)
    return None


def _event(line: str) -> Event | None:
    if "epoch " in line:
        if found := _PERFORMANCE.search(line):
            return Performance(int(found[1]), float(found[2]), float(found[3]))
        if found := _EPOCH.search(line):
            return EpochStart(int(found[1]), int(found[2]))
    if ("_size" in line or "_workers" in line) and (named := _SETTING.findall(line)):
        return Settings([(name, int(value)) for name, value in named])
    return _epoch_end(line)


def _epoch_end(line: str) -> EpochEnd | None:
    """From the most exact of Keras's times."""
    found = None if "eta:" in line else _EPOCH_END.search(line)
    if found is None:
        return None
    times = [(float(found[2]), "s", "epoch")]
    times += [(float(figure), unit, per) for figure, unit, per in _TIME.findall(line)]
    figure, unit, per = max(times, key=lambda time: time[0])
    if not figure:
        return None
    steps = int(found[1]) if per == "epoch" else 1
    return EpochEnd(steps / (figure * _SECONDS[unit]), 0.5 / figure)
