"""The online learners with and without clipping, each tuned for each problem.

`search` tries a whole grid at once, in arrays. The best setting and its runner-up are then run by
the package's own learner, on other seeds.
"""

from dataclasses import replace
from typing import Any

import numpy as np

import rlheavy as rl
from rlheavy._base import Array, RowSampler
from rlheavy.labs.tasks import DISCOUNT, Task, TaskEnv, random_task, suboptimality

from . import rounded
from .tuning import Grid, Search, Setting, on_edge, runner_up, settings, tune

STEPS = 10_000
TUNING = range(100, 124)
SEEDS = range(1000, 1030)
EXPLORE = 0.3
PROBLEMS = ("warehouse", "random", "jackpots")
WAREHOUSE = rl.GridWorld(["...G", ".#.X", "...."], discount=0.9, noise=rl.StudentT(1.2, 0.3))

STEP_SIZES = [0.0003, 0.001, 0.003, 0.01, 0.03, 0.1, 0.3, 1]
ACTOR_STEPS = [0.0001, 0.001, 0.003, 0.01, 0.03, 0.1, 0.3]
RADII = [0.5, 1, 2, 4, 8, 16, 64, 256, np.inf]  # the prizes are 100
GRIDS: dict[str, Grid] = {
    "Q-learning": {"step": STEP_SIZES, "clip": [np.inf]},
    "Robust Q-learning": {"step": STEP_SIZES, "clip": RADII},
    "actor-critic": {"step": STEP_SIZES, "actor_step": ACTOR_STEPS, "clip": [np.inf]},
    "Robust actor-critic": {"step": STEP_SIZES, "actor_step": ACTOR_STEPS, "clip": RADII},
}


def task(problem: str, seed: int) -> Task:
    """One run's task. None of them ever ends."""
    if problem == "warehouse":
        to = np.broadcast_to(np.arange(len(WAREHOUSE.start)), WAREHOUSE.transitions.shape)
        pay = np.broadcast_to(WAREHOUSE.rewards[..., None], to.shape)
        noise = rl.StudentT(1.2, 0.3)
        return Task(WAREHOUSE.transitions, to, pay, to < 0, WAREHOUSE.start, 0, noise)
    if problem == "jackpots":
        return replace(random_task(seed, jackpots=True), noise=rl.Gaussian())
    return replace(random_task(seed), noise=rl.StudentT(1.2))


def discount(problem: str) -> float:
    """The problem's γ."""
    return WAREHOUSE.discount if problem == "warehouse" else DISCOUNT


def score(problem: str, seed: int, actions: Any) -> Array:
    """The suboptimality of the policies that take `actions`, shape (..., S)."""
    if problem == "warehouse":
        return suboptimality(WAREHOUSE, actions)
    return task(problem, seed).suboptimality(actions)


def search(problem: str, grid: Grid) -> Array:
    """The mean suboptimality of each setting. A lane is one setting in one run."""
    rng = np.random.default_rng(0)
    tasks = [task(problem, seed) for seed in TUNING]
    states, actions, outcomes = tasks[0].to.shape
    choices = settings(grid)
    given = {name: np.tile([choice[name] for choice in choices], len(tasks)) for name in grid}
    run = np.arange(len(tasks)).repeat(len(choices))
    lanes = np.arange(len(run))
    draw_outcome = RowSampler(np.array([each.chance for each in tasks]))
    to = np.ravel([each.to for each in tasks])
    pay = np.ravel([each.pay for each in tasks])
    has_actor = "actor_step" in grid

    scores = 1e-12 * rng.random((actions, len(lanes) * states))  # so that there are no ties
    values = np.zeros(len(lanes) * states)
    state = RowSampler(tasks[0].start)(rng.random(len(lanes)))
    for noise in tasks[0].noise.sample((STEPS, len(tasks)), rng):
        uniform = rng.random((2, len(lanes)))
        here = lanes * states + state
        own = scores.take(here, axis=1)
        if has_actor:
            policy = np.exp(own - own.max(axis=0))
            policy /= policy.sum(axis=0)
            action = np.sum(policy[:-1].cumsum(axis=0) <= uniform[0], axis=0)
        else:
            at_random = (uniform[0] / EXPLORE * actions).astype(int)
            action = np.where(uniform[0] < EXPLORE, at_random, own.argmax(axis=0))
        pair = (run * states + state) * actions + action
        outcome = pair * outcomes + draw_outcome(uniform[1], pair)
        state = to[outcome]
        there = lanes * states + state
        reward = pay[outcome] + noise[run]
        if has_actor:
            delta = reward + discount(problem) * values[there] - values[here]
            kept = delta * (np.abs(delta) <= given["clip"])
            values[here] += given["step"] * kept
            taken = np.arange(actions)[:, None] == action
            scores[:, here] = own + given["actor_step"] * kept * (taken - policy)
        else:
            ahead = scores.take(there, axis=1).max(axis=0)
            delta = reward + discount(problem) * ahead - scores[action, here]
            scores[action, here] += given["step"] * delta * (np.abs(delta) <= given["clip"])
    greedy = scores.argmax(axis=0).reshape(len(tasks), len(choices), states)
    return np.mean([score(problem, *pair) for pair in zip(TUNING, greedy, strict=True)], axis=0)


