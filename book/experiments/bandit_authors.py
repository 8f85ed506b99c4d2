"""The experiment of Huang et al. (2023), with their three settings and five further players."""

import math
from typing import Any

import numpy as np

from rlheavy import huang_bandit
from rlheavy._base import Array

from . import rounded, short_trial
from .bandit_table import factory

ROUNDS, TRIALS, EVERY = 10_000, 4, 250
_THEIRS = {"theory": True, "bonus": 1e-4, "ridge": 0.1}
PLAYERS: dict[str, tuple[str, dict[str, Any]]] = {
    "TOFU": ("TOFU", {"theory": True, "bonus": 1 / 5}),
    "MENU": ("MENU", {"theory": True, "bonus": 1 / 50, "repeats": 51}),
    "Heavy-OFUL": ("HeavyOFUL", _THEIRS),
    "squared loss": ("HeavyOFUL", _THEIRS | {"threshold": math.inf}),
    "random play": ("RandomPlay", {}),
    "defaults": ("HeavyOFUL", {}),
    "shrunk OFUL": ("OFUL", {"bonus": 0, "ridge": 1000}),
    "shrunk Heavy-OFUL": ("HeavyOFUL", {"bonus": 0, "ridge": 5}),  # about 1000 / scale**2
}


def setup(player: str, seed: int) -> tuple[Any, Any]:
    """One trial's bandit and agent."""
    agent, setting = PLAYERS[player]
    bandit = huang_bandit(ROUNDS, redraw_every=setting.get("repeats", 1))
    return bandit, factory(agent, bandit, **setting)(seed=TRIALS + seed)


def curve(player: str, seed: int) -> Array:
    """One trial's regret after each `EVERY` rounds."""
    bandit, agent = setup(player, seed)
    return np.cumsum(list(bandit.play(agent, seed)))[EVERY - 1 :: EVERY]


def cell(player: str) -> list[list[float]]:
    """The player's curves on seeds 0, 1, ..."""
    return [rounded(curve(player, seed)) for seed in range(TRIALS)]


def run() -> dict[str, Any]:
    """Every player's curves."""
    return {"rounds": ROUNDS, "every": EVERY} | {player: cell(player) for player in PLAYERS}


def probe() -> dict[str, float]:
    """A short trial of each player."""
    return {player: short_trial(*setup(player, 0), length=2 * EVERY) for player in PLAYERS}
