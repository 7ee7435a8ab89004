"""A log-probability, sampled by TensorFlow Probability's HMC and NUTS."""

from __future__ import annotations

import functools
import importlib
import time
from typing import Any, Callable

from . import HMC, NUTS, Prepared, Spec, Subject, Unusable, in_mode, some_numbers

_LEAPFROG_STEPS, _TREE_DEPTH = 10, 6
_MOST_HALVINGS = 30
_MOST_ENERGY_ERROR = 0.5


class LogProbability(Subject):
    kind = "log-probability"
    tasks = (HMC, NUTS)
    unit = "draws/s"
    has_examples = True
    mode = "eager"  # As `sample_chain` runs unless it is compiled.

    def __init__(self, tf: Any, spec: Spec, log_prob: Callable[..., Any], state: Any) -> None:
        try:
            self._tfp = importlib.import_module("tensorflow_probability")
        except ImportError as error:
            raise Unusable("no-tfp", f"Importing it failed: {error}") from None
        self._tf, self._log_prob = tf, log_prob
        parts = state if isinstance(state, (list, tuple)) else [state]
        self._parts = [tf.convert_to_tensor(part) for part in parts]
        value = log_prob(*self._parts)
        if value.shape.rank > 1 or not tf.reduce_all(tf.math.is_finite(value)):
            raise Unusable("not-a-model", "At its first state, it gives no finite log-probability.")
        self._has_chains = value.shape.rank == 1
        if self._has_chains:
            self._parts = [part[0] for part in self._parts]
        self.size = spec.batch_size or (int(value.shape[0]) if self._has_chains else 1)
        self.inputs = tuple(f"{part.dtype.name}{part.shape.as_list()}" for part in self._parts)
        self._step_size = self._stable_step_size()
        self._totals: dict[tuple[str, int], tuple[int, int]] = {}  # Draws, and leapfrog steps.
        self.notes = (
            f"It was sampled with a step size of {self._step_size:.3g}, and {_LEAPFROG_STEPS} "
            f"leapfrog steps or a tree depth of up to {_TREE_DEPTH}.",
        )

    def prepare(self, task: str, mode: str, size: int) -> Prepared:
        tf, first_state = self._tf, self._state(size)
        try:
            is_one_for_each = size == 1 or self._log_prob(*first_state).shape == [size]
        except (ValueError, tf.errors.InvalidArgumentError):
            is_one_for_each = False
        if not is_one_for_each:
            raise Unusable("inputs", "its log-probability does not give one value for each chain")
        mcmc = self._tfp.mcmc
        if task == HMC:
            kernel = mcmc.HamiltonianMonteCarlo(self._log_prob, self._step_size, _LEAPFROG_STEPS)
        else:
            kernel = mcmc.NoUTurnSampler(self._log_prob, self._step_size, _TREE_DEPTH)
        sample = in_mode(tf, mode, functools.partial(self._sample, kernel))
        state, calls_so_far = first_state, 0
        # Compiled, a sample has so many draws that their lengths average out.
        fixed = self._fixed_cost_of_a_draw(state) if (task, mode) == (NUTS, "eager") else 0

        def run(draws: int) -> float:
            nonlocal state, calls_so_far
            calls_so_far += 1
            # A chain starts only once, and an eager sample is too short to hide that cost.
            results = kernel.bootstrap_results(state) if mode == "eager" else None
            start = time.perf_counter()
            state, steps, _ = sample(state, results, tf.constant(draws), tf.constant(calls_so_far))
            steps = int(steps)
            seconds = time.perf_counter() - start
            usual = self._usual_steps((task, size), draws, steps)
            return seconds * (usual + fixed) / (steps / draws + fixed)

        def numbers() -> list[float]:
            """The value and the gradient: the draws themselves differ with the mode."""
            *_, start = sample(first_state, None, tf.constant(1), tf.constant(0))
            has_chains = size > 1 or self._has_chains
            return some_numbers(
                tf, [own[0] if has_chains else own for own in tf.nest.flatten(start)]
            )

        return Prepared(run, numbers, size)

    def _usual_steps(self, sampler: tuple[str, int], draws: int, steps: int) -> float:
        """For one draw, over all so far in any mode. One of NUTS's may take 1 or 63."""
        draws_before, steps_before = self._totals.get(sampler, (0, 0))
        self._totals[sampler] = draws_before + draws, steps_before + steps
        return (steps_before + steps) / (draws_before + draws)

    def _fixed_cost_of_a_draw(self, state: list[Any]) -> float:
        """In leapfrog steps, from draws of 1 and of 7. With such tiny steps, none ends early."""
        seconds: dict[int, list[float]] = {1: [], 3: []}
        for depth in [*seconds] * 3:
            kernel = self._tfp.mcmc.NoUTurnSampler(self._log_prob, self._step_size / 1000, depth)
            results = kernel.bootstrap_results(state)
            start = time.perf_counter()
            kernel.one_step(state, results, seed=(0, 0))
            seconds[depth].append(time.perf_counter() - start)
        of_one, of_seven = map(min, seconds.values())
        return max(0.0, 6 * of_one / max(of_seven - of_one, of_one / 4) - 1)

    def _sample(self, kernel: Any, state: list[Any], results: Any, draws: Any, seed: Any) -> Any:
        """Gives the last draw, the leapfrog steps, and the first log-probability and gradient.

        No other draw is kept, so that one compiled function serves for any number.
        """
        tf = self._tf
        if results is None:
            results = kernel.bootstrap_results(state)
        start = getattr(results, "accepted_results", results)

        def draw(done: Any, steps: Any, state: list[Any], results: Any) -> Any:
            state, results = kernel.one_step(state, results, seed=tf.stack([seed, done]))
            # Chains run in step, so all wait for the longest trajectory.
            taken = tf.reduce_max(getattr(results, "leapfrogs_taken", _LEAPFROG_STEPS))
            return done + 1, steps + tf.maximum(taken, 1), state, results

        first = (tf.constant(0), tf.constant(0), state, results)
        _, steps, state, _ = tf.while_loop(lambda done, *_: done < draws, draw, first)
        return state, steps, (start.target_log_prob, start.grads_target_log_prob)

    def _state(self, chains: int) -> list[Any]:
        if chains == 1 and not self._has_chains:
            return self._parts
        return [self._tf.repeat(part[None], chains, 0) for part in self._parts]

    def _stable_step_size(self) -> float:
        state, size = self._state(1), 1.0
        for _ in range(_MOST_HALVINGS):
            kernel = self._tfp.mcmc.HamiltonianMonteCarlo(self._log_prob, size, _LEAPFROG_STEPS)
            _, results = kernel.one_step(state, kernel.bootstrap_results(state), seed=(0, 0))
            size /= 2  # Once more than this trajectory needs, since others will be steeper.
            if abs(results.log_accept_ratio.numpy()).max() < _MOST_ENERGY_ERROR:
                break
        return size
