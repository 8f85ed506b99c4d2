"""`learn_policy` against Q-learning and its defences, each of which is tuned for every row.

`learn_policy` was designed on the rows of `DESIGN`, and on random tasks with seeds below 100. It
meets each random task in new units, while its rivals keep the units that they were tuned in.
"""

from collections.abc import Callable
from dataclasses import replace
from functools import cache, partial
from math import inf
from typing import Any

import numba
import numpy as np

from rlheavy import Gaussian, Pareto, StudentT, learn_policy
from rlheavy._base import Array
from rlheavy.labs.tasks import DISCOUNT, Task, TaskEnv, from_gymnasium, lottery, random_task
from rlheavy.untuned.counted import CountedMDP, Planner
from rlheavy.untuned.planning import plain_policy

from . import rounded
from .tuning import Grid, Setting, runner_up, settings, tune

STEPS = 15_000
SCREENING = range(100, 104)  # the seeds on which every setting is tried
TUNING, FINALISTS = range(104, 128), 32  # the best so many are then compared on these
SEEDS = range(1000, 1030)  # and the winner is scored on these
NOISES: dict[str, Any] = {
    "Gaussian": Gaussian,
    "Student 1.2": partial(StudentT, 1.2),
    "Pareto 1.3": partial(Pareto, 1.3),
}
gym = cache(from_gymnasium)
TASKS: dict[str, Any] = {  # the task for a seed, and the scale of its noise
    "FrozenLake, firm": (lambda _: gym("FrozenLake-v1", is_slippery=False), 0.05),
    "FrozenLake, slippery": (lambda _: gym("FrozenLake-v1"), 0.02),
    "CliffWalking": (lambda _: gym("CliffWalking-v1"), 1),
    "Lottery": (lambda _: lottery(), 0.3),
    "Random": (random_task, 1),
    "Random, with jackpots": (partial(random_task, jackpots=True), 1),
    "FrozenLake 8×8, firm": (lambda _: gym("FrozenLake8x8-v1", is_slippery=False), 0.05),
}
DESIGN = list(TASKS)[:4]

# `greed` is the odds of a greedy action against a random one. On an action's nth try the step size
# is 1 / (1 + (n - 1) / patience), and truncation drops a reward beyond limit × n^(1 / (1 + p)).
Q_LEARNING: Grid = {"greed": [0, 2, 10, inf], "patience": [0.1, 0.3, 1, 3, 10, 30, 100, inf]}
RADII = [0.003, 0.01, 0.03, 0.1, 0.3, 1, 3, 10, 30, 100, 300, inf]
RIVALS: dict[str, Grid] = {
    "Q-learning": Q_LEARNING,
    "rewards cut to ±1": {**Q_LEARNING, "cut": [1]},
    "truncation": {**Q_LEARNING, "limit": [0.003, 0.03, 0.3, 3, 30, 300, inf], "p": [0, 1, inf]},
    "TD errors clipped": {**Q_LEARNING, "radius": RADII},
}
UNDEFENDED = {"cut": inf, "limit": inf, "p": inf, "radius": inf}


def tasks(name: str, noise: str, seeds: range) -> list[Task]:
    """One row's task, for each seed."""
    make, scale = TASKS[name]
    return [replace(make(seed), noise=NOISES[noise](scale=scale)) for seed in seeds]


def q_learning(task: Any, draws: Any, setting: Any, growth: Array, Q: Array) -> None:
    """Tabular Q-learning, which changes `Q`. It takes tuples of arrays, so that Numba can too."""
    cumulative, to, pay, ends, time_limit = task
    explore, random_actions, luck, starts, noise = draws
    greed, patience, cut, limit, radius = setting
    tries = np.zeros(Q.shape, np.int64)
    greedy = Q.argmax(axis=1)  # kept up to date, which is far quicker than searching rows of Q
    s, time = starts[0], 0
    for t in range(len(noise)):
        a = random_actions[t] if explore[t] * (1 + greed) < 1 else greedy[s]
        outcome = 0
        while luck[t] > cumulative[s, a, outcome]:
            outcome += 1
        following, ended = to[s, a, outcome], ends[s, a, outcome]
        reward = pay[s, a, outcome] + noise[t]
        reward = 0 if abs(reward) > limit * growth[tries[s, a]] else min(max(reward, -cut), cut)
        error = reward + (0 if ended else DISCOUNT * Q[following, greedy[following]]) - Q[s, a]
        Q[s, a] += min(max(error, -radius), radius) / (1 + tries[s, a] / patience)
        tries[s, a] += 1
        for other in range(Q.shape[1]):
            if Q[s, other] > Q[s, greedy[s]]:
                greedy[s] = other
        s, time = (starts[t], 0) if ended or time + 1 == time_limit else (following, time + 1)


compiled = numba.njit(q_learning, error_model="numpy")


