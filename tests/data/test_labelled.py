"""Logs of labels, against cases worked by hand and against their one-hot forms."""

import io
import pickle

import numpy as np
import pandas as pd
import pytest

import rlheavy as rl
from rlheavy import evaluate

labelled = rl.Transitions.from_labels


@pytest.mark.parametrize(
    "names", ["abc", [7, 30, 200], [(0, "x"), (0, "y"), (1, "x")], [2.5, "b", (1, 2)]]
)
@pytest.mark.parametrize("column", [list, pd.Series, pd.Categorical])
def test_any_labels_in_any_column(names, column):
    a, b, c = names
    log = labelled(column([c, a, b, a]), [10, 0, 0, 0], column([None, b, c, b]), [1, 0, 0, 0])
    result = evaluate(log, discount=0.9)
    assert result.values == pytest.approx({a: 8.1, b: 9, c: 10})
    assert result.visits == {a: 2, b: 1, c: 1}
    assert {*map(type, result.values)} == {*map(type, names)}
    assert log.states.tolist() == [c, a, b, a] and log.next_states.tolist() == [None, b, c, b]


@pytest.mark.parametrize("end", ["", "end", " "])
@pytest.mark.parametrize(
    ("no", "yes"), [("0", "1"), ("FALSE", "true"), ("No", " YES"), ("0.0", "1")]
)
@pytest.mark.parametrize("options", [{}, {"dtype_backend": "numpy_nullable"}])
def test_a_file_as_pandas_reads_it(end, no, yes, options):
    table = pd.read_csv(io.StringIO(f"s,r,n,t\n1,0,2,{no}\n2,10,{end},{yes}"), **options)
    result = evaluate(labelled(table.s, table.r, table.n, table.t), discount=0.9)
    assert result.values == pytest.approx({1: 9, 2: 10})


def test_several_columns_make_tuples():
    table = pd.DataFrame({"x": [0, 1], "y": ["a", "b"]})
    result = evaluate(labelled(table, [1, 2], table.shift(-1), [False, True]), discount=1)
    assert result.values == {(0, "a"): 3, (1, "b"): 2}


@pytest.mark.parametrize("blank", [None, np.nan, "", " ", pd.NA, pd.NaT, (1, np.nan)])
@pytest.mark.parametrize("name", ["states", "next_states", "terminated", "actions", "groups"])
def test_any_other_blank_is_refused_by_row(name, blank):
    columns = dict.fromkeys(["states", "rewards", "next_states", "terminated"], [0, 0, 0])
    with pytest.raises(ValueError, match=f"^{name} is blank in row 1"):
        labelled(**columns | {name: [0, blank, 0]})


def test_bad_columns_are_named():
    table = pd.DataFrame({"s": [1, 2], "r": [1.0, 2.0]})
    for columns, words in [
        (([1, 2], [1, pd.NA], [2, 1]), "rewards .* position 1"),
        (([1, 2], pd.Series(["1", "-4,25"]), [2, 1]), "rewards .* '-4,25' at position 1"),
        (([1, 2], [1, 2], [2, 1], ["no", "maybe"]), "terminated .* 'maybe' in row 1"),
        (([1], [1, 2], [2, 1]), "states must have 2 rows"),
        (("ab", [1, 2], [2, 1]), "states must be a column"),
        (([{1}, {2}], [1, 2], [2, 1]), "states must hold"),
        (([1, 2**60], [1, 2], [2.0**60, 1]), "next_states .* lost digits"),
        ((table.s, table.r[::-1], table.s), "rewards has the rows of states in another order"),
    ]:
        with pytest.raises((TypeError, ValueError), match=words):
            labelled(*columns)


@pytest.mark.parametrize("noise", [rl.Gaussian(), rl.StudentT(1.3), rl.Pareto(1.3)])
@pytest.mark.parametrize("reach", [1, 30])
def test_labels_give_what_one_hot_features_give(noise, reach):
    rng = np.random.default_rng(reach)
    here = rng.integers(30, size=3000)
    there, ends = (here + rng.choice([-1, 1, reach], 3000)) % 30, rng.random(3000) < 0.02
    there = rng.integers(30, size=3000) if reach > 1 else there
    rewards = here / 10 + there / 20 + noise.sample(3000, seed=1)
    log = labelled(here, rewards, there, ends)
    flat = rl.Transitions(np.eye(30)[here], rewards, np.eye(30)[there], ends)
    ours, theirs = (evaluate(data, discount=0.9) for data in (log, flat))
    assert ours.lstd == pytest.approx(theirs.lstd)
    # One clips about medians and the other about a regression, so they differ within their noise.
    low, high = ours.interval(0)
    assert [*ours.values.values()] == pytest.approx(theirs.theta, abs=(high - low) / 4)
    assert (log.features == flat.features).all() and theirs.values is None
    options = {"discount": 0.9, "step": 0.1, "clip": 30, "max_norm": 1000}
    assert rl.robust_td(log, **options).last == pytest.approx(rl.robust_td(flat, **options).last)
    assert pickle.loads(pickle.dumps(ours)).values == ours.values


def test_a_state_that_is_only_arrived_at_has_no_value_and_lends_no_zero():
    result = evaluate(labelled([*"aaab"], [5] * 4, [*"aabc"]), discount=0.9)
    assert "no estimate for 'b', 'c'" in str(result)
    assert result.values == pytest.approx({"a": 50})
    assert result.visits == {"a": 3, "b": 1, "c": 0} and str(result).count("no estimate") == 3


def test_no_discount_needs_every_state_to_reach_an_end():
    columns = [*"aab"], [1, 1, 4], [*"ab", None], [0, 0, 1]
    assert evaluate(labelled(*columns), discount=1).values == pytest.approx({"a": 6, "b": 4})
    with pytest.raises(ValueError, match="discount .* 'c', 'd' cannot"):
        evaluate(labelled([*"abcd"], [1] * 4, [*"b.dc"], [0, 1, 0, 0]), discount=1)
    with pytest.raises(ValueError, match="discount .* 'a' cannot"):
        evaluate(labelled(["a"], [1], ["b"]), discount=1)


def test_no_table_of_rows_by_states_is_made(monkeypatch):
    monkeypatch.setenv("RLHEAVY_MEMORY_GIB", "0.02")
    path = np.arange(50_001) % 400
    log = labelled(path[:-1], np.ones(50_000), path[1:])
    result = evaluate(log, discount=0.9)
    assert result.values[399] == pytest.approx(10) and "388 more" in str(result)
    with pytest.raises(ValueError, match="RLHEAVY_MEMORY_GIB"):
        _ = log.features
