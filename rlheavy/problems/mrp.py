"""Markov reward processes that know their exact answers."""

from __future__ import annotations

import copy
import math
from collections.abc import Iterator
from functools import cached_property, partial

import numpy as np
from numpy.typing import ArrayLike

from .._base import Array, RowSampler, Seed, check, fork, generator, read_only
from .._base.arrays import norm
from ..data.columns import by_name, column_names, line_up, square
from ..data.samples import Samples
from ..data.transitions import Block, block_steps
from ..stats.noise import Laws, NoiseTable
from .chains import discounted_values, stationary
from .process import Process

_MOST_SQUARINGS = 40


class MRP(Process):
    """A Markov chain that pays a noisy reward in each state, with linear features.

    The arguments can be read back under the same names.

    Args:
        transitions: P, shape (S, S), with a row for each state that is left. It must have exactly
            one stationary distribution.
        rewards: The mean reward r of each state, shape (S,).
        features: Φ, shape (S, d).
        discount: γ, in [0, 1).
        noise: One `Noise`, or one for each state, added to the mean reward.

    Attributes:
        stationary: The stationary distribution μ, shape (S,).
        values: The true values $V = r + γPV$, shape (S,).

    >>> import rlheavy as rl
    >>> mrp = rl.MRP([[0.5, 0.5], [0.5, 0.5]], [0, 2], [[1, 0], [0, 1]], 0.5, rl.Pareto(1.4))
    >>> mrp.values, round(float(mrp.error([0, 0])), 6)
    (array([1., 3.]), 5.0)
    """

    _ARRAYS = ("transitions", "rewards", "features", "stationary", "values")
    _LABELS = "feature_names"

    def __init__(
        self,
        transitions: ArrayLike,
        rewards: ArrayLike,
        features: ArrayLike,
        discount: float,
        noise: Laws,
    ) -> None:
        square(transitions, "transitions")
        line_up(transitions=transitions, rewards=rewards, features=features, noise=noise)
        states = len(check.finite_array(transitions, "transitions", (None, None)))
        self.transitions = check.probabilities(transitions, "transitions", (states, states))
        self.rewards = check.finite_array(rewards, "rewards", (states,))
        self.features = check.finite_array(features, "features", (states, None))
        self._feature_names = column_names(features)
        self.discount = check.discount_factor(discount)
        self.noise = noise
        self._noise = NoiseTable(noise, (states,))
        self.stationary = read_only(stationary(self.transitions))
        self.values = read_only(discounted_values(self.transitions, self.rewards, self.discount))
        if not np.isfinite(self.values).all():
            raise ValueError("rewards are so large that the values overflow")

    @cached_property
    def fixed_point(self) -> Array:
        """The weights, shape (d,), at which TD's mean update is zero; the shortest, if several.

        They give the true values whenever the features can represent those.
        """
        # Solve in a basis that is orthonormal under μ. Otherwise a feature that is small, or
        # nearly constant, would pass for rounding.
        root = np.sqrt(self.stationary)[:, None]
        sizes = norm((root * self.features).T)
        sizes[sizes == 0] = 1
        scaled = self.features / sizes
        is_wide = scaled.shape[0] < scaled.shape[1]
        _, spreads, directions = np.linalg.svd(root * scaled, full_matrices=is_wide)
        rank = np.count_nonzero(spreads > max(scaled.shape) * np.finfo(float).eps * spreads[0])
        to_basis = directions[:rank].T / spreads[:rank]
        basis = scaled @ to_basis
        weighted = basis.T * self.stationary
        drift = weighted @ (basis - self.discount * self.transitions @ basis)
        theta = to_basis @ np.linalg.solve(drift, weighted @ self.rewards) / sizes
        if rank < len(theta):  # remove the part that changes no value
            idle = (directions[rank:] / sizes).T
            idle /= norm(idle.T)
            theta -= idle @ np.linalg.lstsq(idle, theta)[0]
        return read_only(theta)

    @cached_property
    def min_eigenvalue(self) -> float:
        """λ_min, the least eigenvalue of $∑_x μ(x) Φ(x) Φ(x)^⊤$.

        It is zero if the features are dependent, or if it is lost in the rounding of the largest.
        """
        size = np.abs(self.features).max() or 1.0
        scaled = self.features / size  # so that no square overflows
        eigenvalues = np.linalg.eigvalsh((scaled.T * self.stationary) @ scaled)
        rounding = max(scaled.shape) * np.finfo(float).eps * eigenvalues[-1]
        with np.errstate(over="ignore"):
            return float(eigenvalues[0] * size * size) if eigenvalues[0] > rounding else 0.0

    @cached_property
    def mixing_time(self) -> float:
        """The least $t ≥ 1$ at which every row of $P^t$ is within 1/4 of μ in total variation.

        It is infinite if the chain is periodic, or needs more than $2^{40}$ steps.
        """

        def mixed(power: Array) -> bool:
            # The allowance keeps rounding from deciding a distance of exactly 1/4.
            return np.abs(power - self.stationary).sum(axis=1).max() / 2 <= 0.25 + 1e-12

        powers = [self.transitions]  # P, P², P⁴, ...
        while not mixed(powers[-1]):
            if len(powers) > _MOST_SQUARINGS:
                return math.inf
            check.fits_in_memory((len(powers) + 3) * self.transitions.size, "mixing_time")
            squared = powers[-1] @ powers[-1]
            powers.append(squared / squared.sum(axis=1, keepdims=True))
        # The distance never grows with t, so the last unmixed t is found one bit at a time.
        steps = 0
        reached = np.eye(len(self.rewards))  # P to the power `steps`
        for bit in reversed(range(len(powers) - 1)):
            further = reached @ powers[bit]
            if not mixed(further):
                steps += 2**bit
                reached = further
        return steps + 1

    def reward_moment(self, order: float) -> float:
        """u_0, a bound on $E|R|^{1+p}$ in every state.

        Args:
            order: 1 + p, at least 1.

        Returns:
            Minkowski's bound, the largest $(|r| + ‖ξ‖_{1+p})^{1+p}$ for the noise ξ. It is exact
            where the mean reward or the noise is zero, and infinite from the tail index upwards.
        """
        order = check.number(order, "order", 1)
        with np.errstate(over="ignore"):
            sizes = np.abs(self.rewards) + self._noise.moments(order) ** (1 / order)
            return float(sizes.max() ** order)

    def error(self, theta: ArrayLike) -> Array:
        """The squared error of the values that `theta` predicts, averaged over μ.

        Args:
            theta: Weights, shape (..., d). They are all NaN in a run that diverged.

        Returns:
            The errors, shape (...). That of a run that diverged is infinite.
        """
        states, dim = self.features.shape
        theta = check.numeric_array(by_name(theta, self._feature_names, "theta"), "theta")
        diverged = np.isnan(theta).all(axis=-1, keepdims=theta.ndim > 0)
        theta = check.finite_array(np.where(diverged, 0, theta), "theta", (..., dim))
        check.fits_in_memory(2 * theta.size / dim * states, "theta")
        root = np.sqrt(self.stationary)
        with np.errstate(over="ignore"):  # the square of a huge error is honestly infinite
            weighted_errors = theta.reshape(-1, dim) @ (self.features.T * root) - self.values * root
            errors = np.einsum("ns,ns->n", weighted_errors, weighted_errors)
        errors[diverged.ravel()] = np.inf
        return errors.reshape(theta.shape[:-1])[()]  # the last step makes one error a number

    def sample(
        self, samples: int, *, trials: int | None = None, markov: bool = False, seed: Seed = None
    ) -> Samples:
        """Draw transitions, for `robust_td` or `evaluate`.

        They are drawn block by block as a run reads them, and are the same at each reading, so
        two methods see the same samples and a long run needs little memory. Under one seed, a
        longer sample begins with the shorter one.

        Args:
            samples: T, the number of steps in a trial.
            trials: The length of a leading axis of independent trials; None for no such axis.
            markov: Follow one trajectory from μ, instead of drawing each state afresh from μ.
            seed: An integer or a generator.

        Returns:
            `Transitions`, which also tell their `states` and `next_states`.
        """
        lead = () if trials is None else (check.count(trials, "trials"),)
        shape = (*lead, check.count(samples, "samples"))
        check.fits_in_memory(8 * math.prod(lead), "trials")
        markov = check.flag(markov, "markov")
        blocks = partial(self._blocks, shape[-1], math.prod(lead), markov, fork(seed))
        data = Samples(self.features, shape, blocks)
        data.feature_names = self._feature_names
        return data

    def _blocks(
        self, steps: int, trials: int, markov: bool, source: np.random.Generator
    ) -> Iterator[Block]:
        """The samples themselves. Stored samples call this method, so its signature must stay."""
        # The states have their own stream, so that a change of noise leaves them as they were.
        for_states, for_noise = copy.deepcopy(source).spawn(2)
        size = block_steps(trials)
        if markov:
            moves = self._trajectories(size, trials, for_states)
        else:
            moves = self._independent_moves(size, trials, for_states)
        for left in range(steps, 0, -size):
            states, next_states = next(moves)
            rewards = self.rewards.take(states) + self._noise.sample(states, for_noise)
            yield Block(states[:left], rewards[:left], next_states[:left])

    def _trajectories(
        self, size: int, trials: int, rng: np.random.Generator
    ) -> Iterator[tuple[Array, Array]]:
        """Blocks of states and next states, shape (size, trials), along one path for each trial."""
        next_state = RowSampler(self.transitions)
        path = [RowSampler(self.stationary).search(rng.random(trials))]
        while True:
            for uniform in rng.random((size, trials)):
                path.append(next_state.search(uniform, path[-1]))
            visited = np.array(path)
            yield visited[:-1], visited[1:]
            path = [path[-1]]

    def _independent_moves(
        self, size: int, trials: int, rng: np.random.Generator
    ) -> Iterator[tuple[Array, Array]]:
        """The same, with each state drawn afresh from μ."""
        while True:
            pairs = self._pairs(rng.random((size, trials)))
            states = pairs // len(self.rewards)
            yield states, pairs - states * len(self.rewards)  # quicker than divmod

    @cached_property
    def _pairs(self) -> RowSampler:
        """Draws a state x and the next state y together, as the number xS + y."""
        return RowSampler((self.stationary[:, None] * self.transitions).ravel())

    def __repr__(self) -> str:
        states, dim = self.features.shape
        return f"MRP(states={states}, dim={dim}, discount={self.discount:g})"


