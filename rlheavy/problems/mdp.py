"""Discounted Markov decision processes that know their exact answers."""

from __future__ import annotations

from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from .._base import Array, Seed, check, generator, read_only
from ..data.columns import line_up
from ..stats.noise import Laws, NoiseTable
from .chains import discounted_values, stationary
from .mdp_checks import checked_axes, checked_rewards, names_of
from .mrp import MRP
from .process import Process

if TYPE_CHECKING:
    from .mdp_env import MDPEnv


class MDP(Process):
    """A decision process that pays a noisy reward for each action, with linear features.

    The arguments can be read back under the same names. A policy is an array of probabilities
    $π(a|s)$ with shape (..., S, A), and every method but `reward_process` keeps its leading axes.

    Args:
        transitions: $P(s'|s, a)$, shape (S, A, S): the axes are state, action and next state.
        rewards: The mean rewards r, shape (S, A). A reward of `-inf` forbids that action in that
            state: no policy takes it, and its row of `transitions` may be zero.
        features: Φ, shape (S, A, d).
        discount: γ, in [0, 1).
        noise: One `Noise`, or an array of them with shape (S, A), added to the mean reward.
        start: λ, the distribution of the first state, shape (S,). Uniform by default.

    >>> import rlheavy as rl
    >>> mdp = rl.MDP([[[1], [1]]], [[0, 1]], [[[1, 0], [0, 1]]], 0.5, rl.Pareto(1.4))
    >>> mdp.optimal_policy, mdp.action_values([[0.5, 0.5]]), float(mdp.gap([[0.5, 0.5]]))
    (array([[0., 1.]]), array([[0.5, 1.5]]), 1.0)
    """

    _ARRAYS = ("transitions", "rewards", "features", "start")
    _LABELS = "names"

    def __init__(
        self,
        transitions: ArrayLike,
        rewards: ArrayLike,
        features: ArrayLike,
        discount: float,
        noise: Laws,
        start: ArrayLike | None = None,
    ) -> None:
        line_up(rewards=rewards, noise=noise, start=start)
        self._names = names_of(rewards)
        self._check_names(noise, "noise")
        moves = checked_axes(transitions)
        states, actions, _ = moves.shape
        self.discount = check.discount_factor(discount)
        self.rewards = checked_rewards(rewards, (states, actions), self.discount)
        unused = ~self.allowed & ~moves.any(axis=-1)
        moves = np.where(unused[..., None], np.eye(states)[:, None], moves)  # let those stay put
        self.transitions = check.probabilities(moves, "transitions", moves.shape)
        self.features = check.finite_array(features, "features", (states, actions, None))
        self.noise = noise
        self._noise = NoiseTable(noise, (states, actions))
        start = np.full(states, 1 / states) if start is None else start
        self.start = check.probabilities(start, "start", (states,))

    @cached_property
    def allowed(self) -> Array:
        """Whether each action may be taken in each state, shape (S, A)."""
        return read_only(self.rewards > -np.inf)

    @cached_property
    def optimal_policy(self) -> Array:
        """A deterministic policy that is best in every state, by policy iteration; shape (S, A)."""
        one_hot = np.eye(self.rewards.shape[1])
        choices = self.rewards.argmax(axis=1)
        tried = set()
        while choices.tobytes() not in tried:  # rounding can make tied actions take turns
            tried.add(choices.tobytes())
            q = self.action_values(one_hot[choices])
            current = q[np.arange(len(q)), choices]
            can_improve = q.max(axis=1) - current > 1e-14 * np.abs(current)
            choices = np.where(can_improve, q.argmax(axis=1), choices)
        return read_only(one_hot[choices])

    @cached_property
    def optimal_values(self) -> Array:
        """The values of the optimal policy, shape (S,)."""
        return read_only(self.values(self.optimal_policy))

    def softmax(self, weights: ArrayLike) -> Array:
        """The policy with $π(a|s) ∝ exp(W·Φ(s, a))$ among the allowed actions.

        Args:
            weights: W, shape (..., d).

        Returns:
            The policy, shape (..., S, A).
        """
        dim = self.features.shape[-1]
        weights = check.finite_array(weights, "weights", (..., dim))
        check.fits_in_memory(3 * weights.size / dim * self.rewards.size, "weights")
        with np.errstate(all="ignore"):
            preferences = np.inner(weights, self.features)
        if not np.isfinite(preferences).all():
            raise ValueError("weights are so large that their products with features overflow")
        return softmax(preferences, self.allowed)

    def values(self, policy: ArrayLike) -> Array:
        """V(s), the expected discounted reward from each state.

        Args:
            policy: Shape (..., S, A).

        Returns:
            The values, shape (..., S).
        """
        policy = self._policy(policy)
        rewards = (policy * np.where(self.allowed, self.rewards, 0)).sum(axis=-1)
        return discounted_values(self._chain(policy), rewards, self.discount)

    def action_values(self, policy: ArrayLike) -> Array:
        """Q(s, a), the expected discounted reward from each state if the first action is a.

        Args:
            policy: What is done afterwards, shape (..., S, A).

        Returns:
            The values, shape (..., S, A). Those of forbidden actions are `-inf`.
        """
        return self.rewards + self.discount * np.inner(self.values(policy), self.transitions)

    def gap(self, policy: ArrayLike) -> Array:
        """The suboptimality of a policy.

        Args:
            policy: Shape (..., S, A).

        Returns:
            The optimal value less the policy's, averaged over λ; shape (...).
        """
        return np.maximum((self.optimal_values - self.values(policy)) @ self.start, 0)

    def visitation(self, policy: ArrayLike) -> Array:
        """d(s), the discounted share of time that is spent in each state, starting from λ.

        Args:
            policy: Shape (..., S, A).

        Returns:
            The shares, shape (..., S).
        """
        return self._visits(self._policy(policy), self.discount)

    def concentrability(self, policy: ArrayLike) -> Array:
        """How thinly a policy's samples cover what the optimal policy does.

        Args:
            policy: Shape (..., S, A).

        Returns:
            The largest ratio $d^*(s) π^*(a|s) / μ(s, a)$, where μ is the stationary distribution
            under `policy` (Cayci and Eryilmaz, 2023, Assumption 4); shape (...). It is at least 1,
            and infinite if the policy never tries something that the optimal one needs.
        """
        policy = self._policy(policy)
        chains = self._chain(policy).reshape(-1, len(self.start), len(self.start))
        state_shares = np.reshape([stationary(chain) for chain in chains], policy.shape[:-1])
        sampled = state_shares[..., None] * policy
        wanted = self.visitation(self.optimal_policy)[:, None] * self.optimal_policy
        needed = wanted > 1e-14  # the rest is rounding in states that are never reached
        with np.errstate(divide="ignore", over="ignore"):
            return (wanted[needed] / sampled[..., needed]).max(axis=-1)

    def reward_process(self, policy: ArrayLike) -> MRP:
        """The process that one policy induces on the pairs (s, a).

        Args:
            policy: Shape (S, A).

        Returns:
            An `MRP` whose values are Q. Its states are the allowed pairs in reading order, so
            unless an action is forbidden, pair (s, a) is its state $sA + a$.
        """
        policy = self._policy(policy, leading_axes=False)
        check.fits_in_memory(6 * self.rewards.size**2, "transitions")
        allowed = self.allowed
        to_pairs = self.transitions[allowed][..., None] * policy
        noise = np.asarray(self.noise, dtype=object)
        return MRP(
            transitions=to_pairs[:, allowed],
            rewards=self.rewards[allowed],
            features=self.features[allowed],
            discount=self.discount,
            noise=noise[allowed] if noise.ndim else self.noise,
        )

    def env(self, time_limit: int | None = None) -> MDPEnv:
        """This process behind Gymnasium's `reset` and `step`, for the learners that only sample.

        An observation is a state's number, and the task never terminates. If some action is
        forbidden, `info["action_mask"]` tells which are allowed.

        Args:
            time_limit: The number of steps after which an episode is truncated. None is no limit.

        Returns:
            An environment. Gymnasium is not needed, but if it is installed, its wrappers take this.
        """
        from .mdp_env import MDPEnv

        return MDPEnv(self, None if time_limit is None else check.count(time_limit, "time_limit"))

    def _policy(self, policy: ArrayLike, leading_axes: bool = True) -> Array:
        self._check_names(policy, "policy")
        shape = (..., *self.rewards.shape) if leading_axes else self.rewards.shape
        checked = check.probabilities(policy, "policy", shape)
        check.require(self.allowed | (checked == 0), checked, "policy", "0 for a forbidden action")
        check.fits_in_memory(4 * checked[..., 0].size * len(self.start), "policy")
        return checked

    def _check_names(self, table: object, name: str) -> None:
        """Refuse a table of states and actions that names them otherwise than `rewards` did."""
        names = names_of(table)
        if not (names and self._names):
            return
        for what, theirs, ours in zip(("states", "actions"), names, self._names, strict=True):
            if theirs and ours and theirs != ours:
                found, wanted = check.some(theirs), check.some(ours)
                raise ValueError(f"{name} has the {what} {found}, but rewards has {wanted}")

    def _chain(self, policy: Array) -> Array:
        """P(s'|s) under each policy, shape (..., S, S)."""
        return (policy[..., None, :] @ self.transitions)[..., 0, :]

    def _visits(self, policy: Array, discount: float) -> Array:
        """`visitation`, under any discount."""
        system = np.eye(len(self.start)) - discount * self._chain(policy).swapaxes(-1, -2)
        visits = np.maximum(np.linalg.solve(system, self.start), 0)
        return visits / visits.sum(axis=-1, keepdims=True)

    def __repr__(self) -> str:
        states, actions, dim = self.features.shape
        sizes = f"states={states}, actions={actions}, dim={dim}"
        return f"{type(self).__name__}({sizes}, discount={self.discount:g})"


