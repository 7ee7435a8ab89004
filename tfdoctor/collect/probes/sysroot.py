"""A snapshot of a captured machine, with nothing from this one."""

import functools
from pathlib import Path

from tfdoctor.base.errors import BadInput
from tfdoctor.collect.probes import allocation, cgroups, fabric, linux, linux_cpu
from tfdoctor.collect.probes.interpreter import distribution_name
from tfdoctor.collect.probes.machine import FILE_PATTERNS
from tfdoctor.collect.probes.snapshot import new_snapshot
from tfdoctor.in_target.worker.system import read_files
from tfdoctor.model.cuda import TensorFlowBuild
from tfdoctor.model.environment import NO_SOFTWARE, Environment, OperatingSystem
from tfdoctor.model.fabric import Fabric
from tfdoctor.model.facts import Unknown
from tfdoctor.model.gpus import Driver
from tfdoctor.model.live import not_run
from tfdoctor.model.machine import Machine
from tfdoctor.model.snapshot import Snapshot

_OS_RELEASE = "etc/os-release"


def read_sysroot(root: Path) -> Snapshot:
    if not root.is_dir():
        raise BadInput(f"--sysroot {root} is not a folder. If it is an archive, unpack it first.")
    read = functools.partial(read_files, str(root))
    files = read([*FILE_PATTERNS, _OS_RELEASE])
    if not files.keys() - {_OS_RELEASE}:
        raise BadInput(f"--sysroot {root} has no proc/ or sys/ with a machine's files in it.")
    cpu = linux_cpu.read_cpu(files)
    cards = linux.read_cards(files)
    module = linux.nvidia_module_version(files)
    unasked = Unknown("a captured machine has no driver to ask")
    has_nvidia = module is not None or any(card.vendor == "NVIDIA" for card in cards)
    is_without = linux.shows_pci_bus(files) and not has_nvidia
    driver = Driver(None, None, None) if is_without else Driver(module or unasked, unasked, module)
    gpus = () if is_without else unasked
    system = OperatingSystem("Linux", distribution_name(files.get(_OS_RELEASE)), None)
    cgroup = cgroups.read_cgroup(files, read)
    return new_snapshot(
        Machine(
            cpu,
            linux.read_memory(files),
            gpus,
            driver,
            linux.read_kernel(files),
            cards,
            Fabric(fabric.read_ports(files)),
        ),
        allocation.read_allocation(cpu, None, {}, files, cgroup),
        _without_software(system),
    )


def _without_software(system: OperatingSystem) -> Environment:
    return Environment(
        interpreter=None,
        os=system,
        variables={},
        packages=NO_SOFTWARE,
        tensorflow=TensorFlowBuild(NO_SOFTWARE, NO_SOFTWARE, NO_SOFTWARE, NO_SOFTWARE),
        cuda_libraries=NO_SOFTWARE,
        stray_files=NO_SOFTWARE,
        live=not_run(NO_SOFTWARE.why),
        conda_packages=NO_SOFTWARE,
        outside_folders=NO_SOFTWARE,
        other_pythons=NO_SOFTWARE,
        kernels=NO_SOFTWARE,
        keras_settings=NO_SOFTWARE,
        xla_tools=NO_SOFTWARE,
    )
