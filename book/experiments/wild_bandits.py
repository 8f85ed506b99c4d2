"""`SelfTuningUCB` and its rivals on many kinds of reward, and the search for its constants."""

from collections.abc import Callable
from functools import partial
from typing import Any
from unittest import mock

import numpy as np

from rlheavy import HeavyOFUL, ReplayBandit, RobustUCB, SelfTuningUCB
from rlheavy._base import Array, generator
from rlheavy.labs.wild import LinUCB, OneHot, RoundRobin
from rlheavy.untuned import drift, self_tuning

from . import bandit_table, rounded, short_trial
from .adar_ucb import AdaRUCB
from .tuning import runner_up, tune
from .wild_problems import AUTHORS, DESIGN, HELD_OUT, ORDER, PROBLEMS

SEED, TRIALS = 18, 20
OTHER_TRIALS = {AUTHORS: 10, "RAND spending": 60}  # the one is long, and the other varies widely
TUNING_SEED = 19

RACES = ("coins", "six arms, Student", "solver runs", "RAND spending")
# The factors on each tuned rival's bonus. LinUCB's is in units of the spread of the arms' means.
BONUSES = {"LinUCB": (0, 0.3, 1, 3, 10, 30, 100), "Robust UCB": (0, 0.003, 0.01, 0.03, 0.1, 0.3, 1)}

# Each constant is moved both ways from the package's value, on design problems that it affects.
SEARCH_TRIALS = 12
_EXPLORED = ("six arms, Student", "skewed best arm", "chapter 12, Gaussian")
SEARCH = {
    "FORCED": (self_tuning, (1, 3, 9), _EXPLORED),
    "PACE": (self_tuning, (2, 4, 12), _EXPLORED),
    "STIFFNESS": (drift, (1, 16, 256), ("shared drift",)),
}


def logs(bandit: Any) -> list[Array]:
    """Many rewards of each one-hot arm."""
    if isinstance(bandit, ReplayBandit):
        return list(bandit.rewards.values())
    return list(bandit.draw(generator(0), 10**5)[1].T)


def factory(agent: str, bandit: Any, **setting: Any) -> Callable[..., Any]:
    """A maker of `agent`. Robust UCB and Heavy-OFUL are told what they must know of `bandit`."""
    if agent == "random":
        return RoundRobin
    if agent == "Heavy-OFUL":
        bounds = {"moment_order": bandit.moment_order, "max_norm": 1, "arm_norm": 1}
        return partial(HeavyOFUL, bandit.dim, bandit.rounds, **bounds)
    if agent == "Robust UCB":
        moment = max(float(np.mean(np.abs(log) ** ORDER)) for log in logs(bandit))
        return partial(RobustUCB, bandit.dim, moment_order=ORDER, moment=moment, **setting)
    makers: dict[str, Callable[..., Any]] = {
        "self-tuning": SelfTuningUCB,
        "least squares": partial(SelfTuningUCB, robust=False),
        "AdaR-UCB": AdaRUCB,
        "LinUCB": LinUCB,
    }
    return partial(makers[agent], bandit.dim, **setting)


def regrets(bandit: Any, agent: str, trials: int, seed: int = SEED, **setting: Any) -> Array:
    """The final regret of each of the first trials."""
    return bandit_table.regret(bandit, factory(agent, bandit, **setting), trials, seed)[:, -1]


def cell(name: str, agent: str, **setting: Any) -> list[float]:
    """One agent's regrets on one problem."""
    return rounded(regrets(PROBLEMS[name](), agent, OTHER_TRIALS.get(name, TRIALS), **setting))


def tuned(name: str, agent: str) -> dict[str, Any]:
    """The search for a rival's bonus on this very problem, and the test of the best two."""
    bandit = PROBLEMS[name]()
    unit = np.std([log.mean() for log in logs(bandit)]) if agent == "LinUCB" else 1
    bonuses = rounded(unit * np.array(BONUSES[agent]))
    trials = OTHER_TRIALS.get(name, TRIALS) // 2

    def mean_regret(setting: dict[str, float]) -> float:
        return regrets(bandit, agent, trials, TUNING_SEED, **setting).mean()

    grid = {"bonus": bonuses}
    best, scores = tune(grid, mean_regret)
    return {
        "bonuses": bonuses,
        "scores": rounded(scores),
        "best": cell(name, agent, **best),
        "runner-up": cell(name, agent, **runner_up(grid, scores)),
    }


def row(name: str) -> dict[str, list[float]]:
    """The regrets on one problem of each agent that plays it with its defaults."""
    agents = ["self-tuning", "least squares", "random"]
    if name in RACES:
        agents += ["AdaR-UCB", *BONUSES]
    if name.startswith("chapter 12"):
        agents += ["Heavy-OFUL"]
    return {agent: cell(name, agent) for agent in agents}


def search(constant: str, value: float) -> float:
    """The agent's mean regret, as a share of random play's, with one of its constants changed."""
    module, _, names = SEARCH[constant]
    shares = []
    with mock.patch.object(module, constant, value):
        for name in names:
            ours, random = (
                regrets(PROBLEMS[name](), agent, SEARCH_TRIALS, TUNING_SEED).mean()
                for agent in ("self-tuning", "random")
            )
            shares.append(ours / random)
    return rounded(np.mean(shares))


def probe() -> dict[str, float]:
    """One short trial of each player. With two arms, they all get past forced exploration."""

    def draw(rng: np.random.Generator, n: int) -> tuple[Array, Array]:
        means = 5 * rng.random(2)
        return means, means + rng.standard_t(1.5, (n, 2))

    def trial(bandit: Any, agent: str) -> float:
        return short_trial(bandit, factory(agent, bandit)(seed=1))

    agents = ("self-tuning", "least squares", "AdaR-UCB", "Robust UCB", "random")
    found = {agent: trial(OneHot(draw, 700), agent) for agent in agents}
    for name in "skewed best, contexts", "shared drift":
        found[name] = trial(PROBLEMS[name](), "self-tuning")
    for agent in "self-tuning", "least squares", "LinUCB", "Heavy-OFUL":
        found[f"{agent}, features"] = trial(bandit_table.problem("varying", 300), agent)
    return found


def run() -> dict[str, Any]:
    """Each player's regrets on each problem, the tuned rivals', and the search."""
    return {
        "design": {name: row(name) for name in DESIGN},
        "held out": {name: row(name) for name in HELD_OUT},
        "tuned": {name: {agent: tuned(name, agent) for agent in BONUSES} for name in RACES},
        "search": {
            constant: [[value, search(constant, value)] for value in values]
            for constant, (_, values, _) in SEARCH.items()
        },
    }
