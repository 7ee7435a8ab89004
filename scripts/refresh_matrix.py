"""Compares the `releases:` of compat_matrix.yaml with the wheels on the package index.

Prints a diff. Exits 0 if they agree or --write made them, 1 if they differ, 2 on an error.
"""

import argparse
import contextlib
import datetime
import difflib
import html
import http.client
import io
import re
import shutil
import sys
import tempfile
import zipfile
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urljoin, urlsplit
from urllib.request import Request, urlopen

import yaml
from packaging.tags import Tag
from packaging.utils import InvalidWheelFilename, parse_wheel_filename
from packaging.version import Version

MATRIX = Path(__file__).resolve().parents[1] / "compat_matrix.yaml"
SECTION = "\nreleases:\n"
PLATFORMS = {
    "linux-aarch64": r"manylinux.*_aarch64",
    "linux-x86_64": r"manylinux.*_x86_64",
    "macos-arm64": r"macosx_.*_(arm64|universal2)",
    "macos-x86_64": r"macosx_.*_(x86_64|universal2)",
    "windows-x86_64": r"win_amd64",
}
OLD_GLIBC_TAGS = {"manylinux1": "2.5", "manylinux2010": "2.12", "manylinux2014": "2.17"}
LIMITED = ("keras", "numpy", "protobuf")
# The first line of each: where markers tell Pythons apart, that is the widest range.
DECLARED = r"^Requires-Dist: {} *\(?([<>=!~][^;)\r\n]*)"
BINDINGS = r"tensorflow/python/.*pywrap_(tensorflow|checkpoint|tf_session|py_func)\w*\.so"
NUMPY_API = rb"C-API version 0x%x \(NumPy (\d+\.\d+)\)"

Wheels = dict[str, frozenset[Tag]]  # By URL.
Release = dict[str, Any]  # An entry of the matrix, with every value as text.


class Unreadable(Exception):
    """A failure that is told in one line."""


@contextlib.contextmanager
def reading(what: object) -> Iterator[None]:
    damaged = (ValueError, zipfile.BadZipFile, zlib.error, yaml.YAMLError)
    try:
        yield
    except (OSError, http.client.HTTPException, *damaged) as error:
        raise Unreadable(f"Cannot use {what}: {error}") from error


def get(url: str, **headers: str) -> Any:
    return urlopen(Request(url, headers=headers), timeout=60)


class RemoteFile(io.RawIOBase):
    """Lets zipfile fetch a few small members of a wheel of 600 MB."""

    def __init__(self, url: str, size: int) -> None:
        self.url, self.size, self.position = url, size, 0

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = 0) -> int:
        self.position = max(0, (0, self.position, self.size)[whence] + offset)
        return self.position

    def readinto(self, buffer: Any) -> int:
        count = min(len(buffer), self.size - self.position)
        if count <= 0:
            return 0
        with get(self.url, Range=f"bytes={self.position}-{self.position + count - 1}") as reply:
            if reply.status != 206 or len(data := reply.read()) != count:
                raise http.client.HTTPException("the server did not send the range asked for")
        buffer[:count] = data
        self.position += count
        return count


@contextlib.contextmanager
def open_wheel(url: str) -> Iterator[zipfile.ZipFile]:
    with reading(url), tempfile.TemporaryFile() as download, get(url, Range="bytes=0-0") as reply:
        if reply.status == 206:
            size = int(reply.headers.get("Content-Range", "").rpartition("/")[2])
            yield zipfile.ZipFile(io.BufferedReader(RemoteFile(url, size), 1 << 16))
        else:  # The server ignores ranges, so this reply is the whole wheel.
            shutil.copyfileobj(reply, download)
            yield zipfile.ZipFile(download)


