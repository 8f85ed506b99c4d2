"""Bandit agents that choose a heuristic and a restart rule for the Latin square solver."""

import warnings
from functools import partial
from typing import Any

import numpy as np

from rlheavy import OFUL, AssumptionWarning, ClippedOFUL, HeavyOFUL
from rlheavy._base import Array
from rlheavy.applications import Portfolio, latin_runs

from . import bandit_table, rounded, short_trial
from .tuning import Setting, descend

RESTARTS, ROUNDS, UNIT, SCALE = [3, 30, 300, 20_000], 3000, 70, 0.5
SHARED = {"ridge": 0.01, "max_norm": 10}
BONUS = {"bonus": [0, 0.03, 0.1, 0.3, 1]}
FLOOR = {"floor": [0, 1, 3, 10, 30]}
AGENTS: dict[str, tuple[Any, dict[str, Any]]] = {  # a factory, and the grid that it is tuned on
    "OFUL": (OFUL, BONUS),
    "OFUL, costs capped at 200": (partial(ClippedOFUL, clip=200 / UNIT - 1), BONUS),
    "Heavy-OFUL": (partial(HeavyOFUL, moment_order=1.5), BONUS | FLOOR),
    "Heavy-OFUL, squared loss": (
        partial(HeavyOFUL, moment_order=1.5, threshold=np.inf),
        BONUS | FLOOR,
    ),
}
TUNING, FINAL, EVERY = {"trials": 6, "seed": 0}, {"trials": 30, "seed": 1}, 50


def regret(name: str, setting: dict[str, Any], trials: int, seed: int) -> Array:
    """The regret after each job, shape (trials, jobs)."""
    bandit = Portfolio(latin_runs(), RESTARTS, rounds=ROUNDS, unit=UNIT, scale=SCALE)
    agent = partial(AGENTS[name][0], bandit.dim, ROUNDS, **SHARED, **setting)
    with warnings.catch_warnings(action="ignore", category=AssumptionWarning):  # see chapter 14
        return bandit_table.regret(bandit, agent, trials, seed)


def tuned(name: str) -> dict[str, Any]:
    """The setting with the least mean regret, and its regret on fresh trials."""

    def mean_regret(setting: Setting) -> float:
        return regret(name, setting, **TUNING)[:, -1].mean()

    grid = AGENTS[name][1]
    best = descend(grid, mean_regret, start=dict.fromkeys(grid, 0))
    total = regret(name, best, **FINAL)[:, EVERY - 1 :: EVERY]
    return {
        "setting": best,
        "mean": rounded(total.mean(axis=0)),
        "upper": rounded(np.quantile(total, 0.9, axis=0)),
        "first trials": rounded(total[:3]),
    }


def run() -> dict[str, Any]:
    """The table."""
    sizes = dict(restarts=RESTARTS, rounds=ROUNDS, unit=UNIT, scale=SCALE, every=EVERY)
    return {
        "settings": {**sizes, **SHARED, **BONUS, **FLOOR, "tuning": TUNING, "final": FINAL},
        **{name: tuned(name) for name in AGENTS},
    }


def probe() -> dict[str, float]:
    """The first 200 jobs of one trial of each agent."""
    bandit = Portfolio(latin_runs(), RESTARTS, rounds=200, unit=UNIT, scale=SCALE)
    return {
        name: short_trial(bandit, make(bandit.dim, ROUNDS, **SHARED, bonus=0.3, seed=1))
        for name, (make, _) in AGENTS.items()
    }
