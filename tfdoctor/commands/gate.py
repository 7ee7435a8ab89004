"""Makes a gate from a policy file and the options beside it."""

import os
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from tfdoctor.base.errors import BadInput
from tfdoctor.base.privacy import scrub
from tfdoctor.commands.named_policy import named_policy
from tfdoctor.diagnose import check
from tfdoctor.diagnose.policy.gate import Gate
from tfdoctor.diagnose.registry import rule_ids
from tfdoctor.model.findings import ONLY_BINDING, Finding, fails
from tfdoctor.model.policy import Policy, nearest, parse_requirement
from tfdoctor.model.users_model import ModelSpec, file_and_function


@dataclass(frozen=True)
class GateOptions:
    gate: Gate = field(default_factory=Gate)
    fail_on: str = "error"
    files: Sequence[Path] = ()

    def exit_code(self, findings: Iterable[Finding]) -> int:
        return int(fails(findings, self.fail_on))

    def model_to_time(self) -> ModelSpec | None:
        """The one that the policy's floors name."""
        floor = next((floor for floor in self.gate.policy.floors if floor.model), None)
        if floor is None or floor.model is None:
            return None
        file, function = file_and_function(floor.model)
        if function and self.gate.was_policy_found:
            raise BadInput(
                f"A floor in {self.gate.policy_file} would run {file}. To allow that, name the "
                "policy with --policy."
            )
        return ModelSpec(file, function, floor.batch_size)

    def require_a_rule_to_run(self, *also_running: str) -> None:
        """Or the gate could never fail. `also_running` has areas, such as "hardware"."""
        if (selected := self.gate.selected) is None:
            return
        areas = {*also_running, "policy"} if self.gate.has_requirements else set(also_running)
        own = {*(rule.id for rule in check.RULES.all()), *self.gate.policy.site_ids}
        if not any(rule in own or rule.partition(".")[0] in areas for rule in selected):
            raise BadInput(f"--select: `{selected[0]}` does not apply here, so no rule would run.")


def load_gate(
    policy: Path | None,
    require: Sequence[str],
    select: Sequence[str],
    ignore: Sequence[str],
    fail_on: str | None,
) -> GateOptions:
    loaded, file = _policy(policy)
    # A comma before an operator belongs to a version range.
    words = (word for text in require for word in re.split(r",(?!\s*[<>=!~])", text))
    gate = Gate(
        loaded,
        scrub(str(file)) if file else None,
        list(map(parse_requirement, words)),
        _rules_named("--select", select, loaded) if select else None,
        _rules_named("--ignore", ignore, loaded),
        was_policy_found=policy is None and file is not None,
    )
    of_policy = ONLY_BINDING if loaded.fail_on == "never" else loaded.fail_on
    return GateOptions(gate, fail_on or of_policy or "error", [file] if file else [])


def _rules_named(option: str, texts: Iterable[str], policy: Policy) -> list[str]:
    """An area, such as `gpu` or `gpu.*`, stands for all its rules."""
    chosen = []
    for word in (word for text in texts for word in text.lower().replace(",", " ").split() or [""]):
        known = [*rule_ids(), *policy.site_ids]
        found = [rule for rule in known if word.rstrip(".*") in (rule, rule.partition(".")[0])]
        if not found:
            areas = {rule.partition(".")[0] for rule in known}
            raise BadInput(f"{option}: there is no rule `{word}`.{nearest(word, [*known, *areas])}")
        chosen += found
    return chosen


def _policy(file: Path | None) -> tuple[Policy, Path | None]:
    if file is None and any(map(os.path.lexists, ("tfdoctor.toml", "pyproject.toml"))):
        from tfdoctor.collect.policy_file import find_policy

        file = find_policy()
    return named_policy(file)
