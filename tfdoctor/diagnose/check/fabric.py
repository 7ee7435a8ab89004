"""InfiniBand on one node. `cluster` also holds each port against its peers on other nodes."""

from collections.abc import Iterator

from tfdoctor.base.wording import listing
from tfdoctor.diagnose.check import Matrix, Problem, Severity, Snapshot, rule, usual_fix
from tfdoctor.diagnose.remedies import Remedy, SetVariables
from tfdoctor.model.fabric import Fabric
from tfdoctor.model.facts import known

_FABRIC = "InfiniBand"


@rule("fabric.down", Severity.WARNING, checks=_FABRIC)
@usual_fix("Have an admin look at the cable, the switch and the subnet manager.", ["ibstat"])
def down(snapshot: Snapshot, matrix: Matrix) -> Iterator[Problem]:
    """The node has InfiniBand, but no port is active.

    One port that is down beside an active one is no finding, since many are never cabled.
    """
    ports = snapshot.machine.fabric.ports if snapshot.machine.fabric else ()
    if ports and not any(port.is_active for port in ports):
        states = listing(f"{port.name} is {port.condition}" for port in ports)
        yield Problem(
            "No InfiniBand port is active",
            [f"{states}. Jobs on several nodes fail, or fall back to TCP."],
            [port.name for port in ports],
        )


@rule("fabric.nccl-without-infiniband", Severity.WARNING, checks=_FABRIC)
def nccl_without_infiniband(snapshot: Snapshot, matrix: Matrix) -> Iterator[Problem]:
    """InfiniBand is up, but NCCL cannot use it, and would join GPUs on other nodes over TCP.

    A variable switches it off, or a container lacks its library or its device files.
    """
    fabric = snapshot.machine.fabric
    active = [port for port in fabric.ports if port.is_active] if fabric else []
    if not (fabric and active and known(snapshot.machine.gpus)):
        return
    if obstacle := _obstacle(fabric, snapshot.environment.variables):
        culprit, evidence, fix = obstacle
        yield Problem(
            "NCCL would use TCP between nodes, though InfiniBand is up",
            [f"{evidence} {active[0].name} is {active[0].condition}."],
            [culprit],
            fix,
        )


def _obstacle(fabric: Fabric, variables: dict[str, str]) -> tuple[str, str, Remedy] | None:
    for name, off in {"NCCL_IB_DISABLE": "1", "NCCL_NET": "socket"}.items():
        if variables.get(name, "").strip().lower() == off:
            fix = SetVariables("Unset it for jobs on several nodes.", {name: None})
            return name, f"{name} is {variables[name]}.", fix
    if fabric.has_verbs_device is False:
        fix_summary = "Give the job or the container access to /dev/infiniband."
        return "/dev/infiniband", "No uverbs device may be opened.", Remedy(fix_summary)
    if fabric.has_verbs_library is False:
        fix_summary = "Install rdma-core. In Debian, that is libibverbs1 and ibverbs-providers."
        return "libibverbs", "libibverbs.so.1 does not load.", Remedy(fix_summary)
    return None
