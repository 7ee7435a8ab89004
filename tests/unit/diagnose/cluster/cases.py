"""Nodes that fire each rule of `cluster`. A new rule needs one entry in CASES."""

from tests.support.judging import merged
from tests.support.runs import product, result_of
from tests.support.sites import IN_A_WHOLE_NODE, with_ports
from tests.support.snapshots import HEALTHY, edit, with_package


def timings(speeds):
    return [result_of(product(speed)) for speed in speeds]


# The rule: the arguments of `merged`.
CASES = {
    "cluster.node-down": {"snapshots": [HEALTHY], "unreached": ["down"]},
    "cluster.node-hung": {"snapshots": [HEALTHY], "unreached": ["hung"]},
    "cluster.node-failed": {"snapshots": [HEALTHY], "unreached": ["failed"]},
    "cluster.nothing-checked": {"unreached": ["busy", "busy"]},
    "cluster.odd-node": {"snapshots": [HEALTHY, HEALTHY, with_package(HEALTHY, "six", "1.15.0")]},
    "cluster.straggler": {"snapshots": [HEALTHY] * 4, "timings": timings([100, 101, 99, 50])},
    "cluster.job-refused": {"snapshots": [HEALTHY], "refused": 1},
    "cluster.odd-port": {"snapshots": [with_ports(100), with_ports(100), with_ports(25)]},
    "cluster.slower-than-before": {
        "snapshots": [HEALTHY],
        "timings": timings([70]),
        "baseline": merged([HEALTHY], timings([100])),
    },
    "cluster.stray-load": {
        "snapshots": [IN_A_WHOLE_NODE],
        "timings": [edit(result_of(product(60)), load_of_others=0.5)],
    },
}


def findings_of(nodes):
    return merged(**nodes).findings
