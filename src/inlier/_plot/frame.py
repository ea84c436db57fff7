"""The part of the plane that a picture shows. Far rows must not shrink the rest to a dot."""

from typing import NamedTuple, Self

import numpy as np

from inlier._types import Floats, Mask

# The core of the kept rows lies between these quantiles.
CORE = 0.05, 0.95
# How far the frame may reach past the core, in widths of the core. At 8, a cloud is still several marks wide.
REACHES = 0.5, 1, 2, 4, 8
# A shorter reach will do if it shows this much of what the longest would.
ENOUGH = 0.9
# As shares of the frame: the margin, and how far outside it the rows that it cannot hold are pinned.
MARGIN, PIN = 0.04, 0.07
# Matplotlib cannot place ticks on an axis that is narrower, for its distance from 0, or that reaches farther.
NARROWEST, FARTHEST = 1e-12, 1e300


class Frame(NamedTuple):
    """The corners of a rectangle."""

    low: Floats
    high: Floats

    @classmethod
    def around(cls, points: Floats, kept: Mask, anchors: Floats, reach: float) -> Self:
        """It holds the `anchors`, the `kept` points if it can, and the others up to `reach` times their width away."""
        ends = [_axis(values, kept, fixed, reach) for values, fixed in zip(points.T, anchors.T, strict=True)]
        return cls(*np.transpose(ends))

    def pin(self, points: Floats) -> Floats:
        """The points, with those beyond the frame put just outside it, clear of those within."""
        low, high = self.grown(PIN)
        return np.where(points < self.low, low, np.where(points > self.high, high, points))

    def grown(self, share: float) -> Self:
        margin = share * (self.high - self.low)
        return self._replace(low=self.low - margin, high=self.high + margin)


def widened(low: float, high: float, values: Floats, reach: float) -> tuple[float, float]:
    """The core from `low` to `high`, stretched over those `values` that are near enough."""
    gaps = np.maximum(low - values, values - high)
    allowed = [step * (high - low) for step in REACHES if step <= reach]
    shown = [np.count_nonzero((gaps > 0) & (gaps <= gap)) for gap in allowed]
    enough = int(np.searchsorted(shown, ENOUGH * shown[-1]))
    # One step more takes in the tail of a clump that would be cut.
    near = values[gaps <= allowed[min(enough + 1, len(allowed) - 1)]]
    return near.min(initial=low), near.max(initial=high)


def with_width(low: float, high: float, values: Floats) -> tuple[float, float]:
    """A core that is a single value is given the distance from it of a typical other one."""
    least = NARROWEST * max(abs(low), abs(high))
    if high - low > least:
        return low, high
    gaps = np.abs(values - low)
    gaps = gaps[gaps > least]
    half = np.quantile(gaps, 0.5, method="lower") / 4 if len(gaps) else max(abs(low) / 100, 1)
    return low - half, high + half


def _axis(values: Floats, kept: Mask, anchors: Floats, reach: float) -> tuple[float, float]:
    usable = np.abs(values) < FARTHEST
    values, kept = values[usable], kept[usable]
    body = values[kept] if kept.any() else values
    ends = np.r_[np.quantile(body, CORE, method="nearest") if len(body) else 0, anchors.clip(-FARTHEST, FARTHEST)]
    core = with_width(ends.min(), ends.max(), values)
    spans = np.array([widened(*core, body, REACHES[-1]), widened(*core, values[~kept], reach)])
    return spans.min(), spans.max()
