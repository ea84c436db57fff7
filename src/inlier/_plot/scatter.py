"""Rows as marks, coloured by their labels."""

from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np
from matplotlib.axes import Axes

from inlier._plot.frame import Frame
from inlier._plot.style import GREY, VERMILION, add_legend, group_colour
from inlier._plot.words import percent
from inlier._types import Floats, Indices

# With more groups than this, the legend leaves them to their numbers.
MOST_LISTED = 6
# For each axis, the marks of rows beyond its low and high ends.
ARROWHEADS = ("<", ">"), ("v", "^")
# Marks together cover about this many square points, within these sizes for each.
TOTAL_AREA, SMALLEST_MARK, LARGEST_MARK = 12_000, 9, 30


class Key(NamedTuple):
    """What the legend calls each group and the rejected rows, and the colour of those."""

    groups: Sequence[str]
    rejected: str
    rejected_colour: str

    @classmethod
    def of_verdict(cls, rejected: int, total: int) -> Self:
        return cls([f"Kept ({total - rejected:,})"], f"Rejected ({rejected:,})", VERMILION)

    @classmethod
    def of_list(cls, noun: str, shares: Floats, labels: Indices) -> Self:
        groups = [f"{noun.title()} {j} ({percent(share)})" for j, share in enumerate(shares)]
        if len(groups) > MOST_LISTED:
            groups = [f"One colour for each {noun}", *[""] * (len(groups) - 1)]
        return cls(groups, f"In no {noun} ({percent(float(np.mean(labels < 0)))})", GREY)

    def colour(self, label: int) -> str:
        return self.rejected_colour if label < 0 else group_colour(label)


def draw_rows(ax: Axes, points: Floats, labels: Indices, key: Key, frame: Frame) -> str:
    """Rows beyond the frame are pinned to its edge. Returns what a reader must be told of that."""
    pinned, is_drawn = frame.clip(points), ~np.isnan(points).any(axis=1)
    is_inside = (pinned == points).all(axis=1)
    size = float(np.clip(TOTAL_AREA / len(points), SMALLEST_MARK, LARGEST_MARK))
    for group, name in enumerate(key.groups):
        x, y = points[is_inside & (labels == group)].T
        ax.scatter(x, y, size, color=group_colour(group), alpha=0.6, linewidths=0, label=name, zorder=2)
    if (labels < 0).any():
        x, y = points[is_inside & (labels < 0)].T
        ax.scatter(x, y, size, color=key.rejected_colour, marker="x", linewidths=0.8, label=key.rejected, zorder=1.5)

    waiting = is_beyond = is_drawn & ~is_inside
    for axis, arrowheads in enumerate(ARROWHEADS):
        sides = points[:, axis] < frame.low[axis], points[:, axis] > frame.high[axis]
        for arrowhead, side in zip(arrowheads, sides, strict=True):
            if (rows := waiting & side).any():
                x, y = pinned[rows].T
                colours = [key.colour(label) for label in labels[rows]]
                name = "Beyond the edge" if waiting is is_beyond else ""
                ax.scatter(x, y, 2 * size, c=colours, marker=arrowhead, linewidths=0, label=name, zorder=3)
                waiting = waiting & ~side
    ax.set(**dict(zip(("xlim", "ylim"), frame.with_margin(), strict=True)))
    return " Triangles on the edge point to rows that are too far away to show." if is_beyond.any() else ""


def add_key(ax: Axes, points: Floats, total: int) -> None:
    drawn = np.count_nonzero(~np.isnan(points).any(axis=1))
    add_legend(ax, columns=3, note=f"{drawn:,} of the {total:,} rows are drawn" if drawn < total else "")
