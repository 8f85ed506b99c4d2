"""Robust NAC against plain NAC in Gymnasium, with Student 1.3 noise on every reward.

All are tuned on CartPole, over the critic's step and the actor's step. Robust NAC also tunes its
clipping radius, and projected NAC the radius of its ball. `search` tries every setting at once, on
Gymnasium's vector of carts. The best are then run by `robust_nac` itself, on other seeds.
MountainCar gets the same settings. Tuning could not help there unless a run had reached the goal.
"""

from typing import Any

import gymnasium
import numpy as np

import rlheavy as rl
from rlheavy._base import Array
from rlheavy.gym import NoisyRewards

from . import rounded
from .tuning import Grid, Setting, finite, settings, tune

NOISE, DISCOUNT, ITERATIONS, SAMPLES = rl.StudentT(1.3), 0.97, 20, 2500
CART, CAR = "CartPole-v1", "MountainCar-v0"
FEATURES = {
    CART: rl.fourier_features([-2.4, -2, -0.21, -2], [2.4, 2, 0.21, 2], order=1),
    CAR: rl.fourier_features([-1.2, -0.07], [0.6, 0.07], order=3),
}
STEPS = {"step": [0.001, 0.003, 0.01, 0.03, 0.1, 0.3], "actor_step": [0.03, 0.1, 0.3, 1, 3]}
GRIDS: dict[str, Grid] = {
    "plain": {
        "step": [0.003, 0.01, 0.03, 0.1, 0.3, 1],
        "actor_step": [1e-5, 1e-4, 0.001, 0.01, 0.1],
        "clip": [np.inf],
        "max_norm": [np.inf],
    },
    "projected": STEPS | {"clip": [np.inf], "max_norm": [10, 30, 100, np.inf]},
    "robust": STEPS | {"clip": [3, 10, 30, 100], "max_norm": [np.inf]},
}
FIRST_RUNS = 240  # shared among a method's settings
FINALISTS, SECOND_RUNS = 6, 16  # so many settings each get so many more
LONGEST = 500  # CartPole's time limit
SEEDS = {CART: range(100, 110), CAR: range(100, 103)}


def search(candidates: list[Setting], runs: int, seed: int, iterations: int = ITERATIONS) -> Array:
    """Each setting's mean return on CartPole, after what `robust_nac` does, done side by side."""
    count, rng = len(candidates) * runs, np.random.default_rng(seed)
    carts = gymnasium.make_vec(CART, count)
    weights = np.zeros((count, 2, 16))
    phi = np.empty((SAMPLES + 1, count, 16))
    actions = np.empty((SAMPLES + 1, count), int)
    ends, idle = np.empty((2, SAMPLES, count), bool)
    observations, over = carts.reset(seed=seed)[0], np.zeros(count, bool)
    for _ in range(iterations):
        for t in range(SAMPLES + 1):
            phi[t] = FEATURES[CART](observations)
            lead = np.vecdot(weights[:, 1] - weights[:, 0], phi[t])
            actions[t] = lead > rng.logistic(size=count)  # the softmax of two actions
            if t < SAMPLES:
                idle[t] = over  # a cart's restart takes up one step
                observations, _, ends[t], cut, _ = carts.step(actions[t])
                over = ends[t] | cut
        for cart in range(count):
            setting = dict(candidates[cart // runs])
            actor_step = setting.pop("actor_step")
            pairs = np.eye(2)[actions[:, cart], :, None] * phi[:, cart, None]
            pairs = pairs.reshape(SAMPLES + 1, -1)
            order = rng.permutation(np.flatnonzero(~idle[:, cart]))
            rewards = 1 + NOISE.sample(len(order), rng)
            data = rl.Transitions(pairs[order], rewards, pairs[order + 1], ends[order, cart])
            try:
                critic = rl.robust_td(data, discount=DISCOUNT, engine="numba", **setting)
            except FloatingPointError:  # the policy stays as it is
                continue
            weights[cart] += actor_step * critic.average.reshape(2, -1)
    return balance(weights).reshape(-1, runs).mean(axis=1)


def balance(weights: Array, episodes: int = 10) -> Array:
    """How long each policy's likeliest actions keep the pole up."""
    leads = np.repeat(weights[:, 1] - weights[:, 0], episodes, axis=0)
    carts = gymnasium.make_vec(CART, len(leads))
    observations = carts.reset(seed=0)[0]
    going, lengths = np.ones(len(leads), bool), np.zeros(len(leads))
    while going.any():
        actions = np.vecdot(leads, FEATURES[CART](observations)) > 0
        observations, _, ended, cut, _ = carts.step(actions.astype(int))
        lengths += going
        going &= ~(ended | cut)
    return lengths.reshape(-1, episodes).mean(axis=1)


def tuned(method: str) -> dict[str, Any]:
    """The best setting, and the mean returns of the finalists, which a few runs choose."""
    grid = GRIDS[method]
    candidates = settings(grid)
    first = search(candidates, FIRST_RUNS // len(candidates), seed=0)
    places = np.argsort(-first, kind="stable")[:FINALISTS]
    second = search([candidates[place] for place in places], SECOND_RUNS, seed=1)
    scores = np.full(len(candidates), np.inf)
    scores[places] = -second
    edge = "no setting can do better" if second.max() == LONGEST else ""
    return {"best": tune(grid, scores, edge=edge).best, "finalists": rounded(np.sort(second)[::-1])}


def learn(task: str, seed: int, **options: Any) -> rl.NACResult:
    """One run of `robust_nac`, under the noise."""
    env = NoisyRewards(gymnasium.make(task), NOISE)
    return rl.robust_nac(env, features=FEATURES[task], discount=DISCOUNT, seed=seed, **options)


def outcome(task: str, setting: Setting, seed: int) -> dict[str, float]:
    """The return of a run's `act` without noise, and the shortest episode that it learnt from."""
    result = learn(task, seed, iterations=ITERATIONS, samples=SAMPLES, **setting)
    env = gymnasium.make(task)
    total, episodes = 0.0, 5
    for episode in range(episodes):
        observation, over = env.reset(seed=episode)[0], False
        while not over:
            observation, reward, ended, cut, _ = env.step(result.act(observation))
            total += float(reward)
            over = ended or cut
    finished = np.bincount(np.asarray(result.episodes).ravel())[:-1]
    return {"return": total / episodes, "shortest": int(finished.min())}


def run() -> dict[str, Any]:
    """For each method: its setting, its finalists, and each seed's mean return in each task."""
    sizes = dict(discount=DISCOUNT, iterations=ITERATIONS, samples=SAMPLES)
    table: dict[str, Any] = {"settings": sizes}
    for method in GRIDS:
        found = tuned(method)
        best = found["best"]
        table[method] = {
            "setting": finite(best),
            "finalists": found["finalists"],
        }
        for task, seeds in SEEDS.items():
            runs = [outcome(task, best, seed) for seed in seeds]
            table[method][task] = {key: [each[key] for each in runs] for key in runs[0]}
    return table


def probe() -> dict[str, float]:
    """The length of each method's weights on CartPole, after two short iterations."""
    short = dict(iterations=2, samples=300, step=0.1, actor_step=0.1)
    bounds = {"plain": (np.inf, np.inf), "projected": (np.inf, 10), "robust": (10, np.inf)}
    return {
        method: float(np.linalg.norm(learn(CART, 0, **short, clip=b, max_norm=rho).path[-1]))
        for method, (b, rho) in bounds.items()
    }
