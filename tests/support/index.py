"""A package index on loopback, with release dates, for the real uv and pip to use."""

import contextlib
import io
import json
import tarfile
import textwrap
import threading
import zipfile
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@dataclass(frozen=True)
class Release:
    name: str
    version: str
    date: str
    source: str = ""  # Of the package's __init__.py.
    requires: tuple = ()
    module: str = ""
    tag: str = "py3-none-any"  # Empty for a release that has only its source.
    files: dict = field(default_factory=dict)

    @property
    def stem(self):
        return f"{self.name.replace('-', '_')}-{self.version}"

    @property
    def file_name(self):
        return f"{self.stem}-{self.tag}.whl" if self.tag else f"{self.stem}.tar.gz"

    def contents(self):
        return self._wheel() if self.tag else self._source_package()

    def _wheel(self):
        requires = "".join(f"Requires-Dist: {line}\n" for line in self.requires)
        record = f"{self.stem}.dist-info"
        files = {
            f"{self.module or self.name.replace('-', '_')}/__init__.py": (
                f"__version__ = {self.version!r}\n{textwrap.dedent(self.source)}"
            ),
            f"{record}/METADATA": (
                f"Metadata-Version: 2.1\nName: {self.name}\nVersion: {self.version}\n{requires}"
            ),
            f"{record}/WHEEL": f"Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: {self.tag}\n",
            **self.files,
        }
        files[f"{record}/RECORD"] = "".join(f"{name},,\n" for name in [*files, f"{record}/RECORD"])
        data = io.BytesIO()
        with zipfile.ZipFile(data, "w") as wheel:
            for name, text in files.items():
                wheel.writestr(zipfile.ZipInfo(name), text)
        return data.getvalue()

    def _source_package(self):
        data, setup = io.BytesIO(), b"raise SystemExit('this was not to be built')"
        with tarfile.open(fileobj=data, mode="w:gz") as archive:
            member = tarfile.TarInfo(f"{self.stem}/setup.py")
            member.size = len(setup)
            archive.addfile(member, io.BytesIO(setup))
        return data.getvalue()


@contextlib.contextmanager
def serving(releases, requests):
    """Its address. Below /undated it gives no dates. The paths asked for go into `requests`."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            self.wfile.write(self.do_HEAD())

        def do_HEAD(self):
            requests.append(self.path)
            kind, body = _answer(self.path, releases)
            self.send_response(200 if body else 404)
            self.send_header("Content-Type", kind)
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            return body

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()


def _answer(path, releases):
    name = path.strip("/").rpartition("/")[2]
    for release in releases:
        if release.file_name == name:
            return "application/octet-stream", release.contents()
    files = [
        {"filename": release.file_name, "url": f"/files/{release.file_name}", "hashes": {}}
        | ({} if "undated" in path else {"upload-time": f"{release.date}T12:00:00Z"})
        for release in releases
        if release.name == name
    ]
    page = {"meta": {"api-version": "1.1"}, "name": name, "files": files}
    return "application/vnd.pypi.simple.v1+json", json.dumps(page).encode() if files else b""
