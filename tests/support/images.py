"""A real root file system that has only Python and what is asked for."""

import re
from pathlib import Path

from uv import find_uv_bin

from tests.environments.building import run


def make_root(root, requirement):
    """It needs root on Debian, with debootstrap."""
    suite = re.search(r"VERSION_CODENAME=(\w+)", Path("/etc/os-release").read_text())[1]
    mirrors = run("apt-get", "indextargets", "--format", "$(REPO_URI)", f"Release: {suite}")
    included = "--include=python3,python3-venv"
    run("debootstrap", "--variant=minbase", included, suite, root, mirrors.split()[0])
    (packages,) = root.glob("usr/local/lib/python3*/dist-packages")
    # Copies, since a link would share its owner with uv's cache.
    options = ["--python", "/usr/bin/python3", "--target", packages, "--link-mode=copy"]
    run(find_uv_bin(), "pip", "install", *options, "--compile-bytecode", requirement)
