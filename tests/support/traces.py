"""Traces of `watch` with made-up readings."""

from tests.support.judging import verdict_on
from tfdoctor.model.trace import Moment, Trace


def trace_of(*spots, cpus=16, status=0, tensorflow="2.22.0", gpu=(False, False), **readings):
    """`gpu` is whether TensorFlow lists one, and whether it uses it. `readings` are a Moment's."""
    seconds = sum(spot.seconds for spot in spots)
    usual = {"cores": 1, "processes": 1, "threads": 40, "memory_mib": 900, "available_mib": 30000}
    shares = {spot.activity: spot.seconds / seconds for spot in spots}
    moment = Moment(seconds / 20, activities=shares, **{**usual, "runnable": 1, **readings})
    return Trace(
        command=("python", "<b>.py"),
        seconds=seconds,
        exit_status=status,
        tensorflow=tensorflow,
        cpus=cpus,
        memory_mib=32000,
        lists_gpu=gpu[0],
        uses_gpu=gpu[1],
        timeline=(moment,) * 20,
        spots=spots,
    )


def judged(*spots, **details):
    return verdict_on(trace_of(*spots, **details))
