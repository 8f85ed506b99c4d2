"""Q-learning and one-step actor-critic, with Robust TD's clipping. Neither has a theorem."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import accumulate
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from .._base import Array, Seed, check
from .._base.progress import with_bar
from ..data.labels import Label, numbered
from ..data.walk import Walk
from .approximation import Linear, Table
from .online_result import Learnt, OnlineResult
from .schedules import Schedule, timetable

Steps = Iterator[tuple[float, float, bool]]  # each step's reward, TD error, and if it was clipped


def q_learning(
    walk: Walk,
    Q: Linear | Table,
    schedule: Iterable[tuple[float, float]],
    discount: float,
    rescale: bool,
    explore: float,
) -> Steps:
    """Robust Q-learning. `schedule` gives each step's size η and radius b."""
    for eta, b in schedule:
        s = walk.state
        a = walk.random_action() if walk.uniform() < explore else walk.best(Q[s])
        reward, next_s, terminated = walk.step(a)
        next_value = 0 if terminated else highest(Q[next_s], walk.next_allowed)
        delta = reward + discount * next_value - Q[s][a]
        kept, clipped = Q.clip(delta, s, b, rescale)
        Q.add(s, a, eta * kept)
        yield reward, delta, clipped


def actor_critic(
    walk: Walk,
    W: Linear | Table,
    V: Linear | Table,
    schedule: Iterable[tuple[float, float, float]],
    discount: float,
    rescale: bool,
) -> Steps:
    """Robust actor-critic, with preferences W and values V. `schedule` adds the actor's step."""
    for eta, b, actor_eta in schedule:
        s = walk.state
        policy = softmax(W[s], walk.allowed)
        a = draw(policy, walk.uniform())
        reward, next_s, terminated = walk.step(a)
        next_value = 0 if terminated else V[next_s][0]
        delta = reward + discount * next_value - V[s][0]
        kept, clipped = V.clip(delta, s, b, rescale)
        V.add(s, 0, eta * kept)
        for action, chance in policy.items():  # along the gradient of log π(a|s)
            W.add(s, action, actor_eta * kept * ((action == a) - chance))
        yield reward, delta, clipped


def highest(values: list[float], allowed: list[int]) -> float:
    """The highest value of an allowed action."""
    return max([values[action] for action in allowed])


def softmax(preferences: list[float], allowed: list[int]) -> dict[int, float]:
    """Each allowed action's chance, in proportion to exp(preference)."""
    top = highest(preferences, allowed)  # subtracted, so that nothing overflows
    weights = {action: math.exp(preferences[action] - top) for action in allowed}
    total = sum(weights.values())
    return {action: weight / total for action, weight in weights.items()}


def draw(policy: dict[int, float], uniform: float) -> int:
    """The first action at which the chances add up to more than a number in [0, 1)."""
    for action, total in zip(policy, accumulate(policy.values()), strict=True):
        if uniform < total:
            return action
    return action  # the last, if rounding has left their sum below 1


