"""uv's name for another machine's platform."""

from packaging.version import Version

from tfdoctor.knowledge.matrix.solve import Host

_NAMES = {
    "macos-x86_64": "x86_64-apple-darwin",
    "macos-arm64": "aarch64-apple-darwin",
    "windows-x86_64": "x86_64-pc-windows-msvc",
}
_GLIBCS_THAT_UV_KNOWS = (17, 28, *range(31, 41))


def uv_platform(host: Host) -> str | None:
    """None where uv has no name for it."""
    if host.platform is None or host.platform in _NAMES:
        return host.platform and _NAMES[host.platform]
    architecture = host.platform.removeprefix("linux-")
    if host.glibc is None:
        return f"{architecture}-unknown-linux-musl"
    older = [minor for minor in _GLIBCS_THAT_UV_KNOWS if Version(f"2.{minor}") <= host.glibc]
    return f"{architecture}-manylinux_2_{older[-1]}" if older else None
