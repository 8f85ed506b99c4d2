"""Chapter 13: Heavy-LSVI-UCB against a tuned LSVI-UCB, and less each of its ingredients."""

from dataclasses import replace
from typing import Any

import numpy as np

from rlheavy import FORCE, LSVIUCB, VARA, VOQL, HeavyLSVIUCB, LSVIUCBPlusPlus
from rlheavy._base import Array, Seed, generator
from rlheavy.episodic.agent import Task
from rlheavy.problems.episodic import chain_mdp, random_linear_mdp
from rlheavy.stats.noise import Gaussian, Pareto, Size, StudentT

from . import rounded, short_trial
from .tuning import Setting, tune_outwards

EPISODES, POINTS = 2000, 20
TUNING_SEEDS, TEST_SEEDS = range(100, 108), range(200, 230)


class _Unweighted(HeavyLSVIUCB):
    """Gives every next value the largest standard deviation that it could have."""

    def _start(self, task: Task) -> None:
        super()._start(task)
        self._usual = self._algorithm.c.sigma
        self._algorithm.c = replace(self._algorithm.c, sigma=self._sigma)

    def _sigma(self, task: Task, variance: Array, gap: Array, widths: Array) -> Array:
        return np.full_like(variance, task.cap / 2)


class _Unbracketed(_Unweighted):
    """Weights next values with no lower bound but zero, so the gap is the whole upper value."""

    def _sigma(self, task: Task, variance: Array, gap: Array, widths: Array) -> Array:
        upper = self._algorithm.ridge.expect(self._values.upper.max(axis=2).clip(0))
        return self._usual(task, variance, upper.clip(0, task.cap), widths)


class Uniform:
    """Bounded noise: uniform between -1/2 and 1/2."""

    def sample(self, size: Size, seed: Seed = None) -> Array:
        return generator(seed).uniform(-0.5, 0.5, size)

    def moment(self, order: float) -> float:
        return 0.5**order / (order + 1)


# For each random problem: its noise, the order of the moment, and the spread of the scales.
PROBLEMS: dict[str, tuple[Any, float, float]] = {
    "student": (StudentT(1.5, 0.5), 1.4, 1),
    "uneven": (StudentT(1.5, 2), 1.4, 30),
    "skewed": (Pareto(1.5, -1, 0.5), 1.4, 1),
    "gaussian": (Gaussian(0.5), 2, 1),
    "bounded": (Uniform(), 2, 1),
    "uneven, tail 2": (StudentT(2, 2), 1.4, 30),
    "uneven, tail 3": (StudentT(3, 2), 1.4, 30),
}
AGENTS: dict[str, tuple[Any, dict[str, Any]]] = {
    "LSVI-UCB": (LSVIUCB, {}),
    "LSVI-UCB++": (LSVIUCBPlusPlus, {}),
    "clipped LSVI-UCB": (LSVIUCB, {"clip": 2}),
    "Heavy-LSVI-UCB": (HeavyLSVIUCB, {}),
    "no Huber loss": (HeavyLSVIUCB, {"threshold": np.inf}),
    "no moment estimates": (HeavyLSVIUCB, {"estimate_moments": False}),
    "no variance weights": (_Unweighted, {}),
    "no lower values": (_Unbracketed, {}),
    "no bonus": (HeavyLSVIUCB, {"bonus": 0}),
    "monotone": (HeavyLSVIUCB, {"monotone": True}),
    "theory's constants": (HeavyLSVIUCB, {"theory": True}),
    "no rare switching": (HeavyLSVIUCB, {"switch_factor": 1}),
    "FORCE": (FORCE, {}),
    "VOQL": (VOQL, {}),
    "VARA": (VARA, {}),
}
GRIDS: dict[str, dict[str, Any]] = {
    "LSVI-UCB": {"bonus": [0.7, 1.5, 3.0], "ridge": [0.3, 3.0, 30.0]},
    "clipped LSVI-UCB": {"bonus": [0.25, 0.5, 1.0], "clip": [1.0, 2.0, 4.0]},
}
HUBER_GRID = {"bonus": [0.5, 1.0, 2.0], "threshold": [0.3, 1.0, 3.0]}
MAIN, BONUSES = list(AGENTS)[:4], [1, 2, 4, 8, 16]
INGREDIENTS, MOMENTS = list(AGENTS)[3:12], ["Heavy-LSVI-UCB", "no moment estimates"]


