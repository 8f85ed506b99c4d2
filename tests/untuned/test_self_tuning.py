"""`SelfTuningUCB` and `RobustUCB`: their formulas, and what they promise."""

import itertools
import math
import pickle
from functools import partial

import numpy as np
import pandas as pd
import pytest
from scipy.stats import chi2_contingency

import rlheavy as rl
from rlheavy.untuned import reward_model
from rlheavy.untuned.drift import MARGIN, find_drift

EYE = np.eye(3)
both = pytest.mark.parametrize(
    "make", [rl.SelfTuningUCB, partial(rl.RobustUCB, moment_order=1.5, moment=10)]
)
NOISES = {
    "Student": lambda rng: rng.standard_t(1.5),
    "one-sided": lambda rng: rng.pareto(1.5),
    "whole numbers": lambda rng: round(3 * rng.standard_t(1.5)),
    "clicks": lambda rng: rng.random() < 0.1,
}


def drive(agent, noise, *, fresh, rounds=200, unit=1.0, shift=0.0, stretch=1.0, offset=0.0):
    """The agent's choices among one-hot arms, or among fresh sets of changing size."""
    rng, choices = np.random.default_rng(0), []
    for _ in range(rounds):
        arms = rng.uniform(-1, 1, (rng.integers(1, 9), 3)) if fresh else EYE
        choices.append(i := agent.select(shown := stretch * arms + offset))
        reward = arms[i] @ [1, 0, -1] + NOISES[noise](rng)
        agent.update(shown[i], unit * reward + shift)
    return choices


def taught(arms, rewards, scales=None, **options):
    agent = rl.SelfTuningUCB(arms.shape[1], seed=0, **options)
    for row in zip(arms, rewards, np.ones(len(arms)) if scales is None else scales, strict=True):
        agent.update(*row)
    agent.select(arms[:20])
    return agent


@pytest.mark.parametrize("fresh", [False, True])
@pytest.mark.parametrize("noise", NOISES)
def test_units_and_origins_do_not_matter(noise, fresh):
    plain, other = rl.SelfTuningUCB(3, seed=0), rl.SelfTuningUCB(3, seed=0)
    stretch, offset = np.array([1e-9, -3, 7e8]), np.array([0, 100, -1e9])
    changes = {"unit": 3e-5, "shift": -0.7, "stretch": stretch, "offset": offset}
    assert drive(plain, noise, fresh=fresh) == drive(other, noise, fresh=fresh, **changes)
    assert other.theta * stretch / 3e-5 == pytest.approx(plain.theta, rel=1e-5, abs=1e-7)
    assert other.threshold / 3e-5 == pytest.approx(plain.threshold)
    estimate = other.intercept + offset @ other.theta
    assert (estimate + 0.7) / 3e-5 == pytest.approx(plain.intercept, abs=1e-5)


def test_without_clipping_it_is_weighted_least_squares_between_fits_too():
    rng = np.random.default_rng(0)
    arms, scales = rng.normal(5, [1, 30], (1500, 2)), 10 ** rng.uniform(-0.5, 0.5, 1500)
    rewards = 100 + arms @ [2, -0.1] + scales * rng.standard_t(1.5, 1500)
    agent = taught(arms[:1300], rewards[:1300], scales[:1300], robust=False)
    for row in zip(arms[1300:], rewards[1300:], scales[1300:], strict=True):
        agent.update(*row)
    design = np.column_stack([np.ones(1500), arms]) / scales[:, None]
    wanted = np.linalg.lstsq(design, rewards / scales)[0]
    assert [agent.intercept, *agent.theta] == pytest.approx(wanted, rel=2e-3)
    assert (agent.threshold, agent.clipped) == (math.inf, 0)


@pytest.mark.parametrize("noise", [rl.StudentT(1.2), rl.Pareto(1.5), rl.Gaussian()], ids=repr)
def test_it_clips_a_shared_tail_but_for_false_alarms_and_outlives_glitches(noise):
    errors, shares = [], []
    for rng in map(np.random.default_rng, range(10)):
        arms = rng.standard_normal((500, 3))
        rewards = 50 + arms @ [1, 0, -1] + noise.sample(500, rng)
        rewards[[5, 400]] = 1e12, -1e30
        agent = taught(arms, rewards)
        errors.append(np.abs(agent.theta - [1, 0, -1]).max())
        shares.append(agent.clipped)
    assert np.median(errors) < 0.3 and max(errors) < 5
    assert max(shares) < 0.02 if noise == rl.Gaussian() else np.median(shares) > 0.05


@pytest.mark.parametrize("seed", range(4))
def test_jackpots_that_one_arm_pays_are_counted(seed):
    rng = np.random.default_rng(seed)
    arms = EYE[np.arange(900) % 3]
    rewards = arms @ [1, 0, 0] + rng.standard_t(3, 900) + 60 * arms[:, 2] * (rng.random(900) < 0.1)
    agent = taught(arms, rewards)
    assert agent.intercept + agent.theta[2] == pytest.approx(rewards[2::3].mean(), rel=0.15)


