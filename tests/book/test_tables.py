"""Every stored table is what the code gives now, and rivals are tuned by one rule."""

import numpy as np
import pytest

import experiments
from experiments.tuning import descend, runner_up, settings, tune, tune_outwards
from rlheavy.labs import tables


def is_fresh(name):
    return experiments.probe(name) == pytest.approx(experiments.stored_probe(name), rel=1e-5)


@pytest.mark.parametrize("name", experiments.names())
def test_a_table_is_fresh(name):
    stored = experiments.stored_probe(name)
    assert stored and all(np.isfinite(value) and value != 0 for value in stored.values())
    assert experiments.probe(name) == pytest.approx(stored, rel=1e-5), f"make results NAMES={name}"


@pytest.mark.parametrize(
    ("name", "constant", "value"),
    [
        ("evaluation", "rlheavy.stats.clipping.BUDGET_SHARE", 5),
        ("control_race", "rlheavy.stats.clipping.BUDGET_SHARE", 5),
        ("wild_bandits", "rlheavy.stats.clipping.BUDGET_SHARE", 5),
        ("importance_weights", "rlheavy.untuned.importance.REACH", 1),
        ("bandit_table", "rlheavy.bandits.heavy_oful.WIDER", 2.01),
        ("bandit_defaults", "rlheavy.bandits.heavy_oful.WIDER", 2.01),
        ("regret_bound", "rlheavy.bandits.heavy_oful.WIDER", 2.01),
        ("episodic_rivals", "rlheavy.episodic.rivals.vara.THRESHOLD", 3.1),
        ("hard_mdps", "rlheavy.episodic.rivals.vara.SQUARE_SLOPE", 2.01),
        ("deep_losses", "rlheavy.labs.network.BATCH", 33),
    ],
)
def test_a_changed_method_makes_its_table_stale(name, constant, value, monkeypatch):
    monkeypatch.setattr(constant, value)
    assert not is_fresh(name)


def test_every_table_has_its_experiment():
    stored = {path.stem for path in tables.path("any").parent.glob("*.json")}
    assert stored | {"run_lengths"} == set(experiments.names())


GRID = {"step": [0.1, 1, 10], "clip": [1, 10, np.inf], "mode": ["drop", "rescale"]}


def test_tuning_finds_the_lowest_score():
    def score(setting):
        return abs(np.log(setting["step"])) + 1 / setting["clip"] + len(setting["mode"])

    best, scores = tune(GRID, score)
    assert best == {"step": 1, "clip": np.inf, "mode": "drop"}
    assert scores == [score(setting) for setting in settings(GRID)]
    assert tune(GRID, scores).best == best
    assert runner_up(GRID, scores) == best | {"clip": 10}


def test_a_best_setting_on_the_edge_needs_a_reason():
    with pytest.raises(ValueError, match="edge, at step=10"):
        tune({"step": [0.1, 1, 10]}, [3, 2, 1])
    assert tune({"step": [0.1, 1, 10]}, [3, 2, 1], edge="10 is the limit").best == {"step": 10}


def test_the_search_can_go_on_past_the_edge():
    def score(setting):
        return abs(np.log(setting["step"] / 1000)) + abs(setting["repeats"] - 2)

    found = tune_outwards({"step": [0.1, 1.0, 10.0], "repeats": [3, 5, 11]}, score)
    assert found.best == {"step": 1000, "repeats": 2} and len(found.scores) == 9


def test_a_count_never_falls_to_zero_past_the_edge():
    assert tune_outwards({"folds": [1, 4, 16]}, lambda s: s["folds"]).best == {"folds": 1}


def test_a_run_that_diverged_never_wins():
    assert tune({"step": [0.1, 1, 10]}, [3, 2, np.nan]).best == {"step": 1}


def test_coordinate_descent_follows_a_valley_and_refuses_an_edge():
    def score(setting):
        return (setting["x"] - setting["y"]) ** 2 + 4 * (setting["y"] - 4) ** 2

    grid = {"x": [1, 2, 3, 4, 5], "y": [1, 2, 3, 4, 5]}
    assert descend(grid, score, start={"x": 1, "y": 1}) == {"x": 4, "y": 4}
    with pytest.raises(ValueError, match="edge, at x=3"):
        descend(grid | {"x": [1, 2, 3]}, score, start={"x": 1, "y": 1})
