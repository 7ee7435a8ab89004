"""Nodes that could not be checked, and those that stand out."""

import re
import statistics
from collections.abc import Iterator

from tfdoctor.base.wording import capitalised, listing, node_names, quote
from tfdoctor.diagnose.cluster import rule
from tfdoctor.diagnose.cluster.fleet import AlikeNodes, Fleet, kind_of
from tfdoctor.diagnose.rules import Problem, Trait, usual_fix
from tfdoctor.knowledge.matrix.query import Matrix
from tfdoctor.model.cluster import Status
from tfdoctor.model.fabric import Port
from tfdoctor.model.findings import Severity

_MOST_LISTED = 6


@rule("cluster.node-down", Severity.ERROR)
@usual_fix("Bring it back, or leave it out with --nodes.")
def node_down(fleet: Fleet, matrix: Matrix) -> Iterator[Problem]:
    """A node is down, or cannot be reached."""
    return _unreached(fleet, "down", "the node is down")


@rule("cluster.node-hung", Severity.ERROR)
@usual_fix("Look at its file systems and its kernel's log. --timeout allows more.")
def node_hung(fleet: Fleet, matrix: Matrix) -> Iterator[Problem]:
    """A node did not answer within the time limit."""
    return _unreached(fleet, "hung", "the node hangs")


@rule("cluster.node-failed", Severity.ERROR)
@usual_fix("Run `tfdoctor check` on it by hand.")
def node_failed(fleet: Fleet, matrix: Matrix) -> Iterator[Problem]:
    """The check could not be run on a node."""
    return _unreached(fleet, "failed", "the node could not be examined")


@rule("cluster.job-refused", Severity.ERROR)
@usual_fix(
    "Ask for what Slurm allows there, with --partition, --account, --gres or --launcher-args. "
    "By itself tfdoctor asks for 4 GiB and all the GPUs, or the whole node to time it."
)
def job_refused(fleet: Fleet, matrix: Matrix) -> Iterator[Problem]:
    """Slurm would not start the check on a node. That says nothing of the node's health."""
    return _unreached(fleet, "failed", "Slurm refused the job", was_refused=True)


def _unreached(
    fleet: Fleet, status: Status, title: str, was_refused: bool = False
) -> Iterator[Problem]:
    by_reason: dict[str, list[str]] = {}
    for node in (
        own for own in fleet.nodes if (own.status, own.was_refused) == (status, was_refused)
    ):
        outside_paths = rf"(?<![\w/\\.-]){re.escape(node.name)}(?![\w/\\-]|\.\w)"
        why = capitalised(re.sub(outside_paths, "the node", node.why or ""))
        by_reason.setdefault(why, []).append(node.name)
    for why, names in by_reason.items():
        yield Problem(title, [f"{why}."], ["node"], nodes=sorted(names))


@rule("cluster.nothing-checked", Severity.ERROR, traits=Trait.ALWAYS_COUNTS)
@usual_fix("Try again later, or allow a longer --wait.")
def nothing_checked(fleet: Fleet, matrix: Matrix) -> Iterator[Problem]:
    """Every node was busy or powered down, so none was checked."""
    if all(node.status == "busy" for node in fleet.nodes):
        reasons = dict.fromkeys(f"{capitalised(node.why or '')}." for node in fleet.nodes)
        yield Problem("No node was checked", list(reasons)[:_MOST_LISTED])


@rule("cluster.odd-node", Severity.WARNING)
@usual_fix("Make them alike, or waive cluster.odd-node if this is meant.")
def odd_node(fleet: Fleet, matrix: Matrix) -> Iterator[Problem]:
    """Some nodes differ from the others in their hardware, driver, packages or variables."""
    # Each is held against the largest group of its kind: another partition is not odd.
    usual_by_kind: dict[object, tuple[AlikeNodes, str]] = {}
    for group in fleet.groups():
        kind = kind_of(fleet.facts(group))
        if kind not in usual_by_kind:
            usual_by_kind[kind] = group, node_names(sorted(group.names))
        usual, others = usual_by_kind[kind]
        if not (differing := fleet.differences(usual, group)):
            continue
        lines = [
            f"{fact}: {quote(own or 'none')}, against {quote(theirs or 'none')}."
            for fact, (theirs, own) in differing.items()
        ]
        if len(lines) > _MOST_LISTED:
            shown = _MOST_LISTED - 1
            lines[shown:] = [f"And {len(lines) - shown} more, which --output saves."]
        names = list(map(str, differing))
        some = names if len(names) < 4 else [*names[:2], "more"]
        culprits = [
            fact.name if fact.kind in ("package", "variable") else str(fact) for fact in differing
        ]
        title = f"differs from {others} in {listing(some)}"
        yield Problem(title, lines, culprits, nodes=sorted(group.names))


@rule("cluster.odd-port", Severity.WARNING)
@usual_fix("Look at its cable and its port on the switch. `ibstat` and `iblinkinfo` show the link.")
def odd_port(fleet: Fleet, matrix: Matrix) -> Iterator[Problem]:
    """An InfiniBand port is missing, down or slower than the same port on like nodes.

    The usual speed is the one that at least half of them reach, so a port that nobody has cabled
    is no finding.
    """
    for names_by_ports in fleet.ports.values():
        if sum(map(len, names_by_ports.values())) < 2:
            continue
        for name in sorted({port.name for ports in names_by_ports for port in ports}):
            by_port: dict[Port | None, list[str]] = {}
            for ports, nodes in names_by_ports.items():
                own = next((port for port in ports if port.name == name), None)
                by_port.setdefault(own, []).extend(nodes)
            usual = statistics.median_high(
                port.speed if port else 0 for port, nodes in by_port.items() for _ in nodes
            )
            for port, nodes in by_port.items():
                if (port.speed if port else 0) < usual:
                    title = f"InfiniBand port {name} is {port.condition if port else 'missing'}"
                    evidence = [f"On its peers, that port runs at {usual:g} Gb/s."]
                    yield Problem(title, evidence, [name], nodes=sorted(nodes))
