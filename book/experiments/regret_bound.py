"""Heavy-OFUL's regret against the size of the noise, and its worst case over many gaps."""

from functools import partial
from typing import Any

import numpy as np

from rlheavy import HeavyOFUL, LinearBandit, LowerBoundBandit, RandomPlay
from rlheavy._base import Array
from rlheavy.stats.noise import Gaussian

from . import bandit_table, short_trial

SEED = 11
NOISE: dict[str, Any] = {
    "dim": 5,
    "rounds": 2000,
    "trials": 16,
    "scales": [0, 0.03, 0.1, 0.3, 1, 3],
    "schedules": ["first tenth", "alternate rounds", "last tenth"],
}
WORST: dict[str, Any] = {
    "rounds": 4000,
    "trials": 20,
    "times": np.unique(np.geomspace(10, 4000, 40).round().astype(int)).tolist(),
    "gaps": {"2.0": [0.4, 0.2, 0.1, 0.05, 0.025], "1.5": [0.44, 0.32, 0.23, 0.16, 0.11]},
}


def noise_regret(scale: float, schedule: str, trials: int, *, random: bool = False) -> Array:
    """Each trial's final regret, where Gaussian noise has root mean square `scale`."""
    dim, rounds = NOISE["dim"], NOISE["rounds"]
    t = np.arange(rounds)
    noisy = {
        "constant": t >= 0,
        "first tenth": t < rounds // 10,
        "alternate rounds": t % 2 == 0,
        "last tenth": t >= rounds - rounds // 10,
    }[schedule]
    factors = noisy / np.sqrt(noisy.mean())
    bandit = LinearBandit(dim, rounds, Gaussian(scale), redraw_every=1, schedule=factors)
    agent: Any = RandomPlay if random else partial(HeavyOFUL, dim, rounds, moment_order=2)
    return bandit_table.regret(bandit, agent, trials, SEED)[:, -1]


def worst_regret(order: float, gap: float, trials: int) -> Array:
    """Each trial's regret at the recorded times, on two arms that pay a rare prize."""
    bandit = LowerBoundBandit(2, WORST["rounds"], moment_order=order, gap=gap)
    agent = partial(HeavyOFUL, 2, bandit.rounds, moment_order=order)
    regret = bandit_table.regret(bandit, agent, trials, SEED)
    return regret[:, np.array(WORST["times"]) - 1]


def worst_table() -> dict[str, Any]:
    """For each moment order and gap: the mean and median curves, and each trial's final regret."""
    curves = {
        order: np.array([worst_regret(float(order), gap, WORST["trials"]) for gap in gaps])
        for order, gaps in WORST["gaps"].items()
    }
    return {
        "worst": WORST,
        "mean_curves": {order: _six_places(c.mean(axis=1)) for order, c in curves.items()},
        "final": {order: _six_places(c[..., -1]) for order, c in curves.items()},
        "median_curves": {order: _six_places(np.median(c, axis=1)) for order, c in curves.items()},
    }


def run() -> dict[str, Any]:
    """Each trial's final regret under each kind of noise, and the worst-case table."""
    noise = partial(noise_regret, trials=NOISE["trials"])
    return {
        "seed": SEED,
        "noise": NOISE,
        "by_scale": _six_places([noise(scale, "constant") for scale in NOISE["scales"]]),
        "by_schedule": _six_places([noise(1, schedule) for schedule in NOISE["schedules"]]),
        "random": _six_places(noise(0, "constant", random=True)),
    } | worst_table()


def _six_places(values: Any) -> Any:
    return np.round(values, 6).tolist()


def probe() -> dict[str, float]:
    """A short trial of Heavy-OFUL on each kind of problem."""
    gaussian = LinearBandit(5, 300, Gaussian(), redraw_every=1)
    prizes = LowerBoundBandit(2, 300, moment_order=1.5, gap=WORST["gaps"]["1.5"][0])
    return {
        "Gaussian noise": short_trial(gaussian, HeavyOFUL(5, 300, moment_order=2, seed=1)),
        "rare prizes": short_trial(prizes, HeavyOFUL(2, 300, moment_order=1.5, seed=1)),
    }
