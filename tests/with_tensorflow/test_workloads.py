"""The parts of the workloads that need NumPy, which comes with TensorFlow."""

import numpy
import pytest

from tfdoctor.in_target.worker.workloads import mcmc


@pytest.mark.parametrize("correlation", [0.0, 0.5, 0.9])
def test_the_effective_share_of_a_chain_whose_correlation_is_known(correlation):
    chain = numpy.random.RandomState(0).standard_normal((4000, 8, 1))
    for draw in range(1, len(chain)):
        chain[draw] += correlation * chain[draw - 1]
    expected = (1 - correlation) / (1 + correlation)
    assert mcmc.effective_share(chain) == pytest.approx(expected, rel=0.15)
