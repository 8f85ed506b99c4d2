"""What every bandit agent promises to someone with a loop of their own."""

import inspect
import itertools
import math
import pickle

import numpy as np
import pytest

import rlheavy as rl

ORDERED = [rl.HeavyOFUL, rl.HvtUCB, rl.MENU, rl.TOFU]
AGENTS = [*ORDERED, rl.OFUL, rl.ClippedOFUL, rl.IDSUCB, rl.WeightedOFULPlus, rl.AdaOFUL]
every_agent = pytest.mark.parametrize("kind", AGENTS)


def make(kind, dim=3, rounds=100, **options):
    return kind(dim, rounds, **({"moment_order": 1.5} if kind in ORDERED else {}) | options)


def drive(agent, seed, rounds, arm_unit=1.0, reward_unit=1.0):
    """Play sets of arms that change in size, and return the choices."""
    rng, choices = np.random.default_rng(seed), []
    for t in range(rounds):
        if t % 5 == 0:  # MENU repeats an arm five times
            arms = rng.uniform(-0.6, 0.6, (rng.integers(1, 9), 3))
        i = agent.select(arm_unit * arms, np.full(len(arms), 0.3 * reward_unit))
        reward = arms[i] @ [0.6, 0, -0.6] + 0.1 * rng.standard_t(2)
        agent.update(arm_unit * arms[i], reward_unit * reward, 0.3 * reward_unit)
        choices.append(i)
    return choices


@every_agent
def test_outlasts_its_rounds_and_carries_on_after_pickling(kind):
    agent = make(kind, seed=0)
    assert isinstance(agent, rl.Agent)
    drive(agent, 0, 150)
    loaded = pickle.loads(pickle.dumps(agent))
    assert drive(agent, 1, 250) == drive(loaded, 1, 250)
    assert loaded.theta == pytest.approx(agent.theta, abs=1e-12)
    assert agent.theta == pytest.approx([0.6, 0, -0.6], abs=0.2)
    assert repr(agent) == f"{kind.__name__}(dim=3, played 400 of 100 rounds)"


@every_agent
@pytest.mark.parametrize(("arm", "weight"), [(1e12, 1e-3), (1e-12, 1), (1, 1e15)])
def test_units_do_not_matter(kind, arm, weight):
    plain, scaled = make(kind, seed=0), make(kind, seed=0, arm_norm=arm, max_norm=weight)
    assert drive(plain, 0, 60) == drive(scaled, 0, 60, arm, arm * weight)
    assert scaled.theta / weight == pytest.approx(plain.theta, abs=1e-6)


@pytest.mark.filterwarnings("ignore::rlheavy.AssumptionWarning")
@every_agent
@pytest.mark.parametrize("theory", [False, True])
def test_odd_data_give_finite_answers(kind, theory):
    options = {"theory": theory, "max_norm": 1, "arm_norm": 1}
    options |= {"repeats": 2} if kind is rl.MENU else {}
    for size, pay, scale in itertools.product([1e-200, 1, 1e25], [1, 1e99], [0, 1e50]):
        agent, arms = make(kind, seed=0, **options), size * np.array([[0, 0, 0], [1, 1, 0.0]] * 2)
        for t in range(24):
            agent.select(arms, [scale] * 4)
            agent.update(arms[t // 2 % 4], pay * (-1) ** (t % 3), scale)
        assert np.isfinite([*agent.theta, agent.radius]).all()


@every_agent
def test_without_noise_the_best_arm_is_found(kind):
    bandit = rl.LinearBandit(3, 400, rl.Gaussian(0), arms=np.eye(3), theta=[0.3, 0.7, 0.5])
    agent = make(kind, rounds=400, seed=0)
    assert sum(list(bandit.play(agent, 0))[200:]) < 4  # random play loses 40
    assert agent.theta[1] == pytest.approx(0.7, abs=0.03)


@every_agent
def test_ties_favour_no_arm(kind):
    arms = np.array([[0.6, 0.8, 0], [1, 0, 0], [1, 0, 0], [1 / 3, 2 / 3, 2 / 3]])
    arms = arms[[1, 1, 1, 1]] if kind is rl.IDSUCB else arms  # it favours the leader's twins
    counts = np.bincount([make(kind, seed=seed).select(arms) for seed in range(200)], minlength=4)
    assert counts.min() > 25


@every_agent
def test_a_refusal_names_the_argument_and_changes_nothing(kind):
    agent = make(kind, seed=0)
    drive(agent, 0, 20)
    before, good = pickle.dumps(agent), {"arm": [1, 0, 0], "reward": 1.0, "scale": 1.0}
    bad = {
        "arm": [[1, 0], np.array([1, math.nan, 0]), np.full(3, 1e200), np.eye(3), "abc"],
        "reward": [math.nan, math.inf, 1e300, None, [1, 2]],
        "scale": [-1.0, math.nan, math.inf],
    }
    for name, values in bad.items():
        for value in values:
            with pytest.raises((ValueError, TypeError), match=f"^{name} "):
                agent.update(**good | {name: value})
    for arms in np.zeros((0, 3)), np.ones(3), np.ones((2, 4)), np.full((2, 3), math.inf):
        with pytest.raises(ValueError, match="^arms "):
            agent.select(arms)
    agent.theta[:], agent.gram[:] = 9, 9
    assert pickle.dumps(agent) == before


@every_agent
def test_bad_settings_are_named(kind):
    bad = {"dim": 0, "rounds": 0, "ridge": 0, "bonus": -1, "max_norm": math.inf, "arm_norm": 0}
    bad |= {"failure": 1, "theory": "yes", "seed": -1, "bonsu": 1}
    for name, value in (bad | ({"moment_order": 1} if kind in ORDERED else {})).items():
        with pytest.raises((ValueError, TypeError), match=name):
            make(kind, **{name: value})


@every_agent
def test_the_signature_shows_every_argument(kind):
    parameters = inspect.signature(kind).parameters
    assert list(parameters)[:2] == ["dim", "rounds"] and {"bonus", "seed"} < set(parameters)
    assert all(p.kind is p.KEYWORD_ONLY for p in list(parameters.values())[2:])


def test_menu_says_when_its_arm_is_gone():
    agent = make(rl.MENU, repeats=3, seed=0)
    agent.update([0, 1, 0], 1.0)
    assert agent.select([[5, 0, 0], [0, 0, 5], [0, 1, 0]]) == 2
    before = pickle.dumps(agent)
    with pytest.raises(ValueError, match="^arms must still offer .* 1 of its 3"):
        agent.select([[1, 0, 0]])
    with pytest.raises(ValueError, match="^arm must be the arm that MENU is repeating"):
        agent.update([1, 0, 0], 1.0)
    assert pickle.dumps(agent) == before


@pytest.mark.parametrize("scales", [[1], [1, -1], [1, math.nan]])
def test_ids_checks_its_scales(scales):
    with pytest.raises(ValueError, match="^scales "):
        rl.IDSUCB(2, 10).select(np.eye(2), scales)