def test_a_glitch_among_whole_numbers_is_clipped():
    rewards = np.random.default_rng(0).integers(0, 14, 500).astype(float)
    clean_mean = rewards.mean()
    rewards[100] = 10_000
    agent = taught(np.ones((500, 1)), rewards)
    assert agent.intercept + agent.theta[0] == pytest.approx(clean_mean, abs=0.4)


def test_the_threshold_is_the_one_rule_s():
    rng = np.random.default_rng(0)
    arms = EYE[np.arange(900) % 3]
    rewards = arms @ [1, 0, 0] + rng.standard_t(1.5, 900)
    agent = taught(arms, rewards)
    deviation = np.median(abs(rewards - np.median(rewards)))
    rough = rl.huber_regression(arms, rewards, threshold=deviation)
    wanted = rl.clipping_threshold(rewards - arms @ rough, arms, choice=True)
    assert agent.threshold == pytest.approx(wanted, rel=0.02)
    fit = rl.huber_regression(arms, rewards, threshold=wanted)
    assert agent.intercept + agent.theta == pytest.approx(fit, abs=0.02)


DRIFTS = {
    "rising": lambda t: t / 200,
    "falling": lambda t: -t / 200,
    "a drop": lambda t: -3.0 * (t > 400),
    "a wave": lambda t: 2 * math.sin(t / 150),
}


@pytest.mark.parametrize("drift", DRIFTS)
def test_a_shared_drift_does_not_make_it_abandon_the_best_arm(drift):
    for seed in range(2):
        agent, rng, choices = rl.SelfTuningUCB(3, seed=seed), np.random.default_rng(seed), []
        for t in range(1500):
            choices.append(i := agent.select(EYE))
            agent.update(EYE[i], [0, 1, 0.3][i] + DRIFTS[drift](t) + 0.5 * rng.standard_t(3))
        assert choices[500:].count(1) > 850
        assert agent.intercept + agent.theta[1] == pytest.approx(1 + DRIFTS[drift](t), abs=1.5)


def test_the_order_of_an_old_log_is_not_taken_for_a_drift():
    rewards = np.sort(np.random.default_rng(0).normal([0, 0.5, 0.2], 1, (300, 3)), axis=0)
    agent = taught(np.repeat(EYE, 300, axis=0), rewards.T.ravel())
    assert agent.intercept + agent.theta == pytest.approx(rewards.mean(axis=0), abs=0.1)


def test_the_test_for_a_drift_is_pearson_s():
    times, verdicts = np.arange(256.0), []
    for rng in map(np.random.default_rng, range(40)):
        residuals = rng.standard_normal(256) + times / 300
        residuals -= np.median(residuals)
        high = (residuals > 0).reshape(8, 32).sum(axis=1)
        statistic = chi2_contingency([high, 32 - high]).statistic
        verdicts.append(statistic > (math.sqrt(7) + MARGIN) ** 2)
        assert (find_drift(residuals, times) is not None) == verdicts[-1]
    assert 5 < sum(verdicts) < 35


def test_corrected_widths_give_the_same_choices_as_recomputed_ones(monkeypatch):
    wanted = drive(rl.SelfTuningUCB(3, seed=0), "Student", fresh=False)
    monkeypatch.setattr(reward_model, "MANY_FEATURES", 1)
    assert drive(rl.SelfTuningUCB(3, seed=0), "Student", fresh=False) == wanted


def test_it_learns_which_arm_suits_which_context():
    agent, rng, right = rl.SelfTuningUCB(6, seed=0), np.random.default_rng(0), []
    for context in rng.standard_normal((800, 2)):
        means = 100 * context[0] + np.array([context[1], -context[1]])
        arms = rl.per_arm(context, 2)
        i = agent.select(arms)
        agent.update(arms[i], means[i] + 0.5 * rng.standard_t(1.5))
        right.append(i == means.argmax())
    assert np.mean(right[400:]) > 0.85


def test_named_features_are_paired_by_name():
    table = pd.DataFrame(EYE, columns=["a", "b", "c"])
    agent, rng = rl.SelfTuningUCB(3, seed=0), np.random.default_rng(0)
    for _ in range(100):
        i = agent.select(table)
        agent.update(table.iloc[i][["c", "a", "b"]], [9, 0, 0][i] + rng.standard_normal())
    assert agent.theta.argmax() == 0
    with pytest.raises(ValueError, match="^arms must have the columns"):
        agent.select(table[["b", "a", "c"]])


@pytest.mark.parametrize("name", ["dim", "robust", "seed", "theta", "threshold"])
def test_settings_and_estimates_cannot_be_assigned(name):
    with pytest.raises(AttributeError):
        setattr(rl.SelfTuningUCB(3), name, 1)


