"""What fires each rule of --require and --hardware. A new rule needs one entry in CASES."""

from tests.support.machines import GPU_NODE
from tests.support.snapshots import edit
from tfdoctor.model.gpus import Driver


def node_with_driver(version, cuda):
    return edit(GPU_NODE, machine__driver=Driver(version, cuda, version))
