"""The timeline of a long run."""

import pytest

from tfdoctor.collect.watch.recording import BoundedTimeline
from tfdoctor.model.trace import Moment


def test_a_long_timeline_stays_short_and_keeps_its_totals_and_its_peak():
    timeline = BoundedTimeline()
    for tick in range(10_001):
        timeline.add(Moment(0.5, tick % 2 * 2, 1, 9, 5000 if tick == 77 else 10, 100))
    assert 200 <= len(timeline.moments) <= 400
    assert sum(moment.seconds for moment in timeline.moments) == 5000.5
    assert sum(moment.seconds * moment.cores for moment in timeline.moments) == pytest.approx(
        5000, rel=0.01
    )
    assert max(moment.memory_mib for moment in timeline.moments) == 5000