def test_an_arm_that_comes_late_is_tried_and_kept():
    agent, rng, choices = rl.SelfTuningUCB(3, seed=0), np.random.default_rng(0), []
    for t in range(500):
        choices.append(i := agent.select(EYE[: 2 if t < 300 else 3]))
        agent.update(EYE[i], [10, 11, 13][i] + rng.standard_normal())
    assert choices[300] == 2 and choices[300:].count(2) > 170


def test_updates_may_come_in_batches_and_out_of_order():
    agent, rng, buffer = rl.SelfTuningUCB(3, seed=0), np.random.default_rng(0), np.zeros((10, 3))
    for _ in range(20):
        waiting, regret = [], 0
        for _ in range(30):
            buffer[:] = rng.standard_normal((10, 3))
            waiting.append(arm := buffer[agent.select(buffer)].copy())
            regret += buffer[:, 0].max() - arm[0]
        for arm in reversed(waiting):
            agent.update(arm, arm[0] + rng.standard_t(1.5))
    assert regret < 4  # random play loses 46


def test_odd_data_give_finite_answers():
    for size, pay, scale in itertools.product([1e-100, 1e25], [0, 1e-200, 1e98], [0, 1e50]):
        for values in [0, 1], range(40), [0] * 30 + [*range(20)]:
            agent, arms = rl.SelfTuningUCB(3, seed=0), size * np.array([[0, 0, 1], [1, 1, 1.0]])
            for t, value in zip(range(70), itertools.cycle(values), strict=False):
                agent.select(arms)
                agent.update(arms[t % 2], pay * value, scale * (t % 3))
            assert np.isfinite([*agent.theta, agent.intercept]).all()


def test_without_noise_the_weights_are_found():
    bandit = rl.LinearBandit(3, 300, rl.Gaussian(0), theta=[0.3, 0.7, -0.5], redraw_every=1)
    assert sum(list(bandit.play(agent := rl.SelfTuningUCB(3, seed=0), 0))[100:]) < 0.01
    assert agent.theta == pytest.approx(bandit.theta, abs=1e-4)


@pytest.mark.parametrize("bonus", [1, 0.02])
def test_robust_ucb_is_the_formula(bonus):
    order, moment, rng = 1.4, 3.0, np.random.default_rng(0)
    agent = rl.RobustUCB(3, moment_order=order, moment=moment, bonus=bonus, seed=0)
    logs = [[], [], []]
    for t in range(1, 300):
        i, log = agent.select(EYE), 2 * math.log(t)
        if t > 3:
            means = [
                np.mean([x * (abs(x) ** order <= moment * j / log) for j, x in enumerate(xs, 1)])
                for xs in logs
            ]
            widths = [4 * moment ** (1 / order) * (log / len(xs)) ** (0.4 / order) for xs in logs]
            upper = np.add(means, np.multiply(bonus, widths))
            assert agent.theta == pytest.approx(means) and upper[i] == pytest.approx(upper.max())
        logs[i].append(0.3 * i + rng.standard_t(1.8))
        agent.update(EYE[i], logs[i][-1])


def test_robust_ucb_says_when_its_assumptions_fail():
    agent = rl.RobustUCB(3, moment_order=2, moment=1)
    with pytest.raises(ValueError, match="^arms must be one-hot"):
        agent.select([[0.5, 0.5, 0]])
    with pytest.raises(ValueError, match="^arm must be one-hot"):
        agent.update([0, 0, 0], 1)
    with pytest.warns(rl.AssumptionWarning, match="contradict moment = 1") as caught:
        for _ in range(3):
            agent.update(EYE[0], 500)
    assert len(caught) == 1


@both
def test_carries_on_after_pickling(make):
    agent = make(3, seed=0)
    assert isinstance(agent, rl.Agent) and not agent.theta.any()
    drive(agent, "Student", fresh=False, rounds=60)
    loaded = pickle.loads(pickle.dumps(agent))
    assert drive(agent, "one-sided", fresh=False) == drive(loaded, "one-sided", fresh=False)
    assert repr(agent) == repr(loaded) and agent.theta == pytest.approx(loaded.theta)


@both
def test_a_refusal_names_the_argument_and_changes_nothing(make):
    agent = make(3, seed=0)
    drive(agent, "Student", fresh=False, rounds=30)
    before = pickle.dumps(agent)
    bad = {"arm": [[1, 0], [1, math.nan, 0], EYE, "abc"], "reward": [math.nan, 1e300, None, [1]]}
    bad["scale"] = [-1.0, math.inf] * (make is rl.SelfTuningUCB)
    for name, values in bad.items():
        for value in values:
            with pytest.raises((ValueError, TypeError), match=f"^{name} "):
                agent.update(**{"arm": [1, 0, 0], "reward": 1.0, name: value})
    for arms in np.zeros((0, 3)), np.ones(3), np.full((2, 3), math.inf):
        with pytest.raises(ValueError, match="^arms "):
            agent.select(arms)
    agent.theta[:] = 9
    assert pickle.dumps(agent) == before
    for name, value in {"dim": 0, "seed": -1}.items():
        with pytest.raises(ValueError, match=f"^{name} "):
            make(**{"dim": 3, name: value})
