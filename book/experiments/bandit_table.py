"""Nine bandit agents on four kinds of noise, each tuned by the same search and tested afresh."""

from collections.abc import Callable
from functools import partial
from typing import Any

import rlheavy
from rlheavy import LinearBandit, RandomPlay
from rlheavy._base import Array
from rlheavy.experiment import Environment, compare
from rlheavy.stats.noise import Gaussian, Pareto, StudentT

from . import rounded, short_trial
from .tuning import Setting, tune_outwards

DIM, ROUNDS = 5, 500
TUNING_SEED, TUNING_TRIALS, TEST_SEED, TEST_TRIALS = 11, 24, 12, 100

# Twenty fixed arms and the true weights are drawn from the unit sphere in each trial.
PROBLEMS: dict[str, dict[str, Any]] = {
    "Gaussian": {"noise": Gaussian(), "moment_order": 2.0},
    "heavy": {"noise": StudentT(1.5, 0.5), "moment_order": 1.4},
    "skewed": {"noise": Pareto(1.5, skew=-1, scale=0.5), "moment_order": 1.4},
    "varying": {"noise": StudentT(1.5, 0.5), "moment_order": 1.4, "spread": 10},
}
# Every search starts from each bonus with each of three values of a second argument.
BONUSES = (0.25, 0.5, 1, 2)
SECOND: dict[str, tuple[str, tuple[float, ...]]] = {
    "OFUL": ("ridge", (0.3, 3, 30)),
    "IDSUCB": ("ridge", (0.1, 1, 10)),
    "WeightedOFULPlus": ("ridge", (0.1, 1, 10)),
    "AdaOFUL": ("threshold", (0.3, 1, 3)),
    "MENU": ("repeats", (3, 5, 11)),
    "TOFU": ("threshold", (0.3, 1, 3)),
    "HeavyOFUL": ("threshold", (0.3, 1, 3)),
    "HvtUCB": ("threshold", (0.3, 1, 3)),
    "ClippedOFUL": ("clip", (1.0, 2.0, 5.0)),
}


def problem(name: str, rounds: int = ROUNDS) -> LinearBandit:
    """One of `PROBLEMS`."""
    return LinearBandit(DIM, rounds, **PROBLEMS[name])


def factory(agent: str, bandit: Any, **setting: Any) -> Callable[..., Any]:
    """A maker of the named agent, told what it needs to know of `bandit`."""
    if agent == "RandomPlay":
        return RandomPlay
    if agent in ("MENU", "TOFU", "HeavyOFUL", "HvtUCB"):
        setting["moment_order"] = bandit.moment_order
    return partial(getattr(rlheavy, agent), bandit.dim, bandit.rounds, **setting)


def regret(bandit: Environment, make: Callable[..., Any], trials: int, seed: int) -> Array:
    """The regret so far, shape (trials, rounds). Fewer trials give the first rows of more."""
    return compare(bandit, {"": make}, trials=trials, seed=seed, progress=False).regret[""]


def cell(name: str, agent: str) -> dict[str, Any]:
    """The agent's best setting on one problem, and its final regret in each test trial."""
    bandit, best = problem(name), {}

    def mean_regret(setting: Setting) -> float:
        make = factory(agent, bandit, **setting)
        return regret(bandit, make, TUNING_TRIALS, TUNING_SEED)[:, -1].mean()

    if agent in SECOND:
        second, values = SECOND[agent]
        best = tune_outwards({"bonus": BONUSES, second: values}, mean_regret).best
    test = regret(bandit, factory(agent, bandit, **best), TEST_TRIALS, TEST_SEED)
    return {"setting": best, "regret": rounded(test[:, -1])}


def run() -> dict[str, Any]:
    """The whole table: a row for each problem, and in it a cell for each agent."""
    settings = {
        "rounds": ROUNDS,
        "tuning": {"seed": TUNING_SEED, "trials": TUNING_TRIALS},
        "test": {"seed": TEST_SEED, "trials": TEST_TRIALS},
    }
    agents = [*SECOND, "RandomPlay"]
    return settings | {name: {agent: cell(name, agent) for agent in agents} for name in PROBLEMS}


def probe() -> dict[str, float]:
    """Short trials of each agent, at the middle of its grid, with and without a variance."""
    found = {}
    for name in "Gaussian", "varying":
        bandit = problem(name, 200)
        for agent, (second, values) in SECOND.items():
            make = factory(agent, bandit, **{second: values[1]})
            found[f"{name}, {agent}"] = short_trial(bandit, make(seed=1))
    return found