def random_mrp(states: int, dim: int, *, discount: float, noise: Laws, seed: Seed = None) -> MRP:
    """The random problem of Cayci and Eryilmaz (2023), Section 4.

    Each row of P is uniform numbers, normalised. The features are random unit vectors, the true
    weights are $3U/√{d}$ with U uniform on the unit cube, and the mean rewards are those that make
    these weights exact.

    Args:
        states: S.
        dim: d, the number of features.
        discount: γ, in [0, 1).
        noise: One `Noise`, or one for each state.
        seed: An integer or a generator.

    Returns:
        An `MRP`.

    >>> import rlheavy as rl
    >>> mrp = rl.random_mrp(64, 4, discount=0.9, noise=rl.Pareto(1.4), seed=0)
    >>> bool(mrp.error(mrp.fixed_point) < 1e-20)
    True
    """
    states, dim = _checked_sizes(states, dim)
    rng = generator(seed)
    weights = rng.random((states, states))
    return _realizable(weights / weights.sum(axis=1, keepdims=True), dim, discount, noise, rng)


def circular_walk(states: int, dim: int, *, discount: float, noise: Laws, seed: Seed = None) -> MRP:
    """The circular random walk of Cayci and Eryilmaz (2023), Section 4.

    The walk stays put with probability 1/3, and moves by each of ±1, ..., ±8 places round the
    circle with probability 1/24. Features and rewards are those of `random_mrp`.

    Args:
        states: S, the number of places on the circle.
        dim: d, the number of features.
        discount: γ, in [0, 1).
        noise: One `Noise`, or one for each state.
        seed: An integer or a generator.

    Returns:
        An `MRP`.
    """
    states, dim = _checked_sizes(states, dim)
    stay = np.eye(states)
    moves = sum(np.roll(stay, places, axis=1) for places in range(-8, 9) if places)
    return _realizable(stay / 3 + moves / 24, dim, discount, noise, generator(seed))


def _checked_sizes(states: int, dim: int) -> tuple[int, int]:
    states, dim = check.count(states, "states"), check.count(dim, "dim")
    check.fits_in_memory(6 * states * (states + dim), "states and dim")
    return states, dim


def _realizable(
    transitions: Array, dim: int, discount: float, noise: Laws, rng: np.random.Generator
) -> MRP:
    """A process on this chain whose values are linear in random features."""
    features = rng.standard_normal((len(transitions), dim))
    features /= np.linalg.norm(features, axis=1, keepdims=True)
    true_weights = 3 * rng.random(dim) / math.sqrt(dim)
    values = features @ true_weights
    rewards = values - check.discount_factor(discount) * transitions @ values
    return MRP(transitions, rewards, features, discount, noise)
