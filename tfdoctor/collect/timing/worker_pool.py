"""The worker processes of a run: one for each setting that TensorFlow fixes as it starts."""

import contextlib
from collections.abc import Iterable
from typing import NamedTuple

from tfdoctor.base.threads import side_by_side
from tfdoctor.collect.probes.live import LiveTensorFlow
from tfdoctor.collect.target.connection import JobFailed
from tfdoctor.collect.target.worker import Worker
from tfdoctor.knowledge.variables import variables_for
from tfdoctor.knowledge.workloads import WORKLOADS
from tfdoctor.model.measurements import Case, Setting
from tfdoctor.model.threads import ACCELERATE, BLAS_POOLS


class Post(NamedTuple):
    setting: Setting | None  # None: it needs no TensorFlow.
    number: int


def posts_of(case: Case) -> list[Post]:
    is_bare = WORKLOADS[case.workload].kind == "python" and case.processes > 1
    return [Post(None if is_bare else case.setting, number) for number in range(case.processes)]


class WorkerPool:
    def __init__(self, tensorflow: LiveTensorFlow, room: int) -> None:
        """`room` is how many more TensorFlows fit in memory."""
        self.room = room
        self._first = tensorflow
        self._others: dict[Post, LiveTensorFlow] = {}  # The one used last comes last.

    def worker(self, post: Post) -> Worker:
        """Running, with TensorFlow imported if the post needs it."""
        member = self._member(post)
        if post.setting is not None:
            member.revive()
        member.worker.start()
        return member.worker

    def start(self, posts: Iterable[Post]) -> None:
        """Imports side by side, which saves time. A failure shows when the post is used."""

        def revive(post: Post) -> None:
            with contextlib.suppress(JobFailed):
                self.worker(post)

        wanted = list(dict.fromkeys(posts))
        wanted = wanted if all(post.setting is None for post in wanted) else wanted[: self.room]
        for post in wanted:
            self._member(post)
        side_by_side(revive, wanted)

    def dismiss(self, posts: Iterable[Post]) -> None:
        for post in posts:
            if member := self._others.pop(post, None):
                member.worker.close()

    def _member(self, post: Post) -> LiveTensorFlow:
        if post == Post(Setting(), 0):
            return self._first
        member = self._others.pop(post, None)
        if member is None:
            heavy = [one for one in self._others if one.setting is not None]
            if post.setting is not None:
                self.dismiss(heavy[: max(0, len(heavy) + 1 - self.room)])
            member = LiveTensorFlow(self._first.worker.sibling(), _environment(post.setting))
        self._others[post] = member
        return member


def _environment(setting: Setting | None) -> dict[str, str]:
    """These runs are about the CPU, and NumPy's BLAS must have the same threads."""
    variables = {"CUDA_VISIBLE_DEVICES": "-1", **variables_for(setting or Setting())}
    if setting and setting.intra_op:
        variables |= dict.fromkeys((*BLAS_POOLS, ACCELERATE), str(setting.intra_op))
    return variables