def learn(problem: str, setting: Setting, seed: int, steps: int = STEPS) -> rl.OnlineResult:
    """One run of the package's own learner."""
    learner: Any = rl.robust_actor_critic if "actor_step" in setting else rl.robust_q_learning
    env = TaskEnv(task(problem, seed))
    options = {"steps": steps, "discount": discount(problem), "seed": seed, "progress": False}
    return learner(env, **options, **setting)


def final(problem: str, setting: Setting) -> dict[str, Any]:
    """A setting, and the suboptimality of its greedy policy on each of `SEEDS`."""
    states = range(len(task(problem, 0).start))
    scores = []
    for seed in SEEDS:
        result = learn(problem, setting, seed)
        scores.append(score(problem, seed, [result.act(state, default=0) for state in states]))
    stored = {name: value for name, value in setting.items() if value != np.inf}
    return {"setting": stored, "suboptimality": rounded(np.round(scores, 4))}


def tuned(grid: Grid, scores: Array) -> Search:
    """`tune`, except that the smallest step may win."""
    best = settings(grid)[np.argmin(scores)]
    if all(name != "clip" and best[name] == grid[name][0] for name in on_edge(grid, best)):
        reason = "a still smaller step only scales the table down, which leaves its greedy policy"
        return tune(grid, scores, edge=reason)
    return tune(grid, scores)


def race(problem: str) -> dict[str, Any]:
    """For each method: its search, and the scores of its best setting and of the runner-up."""
    table = {}
    for plain in ("Q-learning", "actor-critic"):
        robust = f"Robust {plain}"
        searched = {robust: search(problem, GRIDS[robust])}
        searched[plain] = searched[robust][len(RADII) - 1 :: len(RADII)]  # those with no radius
        for method in plain, robust:
            best, scores = tuned(GRIDS[method], searched[method])
            table[method] = {
                "search": rounded(scores),
                "best": final(problem, best),
                "runner-up": final(problem, runner_up(GRIDS[method], scores)),
            }
    return table


def too_small(random: dict[str, Any]) -> dict[str, Any]:
    """The robust learners on jackpots, with the settings that were best without jackpots."""
    methods = ("Robust Q-learning", "Robust actor-critic")
    return {method: final("jackpots", random[method]["best"]["setting"]) for method in methods}


def run() -> dict[str, Any]:
    """`race` for each problem, and `too_small`."""
    table = {problem: race(problem) for problem in PROBLEMS}
    return table | {"jackpots, radius too small": too_small(table["random"])}


def probe() -> dict[str, float]:
    """One state's value after a short run of each method."""
    found = {}
    for method, grid in GRIDS.items():
        setting = dict.fromkeys(grid, 0.1) | {"clip": 4 if "Robust" in method else np.inf}
        found[method] = learn("random", setting, seed=0, steps=1000).value(0)
    return found
