"""Nodes that are slower than their peers, or than they used to be."""

import statistics
from collections.abc import Iterator, Sequence

from tfdoctor.base.wording import figure, node_names
from tfdoctor.diagnose.cluster import rule
from tfdoctor.diagnose.cluster.fleet import Fleet, Peers
from tfdoctor.diagnose.rules import Problem, usual_fix
from tfdoctor.knowledge.matrix.query import Matrix
from tfdoctor.model.cluster import Node
from tfdoctor.model.findings import Severity, Unchecked
from tfdoctor.model.speed import FEWEST_PEERS, LEAST_GAP, slower_of_two_groups, stragglers

_MOST_LISTED = 6
_LOOK_AT_IT = "Look at its cooling, its clocks and what else runs there."


@rule("cluster.straggler", Severity.WARNING)
@usual_fix(_LOOK_AT_IT)
def straggler(fleet: Fleet, matrix: Matrix) -> Iterator[Problem]:
    """A node multiplies matrices, or runs `--model`, clearly slower than its like.

    It is held against their median, which a few stragglers cannot move. Where half of the nodes
    or more are slow, a gap of 20% between two groups shows them.
    """
    for peers, speeds in fleet.speeds.items():
        if behind := {*slower_of_two_groups(speeds), *stragglers(speeds)}:
            slow = sorted(behind, key=speeds.__getitem__)
            others = [speed for name, speed in speeds.items() if name not in behind]
            usual = figure(statistics.median(others))
            lines = [
                f"{name}: {figure(speeds[name])} {peers.unit}, against {usual} on the others."
                for name in slow[:_MOST_LISTED]
            ]
            title = f"slower than its peers {_where(peers)}"
            yield Problem(title, lines, [peers.device], nodes=sorted(slow))


def _where(peers: Peers) -> str:
    return f"on {peers.device}" + (f", in your model's {peers.task}" if peers.task else "")


@rule("cluster.slower-than-before", Severity.WARNING)
@usual_fix(f"Find what has changed since: firmware, kernel, driver or packages. {_LOOK_AT_IT}")
def slower_than_before(fleet: Fleet, matrix: Matrix) -> Iterator[Problem]:
    """A node has lost 20% or more of its own speed in the report of `--baseline`.

    This also shows a whole rack that slowed, in which no node is slower than its peers.
    """
    losses: dict[tuple[str, str], dict[str, float]] = {}
    for node, earlier in _with_earlier(fleet):
        for work, device, share in _shares_of_before(node, earlier, fleet):
            if share <= 1 - LEAST_GAP:
                losses.setdefault((work, device), {})[node.name] = 1 - share
    for (work, device), by_node in losses.items():
        worst = sorted(by_node, key=by_node.__getitem__, reverse=True)[:_MOST_LISTED]
        lines = [f"{name} has lost {by_node[name]:.0%} of its speed." for name in worst]
        title = f"slower than before on {device}, in {work}"
        yield Problem(title, lines, [device], nodes=sorted(by_node))


def _with_earlier(fleet: Fleet) -> Iterator[tuple[Node, Node | None]]:
    """Each node that was timed, if there is a baseline."""
    if fleet.baseline:
        earlier = {node.name: node for node in fleet.baseline.nodes}
        yield from ((node, earlier.get(node.name)) for node in fleet.nodes if node.speeds)


def _shares_of_before(
    node: Node, earlier: Node | None, fleet: Fleet
) -> Iterator[tuple[str, str, float]]:
    if earlier is None:
        return
    works = {"matrix products": (node.speeds, earlier.speeds)}
    if fleet.baseline and fleet.model == fleet.baseline.model:
        works["your model"] = node.model_speeds, earlier.model_speeds
    for work, (now, before) in works.items():
        for device, speed in (now or {}).items():
            is_alike = earlier.threads == node.threads or not device.startswith("CPU")
            if is_alike and (then := (before or {}).get(device)):
                yield work, device, speed / then


@rule("cluster.stray-load", Severity.WARNING)
@usual_fix("Look there with `top` for processes that an earlier job left behind.")
def stray_load(fleet: Fleet, matrix: Matrix) -> Iterator[Problem]:
    """Other processes kept a node busy, though the job that timed it had all its CPUs."""
    if loads := fleet.stray_loads:
        lines = [
            f"{name}: they took {load:.0%} of its CPUs, so its speed was not judged."
            for name, load in sorted(loads.items())[:_MOST_LISTED]
        ]
        title = "other processes run on a node that Slurm gave to one job"
        yield Problem(title, lines, ["node"], nodes=sorted(loads))


def speeds_not_judged(fleet: Fleet) -> Iterator[Unchecked]:
    def about(what: str, names: Sequence[str], why: str) -> Iterator[Unchecked]:
        if names:
            yield Unchecked(f"{what} of {node_names(sorted(set(names)))}", why)

    def in_groups_of(sizes: range) -> list[str]:
        return [name for speeds in fleet.speeds.values() if len(speeds) in sizes for name in speeds]

    if not fleet.baseline:
        yield from about("the speed", in_groups_of(range(1, 2)), "no like node was timed")
    why = f"with only two like nodes, a difference under {LEAST_GAP:.0%} cannot be told from noise"
    yield from about("the exact speed", in_groups_of(range(2, FEWEST_PEERS)), why)
    if fleet.baseline:
        checked = [node.name for node in fleet.nodes if node.status == "checked"]
        compared = {
            node.name
            for node, earlier in _with_earlier(fleet)
            if any(_shares_of_before(node, earlier, fleet))
        }
        why = "it was not timed in both runs, with the same threads"
        yield from about(
            "the change in speed", [own for own in checked if own not in compared], why
        )
