"""The shape of compat_matrix.yaml. docs/matrix.md says what each key means."""

from collections.abc import Mapping
from typing import Literal

from msgspec import field
from packaging.specifiers import SpecifierSet
from packaging.version import Version

from tfdoctor.model.facts import Entry

Platform = Literal["linux-x86_64", "linux-aarch64", "macos-x86_64", "macos-arm64", "windows-x86_64"]


class Wheels(Entry, frozen=True):
    python: tuple[Version, ...]
    glibc: Version | None = None


class Release(Entry, frozen=True):
    version: Version
    wheels: dict[Platform, Wheels] = field(default_factory=dict)
    keras: Literal[2, 3] | None = None
    cuda: Version | None = None
    cudnn: Version | None = None
    compute_capabilities: tuple[Version, ...] = ()
    numpy_api: Version | None = None  # The oldest NumPy that its binaries accept, if they say.
    declares: dict[str, SpecifierSet] = field(default_factory=dict)


class Limit(Entry, frozen=True):
    tensorflow: SpecifierSet
    package: str
    versions: SpecifierSet
    why: str
    source: str
    breaks: str = "tensorflow"  # The import that fails outside `versions`, or "training".
    undeclared: bool = False
    unless: dict[str, tuple[str, ...]] = field(default_factory=dict)
    and_next: bool = False  # The package's next limit holds too, as a ceiling beside a floor.

    def is_lifted_by(self, variables: Mapping[str, str | None]) -> bool:
        return any(variables.get(name.upper()) in values for name, values in self.unless.items())


class Pair(Entry, frozen=True):
    tensorflow: SpecifierSet
    versions: SpecifierSet
    python: SpecifierSet | None = None


class Need(Entry, frozen=True):
    """A dependency that a companion does not declare, or whose version it leaves open."""

    requirement: str
    module: str
    why: str
    versions: SpecifierSet | None = None  # Of the companion.
    python: SpecifierSet | None = None
    tensorflow: SpecifierSet | None = None
    always: bool = False


class Companion(Entry, frozen=True):
    package: str
    source: str
    module: str | None = None  # None for a plug-in, which TensorFlow itself loads.
    pairs: tuple[Pair, ...] = ()
    same_minor: SpecifierSet | None = None
    needs: tuple[Need, ...] = ()
    platforms: tuple[Platform, ...] | None = None
    only: dict[Platform, SpecifierSet] = field(default_factory=dict)
    refuses_older_tensorflow: bool = False
    requires_tensorflow_by_name: bool = False
    builds_from_source: bool = False
    note: str | None = None


class DriverFloor(Entry, frozen=True):
    cuda: SpecifierSet
    linux: str
    windows: str
    source: str


class ForwardCompatibility(Entry, frozen=True):
    cuda: SpecifierSet
    branches: tuple[int, ...]


class Instructions(Entry, frozen=True):
    flag: str
    source: str


class Releases(Entry, frozen=True):
    tensorflow: SpecifierSet
    source: str


class NamedFeature(Releases, frozen=True):
    name: str


class CudaLibrary(Entry, frozen=True):
    name: str
    package: str  # pip's, without its "-cu12".
    tensorflow: SpecifierSet | None = None  # The releases that open it, if not all do.
    indirect: bool = False


class XlaRoot(Entry, frozen=True):
    folder: str
    tensorflow: SpecifierSet | None = None


class CudnnFloor(Entry, frozen=True):
    cudnn: Version
    compute_capability: Version
    source: str


class WindowsFacts(Entry, frozen=True):
    runtime_dlls: tuple[str, ...]
    longest_path: int
    spans_groups_from_build: int
    source: str


class KernelFloor(Entry, frozen=True):
    glibc: Version
    kernel: Version
    source: str


class Build(Entry, frozen=True):
    tensorflow: SpecifierSet
    compiler: Literal["gcc", "clang"]
    compiler_version: str
    target: str = "build_pip_package"
    options: tuple[str, ...] = ()
    windows_options: tuple[str, ...] = ()
    cuda_options: tuple[str, ...] = ("--config=cuda",)
    capabilities_variable: str = "TF_CUDA_COMPUTE_CAPABILITIES"


class Modules(Entry, frozen=True):
    names: frozenset[str]
    source: str


class SiteMatrix(Entry, frozen=True, kw_only=True):
    """What `--matrix FILE` may add. Its entries come before the shipped ones."""

    schema_version: Literal[1] = 1
    date: str = ""
    releases: tuple[Release, ...] = ()
    limits: tuple[Limit, ...] = ()
    companions: tuple[Companion, ...] = ()
    drivers: tuple[DriverFloor, ...] = ()
