"""The appendix on linear MDPs: races of the slides' agents, and the estimate of the moments."""

from typing import Any

import numpy as np

from rlheavy import EpisodicMDP, Gaussian

from . import rounded
from .hard_mdps import SIX, walk
from .linear_mdps import MOMENTS, PROBLEMS, make, measure, setup, short_trials, tuned

EPISODES, TUNING_SEEDS, TEST_SEEDS = 1000, range(300, 304), range(400, 420)
COINS = [(0.3, 0.6), (0.1, 0.3), (0.6, 0.9)]
UNEVEN = ["uneven", "uneven, tail 2", "uneven, tail 3"]


def race(problem: str, name: str) -> dict[str, Any]:
    """A search from nine settings around the defaults: three bonuses by three of another."""
    other = "ridge" if name in ("LSVI-UCB", "LSVI-UCB++", "VOQL") else "threshold"
    second = {"clip": [1.0, 2.0, 4.0]} if name == "clipped LSVI-UCB" else {other: [0.3, 1.0, 3.0]}
    grid = {"episodes": [EPISODES], "bonus": [0.5, 1.0, 2.0], **second}
    return tuned(problem, name, grid, TUNING_SEEDS, TEST_SEEDS)


def fitted_share(problem: str, seed: int) -> float:
    """Heavy-LSVI-UCB's fit of the noise's moment after 2,000 episodes, over the true moment."""
    (noise, order, _), (mdp, agent, luck) = PROBLEMS[problem], setup(problem, MOMENTS[0], seed)
    list(mdp.play(agent, luck))
    fit = agent._algorithm.noise
    fitted = [fit.features @ solver.minimum() for solver in fit.solvers]
    return float(np.mean(fitted) / np.mean(mdp.scales**order * noise.moment(order)))


def handover(seed: int, remember: bool) -> float:
    """VOQL's regret under Gaussian noise, as its handovers last for an episode or for a step."""
    mdp, agent, luck = setup("gaussian", "VOQL", seed, EPISODES, remember=remember)
    return walk(mdp, agent, luck, lambda mean: mean + mdp.noise.sample(1, luck).item())


def lock_ons(name: str, chances: tuple[float, float], seeds: range, **setting: Any) -> int:
    """How many runs on two coins toss the worse in most of their last 150 episodes of 300."""
    coins = EpisodicMDP([[[[1], [1]]]], [[chances]], [np.eye(2)], 300, Gaussian(0))
    gap, count = abs(chances[0] - chances[1]), 0
    for seed in seeds:
        ties, tosses = np.random.default_rng(seed).spawn(2)
        agent = make(name, coins, 2, scale=0.5, seed=ties, **setting)
        regrets = []
        for uniform in tosses.random(coins.episodes):
            action = agent.act(0, 0)
            agent.update(0, 0, action, float(uniform < chances[action]), 0)
            regrets.append(max(chances) - chances[action])
        count += int(np.mean(regrets[150:]) > gap / 2)
    return count


def coins() -> dict[str, Any]:
    """VARA's lock-ons at factors on its default threshold, and then each agent's on new seeds."""
    search = {
        f"{factor:.2g}": [lock_ons("VARA", pair, range(20), threshold=factor) for pair in COINS]
        for factor in (1 / 3, 1, 3)
    }
    return {"search": search, "test": {n: lock_ons(n, COINS[0], range(100, 140)) for n in SIX}}


def part(key: str) -> Any:
    """One entry of the table."""
    few = TEST_SEEDS[:10]
    if key == "coins":
        return coins()
    if key == "seeds":
        return list(TEST_SEEDS)
    if key == "random":
        mdps = [setup("student", "LSVI-UCB", seed)[0] for seed in TEST_SEEDS]
        return rounded([EPISODES * mdp.random_regret for mdp in mdps])
    if key == "bounded":
        return {n: measure(key, n, few, episodes=EPISODES) for n in ("FORCE", "VOQL", "VARA")}
    if key == "shares":
        return {each: rounded([fitted_share(each, seed) for seed in few[:5]]) for each in UNEVEN}
    if key == "handover":
        return [rounded([handover(seed, remember) for seed in few]) for remember in (False, True)]
    names = MOMENTS if key in UNEVEN else [*SIX, "clipped LSVI-UCB"]
    return {name: race(key, name) for name in names}


def run() -> dict[str, Any]:
    """The whole table."""
    keys = ["seeds", "random", "bounded", "gaussian", "student", "handover", "shares", "coins"]
    return {key: part(key) for key in [*keys, *UNEVEN[1:]]}


def probe() -> dict[str, float]:
    """A short trial of each agent."""
    return short_trials("uneven", [*SIX, "clipped LSVI-UCB", "no moment estimates"])
