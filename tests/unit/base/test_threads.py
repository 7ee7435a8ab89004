"""Running things side by side."""

import threading

import pytest

from tfdoctor.base.threads import as_they_finish, in_background, side_by_side

PATIENCE_SECONDS = 60


def test_ctrl_c_need_not_wait_for_a_thread():
    assert in_background(lambda _: threading.current_thread().daemon, None).result()


def test_items_run_together_and_answer_in_their_order():
    everyone = threading.Barrier(3, timeout=PATIENCE_SECONDS)

    def double(number):
        everyone.wait()
        return 2 * number

    assert side_by_side(double, [1, 2, 3]) == [2, 4, 6]
    assert side_by_side(double, []) == []


def test_a_failure_is_raised_once_the_others_have_ended():
    ended = []

    def work(seconds):
        if not seconds:
            raise KeyError("first")
        threading.Event().wait(seconds)
        ended.append(seconds)

    with pytest.raises(KeyError, match="first"):
        side_by_side(work, [0, 0.05])
    assert ended == [0.05]


def test_a_slow_item_holds_up_no_other():
    may_end = threading.Event()

    def work(name):
        assert name != "slow" or may_end.wait(PATIENCE_SECONDS)
        return name

    results = as_they_finish(work, ["slow", "a", "b"], at_once=2)
    assert [next(results), next(results)] == ["a", "b"]
    may_end.set()
    assert list(results) == ["slow"]


def test_nothing_starts_before_it_is_asked_for_or_after_it_is_closed():
    threads = {}
    may_end = threading.Event()

    def work(number):
        threads[number] = threading.current_thread()
        return number == 0 or may_end.wait(PATIENCE_SECONDS)

    results = as_they_finish(work, range(9), at_once=1)
    assert not threads
    next(results)
    results.close()
    may_end.set()
    threads[0].join(PATIENCE_SECONDS)
    assert set(threads) <= {0, 1}


def test_a_failure_reaches_the_reader():
    with pytest.raises(IndexError):
        list(as_they_finish([].pop, [0], at_once=1))
