"""pip's settings for the index, as uv takes them. uv does not read pip's configuration."""

import ast
import os
import re
import subprocess
import sys
import tempfile
from dataclasses import dataclass, field

from tfdoctor.base.command_log import log_command

_SECTIONS = ("global", "install", ":env:")  # A later one wins.
_SETTING = re.compile(r"^([\w:]+)\.([\w-]+)=('.*'|\".*\")$", re.MULTILINE)
_PIPS_DEFAULT = "https://pypi.org/simple"
_LIMIT_SECONDS = 30


@dataclass
class IndexSettings:
    by_name: dict[str, str] = field(default_factory=dict)

    def words(self, name: str) -> list[str]:
        return self.by_name.get(name, "").split()

    @property
    def options(self) -> list[str]:
        is_off = self.by_name.get("no-index", "").lower() in ("1", "true", "yes", "on")
        return ["--no-index"] if is_off else []

    @property
    def constraint_files(self) -> list[str]:
        return [os.path.abspath(file) for file in self.words("constraint") if os.path.isfile(file)]

    def variables(self) -> dict[str, str]:
        """Not options: a URL may hold a password, which any user could read in `ps`."""
        # uv runs in another folder, so a relative path would lead nowhere.
        places = (own if "://" in own else os.path.abspath(own) for own in self.words("find-links"))
        links = (link for link in places if "://" in link or os.path.exists(link))
        cert, client_cert = self.by_name.get("cert"), self.by_name.get("client-cert")
        main, extras = self.by_name.get("index-url"), self.words("extra-index-url")
        values = {
            "UV_DEFAULT_INDEX": main,
            # The main one first: uv looks only there for a version that it is told to prefer.
            "UV_INDEX": " ".join([main or _PIPS_DEFAULT, *extras]) if extras else None,
            # As pip does, take the best version of all indexes.
            "UV_INDEX_STRATEGY": "unsafe-best-match" if extras else None,
            "UV_FIND_LINKS": ",".join(links),
            "UV_INSECURE_HOST": " ".join(self.words("trusted-host")),
            "SSL_CERT_FILE": cert and os.path.abspath(cert),
            "SSL_CLIENT_CERT": client_cert and os.path.abspath(client_cert),
            "HTTPS_PROXY": self.by_name.get("proxy"),
        }
        return {name: value for name, value in values.items() if value}

    def drop_extra_index_in(self, message: str) -> bool:
        """pip goes on without an extra index that does not answer."""
        extras = self.words("extra-index-url")
        alive = [url for url in extras if re.sub(r".*(?://|@)", "", url).rstrip("/") not in message]
        self.by_name["extra-index-url"] = " ".join(alive)
        return alive != extras


def pips_settings(python: str | None) -> IndexSettings:
    """Those of that Python's pip. Where it has none, the doctor's own reads the same files."""
    for interpreter in filter(None, (python, sys.executable)):
        if (listed := _config_list(interpreter)) is not None:
            found = [setting for setting in _SETTING.findall(listed) if setting[0] in _SECTIONS]
            found.sort(key=lambda setting: _SECTIONS.index(setting[0]))
            return IndexSettings({name: ast.literal_eval(value) for _, name, value in found})
    own = (name for name in os.environ if name.startswith("PIP_"))
    return IndexSettings({name[4:].lower().replace("_", "-"): os.environ[name] for name in own})


def _config_list(python: str) -> str | None:
    command = [python, "-B", "-m", "pip", "config", "list"]
    log_command(command)
    try:
        with tempfile.TemporaryDirectory() as empty:  # No stray file can stand in for a module.
            done = subprocess.run(
                command,
                cwd=empty,
                stdin=subprocess.DEVNULL,
                capture_output=True,
                errors="replace",
                timeout=_LIMIT_SECONDS,
            )
    except (OSError, subprocess.TimeoutExpired):
        return None
    return None if done.returncode else done.stdout
