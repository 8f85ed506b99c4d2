"""The things that a picture is made of, as plain data."""

from __future__ import annotations

from dataclasses import KW_ONLY, dataclass

import numpy as np
from numpy.typing import ArrayLike

from .._base.check import Array, numeric_array, one_of, require

# One role keeps one colour through the book. Most hues follow Okabe and Ito's colour-blind-safe
# set, adjusted to read on both white and black.
COLORS = {
    "plain": "#d55e00",  # no defence: the sample mean, least squares, TD, NAC, OFUL, LSVI-UCB
    "robust": "#1b7fc4",  # outliers dropped: the truncated mean, Robust TD, Robust NAC
    "rescale": "#009e73",  # rescaled updates, and clipped rewards
    "huber": "#c4609b",  # Huber's loss and its kin
    "ours": "#8f3bff",  # the book's additions: centring, `evaluate`
    "baseline": "#868686",  # predicting zero, playing at random
    "truth": "currentColor",  # exact answers and bounds, in the colour of the text
    "sky": "#56b4e9",
    "violet": "#8268dd",
    "brown": "#a07050",
    "olive": "#8a9a1f",
}
DASHES = {"solid": (), "dashed": (6, 4), "dotted": (1.5, 3)}  # pixels drawn, pixels skipped
ANCHORS = ("start", "middle", "end")

_CHOICES = {"color": [*COLORS], "negative": [*COLORS], "dash": [*DASHES], "anchor": [*ANCHORS]}
_COORDINATES = ("x", "y", "low", "high", "dx", "dy", "values")


@dataclass(frozen=True, eq=False)
class Mark:
    """Something drawn in a `Panel`. Every kind of mark takes these keywords.

    Args:
        label: Its name in the legend. Without one it is not listed.
        color: A role, "plain", "robust", "rescale", "huber", "ours", "baseline" or "truth", or
            else "sky", "violet", "brown" or "olive".
        opacity: From 0, which is invisible, to 1.
    """

    _: KW_ONLY
    label: str = ""
    color: str = "truth"
    opacity: float = 1.0

    def __post_init__(self) -> None:
        for name, value in vars(self).items():
            if name in _CHOICES:
                one_of(value, name, _CHOICES[name])
            elif name in _COORDINATES and value is not None:
                array = numeric_array(value, name) if np.size(value) else np.zeros(0)
                require(~np.isnan(array), array, name, "a number")
                object.__setattr__(self, name, array)

    def extent(self) -> tuple[list[Array], list[Array]]:
        """What automatic limits must cover.

        Returns:
            A list of arrays of x values, and one of y values.
        """
        given = {name: value for name, value in vars(self).items() if value is not None}
        xs = [given["x"]] if "x" in given else []
        ys = [given[name] for name in ("y", "low", "high") if name in given]
        return xs, ys


@dataclass(frozen=True, eq=False)
class Line(Mark):
    """A curve, or several in one style, such as single runs. It is a `Mark`.

    Args:
        x: Where its corners lie across, shape (n,), or (k, n) for k curves.
        y: Their heights, shape (n,) or (k, n).
        dash: "solid", "dashed" or "dotted".
        width: Its thickness in pixels.
    """

    x: ArrayLike
    y: ArrayLike
    dash: str = "solid"
    width: float = 2.0


@dataclass(frozen=True, eq=False)
class Band(Mark):
    """The shaded region between two curves. It is a `Mark`.

    Args:
        x: Where their corners lie across, shape (n,).
        low: The heights of the lower curve.
        high: The heights of the upper curve.
    """

    x: ArrayLike
    low: ArrayLike
    high: ArrayLike


@dataclass(frozen=True, eq=False)
class Points(Mark):
    """Dots. One beyond the axes shows as a triangle at their edge. It is a `Mark`.

    Args:
        x: Where they lie across.
        y: Their heights.
        size: Their diameter in pixels.
    """

    x: ArrayLike
    y: ArrayLike
    size: float = 6.0


@dataclass(frozen=True, eq=False)
class Bars(Mark):
    """A histogram. It is a `Mark`.

    Args:
        x: The n + 1 edges of the bars.
        y: Their n heights.
    """

    x: ArrayLike
    y: ArrayLike

    def extent(self) -> tuple[list[Array], list[Array]]:
        """What automatic limits must cover.

        Returns:
            The edges, and the heights together with zero, on which the bars stand.
        """
        return [np.asarray(self.x)], [np.append(self.y, 0)]


@dataclass(frozen=True, eq=False)
class Rule(Mark):
    """Straight lines right across the panel. It is a `Mark`.

    Args:
        x: The places of vertical lines.
        y: The heights of horizontal lines.
        dash: "solid", "dashed" or "dotted".
        width: Their thickness in pixels.
    """

    x: ArrayLike | None = None
    y: ArrayLike | None = None
    dash: str = "dashed"
    width: float = 1.5


@dataclass(frozen=True, eq=False)
class Cells(Mark):
    """A map of shaded rectangles. It is a `Mark`.

    Args:
        x: The n + 1 edges of the columns.
        y: The m + 1 edges of the rows.
        values: The shades, shape (m, n). Zero is clear, 1 or more is `color` at full strength,
            and -1 or less is `negative`.
        negative: The colour of negative values.
        negative_label: Their name in the legend.
    """

    x: ArrayLike
    y: ArrayLike
    values: ArrayLike
    negative: str = "plain"
    negative_label: str = ""


@dataclass(frozen=True, eq=False)
class Arrows(Mark):
    """Arrows from (x, y) to (x + dx, y + dy). It is a `Mark`.

    Args:
        x: Where their tails lie across.
        y: The heights of their tails.
        dx: How far they reach across.
        dy: How far they reach up.
        width: Their thickness in pixels.
    """

    x: ArrayLike
    y: ArrayLike
    dx: ArrayLike
    dy: ArrayLike
    width: float = 1.5


@dataclass(frozen=True, eq=False)
class Text(Mark):
    """Words at a point. They are left out if it lies beyond the axes. It is a `Mark`.

    Args:
        x: Where the point lies across.
        y: Its height.
        text: The words, which are shown as they are, and never read as markup.
        anchor: Which part of them lies at the point: "start", "middle" or "end".
    """

    x: float
    y: float
    text: str
    anchor: str = "middle"


FILL_OPACITY = {Band: 0.2, Bars: 0.45, Cells: 0.7}
