"""scripts/refresh_matrix.py, against a tiny package index on this machine."""

import datetime
import io
import runpy
import threading
import zipfile
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
import yaml

from tests.support.program import REPOSITORY

SCRIPT = runpy.run_path(str(REPOSITORY / "scripts" / "refresh_matrix.py"))

CONFIG = "tensorflow/include/external/local_config_cuda/cuda/cuda/cuda_config.h"
NEW_MEMBERS = {
    CONFIG: '#define TF_CUDA_VERSION "12.5.1"\n#define TF_CUDA_COMPUTE_CAPABILITIES 60,89,120\n',
    "tensorflow/include/third_party/gpus/cudnn/include/cudnn_version.h": (
        "#define CUDNN_MAJOR 9\n#define CUDNN_MINOR 10\n#define CUDNN_PATCHLEVEL 0\n"
    ),
    "tensorflow.dist-info/METADATA": (
        "Requires-Dist: keras<4,>=3.12.0\nRequires-Dist: protobuf (!=4.21.0,>=3.20.3)\n"
    ),
}
OLD_MEMBERS = {
    CONFIG: '#define TF_CUDA_VERSION "11.0"\n',
    "tensorflow/python/platform/build_info.py": (
        "build_info = {'cuda_compute_capabilities': ['sm_35', 'sm_80', 'compute_80']}\n"
    ),
    "tensorflow.dist-info/METADATA": "Requires-Dist: keras-preprocessing (~=1.1.2)\n",
}
NEW_WHEEL = "2.10.1-cp310-cp310-manylinux_2_27_x86_64"
PADDING = 1_000_000

HEAD = "# A comment.\ndate: 2020-01-01\n\nreleases:\n"
NEW = """\
  - version: 2.10.1
    keras: 3
    cuda: 12.5
    cudnn: 9.10
    compute_capabilities: [6.0, 8.9, 12.0]
    declares: {keras: ">=3.12.0,<4", protobuf: ">=3.20.3"}
    wheels:
      linux-aarch64: {python: [3.10], glibc: 2.17}
      linux-x86_64: {python: [3.9, 3.10], glibc: 2.27}
      macos-arm64: {python: [3.10]}
      windows-x86_64: {python: [3.10]}
"""
OLD = """\
  - version: 2.4.10
    keras: 2
    cuda: 11.0
    cudnn: 8.0
    compute_capabilities: [3.5, 8.0]
    wheels:
      linux-x86_64: {python: [3.7], glibc: 2.12}
      macos-x86_64: {python: [3.7]}
"""


