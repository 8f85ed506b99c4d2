"""Robust NAC against plain NAC on random tabular MDPs, for three kinds of skew."""

from typing import Any

import numpy as np

from rlheavy._base import Array
from rlheavy.discounted.nac import robust_nac
from rlheavy.problems.mdp import random_mdp
from rlheavy.stats.noise import Pareto

from . import rounded
from .tuning import Setting, descend

PROBLEM: dict[str, Any] = dict(states=8, actions=3, discount=0.8)
RUN: dict[str, Any] = dict(
    iterations=30, samples=3000, step=0.05, actor_step=1, max_norm=30, trials=12
)
TAIL, SEEDS = 1.4, range(100, 110)
SKEWS = {"symmetric": (0, 0, 0), "one-sided": (1, 1, 1), "mixed": (1, 0, -1)}  # of each action
METHODS: dict[str, dict[str, Any]] = {
    "plain": dict(clip=np.inf),
    "radius 10": dict(clip=10),
    "radius √t": dict(clip=np.sqrt),
    "plain, centred": dict(clip=np.inf, center=True),
    "radius 10, centred": dict(clip=10, center=True),
    "radius √t, centred": dict(clip=np.sqrt, center=True),
    "plain, retuned": dict(clip=np.inf, step=0.5, actor_step=0.3),
    "plain, searched": dict(clip=np.inf),
}
# Only the last method is searched: for each noise, on problems of its own.
GRID: dict[str, list[float]] = {
    "step": [0.005, 0.015, 0.05, 0.15, 0.5, 1.5, 5, 15, 50, 150, 500],
    "actor_step": [0.03, 0.1, 0.3, 1, 3, 10],
    "max_norm": [1, 3, 10, 30, 100, 1000],
}
TUNING_SEEDS, TUNING_TRIALS = range(4), 4


def gaps(noise: str, method: str, seed: int, **options: Any) -> Array:
    """The gap of every trial and iteration on one problem. `options` go to `robust_nac`."""
    laws = [[Pareto(TAIL, skew) for skew in SKEWS[noise]]] * PROBLEM["states"]
    mdp = random_mdp(**PROBLEM, noise=laws, seed=seed)
    return np.asarray(robust_nac(mdp, **RUN | METHODS[method] | options, seed=seed).gap)


def searched(noise: str) -> Setting:
    """Plain NAC's setting with the least mean final gap."""

    def final_gap(setting: Setting) -> float:
        runs = [
            gaps(noise, "plain", seed, **setting, trials=TUNING_TRIALS) for seed in TUNING_SEEDS
        ]
        return np.array(runs)[..., -1].mean()

    start = {name: RUN[name] for name in GRID}
    return descend(GRID, final_gap, start)


def run() -> dict[str, Any]:
    """For each noise and method: the mean and 90% curves, and each problem's mean final gap."""
    table: dict[str, Any] = dict(settings=PROBLEM | RUN | dict(tail=TAIL), seeds=list(SEEDS))
    table["searched"] = {noise: searched(noise) for noise in SKEWS}
    for noise in SKEWS:
        table[noise] = {}
        for method in METHODS:
            options = table["searched"][noise] if method == "plain, searched" else {}
            runs = np.array([gaps(noise, method, seed, **options) for seed in SEEDS])
            columns = dict(
                mean=runs.mean(axis=(0, 1)),
                upper=np.quantile(runs, 0.9, axis=(0, 1)),
                final=runs[..., -1].mean(axis=1),
            )
            table[noise][method] = {name: rounded(column) for name, column in columns.items()}
    return table


def probe() -> dict[str, float]:
    """Each method's mean gap, in two short iterations on one problem."""
    mdp = random_mdp(**PROBLEM, noise=Pareto(TAIL), seed=0)
    short: dict[str, Any] = RUN | dict(iterations=2, samples=300, trials=2, seed=0)
    results = {name: robust_nac(mdp, **short | own) for name, own in METHODS.items()}
    return {name: np.asarray(result.gap).mean() for name, result in results.items()}