def robust_q_learning(
    env: Any,
    *,
    steps: int,
    discount: float,
    step: Schedule,
    clip: Schedule,
    features: Callable[[Any], ArrayLike] | None = None,
    mode: str = "drop",
    explore: float = 0.3,
    seed: Seed = None,
    progress: bool = True,
) -> OnlineResult:
    """Learn action values by Q-learning, and clip each update as `robust_td` does.

    The values start at zero. A time limit restarts the episode, but the last state keeps its value.
    Only the actions that `info["action_mask"]` allows are taken, or counted in a state's value.
    After an error or an interrupt, the exception's attribute `partial` holds the result so far.

    Args:
        env: Any object with Gymnasium's `reset`, `step` and a finite `action_space`.
        steps: T, the number of steps, over as many episodes as that takes.
        discount: γ, in [0, 1).
        step: η_t: a number, an array of length T, or a function of t = 1, 2, ...
        clip: b_t, given like `step`. `inf` is plain Q-learning. One that clips over three updates
            in four raises an `AssumptionWarning`.
        features: A function from an observation to a vector of shape (d,), such as one from
            `fourier_features`. Each action has its own weights. None keeps a table, and needs
            finitely many observations.
        mode: "drop" skips a long update, and "rescale" shortens it to b_t. For a table, that is a
            gradient step on Huber's loss, as in DQN (Mnih et al., 2015).
        explore: ε, the chance of a random action in place of the best.
        seed: For the environment and the actions.
        progress: Whether a run of over two seconds shows a bar, in a terminal or a notebook.

    Returns:
        An `OnlineResult`, whose `act` gives the action of highest value.

    Raises:
        ValueError: If every reward was 0.
        FloatingPointError: If the run diverges.

    >>> import rlheavy as rl
    >>> env = rl.GridWorld(["..G"], discount=0.5, noise=rl.StudentT(1.2, 0.1)).env()
    >>> rl.robust_q_learning(env, steps=3000, discount=0.5, step=0.05, clip=2, seed=0).act(1)
    1
    """
    explore = check.number(explore, "explore", 0, 1)
    run = _Run(env, steps, discount, features, mode, seed)
    Q = run.functions(len(run.walk.actions))
    schedule = run.schedule(step=step, clip=clip)
    updates = q_learning(run.walk, Q, schedule, run.discount, run.rescale, explore)
    return run.finish(updates, Q, None, progress)


def robust_actor_critic(
    env: Any,
    *,
    steps: int,
    discount: float,
    step: Schedule,
    actor_step: Schedule,
    clip: Schedule,
    features: Callable[[Any], ArrayLike] | None = None,
    mode: str = "drop",
    seed: Seed = None,
    progress: bool = True,
) -> OnlineResult:
    """Learn a softmax policy and its values together, from one trajectory.

    The critic is Robust TD on the states. At every step the actor follows the gradient of
    $log π(a|s)$, times `actor_step` and what clipping has left of the critic's TD error. Time
    limits, action masks and interrupts are treated as in `robust_q_learning`.

    Args:
        env: Any object with Gymnasium's `reset`, `step` and a finite `action_space`.
        steps: T, the number of steps, over as many episodes as that takes.
        discount: γ, in [0, 1).
        step: The critic's η_t: a number, an array of length T, or a function of t = 1, 2, ...
        actor_step: The actor's step size, given like `step`.
        clip: b_t, given like `step`. `inf` is the plain actor-critic. One that clips over three
            updates in four raises an `AssumptionWarning`.
        features: A function from an observation to a vector of shape (d,), such as one from
            `fourier_features`. None keeps a table, and needs finitely many observations.
        mode: "drop" skips a long update, and "rescale" shortens it to b_t.
        seed: For the environment and the actions.
        progress: Whether a run of over two seconds shows a bar, in a terminal or a notebook.

    Returns:
        An `OnlineResult`, whose `act` gives the policy's likeliest action.

    Raises:
        ValueError: If every reward was 0.
        FloatingPointError: If the run diverges.

    >>> import rlheavy as rl
    >>> env = rl.GridWorld(["..G"], discount=0.5, noise=rl.StudentT(1.2, 0.1)).env()
    >>> settings = dict(discount=0.5, step=0.1, actor_step=0.1, clip=2)
    >>> rl.robust_actor_critic(env, steps=3000, **settings, seed=0).act(1)
    1
    """
    run = _Run(env, steps, discount, features, mode, seed)
    W = run.functions(len(run.walk.actions))
    V = run.functions(1)
    schedule = run.schedule(step=step, clip=clip, actor_step=actor_step)
    updates = actor_critic(run.walk, W, V, schedule, run.discount, run.rescale)
    return run.finish(updates, W, V, progress)