def wheel(members):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in members.items():
            archive.writestr(name, text)
        archive.writestr("tensorflow/library.so", bytes(PADDING), zipfile.ZIP_STORED)
    return content.getvalue()


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        index, headers, status = self.server, {}, 200
        if self.path == "/simple/tensorflow/":
            body = index.page().encode()
        elif (body := index.wheels.get(self.path.removeprefix("/files/tensorflow-")[:-4])) is None:
            self.send_error(404)
            return
        elif index.ranges:
            first, last = map(int, self.headers["Range"].removeprefix("bytes=").split("-"))
            headers["Content-Range"] = f"bytes {first}-{last}/{len(body)}"
            status, body = 206, body[first : last + 1]
        self.send_response(status)
        for header in {**headers, "Content-Length": len(body)}.items():
            self.send_header(*header)
        self.end_headers()
        index.sent += len(body)
        self.wfile.write(body[: len(body) // 2] if index.cuts and status == 206 else body)

    def log_message(self, *_):
        pass


class Index(HTTPServer):
    ranges, cuts, sent = True, False, 0

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/simple"
        # Those that are None are listed only, so that opening one is an error.
        self.wheels = {
            "2.11.0rc0-cp310-cp310-manylinux_2_27_x86_64": None,
            "2.10.2-cp310-cp310-manylinux_2_27_x86_64": None,  # Yanked.
            "2.10.1.post1-cp310-cp310-manylinux_2_27_x86_64": None,
            NEW_WHEEL: wheel(NEW_MEMBERS),
            "2.10.1-cp39-cp39-manylinux_2_17_x86_64.manylinux2014_x86_64": None,
            "2.10.1-cp310-cp310-manylinux_2_28_aarch64.manylinux2014_aarch64": None,
            "2.10.1-cp310-cp310-macosx_12_0_arm64": None,
            "2.10.1-cp310-cp310-win_amd64": None,
            "2.10.1-cp313-cp313t-win_amd64": None,
            "2.4.10-cp37-cp37m-manylinux2010_x86_64": wheel(OLD_MEMBERS),
            "2.4.10-cp37-cp37m-macosx_10_11_x86_64": None,
            "2.4.9-cp36-cp36m-manylinux2010_x86_64": None,
            "2.3.4-cp37-cp37m-manylinux2010_x86_64": None,
        }

    def page(self):
        links = [
            f'<a data-requires-python=">=3.7" href="../../files/tensorflow-{name}.whl#sha256=0"'
            f"{' data-yanked' if name.startswith('2.10.2') else ''}>{name}</a>"
            for name in self.wheels
        ]
        return "\n".join([*links, '<a href="tensorflow-2.12.0.tar.gz">source</a>'])


@pytest.fixture
def index(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with Index() as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def matrix(tmp_path):
    path = tmp_path / "matrix.yaml"
    path.write_text(HEAD + NEW + OLD)
    return path


@pytest.fixture
def refresh(index, matrix, capsys):
    def run(*arguments):
        status = SCRIPT["main"](["--index-url", index.url, "--matrix", str(matrix), *arguments])
        return status, *capsys.readouterr()

    return run


def changes(diff):
    return [line for line in diff.splitlines()[2:] if line[0] in "+-"]


@pytest.mark.parametrize("ranges", [True, False])
def test_a_true_matrix_agrees_and_ranges_spare_the_download(index, refresh, ranges):
    index.ranges = ranges
    agrees = "The matrix agrees with the wheels.\n"
    assert refresh() == (0, agrees, "Reading 2.10.1\nReading 2.4.10\n")
    assert index.sent < PADDING / 2 if ranges else index.sent > 2 * PADDING


def test_a_difference_is_shown_and_not_written(matrix, refresh):
    wrong = HEAD + NEW.replace("9.10", "9.1") + OLD.replace("3.5, ", "")
    matrix.write_text(wrong)
    status, diff, _ = refresh()
    assert status == 1
    assert changes(diff) == [
        "-    cudnn: 9.1",
        "+    cudnn: 9.10",
        "-    compute_capabilities: [8.0]",
        "+    compute_capabilities: [3.5, 8.0]",
    ]
    assert matrix.read_text() == wrong


@pytest.mark.parametrize("ranges", [True, False])
def test_write_adds_what_wheels_tell_and_keeps_what_they_do_not(index, matrix, refresh, ranges):
    index.ranges = ranges
    matrix.write_text(HEAD + "  - version: 2.4.9\n    keras: 2\n    cudnn: 8.0\n")
    days = {datetime.date.today()}
    assert refresh("--write")[0] == 0
    days.add(datetime.date.today())
    assert matrix.read_text() in {HEAD.replace("2020-01-01", str(day)) + NEW + OLD for day in days}


def test_only_the_minors_asked_for_are_read(matrix, refresh):
    matrix.write_text(HEAD + NEW.replace("12.5", "1.0") + OLD.replace("11.0", "1.0"))
    status, diff, progress = refresh("2.4")
    assert (status, progress) == (1, "Reading 2.4.10\n")
    assert changes(diff) == ["-    cuda: 1.0", "+    cuda: 11.0"]


def test_a_minor_that_the_index_lacks_is_an_error(matrix, refresh):
    assert refresh("2.11") == (2, "", "The index has no final release of TensorFlow 2.11.\n")
    matrix.write_text(HEAD + NEW + "  - version: 2.5.3\n" + OLD)
    assert refresh() == (2, "", "The index has no final release of TensorFlow 2.5.\n")


@pytest.mark.parametrize(
    ("content", "reason"),
    [(None, "HTTP Error 404: Not Found"), (b"no archive" * 9, "File is not a zip file")],
)
def test_a_bad_wheel_is_named_and_nothing_is_written(index, matrix, refresh, content, reason):
    index.wheels[NEW_WHEEL] = content
    status, _, errors = refresh("--write")
    assert status == 2
    assert errors.endswith(f"/files/tensorflow-{NEW_WHEEL}.whl: {reason}\n")
    assert matrix.read_text() == HEAD + NEW + OLD


def test_a_broken_connection_is_told_in_one_line(index, refresh):
    index.cuts = True
    status, _, errors = refresh()
    assert status == 2
    assert f"{NEW_WHEEL}.whl: IncompleteRead(" in errors.splitlines()[-1]


def test_a_wrong_or_empty_index_is_told_in_one_line(index, refresh):
    missing = f"Cannot use {index.url}r/tensorflow/: HTTP Error 404: Not Found\n"
    assert refresh("--index-url", f"{index.url}r/") == (2, "", missing)
    index.wheels.clear()
    assert refresh() == (2, "", f"{index.url}/tensorflow/ lists no TensorFlow wheels.\n")


@pytest.mark.parametrize("text", ["date: 2020-01-01\n", HEAD + OLD + "limits: []\n"])
def test_a_matrix_that_does_not_end_with_releases_is_left_alone(matrix, refresh, text):
    matrix.write_text(text)
    status, _, errors = refresh("--write")
    assert (status, matrix.read_text()) == (2, text)
    assert errors.startswith(f"Cannot use {matrix}: ")


def test_the_layout_is_that_of_the_shipped_matrix():
    section = SCRIPT["MATRIX"].read_text("utf-8").partition("\nreleases:\n")[2]
    assert "".join(SCRIPT["render"](yaml.load(section, yaml.BaseLoader))) == section
