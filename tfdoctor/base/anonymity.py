"""Hides user and host names in a report that is meant for a public bug tracker."""

import os
import platform
import re

from tfdoctor.base.privacy import HIDDEN

# A whole home folder, also one under a cluster's prefix such as /gpfs.
_HOME = re.compile(
    r"(?<![\w/.~-])(?:(?:/[\w.-]+){0,8}?/(?:home|Users)/[^/\s]+|/root(?=/))"
    r"|\b[A-Za-z]:\\Users\\[^\\]+"
)
_USER_IN_A_PATH = re.compile(r"(/(?:home|Users)/)[^/\s]+")
_COMMON_WORDS = {"root", "user", "runner", "admin", "localhost", "tensorflow", "gpu", "node"}


def without_names(text: str, via: str | None) -> str:
    """Hide users and hosts: in home folders, this machine's own, and those in `via`."""
    text = _USER_IN_A_PATH.sub(rf"\g<1>{HIDDEN}", _HOME.sub("~", text))
    remote = re.findall(r"\b(?:ssh|-w|--nodelist|--host)[ =](?:-\S+ )*([\w.@-]+)", via or "")
    own = [os.environ.get(name, "") for name in ("USER", "USERNAME", "LOGNAME")] + [platform.node()]
    names = {
        part for name in (*own, *remote) for part in (*name.split("@"), name.partition(".")[0])
    }
    for name in sorted(names - _COMMON_WORDS, key=len, reverse=True):
        if len(name) > 1:
            text = re.sub(rf"(?<![\w-]){re.escape(name)}(?![\w-])", HIDDEN, text)
    return text
