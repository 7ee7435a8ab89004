"""The search of `bench` for threads, on hundreds of simulated machines."""

import itertools
import math
import random

import pytest

from tests.support.machines import with_cpus
from tests.support.snapshots import HEALTHY
from tfdoctor.collect.timing.search import Search, thread_axes


def surface(cpus, generator):
    """Amdahl's law, a cost for each thread, a step at the sockets, and a gain from overlap."""
    serial, overhead = 10 ** generator.uniform(-2.7, -0.3), 10 ** generator.uniform(-4.5, -1.5)
    overlap, crossing = generator.uniform(0, 0.4), generator.uniform(1, 1.3)

    def speed(intra, inter):
        useful = min(intra, cpus / 2) + 0.2 * max(0, intra - cpus / 2)
        time = (serial + (1 - serial) / useful + overhead * intra) * crossing ** (intra > cpus / 4)
        crowding = 1 + 0.05 * math.log2(inter) + 0.1 * max(0.0, math.log2(intra * inter / cpus))
        return 1 / (time * (1 - overlap + overlap / min(inter, 4)) * crowding)

    return speed


@pytest.mark.parametrize("cpus", [16, 192])
def test_the_search_ends_within_5_percent_of_the_best_on_noisy_surfaces(cpus):
    axes = thread_axes(with_cpus(HEALTHY, cpus, cpus // 2))
    shares, starts = [], []
    for seed in range(200):
        generator = random.Random(seed)
        speed, started = surface(cpus, generator), set()

        def sample(point, generator=generator, speed=speed, started=started):
            started.add(point)
            is_disturbed = generator.random() < 0.05
            return speed(*point) * generator.lognormvariate(0, 0.05) * (0.6 if is_disturbed else 1)

        found = Search(axes, sample, fewest_samples=6, most_samples=12).best_from((cpus, cpus))
        grid = itertools.product(range(1, cpus + 1), (*range(1, 17), cpus))
        shares.append(speed(*found) / max(itertools.starmap(speed, grid)))
        starts.append(len(started))
    assert sum(share >= 0.95 for share in shares) >= 196
    assert min(shares) >= 0.9
    assert max(starts) <= 30
