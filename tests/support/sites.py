"""Snapshots of a cluster's nodes: with InfiniBand, file systems, modules and jobs."""

from tests.support.snapshots import HEALTHY, edit
from tfdoctor.model.allocation import Job
from tfdoctor.model.fabric import Fabric, Port
from tfdoctor.model.live import not_run
from tfdoctor.model.packages import OutsideFolder, Package
from tfdoctor.model.storage import Folder

MODULE = "/apps/TensorFlow/2.15/lib/python3.11/site-packages"
IN_A_WHOLE_NODE = edit(HEALTHY, allocation__job=Job("Slurm", 2, 2))


def with_ports(*speeds, snapshot=HEALTHY, **verbs):
    """A speed of 0 is a port that is down."""
    ports = (
        Port(f"mlx5_{number}:1", "ACTIVE" if speed else "DOWN", speed or 10)
        for number, speed in enumerate(speeds)
    )
    return edit(snapshot, machine__fabric=Fabric(tuple(ports), **verbs))


def with_folder(role, snapshot=HEALTHY, **changes):
    roomy = Folder(role, "/data", "ext4", True, 50_000, 100_000, 500_000, 1_000_000)
    return edit(snapshot, environment__storage=(edit(roomy, **changes),))


def with_import_from(file_system, seconds, cpu_seconds):
    first, *others = HEALTHY.environment.live.imports
    imports = (edit(first, seconds=seconds, cpu_seconds=cpu_seconds), *others)
    slow = edit(HEALTHY, environment__live__imports=imports)
    return with_folder("environment", slow, file_system=file_system)


def under_a_module(snapshot, version, built_for):
    """PYTHONPATH leads to another TensorFlow."""
    environment = snapshot.environment
    own = environment.tensorflow_package()
    return edit(
        snapshot,
        environment__variables={"PYTHONPATH": MODULE},
        environment__python__site_packages=own.location,
        environment__packages=(Package("tensorflow", version, MODULE), *environment.packages),
        environment__tensorflow__location=f"{MODULE}/tensorflow",
        environment__outside_folders=(
            OutsideFolder(MODULE, MODULE, False, ("tensorflow",), (built_for,)),
        ),
    )


def without_its_folder(obstacle, entry=MODULE, **changes):
    """PYTHONPATH names a folder that cannot be read, and there is no TensorFlow."""
    return edit(
        HEALTHY,
        environment__packages=(),
        environment__tensorflow__location=None,
        environment__live=not_run("TensorFlow is not installed"),
        environment__outside_folders=(OutsideFolder(entry, entry, False, (), (), obstacle),),
        **changes,
    )
