"""Keeps secrets out of documents, which people paste into public bug trackers."""

import itertools
import json
import os
import platform
import re
from collections.abc import Sequence

_HIDDEN = "***"
_SECRET_NAME = re.compile(
    r"TOKEN|SECRET|PASSW|PASSPHRASE|CREDENTIAL|(?:^|[_-])(?:API)?KEY$|_AUTH$", re.IGNORECASE
)
_URL_CREDENTIAL = re.compile(r"(?<=://)[^/\s]{1,2000}@")
# Up to the value, in `NAME=value` or a printed dictionary's `'NAME': 'value'`.
_NAMING = re.compile(r"""(?<![\w-])([\w-]+)(?:=['"]?|['"]: ['"])""")
_VALUE = re.compile(r"""[^\s'"]*""")
# A shorter value ("1", "true") is a switch, and hiding it would maim unrelated text.
_SHORTEST_SECRET = 6
# A whole home folder, also one under a cluster's prefix such as /gpfs.
_HOME = re.compile(
    r"(?<![\w/.~-])(?:(?:/[\w.-]+){0,8}?/(?:home|Users)/[^/\s]+|/root(?=/))"
    r"|\b[A-Za-z]:\\Users\\[^\\]+"
)
_USER_IN_A_PATH = re.compile(r"(/(?:home|Users)/)[^/\s]+")
_COMMON_WORDS = {"root", "user", "runner", "admin", "localhost", "tensorflow", "gpu", "node"}


def scrub(text: str) -> str:
    """Hide URL credentials, the values of secret variables, and `TOKEN=value` pairs."""
    for name, value in os.environ.items():
        if len(value) >= _SHORTEST_SECRET and _SECRET_NAME.search(name):
            for spelling in _spellings(value):
                text = text.replace(spelling, _HIDDEN)
    text = _hide_named_secrets(text)
    text = _URL_CREDENTIAL.sub(_HIDDEN + "@", text)
    # Undecodable bytes in arguments arrive as lone surrogates, which JSON cannot hold.
    return text.encode(errors="replace").decode()


def _spellings(secret: str) -> list[str]:
    """The secret as it is, and as Python or JSON print it between either kind of quotes."""
    return [secret, repr(secret)[1:-1], repr(secret + "'\"")[1:-4], json.dumps(secret)[1:-1]]


def scrub_command(words: Sequence[str]) -> tuple[str, ...]:
    """Scrub each word, and hide the one after an option such as --api-key."""
    return tuple(
        _HIDDEN if re.fullmatch("-[^=]*", before) and _SECRET_NAME.search(before) else scrub(word)
        for before, word in itertools.pairwise(["", *words])
    )


def _hide_named_secrets(text: str) -> str:
    kept = []
    position = 0
    for naming in _NAMING.finditer(text):
        if naming.start() >= position and _SECRET_NAME.search(naming[1]):
            kept += [text[position : naming.end()], _HIDDEN]
            value = _VALUE.match(text, naming.end())
            position = value.end() if value else naming.end()
    return "".join(kept) + text[position:]


def without_names(text: str, via: str | None) -> str:
    """Hide users and hosts: in home folders, this machine's own, and those in `via`."""
    text = _USER_IN_A_PATH.sub(rf"\g<1>{_HIDDEN}", _HOME.sub("~", text))
    remote = re.findall(r"\b(?:ssh|-w|--nodelist|--host)[ =](?:-\S+ )*([\w.@-]+)", via or "")
    own = [os.environ.get(name, "") for name in ("USER", "USERNAME", "LOGNAME")] + [platform.node()]
    names = {
        part for name in (*own, *remote) for part in (*name.split("@"), name.partition(".")[0])
    }
    for name in sorted(names - _COMMON_WORDS, key=len, reverse=True):
        if len(name) > 1:
            text = re.sub(rf"(?<![\w-]){re.escape(name)}(?![\w-])", _HIDDEN, text)
    return text


# Compiled on first use, since only a log needs them.
_SECRET_WORD = r"(?:token|secret|passw(?:or)?d|passphrase|credentials?|(?:api|access)[_-]?key)"
_IN_LOGS = (
    r"(?i)(\b(?:bearer\s+|authorization['\"]?\s*[:=]\s*['\"]?(?:basic\s+|token\s+|bearer\s+)?))[^\s'\"]+",
    rf"(?i)({_SECRET_WORD}['\"]?(?::\s*|\s+=\s+)b?['\"]?)[^\s'\"]{{{_SHORTEST_SECRET},}}",
    rf"(?i)(--[\w-]{{0,40}}{_SECRET_WORD}['\",]*\s+['\"]?)[^\s'\"]+",
    r"(?i)([?&](?:[\w-]{0,20}signature|sig)=)[^\s&'\"]+",
    r"()\b(?:hf_|gh[pousr]_|github_pat_|glpat-|sk-|xox[abps]-|pypi-|ya29\.|eyJ|AIza)[\w.-]{16,}",
    r"()\bA[KS]IA[A-Z0-9]{16}\b",
    r"()\*\*\*[\w/+=-]+",  # The rest of one, from the next line.
)


def scrub_log(text: str) -> str:
    """A program may print anything: also hide headers, options and tokens of well-known forms."""
    text = scrub(text)
    for pattern in _IN_LOGS:
        text = re.sub(pattern, rf"\g<1>{_HIDDEN}", text)
    return text
