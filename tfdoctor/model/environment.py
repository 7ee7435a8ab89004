"""The software that the target interpreter sees."""

from typing import Literal

from msgspec import field

from tfdoctor.base.shell import Shell
from tfdoctor.model.cuda import Library, TensorFlowBuild, XlaTool
from tfdoctor.model.facts import NOT_RECORDED, NotKnown, Record, Unknown, known, known_or
from tfdoctor.model.live import Live
from tfdoctor.model.packages import (
    TENSORFLOW_DISTRIBUTIONS,
    CondaPackage,
    Leftover,
    OutsideFolder,
    Package,
)
from tfdoctor.model.program import Dependent, ProgramRun
from tfdoctor.model.projects import Project
from tfdoctor.model.storage import Folder

# What `tfdoctor fix` keeps in an environment's folder until a repair is verified.
BACKUP_FOLDER = ".tfdoctor-backup"
PYTHON_ON_PATH = "`python` on PATH"  # As the worker spells it, and snapshots store it.
NO_SOFTWARE = Unknown("a captured machine has no software to examine")


class Python(Record, frozen=True):
    executable: str
    version: str
    prefix: str
    layout: Literal["venv", "uv", "conda", "system"]
    externally_managed: bool  # The system's package manager owns it, and pip refuses to install.
    site_packages: str | None = None
    writable: bool = True
    project: Project | None = None
    tools: tuple[str, ...] = ()  # The installers on its PATH.
    conda_channel: str | None = None
    has_unfinished_repair: bool = False
    host_site: str | None = None  # In an image: the user's site, if it is the host's and in use.

    @property
    def minor_version(self) -> str:
        return ".".join(self.version.split(".")[:2])


class OperatingSystem(Record, frozen=True):
    family: str  # "Linux", "Windows", "Darwin"
    name: str | Unknown
    libc: str | None  # "glibc 2.36", "musl"
    container: str | None = None  # "Docker", "Podman", "Apptainer", "Kubernetes", ...
    on_windows_drive: tuple[str, ...] = ()  # Under WSL: the current folder, the environment's.
    users_shell: Shell | None = None  # The one that tfdoctor was started from.

    @property
    def is_windows(self) -> bool:
        return self.family == "Windows"

    @property
    def shell(self) -> Shell:
        return self.users_shell or Shell.of(self.is_windows)

    @property
    def path_separator(self) -> str:
        return ";" if self.is_windows else ":"


class Dll(Record, frozen=True):
    """A system library that TensorFlow's Windows binaries import."""

    name: str
    path: str | None  # None: it does not load.
    version: str | None = None


class Windows(Record, frozen=True):
    build: int
    has_long_paths: bool
    toolset: str | None  # The version of the linker that built TensorFlow.
    dlls: tuple[Dll, ...]


class Horovod(Record, frozen=True):
    """What its TensorFlow extension was built with. None: it does not say, or has no such thing."""

    is_built: bool
    tensorflow: str | None
    mpi_library: str | None
    has_nccl: bool
    mpirun: str | None  # What the one on PATH says of itself.


class StrayFile(Record, frozen=True):
    """A file in the current folder that Python would import in place of a real module."""

    module: str
    path: str


class OtherPython(Record, frozen=True):
    """An environment that a command, a variable or a notebook kernel leads to."""

    route: str  # PYTHON_ON_PATH, the name of a variable, or the folder of a kernel.
    prefix: str
    is_target: bool
    tensorflow: str | None


class KerasSettings(Record, frozen=True):
    path: str
    backend: str


class Environment(Record, frozen=True):
    interpreter: Python | None = field(name="python")  # None for a captured machine.
    os: OperatingSystem
    variables: dict[str, str]
    packages: tuple[Package, ...] | Unknown  # In the order in which Python finds them.
    tensorflow: TensorFlowBuild
    cuda_libraries: tuple[Library, ...] | Unknown
    stray_files: tuple[StrayFile, ...] | Unknown
    live: Live
    conda_packages: tuple[CondaPackage, ...] | Unknown = NOT_RECORDED
    outside_folders: tuple[OutsideFolder, ...] | Unknown = NOT_RECORDED
    other_pythons: tuple[OtherPython, ...] | Unknown = NOT_RECORDED
    kernels: tuple[OtherPython, ...] | Unknown = NOT_RECORDED
    keras_settings: tuple[KerasSettings, ...] | Unknown = NOT_RECORDED  # One, or none.
    leftovers: tuple[Leftover, ...] = ()  # These are not among `packages`.
    xla_tools: tuple[XlaTool, ...] | Unknown = NOT_RECORDED
    horovod: tuple[Horovod, ...] | Unknown = ()  # One, or none.
    windows: tuple[Windows, ...] | Unknown = ()  # One, or none.
    # The imports of the packages that build on TensorFlow, each in a process of its own.
    dependents: tuple[Dependent, ...] = ()
    program: ProgramRun | None = None  # The command after `--`.
    storage: tuple[Folder, ...] | Unknown = ()

    @property
    def python(self) -> Python:
        if self.interpreter is None:
            raise NotKnown(NO_SOFTWARE.why)
        return self.interpreter

    @property
    def versions(self) -> dict[str, str]:
        """By package, of the copy that Python finds first. Empty where they are unknown."""
        return {package.name: package.version for package in reversed(known_or(self.packages, ()))}

    @property
    def tensorflow_if_known(self) -> Package | None:
        try:
            return self.tensorflow_package()
        except NotKnown:
            return None

    @property
    def other_keras_backend(self) -> tuple[str, str] | None:
        """Who runs Keras on something else than TensorFlow, and on what."""
        backends: dict[str, str | None] = {}
        if self.program and self.program.keras_backend:
            backends["your command"] = self.program.keras_backend
        else:
            backends["any script"] = self.live.runtime.keras_backend if self.live.runtime else None
            for dependent in self.dependents:
                if dependent.run:
                    backends[dependent.module] = dependent.run.keras_backend
        others = ((user, name) for user, name in backends.items() if name and name != "tensorflow")
        return next(others, None)

    def library(self, name: str) -> Library | None:
        """The copy that the loader would take."""
        copies = (file for file in known(self.cuda_libraries) if file.name.lower() == name.lower())
        return next((file for file in copies if file.is_searched), None)

    def package(self, *names: str) -> Package | None:
        """The copy that Python would import, under whichever of `names` it is installed."""
        copies = [package for package in known(self.packages) if package.name in names]
        if len(copies) < 2:
            return copies[0] if copies else None
        rivals = [package for package in copies if package.location == copies[0].location]
        if len({package.version for package in rivals}) > 1:
            raise NotKnown(f"{' and '.join(map(str, rivals))} are installed over each other")
        return min(rivals, key=lambda package: names.index(package.name))

    def package_meant_by(self, name: str) -> Package | None:
        """In a requirement or a site's rule, "tensorflow" stands for any of its distributions."""
        return self.package(*(TENSORFLOW_DISTRIBUTIONS if name == "tensorflow" else [name]))

    def tensorflow_package(self) -> Package | None:
        if known(self.tensorflow.location) is None:
            return None
        package = self.package(*TENSORFLOW_DISTRIBUTIONS)
        if package is None:
            raise NotKnown("TensorFlow has no package metadata")
        return package
