"""What a project's manifest and conda's records ask for."""

from tfdoctor.base import toml
from tfdoctor.collect.probes.conda import with_condas_requirements
from tfdoctor.collect.probes.manifests import dependencies
from tfdoctor.model.packages import CondaPackage, Package
from tfdoctor.model.projects import Project

LINUX = {"sys_platform": "linux", "platform_machine": "x86_64"}


def places(manifest, project, *installed):
    packages = [Package(name, "1", "") for name in installed]
    entries = dependencies(toml.loads(manifest), project, packages, LINUX)
    return {(entry.name, entry.place.name, *entry.extras) for entry in entries}


def test_of_two_rival_extras_the_installed_one_counts():
    manifest = """
    [project]
    dependencies = ["six", "colorama; sys_platform == 'win32'"]
    optional-dependencies = {cpu = ["tensorflow"], gpu = ["tensorflow[and-cuda]"], doc = ["sphinx"]}
    """
    found = places(manifest, Project("uv", "/p"), "six", "tensorflow")
    assert found == {("six", ""), ("tensorflow", "cpu")}


def test_a_named_environment_of_pixi_has_its_own_features():
    manifest = """
    dependencies = {python = "3.11", six = "*"}
    feature.train.target.linux-64.pypi-dependencies = {tensorflow = {extras = ["and-cuda"]}}
    feature.docs.dependencies = {sphinx = "*"}
    environments = {lab = ["train"]}
    """
    found = places(manifest, Project("pixi", "/p", "lab"))
    assert found == {("six", ""), ("tensorflow", "train", "and-cuda")}


def test_condas_record_replaces_the_wheels_requirements():
    depends = ("numpy >=1.22,<2.0a0", "libgcc >=13", "python-flatbuffers 24.3.*")
    records = [
        CondaPackage("tensorflow-base", "2.17.0", "cpu_py311", depends),
        CondaPackage("python-flatbuffers", "24.3.25", provides="flatbuffers"),
    ]
    installed = (Package("tensorflow", "2.17.0", "", "conda", requires=("libclang",)),)
    (tensorflow,) = with_condas_requirements(installed, records)
    assert tensorflow.requires == ("numpy>=1.22,<2.0a0", "flatbuffers==24.3.*")
