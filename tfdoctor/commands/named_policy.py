"""The policy that an option or the site's variable names."""

import os
from pathlib import Path

from tfdoctor.diagnose.registry import rule_ids
from tfdoctor.model.policy import Policy

_SITES_POLICY = "TFDOCTOR_POLICY"


def named_policy(file: Path | None) -> tuple[Policy, Path | None]:
    """That file's, or else the site's."""
    file = file or (Path(name) if (name := os.environ.get(_SITES_POLICY)) else None)
    if file is None:
        return Policy(), None
    from tfdoctor.collect.policy_file import load_policy  # Most checks need no TOML.

    return load_policy(file, rule_ids()), file