class _Run:
    """What both learners need around their loop: checked arguments, and a record of the steps."""

    def __init__(
        self,
        env: Any,
        steps: int,
        discount: float,
        features: Callable[[Any], ArrayLike] | None,
        mode: str,
        seed: Seed,
    ) -> None:
        self.steps = check.count(steps, "steps")
        check.fits_in_memory(20 * self.steps, "steps")
        self.discount = check.discount_factor(discount)
        self.rescale = check.one_of(mode, "mode", ("drop", "rescale")) == "rescale"
        self.features = features
        if features is None:
            self.walk = Walk(env, seed)
        else:
            check.instance(features, "features", Callable, "a function of the observation")
            self.walk = Walk(env, seed, partial(_phi, features, None))
            self.walk.look = partial(_phi, features, len(self.walk.state))
        self.rewards: list[float] = []
        self.episodes: list[int] = []
        self.errors: list[float] = []
        self.clipped: list[bool] = []
        self.acted_in: set[Label] = set()

    def functions(self, width: int) -> Linear | Table:
        """So many functions of the state, to be learnt."""
        return Table(width) if self.features is None else Linear(width, len(self.walk.state))

    def schedule(self, **schedules: Schedule) -> Iterator[Any]:
        """For each step, a tuple of its value in each of the `schedules`."""
        times = range(1, self.steps + 1)
        columns = [timetable(given, name, self.steps)(times) for name, given in schedules.items()]
        return zip(*(column.tolist() for column in columns), strict=True)

    def finish(
        self, updates: Steps, scores: Linear | Table, values: Linear | Table | None, progress: bool
    ) -> OnlineResult:
        """Make all the updates, and return what has been learnt."""
        result = partial(self._result, scores, values)
        with check.keeping(lambda: result() if self.clipped else None, "the result so far"):
            self._record(with_bar(updates, self.steps, "step", progress))
            if not any(self.rewards):
                raise ValueError(
                    f"steps: no reward was seen in {self.steps:,} steps, so nothing was learnt. "
                    "Take more steps"
                )
        self._warn_of_clip()
        return result()

    @np.errstate(over="ignore", invalid="ignore")  # an overflow is reported as divergence
    def _record(self, updates: Iterable[tuple[float, float, bool]]) -> None:
        total_size = 0.0  # of the rewards so far
        state, episode = self.walk.state, self.walk.episode
        for reward, delta, clipped in updates:
            if self.features is None:
                self.acted_in.add(state)
            self.rewards.append(reward)
            self.episodes.append(episode)
            self.errors.append(delta)
            self.clipped.append(clipped)
            total_size += abs(reward)
            # No stable run has a TD error a million times what all its rewards could be worth.
            if not abs(delta) <= 1e6 * total_size / (1 - self.discount):
                done = len(self.rewards)
                raise FloatingPointError(f"diverged within {done} steps: use a smaller step")
            state, episode = self.walk.state, self.walk.episode

    def _warn_of_clip(self) -> None:
        """Say so if `clip` has left little to learn from."""
        signs = np.sign(self.errors)
        clipped_signs = signs[np.array(self.clipped)]
        # A rescaled update still teaches, unless nearly all of them point the same way.
        lost = abs(clipped_signs.sum()) if self.rescale else len(clipped_signs)
        if lost > max(0.75 * np.count_nonzero(signs), 20):
            fate = "rescaled, and in one direction" if self.rescale else "dropped"
            check.warn(
                f"Over three updates in four were {fate}: clip is too small for the rewards' units."
            )

    def _result(self, scores: Linear | Table, values: Linear | Table | None) -> OnlineResult:
        done = len(self.clipped)  # an interrupt may have left the other lists one longer
        masks = self.walk.masks
        return OnlineResult(
            actions=self.walk.actions,
            rewards=np.array(self.rewards[:done]),
            episodes=np.array(self.episodes[:done]),
            clipped=sum(self.clipped) / done,
            _scores=self._learnt(scores),
            _values=None if values is None else self._learnt(values),
            _final_states=frozenset(self.walk.final_states),
            _features=self.features,
            _masks=masks if masks.used else None,
        )

    def _learnt(self, functions: Linear | Table) -> Learnt:
        if isinstance(functions, Linear):
            return functions.weights
        return {state: functions[state] for state in numbered(self.acted_in).labels}


def _phi(features: Callable[[Any], ArrayLike], dim: int | None, observation: Any) -> Array:
    return check.finite_array(features(observation), "features(observation)", (dim,))
