"""Sums whose terms resemble their neighbours, as in a time series."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from .._base import Array

BLOCKS = 20  # few, so that each is long; with fewer, Student's quantile would rise steeply
EVIDENCE = 3  # standard deviations; benchmarks/intervals.py measures the cost of false alarms
MOST_CORRELATED = 2 / 3  # here 20 blocks count as 4, and the interval spans about all their means


class Variance(NamedTuple):
    """An estimate of a variance, and its degrees of freedom."""

    value: float
    freedom: float


def is_sorted(values: Array) -> bool:
    """Whether `values` never fall, or never rise. Such a sample has lost its order in time."""
    return bool((values[1:] >= values[:-1]).all() or (values[1:] <= values[:-1]).all())


def neighbours_alike(terms: Array) -> bool:
    """Whether centred `terms` are correlated with those near them.

    The raw terms show outliers that come in bursts. With the outer 5% on each side pulled in,
    they show a drift that outliers would hide.
    """
    winsorised = terms.clip(*np.quantile(terms, [0.05, 0.95]))
    return _correlated(terms) or _correlated(winsorised)


def block_totals(terms: Array) -> Array:
    """The totals of consecutive blocks of nearly equal length."""
    return np.array([block.sum() for block in np.array_split(terms, min(BLOCKS, len(terms)))])


def block_variance(totals: Array) -> Variance:
    """The variance of a sum of centred terms, from their `block_totals`.

    If each total still has a correlation r with the next, B of them count as B(1 - r)/(1 + r).
    """
    blocks = len(totals)
    squares = float(totals @ totals)
    correlation = float(totals[1:] @ totals[:-1]) / squares if squares else 0.0
    correlation = min(max(correlation, 0.0), MOST_CORRELATED)
    inflation = (1 + correlation) / (1 - correlation)
    variance = inflation * squares * blocks / (blocks - 1)
    return Variance(variance, max(blocks / inflation - 1, 1))


def _correlated(terms: Array) -> bool:
    """Whether the products of all pairs within blocks of 2, 4, 8, ... terms add up to too much.

    Their sum is compared with the root of their sum of squares, which needs no finite variance.
    """
    if np.ptp(terms) == 0:
        return False
    sums = terms - terms.mean()
    sums /= np.abs(sums).max()
    squares = sums**2
    products = squared_products = 0.0
    while len(sums) >= BLOCKS:
        left, right = _pairs(sums)
        left_squares, right_squares = _pairs(squares)
        products += left @ right
        squared_products += left_squares @ right_squares
        if products > EVIDENCE * np.sqrt(squared_products):
            return True
        sums = left + right
        squares = left_squares + right_squares
    return False


def _pairs(blocks: Array) -> tuple[Array, Array]:
    """The first and the second block of each pair. An odd one out joins the block before it.

    It must not be dropped. If it held an outlier, the others would all lie to one side of the mean,
    and so look alike.
    """
    left, right = blocks[:-1:2], blocks[1::2].copy()
    if len(blocks) % 2:
        right[-1] += blocks[-1]
    return left, right
