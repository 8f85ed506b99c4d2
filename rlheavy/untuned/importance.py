"""Another policy's value from logged propensities. The estimator is ours, and has no theorem."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from .._base import Array, check
from ..data.columns import line_up
from ..data.labels import Codes, encode
from ..stats.estimate import FEWEST, effective_sample_size, sample_mean, two_outcomes
from ..stats.intervals import Interval, interval_of_sum, mean_interval
from ..stats.student import student_quantile

# experiments/importance_weights.py has the search for the first two.
REACH = 2  # unseen rows may differ from the heaviest seen ones by this many mean deviations
MOST_UNSEEN = 0.125  # with more of the target's probability unseen, heavy rows are no guide
SURE = 0.999  # the level at which the weights' mean must differ from 1 to count as different


@dataclass(frozen=True, repr=False)
class PolicyValue(Interval):
    """An `Interval` from `policy_value`, which also says how much the log can tell.

    Attributes:
        value: The estimate.
        low: The interval's lower end; -inf if the log sets no limit.
        high: Its upper end; likewise inf.
        note: Why the interval had to be widened. Mostly empty.
        effective_sample_size: $(∑ w)^2 / ∑ w^2$, the number of rows from the target policy itself
            that would tell about as much. For episodes, it is that of the last step.
    """

    effective_sample_size: float = math.nan

    def __repr__(self) -> str:
        size = f"effective_sample_size={self.effective_sample_size:.0f}"
        return f"PolicyValue{super().__repr__().removeprefix('Interval')[:-1]}, {size})"


def weighted_mean(w: Array, rewards: Array) -> tuple[float, float, float]:
    """The estimate, and the least and the most that a reward of the unseen rows is likely to be.

    `clipping_threshold` is not used: the weights' mean is known to be 1, so whatever a cap removes
    can be measured and given back, and the cap can be far lower than one-sided rewards allow.
    """
    # 1. Cap the √n largest weights. Their true mean is 1, so we know how much is missing.
    counted = int(np.count_nonzero(w))
    largest = min(math.isqrt(counted), counted - 1)
    cap = np.partition(w, -1 - largest)[-1 - largest]
    capped = np.minimum(w, cap)
    missing = 1 - capped.mean()

    # 2. Give it to the capped rows, which are the most like the rows that the log lacks.
    above = w > cap * (1 + 1e-9)  # so that rounding splits no tie
    likeness = np.sqrt(w - capped) * above if above.any() else 1.0 * (w >= cap * (1 - 1e-9))
    likeness /= likeness.sum()
    shares = capped / len(w) + missing * likeness
    estimate = np.clip(shares @ rewards, rewards.min(), rewards.max())

    # 3. The unseen rows may pay more or less than those.
    guess = likeness @ rewards
    deviation = np.abs(shares) @ np.abs(rewards - guess)
    least = max(guess - REACH * deviation, rewards.min())
    most = min(guess + REACH * deviation, rewards.max())
    return float(estimate), float(least), float(most)


def policy_value(
    rewards: ArrayLike,
    propensities: ArrayLike,
    targets: ArrayLike,
    *,
    level: float = 0.95,
    bounds: tuple[float, float] | None = None,
    predictions: tuple[ArrayLike, ArrayLike] | None = None,
    groups: Any = None,
    discount: float = 1.0,
    densities: bool = False,
) -> PolicyValue:
    """What a target policy would have earned, from the log of another. There is nothing to tune.

    Each row has the importance weight w = target / propensity, whose true mean is 1. The largest
    weights are capped, and what that leaves missing is valued like the rows that were capped.
    The interval allows for rows too rare to be in the log. If they hold over 1/8 of the target's
    probability, or the weights' mean is plainly below 1, their rewards may be anything within
    `bounds`. Without `bounds` the interval is then the whole line, unless the rewards are zeros and
    ones. A mean plainly above 1 is refused. Chapter 20 builds the method and measures it.

    Args:
        rewards: What each logged action earned, shape (n,). For n episodes, shape (n, H): each step
            is then weighted by the product of the ratios so far. Fill an episode that ended early
            with rewards of 0, and with propensities and targets of 1.
        propensities: The chance with which the logging policy took each action; the same shape.
            Rows may come from different logging policies.
        targets: The chance with which the target policy would have taken it; the same shape.
        level: The chance with which the interval should cover the true value; at most 0.999.
        bounds: The least and the greatest reward that is possible in one step. The unseen rows
            may then earn anything between them, so loose bounds give a wide interval.
        predictions: For rewards of shape (n,), a model's predicted reward for the logged action,
            and its average over the target's actions: a pair, each of shape (n,). Only the model's
            errors are then weighted, as in the doubly robust estimator. Fit it on other rows.
        groups: A label for each row, such as its customer. Rows of one group may be dependent.
        discount: γ, in [0, 1], for episodes.
        densities: Say True if actions are continuous, and `propensities` and `targets` are
            densities, which may exceed 1. That is assumed anyway if most rows have values of their
            own, and the targets are not zeros and ones.

    Returns:
        A `PolicyValue`: an `Interval` that also has the effective sample size.

    >>> import numpy as np
    >>> import rlheavy as rl
    >>> took_b = np.arange(1000) % 5 == 0  # the log shows B in one row of five
    >>> rewards = np.where(took_b, 3, 1) + rl.Gaussian().sample(1000, seed=0)
    >>> always_b = rl.policy_value(rewards, np.where(took_b, 0.2, 0.8), took_b)
    >>> always_b.low < 3 < always_b.high, round(always_b.effective_sample_size)
    (True, 200)
    """
    line_up(rewards=rewards, propensities=propensities, targets=targets, groups=groups)
    paid = check.finite_array(rewards, "rewards")
    if paid.ndim not in (1, 2):
        raise ValueError(f"rewards must have shape (n,) or (n, H), but has shape {paid.shape}")
    ratios = _ratios(propensities, targets, paid.shape, check.flag(densities, "densities"))
    level = check.within(level, "level", "(0, 0.999]")
    discount = check.within(discount, "discount", "[0, 1]")
    codes = None if groups is None else encode(groups, "groups", len(paid))
    rows = None if codes is None else codes.rows
    lowest, highest = _range(bounds, paid)
    logged, expected = _predictions(predictions, rewards, paid.shape)

    # A column for each step. Work in units in which nothing exceeds 1, so no square overflows.
    unit = max(np.abs(part).max() for part in (paid, logged, expected)) or 1.0
    errors = (paid / unit - logged / unit).reshape(len(paid), -1)
    weights = _products(ratios.reshape(errors.shape))
    if bounds is None and (lowest, highest) != (0, 1) and _mean_is_below_one(weights[:, -1], rows):
        lowest, highest = -math.inf, math.inf  # an action that the log lacks may pay a third value
    known = (lowest - logged.max()) / unit, (highest - logged.min()) / unit
    steps = [
        _step(w, r, known, rows, given=bounds is not None)
        for w, r in zip(weights.T, errors.T, strict=True)
    ]
    discounts = discount ** np.arange(len(steps))
    counted = [(step, factor) for step, factor in zip(steps, discounts, strict=True) if factor]

    def total(field: str) -> Any:
        return expected / unit + sum(factor * getattr(step, field) for step, factor in counted)

    # The interval is the smallest that holds the estimate, the bad and the good case for the
    # unseen rows, and the interval of the self-normalised estimator.
    value = float(np.mean(total("estimate")))
    usual = _normalised_interval(total("normalised"), errors @ discounts, weights, codes, level)
    low = min(value, usual.low, _confidence_limit(total("bad"), rows, level, side=-1))
    high = max(value, usual.high, _confidence_limit(total("good"), rows, level, side=1))
    possible = lowest * discounts.sum(), highest * discounts.sum()
    value, low, high = np.clip(unit * np.array([value, low, high]), *possible).tolist()
    note = next((step.note for step, _ in counted if step.note), usual.note)
    last = weights[:, -1]
    size = effective_sample_size(np.sqrt(last), None) if last.any() else 0.0
    return PolicyValue(value, low, high, note, size)


class Step(NamedTuple):
    """One step's part of the answer. Each array has a term for each row, and is to be averaged."""

    estimate: float
    normalised: Array  # the self-normalised estimate, plus the row's influence on it
    bad: Array  # if the unseen rows pay the least that they may
    good: Array  # and the most
    note: str


