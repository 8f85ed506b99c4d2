"""Heavy-OFUL's default constants: the search for its radius, and a race with a tuned OFUL."""

from itertools import product
from typing import Any

import numpy as np

from rlheavy import Gaussian, LinearBandit
from rlheavy.bandits.constants import WIDER

from . import rounded, short_trial
from .bandit_table import PROBLEMS, factory, problem, regret
from .tuning import settings, tune_outwards

ROUNDS, TUNING_SEED, TUNING_TRIALS, TEST_SEED, TEST_TRIALS = 10_000, 2, 64, 3, 60
GRID = {
    "bonus": (0.06, 0.12, 0.25, 0.35, 0.5, 0.7, 1.0, 1.4, 2.0, 2.8, 4.0),
    "ridge": (0.001, 0.01, 0.1, 1.0, 10.0, 100.0),
}
THREE_ARMS = LinearBandit(3, 2000, Gaussian(0.5), arms=np.eye(3), theta=[0.3, 0.4, 0.5])
FACTORS = (1, 1.4, 2, 2.8)
AGENTS = ("OFUL", "HeavyOFUL")


def search(factor: float) -> list[float]:
    """The mean regret if `WIDER` were `factor`: on the three arms, and on twenty."""
    games = (THREE_ARMS, 40), (problem("Gaussian", 2000), 20)
    runs = (
        regret(b, factory("HeavyOFUL", b, bonus=factor / WIDER), n, TUNING_SEED) for b, n in games
    )
    return [rounded(run[:, -1].mean()) for run in runs]


def locked_on(agent: str, trials: int = 100) -> list[int]:
    """The test trials on the three arms in which most of the last 500 rounds go to a wrong one."""
    total = regret(THREE_ARMS, factory(agent, THREE_ARMS), trials, TEST_SEED)
    return np.flatnonzero((np.diff(total[:, -501:]) > 0.05).mean(axis=1) > 0.5).tolist()


def tuned_oful(bandit: LinearBandit) -> dict[str, Any]:
    """The setting of least total regret, on the bandits of seeds 0, 1, ..."""

    def total(setting: dict[str, Any]) -> float:
        make = factory("OFUL", bandit, **setting)
        return sum(sum(bandit.play(make(seed=seed), seed)) for seed in range(TUNING_TRIALS))

    return tune_outwards(GRID, total).best


def cell(name: str, agent: str) -> dict[str, Any]:
    """The agent's setting on one problem, and its final regret in each test trial."""
    bandit = problem(name, ROUNDS)
    setting = tuned_oful(bandit) if agent == "OFUL" else {}
    test = regret(bandit, factory(agent, bandit, **setting), TEST_TRIALS, TEST_SEED)
    return {"setting": setting, "regret": rounded(test[:, -1])}


def run() -> dict[str, Any]:
    """The search, the runs that lock on, and for each problem a cell for each agent."""
    table = {
        "rounds": ROUNDS,
        "tuning": {"settings": len(settings(GRID)), "trials": TUNING_TRIALS},
        "test": {"seed": TEST_SEED, "trials": TEST_TRIALS},
        "search": {str(factor): search(factor) for factor in FACTORS},
        "locked on": {agent: locked_on(agent) for agent in AGENTS},
    }
    return table | {name: {agent: cell(name, agent) for agent in AGENTS} for name in PROBLEMS}


def probe() -> dict[str, float]:
    """A short trial of each agent, with its defaults, on each problem."""
    found = {}
    for name, agent in product(PROBLEMS, AGENTS):
        bandit = problem(name, 200)
        found[f"{name}, {agent}"] = short_trial(bandit, factory(agent, bandit)(seed=1))
    return found
