"""Natural actor-critic as a wireless scheduler, with each method tuned on the same grid."""

from typing import Any

import numpy as np

from rlheavy._base import Array
from rlheavy.applications import Scheduler
from rlheavy.discounted.nac import robust_nac
from rlheavy.labs.wireless_scheduling import DISCOUNT, NETWORKS

from . import rounded
from .tuning import Setting, descend, finite, settings

METHODS = {  # the radius, and whether to centre
    "plain": (np.inf, False),
    "robust": (100, False),
    "plain, centred": (np.inf, True),
    "robust, centred": (100, True),
}
GRID: dict[str, list[float]] = {
    "step": [3e-5, 1e-4, 0.0003, 0.001, 0.003, 0.01, 0.03, 0.1, 0.3, 1, 3, 10],
    "actor_step": [0.003, 0.01, 0.03, 0.1, 0.3, 1, 3, 10, 30, 100, 300, 1000],
    "max_norm": [10, 30, 100, 300, 1000, 10_000, np.inf],
}
COARSE: dict[str, list[float]] = {  # the search of `GRID` starts from the best of these
    "step": [0.003, 0.03, 1],
    "actor_step": [0.03, 0.3],
    "max_norm": [100, 1000],
}
ITERATIONS, SAMPLES = 20, 2000
TUNING, FINAL = {"trials": 10, "seed": 0}, {"trials": 100, "seed": 1}


def gaps(network: str, method: str, iterations: int = ITERATIONS, **options: Any) -> Array:
    """Each policy's gap, shape (trials, iterations + 1). `options` go to `robust_nac`."""
    clip, center = METHODS[method]
    scheduler = Scheduler(NETWORKS[network], discount=DISCOUNT)
    result = robust_nac(
        scheduler, iterations=iterations, samples=SAMPLES, clip=clip, center=center, **options
    )
    return np.asarray(result.gap)


def tuned(network: str, method: str) -> dict[str, Any]:
    """The setting with the least mean final gap, and its gaps on fresh trials."""

    def final_gap(setting: Setting) -> float:  # rounded, so that all that reach the optimum tie
        try:
            return gaps(network, method, **setting, **TUNING, engine="numba")[:, -1].mean().round(3)
        except FloatingPointError:
            return np.inf

    start = min(settings(COARSE), key=final_gap)
    best = descend(GRID, final_gap, start)
    gap = gaps(network, method, **best, **FINAL)
    upper = np.quantile(gap, 0.95, axis=0)
    return {"setting": finite(best), "mean": rounded(gap.mean(axis=0)), "upper": rounded(upper)}


def run() -> dict[str, Any]:
    """The table."""
    sizes = dict(discount=DISCOUNT, iterations=ITERATIONS, samples=SAMPLES)
    return {
        "settings": {**sizes, "tuning": TUNING, "final": FINAL},
        **{network: {m: tuned(network, m) for m in METHODS} for network in NETWORKS},
    }


def probe() -> dict[str, float]:
    """Each method's mean gap after one iteration."""
    setting = dict(step=0.03, actor_step=0.1, max_norm=100, trials=2, seed=0)
    return {method: gaps("unequal", method, 1, **setting)[:, -1].mean() for method in METHODS}