def _step(
    w: Array, rewards: Array, known: tuple[float, float], groups: Array | None, given: bool
) -> Step:
    """`known` is the range that the rewards cannot leave, and `given` says if the user gave it."""
    if not w.any():
        bad, good = (np.full(len(w), end) for end in known)
        return Step(rewards.mean(), rewards, bad, good, "no episode follows the target to its end")
    estimate, least, most = weighted_mean(w, rewards)
    seen = np.minimum(w, np.partition(w, -2)[-2]) if len(w) > 1 else w  # one row proves little
    unseen = 1 - seen.mean()
    note = ""
    is_bounded = np.count_nonzero(w >= w.max() * (1 - 1e-9)) >= FEWEST  # many rows tie at the top
    if _mean_is_below_one(w, groups) or (unseen > MOST_UNSEEN and not is_bounded):
        note = f"the log lacks about {unseen:.0%} of the target's probability"
        note += "" if np.isfinite(known).all() else ": give bounds, to limit what that may earn"
    if note or given:
        least, most = known
    bad, good = (
        end + seen * (rewards - end) if math.isfinite(end) else np.full(len(w), end)
        for end in (least, most)
    )
    normalised = np.average(rewards, weights=w)
    return Step(estimate, normalised + w / w.mean() * (rewards - normalised), bad, good, note)


