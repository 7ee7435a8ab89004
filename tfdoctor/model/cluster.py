"""What `cluster` found on every node."""

from typing import Literal, NamedTuple

from tfdoctor.model.document import Document
from tfdoctor.model.facts import Record
from tfdoctor.model.findings import Effect, Finding, Unchecked
from tfdoctor.model.measurements import BenchResult
from tfdoctor.model.snapshot import Snapshot

Status = Literal["checked", "busy", "down", "hung", "failed"]


class Node(Record, frozen=True):
    name: str
    status: Status
    why: str | None = None  # Unless it was checked.
    speeds: dict[str, float] | None = None  # In GFLOP/s, by device, if it was timed undisturbed.
    model_speeds: dict[str, float] | None = None  # The same for the first task of --model.
    threads: int | None = None  # With which the CPU was timed.
    was_refused: bool = False  # It "failed" because the scheduler would not start the job.


class Group(Record, frozen=True):
    """Nodes whose facts and problems are the same."""

    nodes: tuple[str, ...]
    summary: str
    differences: dict[str, tuple[str | None, str | None]]  # The first group's value, then its own.


class ClusterReport(Document, frozen=True, kw_only=True, tag="cluster"):
    findings: tuple[Finding, ...]
    unknown: tuple[Unchecked, ...]
    nodes: tuple[Node, ...]
    groups: tuple[Group, ...]  # The largest first.
    facts: dict[str, str | None]  # Those of the first group.
    policy: str | None = None  # The file that was applied.
    ignored: tuple[Effect, ...] = ()  # The findings that --ignore left out.
    model: str | None = None  # That of `model_speeds`.


class Visit(NamedTuple):
    """What was learned of one node."""

    node: Node
    snapshot: Snapshot | None = None
    timings: BenchResult | None = None
    is_beside_the_job: bool = False  # The job that asked may have been running there too.
