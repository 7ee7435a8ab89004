"""Native Windows, and WSL."""

from collections.abc import Iterator

from packaging.specifiers import SpecifierSet

from tfdoctor.base.wording import gibibytes, listing
from tfdoctor.diagnose.check import Matrix, Problem, Severity, Snapshot, rule, usual_fix
from tfdoctor.diagnose.check.gpu.chain import GPU, PORTABLE_LINK, UNUSED
from tfdoctor.diagnose.check.packages.blame import installed_companions
from tfdoctor.diagnose.remedies import Remedy
from tfdoctor.knowledge.matrix.solve import Host, as_requirements, newest_first, newest_fit
from tfdoctor.knowledge.signatures.load import signatures_of
from tfdoctor.knowledge.signatures.matching import match
from tfdoctor.model.facts import known, parse_version
from tfdoctor.model.gpus import cards
from tfdoctor.model.packages import TENSORFLOW_DISTRIBUTIONS
from tfdoctor.model.steps import TENSORFLOW_IMPORT

_LONGEST_SHORT_PATH = 259
_FILE_SYSTEM_KEY = r"HKLM\SYSTEM\CurrentControlSet\Control\FileSystem"
_SMALL_WSL_MIB = 15 * 1024
_VISUAL_CPP_DLLS = ("msvcp", "vcruntime", "vcomp", "concrt")


@rule("platform.windows-dll", Severity.ERROR, checks="Windows' libraries")
@usual_fix(
    "Install Microsoft's Visual C++ Redistributable.",
    ['winget install --exact --id "Microsoft.VCRedist.2015+.x64"'],
)
def windows_dll(snapshot: Snapshot, matrix: Matrix) -> Iterator[Problem]:
    """A DLL that TensorFlow's binaries import is missing, or the Visual C++ runtime is too old.

    The names come from the binaries, since Windows' own message names none and is translated.
    """
    environment = snapshot.environment
    if environment.live.imported("tensorflow"):
        return
    for windows in known(environment.windows):
        missing = [dll.name for dll in windows.dlls if dll.path is None]
        failure = environment.live.failed_imports.get("tensorflow")
        was_refused = failure and (
            failure.how == "crashed" or match(failure, signatures_of(windows_dll.id, "dll-refused"))
        )
        # Microsoft supports no runtime that is older than the tools which built a program.
        toolset = parse_version(windows.toolset or "0")
        old = [dll for dll in windows.dlls if dll.version and parse_version(dll.version) < toolset]
        fix = windows_dll.fix
        if missing:
            title = f"TensorFlow cannot load without {listing(missing)}"
            evidence = "Its binaries import that, and Windows finds no copy that loads."
            if not all(name.startswith(_VISUAL_CPP_DLLS) for name in missing):
                fix = Remedy("Install or repair the part of Windows or Python that has it.")
        elif old and was_refused:
            title = f"{old[0].name} is too old for this TensorFlow"
            evidence = f"{old[0].path} is {old[0].version}; it was built with {toolset}."
            if "system32" not in (old[0].path or "").lower():
                fix = Remedy(f"{fix.summary} Then update or delete that copy.", lines=fix.lines)
        else:
            return
        yield Problem(
            title=title,
            evidence=[evidence],
            culprits=missing or [old[0].name],
            fix=fix,
            accounts_for=[TENSORFLOW_IMPORT],
            tentative=not missing,
        )


@rule("platform.windows-long-paths", Severity.WARNING, checks="Windows' limit on paths")
@usual_fix(
    "Use a shorter folder, or lift the limit as an administrator. Then install again.",
    [f"reg add {_FILE_SYSTEM_KEY} /v LongPathsEnabled /t REG_DWORD /d 1 /f"],
)
def windows_long_paths(snapshot: Snapshot, matrix: Matrix) -> Iterator[Problem]:
    """TensorFlow's longest file names do not fit under this folder within Windows' limit.

    pip then stops halfway. A TensorFlow that was installed whole is not affected.
    """
    environment = snapshot.environment
    for windows in known(environment.windows):
        length = len(environment.python.site_packages or "") + 1 + matrix.windows.longest_path
        if windows.has_long_paths or length <= _LONGEST_SHORT_PATH:
            return
        is_imported = environment.live.imported("tensorflow")
        if is_imported or environment.package(*TENSORFLOW_DISTRIBUTIONS):
            return
        yield Problem(
            title="TensorFlow cannot be installed here while long paths are off",
            evidence=[
                f"Its paths reach {length} characters, and Windows allows {_LONGEST_SHORT_PATH}."
            ],
            culprits=["LongPathsEnabled"],
            accounts_for=[TENSORFLOW_IMPORT],
        )


