"""The one routine that tunes a rival: a grid search, for the score that the table reports."""

from collections.abc import Callable, Mapping, Sequence
from functools import cache
from itertools import product
from numbers import Real
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

Setting = dict[str, Any]
Grid = Mapping[str, Sequence[Any]]  # each argument's name, and the values to try


class Search(NamedTuple):
    """What a grid search found. `scores` has one entry for each of `settings(grid)`."""

    best: Setting
    scores: list[float]


def settings(grid: Grid) -> list[Setting]:
    """Every combination of the grid's values. The last argument varies fastest."""
    return [dict(zip(grid, values, strict=True)) for values in product(*grid.values())]


def tune(grid: Grid, score: Callable[[Setting], float] | ArrayLike, *, edge: str = "") -> Search:
    """Find the setting with the lowest score. Of equal ones, the first wins.

    Args:
        grid: The values to try. Numbers must be in order of size.
        score: The figure that will be reported, such as a mean regret, measured on runs that are
            kept for tuning. Either a function of a setting, or the scores of `settings(grid)`.
        edge: Why the best setting may lie on the grid's edge, if it may.

    Raises:
        ValueError: If a wider grid might hold a better setting, and `edge` gives no reason.
    """
    candidates = settings(grid)
    measured = [score(setting) for setting in candidates] if callable(score) else score
    scores = np.nan_to_num(np.ravel(measured), nan=np.inf, posinf=np.inf)  # a run may diverge
    if len(scores) != len(candidates):
        raise ValueError(f"score has {len(scores)} entries, for {len(candidates)} settings")
    winners = [candidates[place] for place in np.flatnonzero(scores == scores.min())]
    best = winners[0]
    if not edge and all(on_edge(grid, winner) for winner in winners):
        names = ", ".join(f"{name}={best[name]}" for name in on_edge(grid, best))
        raise ValueError(f"grid: the best setting lies on its edge, at {names}. Widen it")
    return Search(best, scores.tolist())


def runner_up(grid: Grid, scores: ArrayLike) -> Setting:
    """The second-best setting. Test it too: if it tells another story, the runs were too few."""
    return settings(grid)[np.argsort(scores, kind="stable")[1]]


def tune_outwards(grid: Grid, score: Callable[[Setting], float]) -> Search:
    """Like `tune`, but it follows a best setting past the grid's edge, while the score falls.

    This suits a costly score, as it tries few settings beyond a small grid. `Search.scores` are
    those of the grid alone.

    Args:
        grid: Positive values in order of size. Beyond an edge they go on in the ratio of the last
            two. Integers stay positive integers.
        score: As for `tune`.
    """
    best, scores = tune(grid, score, edge="the search goes on")
    lowest = min(scores)
    for name in on_edge(grid, best):
        values = grid[name]
        whole = all(isinstance(value, int) for value in values)
        ratio = values[0] / values[1] if best[name] == values[0] else values[-1] / values[-2]
        while True:
            value = best[name] * ratio
            value = max(round(value), 1) if whole else float(f"{value:.2g}")
            found = score(best | {name: value})
            if not found < lowest:
                break
            best, lowest = best | {name: value}, found
    return Search(best, scores)


def descend(
    grid: Grid, score: Callable[[Setting], float], start: Setting, *, edge: str = ""
) -> Setting:
    """Coordinate descent, for a grid that is too large to try whole.

    From `start`, each argument in turn takes its best value while the others stay as they are,
    until none can improve the score.

    Raises:
        ValueError: If that ends on the grid's edge and `edge` gives no reason, as in `tune`.
    """

    @cache
    def remembered(*values: Any) -> float:
        return score(dict(zip(grid, values, strict=True)))

    def along(name: str, setting: Setting) -> list[float]:
        lines = (setting | {name: value} for value in grid[name])
        return [remembered(*(each[key] for key in grid)) for each in lines]

    best, previous = dict(start), None
    while best != previous:
        previous = dict(best)
        for name, values in grid.items():
            scores = np.nan_to_num(along(name, best), nan=np.inf, posinf=np.inf)
            if scores.min() < scores[values.index(best[name])]:
                best[name] = values[int(scores.argmin())]
    for name, values in grid.items():
        tune({name: values}, along(name, best), edge=edge)
    return best


def finite(setting: Setting) -> Setting:
    """`setting`, for a table: JSON has no infinity, so an argument that is infinite is left out."""
    return {name: value for name, value in setting.items() if value != np.inf}


def on_edge(grid: Grid, setting: Setting) -> list[str]:
    """The arguments whose value is the first or last of several, with room for more beyond it."""

    def has_room(value: object) -> bool:
        return isinstance(value, Real) and not isinstance(value, bool) and value not in (0, np.inf)

    return [
        name
        for name, values in grid.items()
        if len(values) > 1 and setting[name] in (values[0], values[-1]) and has_room(setting[name])
    ]
