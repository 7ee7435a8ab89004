"""--policy, --require, --select, --ignore and --fail-on."""

import functools
import os
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path

import click

from tfdoctor.base.errors import BadInput
from tfdoctor.base.privacy import scrub
from tfdoctor.cli.output_options import PATH
from tfdoctor.diagnose.policy.gate import Gate, rule_ids
from tfdoctor.model.findings import Finding, fails
from tfdoctor.model.policy import Policy, nearest, parse_requirement


@dataclass(frozen=True)
class GateOptions:
    gate: Gate
    fail_on: str
    files: list[Path]

    def exit_code(self, findings: Iterable[Finding]) -> int:
        return int(fails(findings, self.fail_on))


def _rules_named(option: str, texts: Iterable[str]) -> list[str]:
    """An area, such as `gpu` or `gpu.*`, stands for all its rules."""
    chosen = []
    for word in (word for text in texts for word in text.lower().replace(",", " ").split() or [""]):
        known = rule_ids()
        found = [one for one in known if word.rstrip(".*") in (one, one.partition(".")[0])]
        if not found:
            areas = {one.partition(".")[0] for one in known}
            raise BadInput(f"{option}: there is no rule `{word}`.{nearest(word, [*known, *areas])}")
        chosen += found
    return chosen


def _selected(texts: Iterable[str]) -> list[str]:
    """With only other commands' rules, the gate could never fail."""
    chosen = _rules_named("--select", texts)
    if set(chosen).isdisjoint(rule_ids("check", "cluster")):
        raise BadInput(f"--select: `{chosen[0]}` is another command's, so no rule would run.")
    return chosen


def _policy(file: Path | None) -> tuple[Policy, Path | None]:
    if file is None and not any(map(os.path.exists, ("tfdoctor.toml", "pyproject.toml"))):
        return Policy(), None
    from tfdoctor.collect.policy_file import find_policy, load_policy  # Most checks need no TOML.

    file = file or find_policy()
    return (load_policy(file, rule_ids()) if file else Policy()), file


def gate_options(command: Callable[..., object]) -> Callable[..., object]:
    """The command receives them together, as `gating`."""

    @click.option(
        "--policy",
        type=PATH,
        metavar="FILE",
        help="Requirements, floors, severities and waivers. Default: tfdoctor.toml, or "
        "[tool.tfdoctor] in pyproject.toml, in the current folder.",
    )
    @click.option(
        "--require",
        multiple=True,
        metavar="WHAT",
        help="Fail unless this is verified: gpu, gpus>=4, avx2, driver>=535, tensorflow==2.22.*",
    )
    @click.option("--select", multiple=True, metavar="IDS", help="Run only these rules or areas.")
    @click.option("--ignore", multiple=True, metavar="IDS", help="Leave out these rules or areas.")
    @click.option(
        "--fail-on",
        type=click.Choice(["error", "warning", "never"], case_sensitive=False),
        help="The least severe finding that gives exit code 1. Default: the policy's, or error.",
    )
    @functools.wraps(command)
    def with_gate(
        policy: Path | None,
        require: tuple[str, ...],
        select: tuple[str, ...],
        ignore: tuple[str, ...],
        fail_on: str | None,
        **others: object,
    ) -> object:
        loaded, file = _policy(policy)
        # A comma before an operator belongs to a version range.
        words = (word for text in require for word in re.split(r",(?!\s*[<>=!~])", text))
        gate = Gate(
            loaded,
            scrub(str(file)) if file else None,
            list(map(parse_requirement, words)),
            _selected(select) if select else None,
            _rules_named("--ignore", ignore),
        )
        gating = GateOptions(gate, fail_on or loaded.fail_on or "error", [file] if file else [])
        return command(gating=gating, **others)

    return with_gate