def q_learners(
    task: Task, candidates: list[Setting], seed: int, steps: int, learn: Callable[..., None]
) -> Array:
    """The suboptimality of Q-learning at each setting. All meet the same random numbers."""
    rng = np.random.default_rng(seed)
    states, actions, _ = task.to.shape
    cumulative = task.chance.cumsum(axis=-1)
    cumulative[..., -1] = 1
    tables = [np.ascontiguousarray(table) for table in (cumulative, task.to, task.pay, task.ends)]
    draws = (
        rng.random(steps),
        rng.integers(actions, size=steps),
        rng.random(steps),
        rng.choice(states, steps, p=task.start),
        task.noise.sample(steps, rng),
    )
    growth = cache(lambda p: np.arange(1, steps + 1) ** (1 / (1 + p)))
    start = 1e-12 * rng.random((states, actions))  # so that there are no ties
    policies = []
    for candidate in candidates:
        full = UNDEFENDED | candidate
        setting = [float(full[name]) for name in ("greed", "patience", "cut", "limit", "radius")]
        Q = start.copy()
        learn((*tables, task.time_limit), draws, tuple(setting), growth(full["p"]), Q)
        policies.append(Q.argmax(axis=1))
    distinct, which = np.unique(policies, axis=0, return_inverse=True)
    return task.suboptimality(distinct)[which.ravel()]


def scores(name: str, noise: str, candidates: list[Setting], seeds: range) -> Array:
    """`q_learners` on one row, shape (settings, seeds)."""
    runs = zip(tasks(name, noise, seeds), seeds, strict=True)
    return np.transpose([q_learners(task, candidates, s, STEPS, compiled) for task, s in runs])


def rivals(name: str, noise: str) -> dict[str, Any]:
    """Each rival's best setting on the tuning seeds, and its suboptimality on the others."""
    found: dict[str, Any] = {"settings": {}, "runners-up": {}}
    for rival, grid in RIVALS.items():
        candidates = settings(grid)
        screened = scores(name, noise, candidates, SCREENING).mean(axis=1)
        finalists = np.argsort(screened, kind="stable")[:FINALISTS]
        means = np.full(len(candidates), inf)
        means[finalists] = scores(name, noise, [candidates[k] for k in finalists], TUNING).mean(1)
        search = tune(grid, means.round(4))
        best, second = scores(name, noise, [search.best, runner_up(grid, search.scores)], SEEDS)
        found[rival] = rounded(best.round(4))
        found["settings"][rival] = str(search.best)
        found["runners-up"][rival] = rounded(second.mean().round(4))
    return found


def planners(task: Task, seed: int, steps: int, new_units: bool = False) -> Array:
    """The suboptimality of `learn_policy`, and of planning on the plain means of the same log."""
    rng = np.random.default_rng(seed)
    scale = 10 ** rng.uniform(-6, 6) if new_units else 1
    env = TaskEnv(task, scale, new_units * scale * rng.uniform(-1000, 1000))
    plan = learn_policy(env, steps=steps, discount=DISCOUNT, seed=seed, progress=False)
    log: Any = plan.data
    taken = log.action_codes.rows
    mdp = CountedMDP(len(log.labels), log.state_index, taken, log.next_index, DISCOUNT)
    pairs = plain_policy(Planner(mdp), log.rewards)
    plain = {log.labels[mdp.state[pair]]: mdp.action[pair] for pair in pairs}
    actions = [[p.get(s, 0) for s in range(len(task.start))] for p in (plan.policy, plain)]
    return task.suboptimality(actions)


def ours(name: str, noise: str) -> dict[str, Any]:
    """`planners` on every seed."""
    runs = zip(tasks(name, noise, SEEDS), SEEDS, strict=True)
    final = np.array([planners(*run, STEPS, new_units=name.startswith("Random")) for run in runs])
    return dict(zip(("learn_policy", "plain means"), rounded(final.T.round(4)), strict=True))


def run() -> dict[str, Any]:
    """For each task, noise and method, the suboptimality of every run."""
    rows = {task: {n: ours(task, n) | rivals(task, n) for n in NOISES} for task in TASKS}
    return {"design": DESIGN, **rows}


def probe() -> dict[str, float]:
    """The total size of each method's values, after a short run on one random task."""
    [task] = tasks("Random, with jackpots", "Student 1.2", range(1))
    plan = learn_policy(TaskEnv(task), steps=1500, discount=DISCOUNT, seed=0, progress=False)
    sizes = []

    def learn(*arguments: Any) -> None:
        q_learning(*arguments)
        sizes.append(np.abs(arguments[-1]).sum())

    defences: list[Setting] = [{}, {"cut": 1}, {"limit": 3, "p": 1}, {"radius": 10}]
    q_learners(task, [{"greed": 2, "patience": 3} | each for each in defences], 0, 1500, learn)
    return {
        "learn_policy": sum(map(abs, plan.values.values())),
        "plain means": planners(task, 0, 1500)[1],  # only its policy is computed
        **dict(zip(RIVALS, sizes, strict=True)),
    }