def _normalised_interval(
    terms: Array, returns: Array, weights: Array, groups: Codes | None, level: float
) -> Interval:
    """The interval of the self-normalised estimator, which is the mean of `terms`."""
    estimate = sample_mean(terms, groups)
    counted = returns[weights[:, 0] > 0]
    estimate = replace(
        estimate,
        sample_size=min(estimate.sample_size, len(counted)),
        freedom=min(estimate.freedom, max(len(counted) - 1, 1)),
        # The weights do have a mean, so look in the rewards alone for signs that there is none.
        deviations=returns - np.median(returns),
    )
    if weights.shape[1] == 1:  # a few clicks, or none, say little about the variance
        shares = np.full(len(counted), 1 / len(counted))
        estimate = two_outcomes(estimate, counted, shares, is_mean=False)
    return interval_of_sum([estimate], level)


def _mean_is_below_one(w: Array, groups: Array | None) -> bool:
    """Whether the weights' mean is plainly below 1. If it is plainly above, they are refused."""
    scaled = (w - 1) / max(w.max(), 1)
    error = scaled.std() / math.sqrt(len(w))
    if abs(w.mean() - 1) < 1e-6 or -3 * error < scaled.mean() < 5 * error:
        return False  # a refusal needs the more evidence, as every step of an episode is tested
    low, high = mean_interval(w, level=SURE, groups=groups)
    if low > 1:
        raise ValueError(
            f"targets over propensities must average 1, but average {w.mean():.3g}. Each must be "
            "the chance of the action that was logged, and no rows may have been filtered out"
        )
    return high < 1


def _confidence_limit(terms: Array, groups: Array | None, level: float, side: int) -> float:
    """One end of Student's interval for the mean of `terms`."""
    mean = float(terms.mean())
    if math.isinf(mean):
        return mean
    totals = terms - mean if groups is None else np.bincount(groups, terms - mean)
    freedom = max(len(totals) - 1, 1)
    error = math.sqrt(totals @ totals * len(totals) / freedom) / len(terms)
    return mean + side * student_quantile(level, freedom) * error


def _ratios(propensities: ArrayLike, targets: ArrayLike, shape: Any, densities: bool) -> Array:
    logging = check.finite_array(propensities, "propensities", shape)
    target = check.finite_array(targets, "targets", shape)
    check.require(logging > 0, logging, "propensities", "above 0, as the action was taken")
    check.require(target >= 0, target, "targets", "at least 0")
    if not densities and max(logging.max(), target.max()) > 1 + 1e-6:
        acted = (logging != 1) | (target != 1)  # the other steps fill out short episodes
        distinct = max(len(np.unique(column[acted])) for column in (logging, target))
        deterministic = np.isin(target[acted], [0, 1]).all() and (target == 0).any()
        if distinct <= acted.sum() / 2 or deterministic:
            for name, column in (("propensities", logging), ("targets", target)):
                check.require(column <= 1 + 1e-6, column, name, "at most 1, unless densities=True")
    if not target.reshape(len(target), -1)[:, 0].any():
        raise ValueError("targets are all 0: the log never shows what the target policy would do")
    with np.errstate(over="ignore"):
        return target / logging


def _products(ratios: Array) -> Array:
    """Each step's weight: the product of its episode's ratios so far."""
    with np.errstate(over="ignore", invalid="ignore"):
        weights = np.cumprod(ratios, axis=1)
    check.require(weights < 1e100, weights, "targets over propensities", "below 1e100")
    return weights


def _range(bounds: tuple[float, float] | None, rewards: Array) -> tuple[float, float]:
    """The range that a reward cannot leave: `bounds`, the only two values seen, or all numbers."""
    lowest, highest = float(rewards.min()), float(rewards.max())
    if bounds is None:
        is_binary = lowest < highest and ((rewards == lowest) | (rewards == highest)).all()
        return (lowest, highest) if is_binary else (-math.inf, math.inf)
    ends = check.numeric_array(bounds, "bounds")
    if ends.shape != (2,) or not ends[0] < ends[1]:
        raise ValueError(f"bounds must be (least, greatest), but is {check.brief(bounds)}")
    check.require((ends[0] <= rewards) & (rewards <= ends[1]), rewards, "rewards", "within bounds")
    return float(ends[0]), float(ends[1])


def _predictions(predictions: Any, rewards: ArrayLike, shape: Any) -> tuple[Array, Array]:
    """The predictions for the logged action and for the target's. Without a model, zeros."""
    if predictions is None:
        return np.zeros(shape), np.zeros(shape[0])
    if len(shape) > 1:
        raise ValueError("predictions need rewards of shape (n,), and cannot serve episodes")
    if not isinstance(predictions, tuple | list | np.ndarray) or len(predictions) != 2:
        raise ValueError("predictions must be a pair: for the logged action, and for the target's")
    for column in predictions:
        line_up(rewards=rewards, predictions=column)
    logged, expected = (check.finite_array(part, "predictions", shape) for part in predictions)
    return logged, expected
