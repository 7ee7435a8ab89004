"""Keeps secrets out of every output, which people paste into public bug trackers."""

import functools
import itertools
import json
import os
import re
from collections.abc import Sequence

HIDDEN = "***"
# A shorter value ("1", "true") is a switch, and hiding it would maim unrelated text.
_SHORTEST_SECRET = 6

_SECRET_WORD = re.compile(r"\w*(?:token|secret|passw(?:or)?d|passphrase|credentials?|apikey)\d*")
_KINDS_OF_KEY = {"api", "access", "secret", "private", "license", "account", "auth", "wandb"}
# A language model's tokens are no secret, and neither is the place where one is kept.
_KINDS_OF_TEXT_TOKEN = {
    *("pad", "eos", "bos", "unk", "oov", "mask", "cls", "sep", "start", "end", "stop", "special"),
    *("max", "min", "num", "per", "next", "first", "last", "unexpected", "invalid"),
}
_ABOUT_A_SECRET = {
    *("file", "path", "dir", "name", "type", "ids", "len", "length", "size", "limit", "count"),
    *("budget", "dropout", "dim", "level", "pattern", "classification", "embedding"),
}

_PASSWORD_OPTIONS = {"sshpass": ("-p",), "curl": ("-u", "--user")}

# Up to the value, in `NAME=value`, `--name value`, `name: value` or `"name": "value"`.
_NAMING = re.compile(r"""(?<![\w-])(?P<name>[\w-]+)(?P<link>=|['"]?(?::\s*|\s+=\s+)|['",]*\s+)""")
_VALUE = re.compile(r"""(?P<quote>b?['"])?(?:(?<=')[^'\n]*(?=')|(?<=")[^"\n]*(?=")|[^\s'"]*)""")
# In each, the group is what stands before the secret.
_KNOWN_FORMS = (
    r"(://)[^/\s]{1,2000}(?=@)",
    r"(?i)(\b(?:bearer\s+|authorization['\"]?\s*[:=]\s*['\"]?(?:basic\s+|token\s+|bearer\s+)?))[^\s'\"]+",
    r"(?i)([?&](?:[\w-]{0,20}signature|sig)=)[^\s&'\"]+",
    r"(\bsshpass -p ?|\bcurl\b[^\n]{0,200}? (?:-u|--user) [^\s:]+:)[^\s'\"]+",
    r"()\b(?:hf_|gh[pousr]_)[A-Za-z0-9]{16,}",
    r"()\b(?:github_pat_|glpat-|sk-|xox[abps]-|pypi-|ya29\.|eyJ|AIza)(?=[\w.-]*[A-Z])[\w.-]{16,}",
    r"()\bA[KS]IA[A-Z0-9]{16}\b",
    r"((?<!\*))\*\*\*[\w/+=-]+",  # The rest of one, from the next line.
)


def scrub(text: str) -> str:
    """Hide the values of secret variables, what is named as a secret, and tokens of known forms."""
    for name, value in os.environ.items():
        if len(value) >= _SHORTEST_SECRET and _names_a_secret(name, value):
            for spelling in _spellings(value):
                text = text.replace(spelling, HIDDEN)
    text = _hide_named_secrets(text)
    for pattern in _KNOWN_FORMS:
        text = re.sub(pattern, rf"\g<1>{HIDDEN}", text)
    # Undecodable bytes in arguments arrive as lone surrogates, which JSON cannot hold.
    return text.encode(errors="replace").decode()


def scrub_command(words: Sequence[str]) -> tuple[str, ...]:
    """Scrub each word, and hide the one after an option such as --api-key."""
    shown = []
    program = ""  # The last of those with short options for a password.
    for before, word in itertools.pairwise(["", *words]):
        is_secret = _is_option_with_a_secret(before, word) or before.lower() == "bearer"
        if before in _PASSWORD_OPTIONS.get(program, ()):
            is_secret, program = True, ""
        elif os.path.basename(word) in _PASSWORD_OPTIONS:
            program = os.path.basename(word)
        shown.append(HIDDEN if is_secret else scrub(word))
    return tuple(shown)


def _is_option_with_a_secret(option: str, value: str) -> bool:
    is_option = re.fullmatch(r"-[\w-]+", option) is not None
    return is_option and not value.startswith("--") and _names_a_secret(option, value)


def _names_a_secret(name: str, value: str) -> bool:
    words = _words_of(name)
    if not words or words[-1] in _ABOUT_A_SECRET:
        return False
    for before, word in itertools.pairwise(["", *words]):
        if _SECRET_WORD.fullmatch(word) and before not in _KINDS_OF_TEXT_TOKEN:
            return True
        if word == "key" and before in _KINDS_OF_KEY:
            return True
    # `--sort-key loss` is none, but OPENAI_KEY is, and so is a long jumble under any such name.
    is_a_jumble = re.fullmatch(r"(?=.*\d)(?=.*[A-Za-z])[A-Za-z0-9+/=-]{16,}", value) is not None
    return words[-1] in ("key", "auth") and (name.isupper() or is_a_jumble)


@functools.lru_cache(maxsize=1024)
def _words_of(name: str) -> list[str]:
    """None, for speed, unless it may name a secret."""
    if re.search("token|secret|pass|credential|key|auth", name, re.IGNORECASE) is None:
        return []
    return re.findall(r"[a-z0-9]+", re.sub(r"(?<=[a-z])(?=[A-Z])", "_", name).lower())


def _spellings(secret: str) -> list[str]:
    """The secret as it is, and as Python or JSON print it between either kind of quotes."""
    return [secret, repr(secret)[1:-1], repr(secret + "'\"")[1:-4], json.dumps(secret)[1:-1]]


def _hide_named_secrets(text: str) -> str:
    kept = []
    position = 0
    for naming in _NAMING.finditer(text):
        if not _words_of(naming["name"]):
            continue
        value = _VALUE.match(text, naming.end())
        assert value is not None  # It may be empty.
        quote = value["quote"] or ""
        if naming.start() >= position and _is_secret(naming, value[0].removeprefix(quote), quote):
            kept += [text[position : naming.end()], quote, HIDDEN]
            position = value.end()
    return "".join(kept) + text[position:]


def _is_secret(naming: re.Match[str], value: str, quote: str) -> bool:
    name, link = naming["name"], naming["link"].strip("'\", \t\r\n")
    if not value:
        return False
    if not link:
        return _is_option_with_a_secret(name, value)
    # In a sentence, a short word after a colon is just the next word.
    is_plain = naming["link"] == "=" or quote or len(value) >= _SHORTEST_SECRET
    return bool(is_plain) and _names_a_secret(name, value)
