"""Which warnings say that a program runs, but not as it is written."""

import re

from packaging.specifiers import SpecifierSet

_ABOUT_AN_ARGUMENT = re.compile(
    r"(?i)\b(?:arguments?|parameters?|keywords?|kwargs?|options?)\b|`\w+`"
)
_NOT_HEEDED = re.compile(
    r"(?i)\b(?:is|are|be|being|was|were) (?:ignored|overridden|discarded)\b|\bignoring\b"
    r"|\b(?:has|have) no effect|\bnot be used\b|\bno longer (?:used|has)|\bfalling back to\b"
)
# Keras 2.11 to 2.15 say only this, and then train at the default rate. Earlier releases word it
# otherwise, and use the rate. Source: optimizers/optimizer.py, `_process_kwargs`, in those wheels.
_RATE_DROPPED = re.compile(r"`lr` is deprecated.*use the legacy optimizer")
# These say how something is computed or stored, not what.
_ONLY_MECHANICS = re.compile(
    r"(?i)cuda|cudnn|\bgpu\b|jit_compile|autograph|exception ignored"
    r"|in (?:a|the) future|metadata|shuffle"
)


def is_a_reinterpretation(line: str) -> bool:
    if _RATE_DROPPED.search(line):
        return True
    is_about_one = _ABOUT_AN_ARGUMENT.search(line) and _NOT_HEEDED.search(line)
    return bool(is_about_one) and "warn" in line.lower() and not _ONLY_MECHANICS.search(line)


def tensorflows_without(warning: str) -> SpecifierSet | None:
    """The releases that heed the argument, where those are known."""
    return SpecifierSet("<2.11") if _RATE_DROPPED.search(warning) else None