def list_wheels(index_url: str) -> dict[Version, Wheels]:
    """Of final releases. It reads the HTML form, which every mirror serves."""
    page_url = f"{index_url.rstrip('/')}/tensorflow/"
    with reading(page_url), get(page_url, Accept="text/html") as reply:
        page, page_url = reply.read().decode(), reply.url
    found: dict[Version, Wheels] = {}
    for link in re.findall(r"""<a\s(?:"[^"]*"|'[^']*'|[^>"'])*>""", page):
        if "data-yanked" in link or not (href := re.search(r"""href=["']([^"'#]+)""", link)):
            continue
        url = urljoin(page_url, html.unescape(href[1]))
        with contextlib.suppress(InvalidWheelFilename):
            _, version, _, tags = parse_wheel_filename(unquote(urlsplit(url).path).split("/")[-1])
            # A post-release, such as 2.15.0.post1, covers only some of the platforms.
            if str(version) == version.base_version:
                found.setdefault(version, {})[url] = tags
    if not found:
        raise Unreadable(f"{page_url} lists no TensorFlow wheels.")
    return found


def built_for(platform: str, wheels: Wheels) -> Wheels:
    pattern = rf"cp3\d+-cp3\d+m?-{PLATFORMS[platform]}"  # Not the free-threaded cp313t.
    kept = {url: {t for t in tags if re.fullmatch(pattern, str(t))} for url, tags in wheels.items()}
    return {url: frozenset(tags) for url, tags in kept.items() if tags}


def glibc(tag: Tag) -> Version:
    name, *numbers = tag.platform.split("_")
    return Version(OLD_GLIBC_TAGS.get(name) or ".".join(numbers[:2]))


def read_tags(wheels: Wheels) -> dict[str, dict[str, Any]]:
    platforms: dict[str, dict[str, Any]] = {}
    for platform in PLATFORMS:
        if each := built_for(platform, wheels).values():
            pythons = {f"3.{tag.interpreter[3:]}" for tags in each for tag in tags}
            platforms[platform] = {"python": sorted(pythons, key=Version)}
            if platform.startswith("linux"):  # One floor has to hold for every Python's wheel.
                platforms[platform]["glibc"] = str(max(min(map(glibc, tags)) for tags in each))
    return platforms


def bounds(specifiers: str) -> str:
    """Without single versions that are left out, which an installer steps around."""
    parts = (part.strip() for part in specifiers.split(","))
    return ",".join(sorted((part for part in parts if not part.startswith("!=")), reverse=True))


def numpy_api(wheel: zipfile.ZipFile) -> str:
    """NumPy 2's headers leave the oldest NumPy that a binary accepts in its error message."""
    names = (name for name in wheel.namelist() if re.fullmatch(BINDINGS, name))
    found = {text.decode() for name in names for text in re.findall(NUMPY_API, wheel.read(name))}
    return max(found, key=Version, default="")


def read_contents(wheel: zipfile.ZipFile) -> Release:
    """Only what the wheel tells."""

    def find(ending: str, pattern: str) -> str:
        name = next((name for name in wheel.namelist() if name.endswith(ending)), None)
        found = name and re.search(pattern, wheel.read(name).decode(errors="replace"), re.M)
        return ".".join(found.groups()) if found else ""

    config, cudnn = "/local_config_cuda/cuda/cuda/cuda_config.h", "/cudnn_version.h"
    capabilities = find(config, r"^#define TF_CUDA_COMPUTE_CAPABILITIES +(\d.*)") or find(
        "/python/platform/build_info.py", r"cuda_compute_capabilities'[,:] \[(.*?)\]"
    )  # The header has them from 2.6.
    numbers = sorted(set(map(int, re.findall(r"\d+", capabilities))))
    declared = {name: find(".dist-info/METADATA", DECLARED.format(name)) for name in LIMITED}
    told = {
        "numpy_api": numpy_api(wheel),
        "declares": {name: bounds(text) for name, text in declared.items() if text},
        "keras": find(".dist-info/METADATA", r"^Requires-Dist: keras(?![\w-])[^;\n]*?[>~=]=(\d)"),
        "cuda": find(config, r'^#define TF_CUDA_VERSION +"(\d+)\.(\d+)'),
        "cudnn": find(cudnn, r"^#define CUDNN_MAJOR +(\d+)\s+#define CUDNN_MINOR +(\d+)"),
        "compute_capabilities": [f"{number // 10}.{number % 10}" for number in numbers],
    }
    return {key: value for key, value in told.items() if value}


