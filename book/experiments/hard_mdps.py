"""The appendix on linear MDPs: the slides' agents in the two hard instances of the lower bound."""

from collections.abc import Callable
from typing import Any

import numpy as np

from rlheavy import EpisodicMDP
from rlheavy._base import Array
from rlheavy.labs.problems import lotteries, waiting_room

from . import rounded
from .linear_mdps import make, short_trials

SIX = ["LSVI-UCB", "FORCE", "VOQL", "LSVI-UCB++", "VARA", "Heavy-LSVI-UCB"]
HORIZON, EPISODES, ORDER, SEEDS = 4, 500, 1.5, range(4)
# For each instance: the coins at each stage, and a gap that is wide enough to learn.
INSTANCES = {"lotteries": (2, 0.5), "waiting room": (3, 1 / 12)}


def walk(mdp: EpisodicMDP, agent: Any, rng: Any, pay: Callable[[float], float]) -> float:
    """Play a trial in which `pay` draws each reward from its mean, and `policy` is not consulted.

    Returns the sum of V* - Q* over the steps taken, whose mean is the regret.
    """
    loss, total = mdp.optimal_q.max(axis=2, keepdims=True) - mdp.optimal_q, 0.0
    starts, moves = mdp.start.cumsum()[:-1], mdp.transitions.cumsum(axis=3)[..., :-1]
    for _ in range(mdp.episodes):
        state = starts.searchsorted(rng.random())
        for stage in range(mdp.horizon):
            here = stage, state, agent.act(stage, state)
            state = moves[here].searchsorted(rng.random())
            agent.update(*here, pay(mdp.rewards.item(here)), state)
            total += loss.item(here)
    return total


def trial(instance: str, name: str, seed: int, gap: float | None = None) -> float:
    """An agent's regret over that of guessing: the mean for some coins and for their opposites."""
    coins = np.random.default_rng(seed).choice([-1, 1], (HORIZON, INSTANCES[instance][0]))
    return (
        _share(instance, name, seed, coins, gap) + _share(instance, name, seed, -coins, gap)
    ) / 2


def _share(instance: str, name: str, seed: int, coins: Array, gap: float | None) -> float:
    ties, luck = np.random.default_rng(seed).spawn(2)
    if instance == "waiting room":
        mdp = waiting_room(coins, EPISODES, gap)
        regret = sum(mdp.play(make(name, mdp, 2, scale=0, seed=ties), luck))
    else:
        mdp, bandit = lotteries(coins, EPISODES, gap)
        most, prize = max(1, mdp.rewards.max()), bandit.prize
        agent = make(name, mdp, ORDER, scale=bandit.scale, max_reward=most, seed=ties)
        regret = walk(mdp, agent, luck, lambda mean: prize * (luck.random() * prize < mean))
    return regret / (EPISODES * mdp.random_regret)


def part(instance: str, seeds: range = SEEDS) -> dict[str, Any]:
    """For each agent, its trials at the hard gap and then at the wide one."""
    gaps = None, INSTANCES[instance][1]
    return {n: rounded([[trial(instance, n, s, gap) for s in seeds] for gap in gaps]) for n in SIX}


def run() -> dict[str, Any]:
    """The whole table."""
    return {instance: part(instance) for instance in INSTANCES}


def probe() -> dict[str, float]:
    """A short trial of each agent."""
    return short_trials("gaussian", SIX)