def setup(
    problem: str, name: str, seed: int, episodes: int = EPISODES, **setting: Any
) -> tuple[Any, Any, Any]:
    """One trial's MDP, its agent and the source of its luck. Each seed has an MDP of its own."""
    world, ties, luck = np.random.default_rng(seed).spawn(3)
    if problem == "chain":
        mdp, order = chain_mdp(5, episodes=500, noise=StudentT(1.5, 0.1), seed=world), 1.4
    else:
        noise, order, spread = PROBLEMS[problem]
        shape: dict[str, Any] = {"horizon": 3, "episodes": episodes, "moment_order": order}
        mdp = random_linear_mdp(8, 4, 4, noise=noise, spread=spread, seed=world, **shape)
    return mdp, make(name, mdp, order, scale=mdp.scale(order), seed=ties, **setting), luck


def make(name: str, mdp: Any, order: float, **setting: Any) -> Any:
    """The agent of that name, for noise with a moment of this order."""
    kind, fixed = AGENTS[name]
    if issubclass(kind, HeavyLSVIUCB):
        setting["moment_order"] = order
    return kind(mdp.features, mdp.horizon, mdp.episodes, **fixed | setting)


def measure(problem: str, name: str, seeds: Any, **setting: Any) -> dict[str, Any]:
    """Each trial's final regret, the mean at `POINTS` even times, and the mean count of plans."""
    curves, plans = [], []
    for seed in seeds:
        mdp, agent, luck = setup(problem, name, seed, **setting)
        curves.append(np.fromiter(mdp.play(agent, luck), float).reshape(POINTS, -1).sum(axis=1))
        plans.append(len(agent.switches))
    regret = np.cumsum(curves, axis=1)
    return {
        "setting": setting,
        "final": rounded(regret[:, -1]),
        "mean": rounded(regret.mean(axis=0)),
        "plans": round(float(np.mean(plans)), 1),
    }


def short_trials(problem: str, names: list[str]) -> dict[str, float]:
    """One trial of 100 episodes for each agent, for a probe."""
    return {name: short_trial(*setup(problem, name, 0, episodes=100)) for name in names}


def tuned(
    problem: str,
    name: str,
    grid: Any,
    tuning: range = TUNING_SEEDS,
    test: range = TEST_SEEDS,
) -> dict[str, Any]:
    """The test trials of the best setting, and the regret in tuning of each one in the grid."""

    def mean_regret(setting: Setting) -> float:
        return measure(problem, name, tuning, **setting)["mean"][-1]

    best, scores = tune_outwards(grid, mean_regret)
    return {**measure(problem, name, test, **best), "grid": grid, "tuning": scores}


def part(key: str) -> Any:
    """One entry of the table."""
    few = TEST_SEEDS[:10]
    if key == "tuned":
        return {name: tuned("student", name, grid) for name, grid in GRIDS.items()}
    if key == "uneven":
        return {name: tuned(key, name, HUBER_GRID) for name in MOMENTS}
    if key == "ingredients":
        trials = {"Heavy-LSVI-UCB": 30, "no rare switching": 10}
        return {n: measure("student", n, TEST_SEEDS[: trials.get(n, 20)]) for n in INGREDIENTS}
    if key == "bonuses":
        names = ["Heavy-LSVI-UCB", "monotone"]
        return {n: [measure("student", n, few, bonus=b) for b in BONUSES] for n in names}
    if key == "chain":
        return {name: measure(key, name, TEST_SEEDS) for name in ("Heavy-LSVI-UCB", "no bonus")}
    if key == "random":
        mdps = [setup("student", "LSVI-UCB", seed)[0] for seed in TEST_SEEDS]
        return rounded([EPISODES * mdp.random_regret for mdp in mdps])
    if key == "seeds":
        return {"tuning": list(TUNING_SEEDS), "test": list(TEST_SEEDS)}
    return {name: measure(key, name, few) for name in MAIN}


def run() -> dict[str, Any]:
    """The whole table."""
    keys = "seeds random tuned ingredients bonuses uneven chain skewed gaussian"
    return {key: part(key) for key in keys.split()}


def probe() -> dict[str, float]:
    """A short trial of each agent."""
    return short_trials("student", [*MAIN[:-1], *INGREDIENTS])
