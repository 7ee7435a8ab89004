"""An epidemic in pure Python, in simulations of `size` steps. A variant uses threads."""

from __future__ import annotations

import random
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from . import Case, InMode, Workload

_THREADS = 4
_PER_CALL = 8
_PEOPLE = 1000.0


def prepare(tf: Any, case: Case, in_mode: InMode) -> Workload:
    map_over = ThreadPoolExecutor(_THREADS).map if case.variant else map

    def complaint(totals: list[float]) -> str | None:
        return None if all(abs(total - _PEOPLE) < 1e-6 for total in totals) else "people were lost"

    def call() -> list[float]:
        return list(map_over(_simulate, range(_PER_CALL), [case.size] * _PER_CALL))

    return Workload(call, _PER_CALL, complaint)


def _simulate(seed: int, steps: int) -> float:
    draw = random.Random(seed).random
    well, ill, recovered = _PEOPLE - 10, 10.0, 0.0
    for _ in range(steps):
        infections, recoveries = 0.01 * draw() * well * ill / _PEOPLE, 0.002 * draw() * ill
        well, ill, recovered = (
            well - infections,
            ill + infections - recoveries,
            recovered + recoveries,
        )
    return well + ill + recovered
