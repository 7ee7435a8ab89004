"""The log of the commands that tfdoctor starts, which -v shows."""

import logging
import sys
from collections.abc import Sequence

from tfdoctor.base.privacy import scrub_command
from tfdoctor.base.shell import Shell

COMMAND_LOG = logging.getLogger(__name__)


def log_command(command: Sequence[str]) -> None:
    """Call it before every start of a process."""
    if COMMAND_LOG.isEnabledFor(logging.DEBUG):
        words = scrub_command(command)
        COMMAND_LOG.debug("running %s", Shell.of(sys.platform == "win32").command(words))