def minor(version: Version | str) -> tuple[int, ...]:
    return Version(str(version)).release[:2]


def refresh(known: list[Release], index_url: str, only: list[Version]) -> list[Release]:
    releases = {minor(release["version"]): release for release in known}
    listed = list_wheels(index_url)
    last = {minor(version): version for version in sorted(listed)}
    # A minor of the matrix that the index has lost must not pass as checked.
    wanted = set(map(minor, only)) or {*releases, *(key for key in last if key >= min(releases))}
    if absent := ", ".join(".".join(map(str, key)) for key in sorted(wanted - last.keys())):
        raise Unreadable(f"The index has no final release of TensorFlow {absent}.")
    for key in sorted(wanted, reverse=True):
        print(f"Reading {last[key]}", file=sys.stderr)
        wheels = listed[last[key]]
        read: Release = {"version": str(last[key]), "wheels": read_tags(wheels)}
        if linux := built_for("linux-x86_64", wheels):
            with open_wheel(min(linux)) as wheel:
                read |= read_contents(wheel)
        releases[key] = releases.get(key, {}) | read
    return [releases[key] for key in sorted(releases, reverse=True)]


def inline(value: Any) -> str:
    if isinstance(value, dict):
        return "{" + ", ".join(f"{key}: {inline(item)}" for key, item in value.items()) + "}"
    return f"[{', '.join(value)}]" if isinstance(value, list) else str(value)


def render(releases: list[Release]) -> Iterator[str]:
    for release in releases:
        yield f"  - version: {release['version']}\n"
        for key in ("keras", "cuda", "cudnn", "compute_capabilities", "numpy_api"):
            if key in release:
                yield f"    {key}: {inline(release[key])}\n"
        if declares := release.get("declares"):
            quoted = {name: f'"{versions}"' for name, versions in declares.items()}
            yield f"    declares: {inline(quoted)}\n"
        if release.get("wheels"):
            yield "    wheels:\n"
            yield from (f"      {name}: {inline(one)}\n" for name, one in release["wheels"].items())


def main(arguments: list[str] | None = None) -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("minors", nargs="*", type=Version, help="such as 2.22; by default all")
    parser.add_argument("--index-url", default="https://pypi.org/simple", help="a simple API")
    parser.add_argument("--matrix", type=Path, default=MATRIX, help="another copy of the matrix")
    parser.add_argument("--write", action="store_true", help="update `releases:` and `date`")
    options = parser.parse_args(arguments)
    try:
        with reading(options.matrix):
            head, _, old = options.matrix.read_text("utf-8").partition(SECTION)
            # BaseLoader keeps 2.10 as text. A later section is refused: --write would drop it.
            if not isinstance(known := yaml.load(old, yaml.BaseLoader), list):
                raise ValueError("it does not end with a `releases:` list")
        new = list(render(refresh(known, options.index_url, options.minors)))
        diff = list(difflib.unified_diff(old.splitlines(True), new, "matrix", "wheels", n=9))
        print("".join(diff) or "The matrix agrees with the wheels.\n", end="")
        if options.write:
            with reading(options.matrix):
                head = re.sub(r"(?m)^date: .*", f"date: {datetime.date.today()}", head)
                options.matrix.write_text(head + SECTION + "".join(new), "utf-8", newline="\n")
    except Unreadable as error:
        print(error, file=sys.stderr)
        return 2
    return 1 if diff and not options.write else 0


if __name__ == "__main__":
    sys.exit(main())