def softmax(preferences: Array, allowed: Array) -> Array:
    """Chances in proportion to exp(preference) along the last axis, and zero where not allowed."""
    preferences = np.where(allowed, preferences, -np.inf)
    with np.errstate(over="ignore"):
        odds = np.exp(preferences - preferences.max(axis=-1, keepdims=True))
    return odds / odds.sum(axis=-1, keepdims=True)


def random_mdp(
    states: int,
    actions: int,
    dim: int | None = None,
    *,
    discount: float,
    noise: Laws,
    seed: Seed = None,
) -> MDP:
    """A random MDP whose features represent the action values of every policy exactly.

    There are d prototypes, each with a reward that is uniform on [-1, 1] and a Dirichlet(1/2)
    distribution of the next state. The features of a pair (s, a) are the proportions in which it
    mixes them. So $Q = Φ·Θ$ under any policy, with $‖Θ‖ ≤ √{d}/(1 - γ)$.

    Args:
        states: S.
        actions: A.
        dim: d, for Dirichlet(1/2) features. None is a table: each pair is its own prototype.
        discount: γ, in [0, 1).
        noise: One `Noise`, or an array of them with shape (S, A).
        seed: An integer or a generator.

    Returns:
        An `MDP`.

    >>> import rlheavy as rl
    >>> rl.random_mdp(8, 3, discount=0.8, noise=rl.Pareto(1.4), seed=0)
    MDP(states=8, actions=3, dim=24, discount=0.8)
    """
    states, actions = check.count(states, "states"), check.count(actions, "actions")
    pairs = states * actions
    prototypes = pairs if dim is None else check.count(dim, "dim")
    check.fits_in_memory(4 * (pairs + states) * (states + prototypes), "states, actions and dim")
    rng = generator(seed)
    moves = rng.dirichlet(np.full(states, 0.5), prototypes)
    rewards = rng.uniform(-1, 1, prototypes)
    mixtures = np.eye(pairs) if dim is None else rng.dirichlet(np.full(prototypes, 0.5), pairs)
    features = mixtures.reshape(states, actions, prototypes)
    return MDP(features @ moves, features @ rewards, features, discount, noise)
