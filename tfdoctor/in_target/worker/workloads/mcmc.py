"""Hamiltonian Monte Carlo and NUTS, in draws, on an A/B test or a linear regression.

The variant "plain TensorFlow" needs no TensorFlow Probability, and has no NUTS.
"""

from __future__ import annotations

import importlib
from typing import Any, Callable, NamedTuple

from . import Case, InMode, Workload

_TRUE_RATES = (0.05, 0.04)
_FEATURES = 8
_PRIOR_SCALE = 3.0
_LEAPFROG_STEPS = 3
_TREE_DEPTH = 4
# Enough to hide the cost of the call itself. Equal lengths would take minutes in eager mode.
_DRAWS_PER_CALL = {
    "hmc": {"eager": 4, "graph": 200, "xla": 2000},
    "nuts": {"eager": 2, "graph": 50, "xla": 500},
}
_MOST_TERMS_PER_CALL = 5_000_000  # Observations, chains and draws: keeps a large call short.
_FEWEST_DRAWS = 4
_MOST_DEVIATIONS = 5
_DRAWS_FOR_AN_ESTIMATE = 100


class _Model(NamedTuple):
    data: list[Any]
    log_likelihood: Callable[..., Any]  # Of a state for each chain, and the data.
    centre: Any  # The normal approximation to the posterior.
    deviation: Any


def prepare(tf: Any, case: Case, in_mode: InMode) -> Workload:
    numpy = importlib.import_module("numpy")
    tfp = None if case.variant else importlib.import_module("tensorflow_probability")
    sampler, _, name = case.workload.partition("-")
    model = (_regression if name else _ab_test)(tf, tfp, numpy, case.size)
    most = max(_FEWEST_DRAWS, _MOST_TERMS_PER_CALL // (case.size * case.chains))
    draws = min(_DRAWS_PER_CALL[sampler][case.mode], most)
    step = float(model.deviation.min() / 2)

    def sample(start: Any, seed: Any, *data: Any) -> Any:
        def log_prob(state: Any) -> Any:
            prior = tf.reduce_sum(_normal(tfp, state, 0.0, _PRIOR_SCALE), -1)
            return prior + model.log_likelihood(state, *data)

        if tfp is None:
            return _plain_hmc(tf, log_prob, start, seed, draws, step)
        if sampler == "nuts":
            kernel = tfp.mcmc.NoUTurnSampler(log_prob, step, max_tree_depth=_TREE_DEPTH)
        else:
            kernel = tfp.mcmc.HamiltonianMonteCarlo(log_prob, step, _LEAPFROG_STEPS)
        return tfp.mcmc.sample_chain(draws, start, kernel=kernel, trace_fn=None, seed=seed)

    def complaint(chain: Any) -> str | None:
        distance = (abs(chain.mean(axis=(0, 1)) - model.centre) / model.deviation).max()
        if not distance <= _MOST_DEVIATIONS:
            return f"the chain's mean is {distance:.1f} standard deviations from the posterior's"
        return "the chain never moved" if (chain == start).all() else None

    start = numpy.tile(model.centre, (case.chains, 1)).astype(case.dtype)
    data = [tf.identity(array.astype(case.dtype)) for array in model.data]
    arguments = (tf.identity(start), tf.constant([1, 2]), *data)
    run = in_mode(sample)
    return Workload(lambda: run(*arguments), draws * case.chains, complaint, effective_share)


def _normal(tfp: Any, value: Any, mean: Any, scale: float) -> Any:
    if tfp is None:
        return -0.5 * ((value - mean) / scale) ** 2
    return tfp.distributions.Normal(mean, scale).log_prob(value)


def _ab_test(tf: Any, tfp: Any, numpy: Any, size: int) -> _Model:
    """The log-odds of conversion in two groups of equal size."""
    converted = numpy.random.RandomState(0).rand(size // 2, 2) < _TRUE_RATES
    rate = converted.mean(axis=0)

    def log_likelihood(state: Any, observed: Any) -> Any:
        logits = state[:, tf.newaxis]
        if tfp is None:
            return tf.reduce_sum(observed * logits - tf.nn.softplus(logits), (1, 2))
        return tf.reduce_sum(tfp.distributions.Bernoulli(logits=logits).log_prob(observed), (1, 2))

    deviation = (len(converted) * rate * (1 - rate)) ** -0.5
    return _Model([converted], log_likelihood, numpy.log(rate / (1 - rate)), deviation)


def _regression(tf: Any, tfp: Any, numpy: Any, size: int) -> _Model:
    random = numpy.random.RandomState(0)
    features = random.standard_normal((_FEATURES, size))
    # Small weights, so that TensorFloat-32's rounding does not move the posterior.
    outcomes = 0.01 * features.sum(axis=0) + random.standard_normal(size)
    precision = numpy.einsum("in,jn->ij", features, features)
    centre = numpy.linalg.solve(precision, numpy.einsum("in,n->i", features, outcomes))

    def log_likelihood(state: Any, inputs: Any, observed: Any) -> Any:
        return tf.reduce_sum(_normal(tfp, observed, tf.matmul(state, inputs), 1.0), 1)

    return _Model([features, outcomes], log_likelihood, centre, precision.diagonal() ** -0.5)


def _plain_hmc(
    tf: Any, log_prob: Callable[[Any], Any], start: Any, seed: Any, draws: int, step: float
) -> Any:
    momenta = tf.random.stateless_normal((draws, *start.shape), seed)
    luck = tf.math.log(tf.random.stateless_uniform((draws, start.shape[0]), seed + 1))

    def value_and_slope(state: Any) -> tuple[Any, Any]:
        with tf.GradientTape() as tape:
            tape.watch(state)
            value = log_prob(state)
        return value, tape.gradient(value, state)

    def draw(current: Any, randomness: Any) -> Any:
        momentum, threshold = randomness
        value, slope = value_and_slope(current)
        before = value - tf.reduce_sum(momentum**2, -1) / 2
        state = current
        for _ in range(_LEAPFROG_STEPS):
            momentum += step / 2 * slope
            state += step * momentum
            value, slope = value_and_slope(state)
            momentum += step / 2 * slope
        is_accepted = threshold < value - tf.reduce_sum(momentum**2, -1) / 2 - before
        return tf.where(is_accepted[:, tf.newaxis], state, current)

    return tf.scan(draw, (momenta, luck), start)


def effective_share(chain: Any) -> float | None:
    """Of the worst parameter, by Geyer's initial positive sequence, and at most 1."""
    numpy = importlib.import_module("numpy")
    draws = len(chain)
    if draws < _DRAWS_FOR_AN_ESTIMATE:
        return None
    centred = chain.astype("float64") - chain.mean(axis=(0, 1), dtype="float64")
    power = abs(numpy.fft.rfft(centred, 2 * draws, axis=0)) ** 2
    covariance = numpy.fft.irfft(power, axis=0)[: draws // 2 * 2].mean(axis=1)
    pairs = (covariance[::2] + covariance[1::2]) / covariance[0]
    time = 2 * (pairs * numpy.cumprod(pairs > 0, axis=0)).sum(axis=0) - 1
    return float(1 / max(1.0, time.max()))
