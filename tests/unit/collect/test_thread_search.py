"""The search of `bench` for threads."""

from tfdoctor.collect.timing.search import Search


def test_a_setting_that_fails_is_dropped():
    search = Search([[1, 2, 4, 8]], lambda point: None if point == (8,) else point[0], 1, 3)
    assert search.best_from((1,)) == (4,)
