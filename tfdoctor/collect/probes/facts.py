"""Asks the worker for a fact that the report can do without."""

from typing import Any

from tfdoctor.collect.target.connection import JobFailed
from tfdoctor.collect.target.worker import Worker
from tfdoctor.model.facts import Unknown


def ask(worker: Worker, job: str, returns: Any, what: str, **arguments: object) -> Any:
    """The job's answer as a `returns`, or Unknown with the reason why there is none."""
    try:
        return worker.call(job, returns, what, worker.limits.probe, **arguments)
    except JobFailed as error:
        hint = " (--timeout allows more)" if error.failure.how == "timed-out" else ""
        return Unknown(f"reading {what} failed: {error.failure.message}{hint}")