@rule(
    "platform.windows-no-gpu",
    Severity.WARNING,
    checks=GPU,
    explains=["gpu.cpu-only-build"],
    traits=PORTABLE_LINK,
)
@usual_fix("Set up WSL2, and install tensorflow[and-cuda] inside it.", ["wsl --install"])
def windows_no_gpu(snapshot: Snapshot, matrix: Matrix) -> Iterator[Problem]:
    """There is an NVIDIA card, but this TensorFlow has no GPU support on native Windows.

    No driver, CUDA or cuDNN install changes that. The same machine reaches the card under WSL2,
    or with the last release that was built for it, whose pins the finding gives.
    """
    environment, support = snapshot.environment, matrix.native_windows_gpu
    if not environment.os.is_windows or environment.live.gpu_works:
        return
    gpus = snapshot.selected_gpus()
    tensorflow = environment.tensorflow_package()
    if gpus and tensorflow is not None and tensorflow.release not in support.tensorflow:
        yield Problem(
            title=f"{tensorflow} cannot use a GPU on native Windows",
            evidence=[
                f"The machine has {cards(gpus)}, but only tensorflow{support.tensorflow} was "
                "built with CUDA for Windows. Installing CUDA will not help.",
                *_native_pins(snapshot, matrix),
            ],
            culprits=[tensorflow.name],
            accounts_for=[UNUSED],
        )


def _native_pins(snapshot: Snapshot, matrix: Matrix) -> list[str]:
    # tf-keras exists only to bring back the Keras that this release has anyway.
    names = [name for name in installed_companions(snapshot, matrix) if name != "tf-keras"]
    fitting = matrix.native_windows_gpu.tensorflow
    release = next(release for release in newest_first(matrix) if release.version in fitting)
    wheels = release.wheels.get("windows-x86_64")
    host = Host(max(wheels.python), "windows-x86_64", None) if wheels else None
    fit = host and newest_fit(matrix, [release], dict.fromkeys(names, SpecifierSet()), host)
    if not host or not fit:
        return []
    pins = " ".join([f"tensorflow=={release.version}", *as_requirements(fit[1])])
    return [
        f"To stay native: Python {host.python}, CUDA {release.cuda}, cuDNN {release.cudnn}, {pins}"
    ]


@rule("platform.wsl1", Severity.INFO, checks="whether this is WSL")
def wsl1(snapshot: Snapshot, matrix: Matrix) -> Iterator[Problem]:
    """This is the first generation of WSL, which gives Linux programs no access to a GPU."""
    kernel = snapshot.machine.kernel
    if known(kernel.wsl) == 1:
        yield Problem(
            title="This is WSL1, which cannot reach a GPU",
            evidence=[f"The kernel calls itself {known(kernel.release)}."],
            culprits=["wsl"],
            fix=Remedy(
                "To use a GPU, convert this distribution to WSL2 with `wsl --set-version` in "
                "Windows. The CPU works as it is."
            ),
        )


@rule("platform.wsl-windows-drive", Severity.INFO, checks="whether this is WSL")
def wsl_windows_drive(snapshot: Snapshot, matrix: Matrix) -> Iterator[Problem]:
    """Under WSL2, the current folder is on a Windows drive, where opening files is slow.

    It is a warning for the environment itself, since an import opens thousands.
    """
    environment = snapshot.environment
    if (folders := environment.os.on_windows_drive) and known(snapshot.machine.kernel.wsl) == 2:
        is_ours = environment.python.prefix in folders
        yield Problem(
            title=f"The {'environment' if is_ours else 'current folder'} is on a Windows drive",
            evidence=[f"WSL2 reaches each file in {folders[0]} through a network protocol."],
            culprits=list(folders),
            fix=Remedy("Keep environments and data sets under your Linux home folder."),
            severity=Severity.WARNING if is_ours else None,
        )


@rule("platform.wsl-memory", Severity.INFO, checks="whether this is WSL")
def wsl_memory(snapshot: Snapshot, matrix: Matrix) -> Iterator[Problem]:
    """WSL2 has under 15 GiB of memory. By default it gets half of what the machine has."""
    kernel, memory = snapshot.machine.kernel, snapshot.machine.memory
    if known(kernel.wsl) == 2 and (total := known(memory.total_mib)) < _SMALL_WSL_MIB:
        yield Problem(
            title=f"WSL2 may use {gibibytes(total)} of the machine's memory",
            evidence=["A job that needs more is ended with only the word `Killed`."],
            culprits=[".wslconfig"],
            fix=Remedy(
                r"For more, set `memory` under [wsl2] in %UserProfile%\.wslconfig, and run "
                "`wsl --shutdown`."
            ),
        )
