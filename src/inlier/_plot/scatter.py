"""Rows as marks, coloured by their labels."""

from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np
from matplotlib.axes import Axes

from inlier._plot.frame import MARGIN, PIN, Frame
from inlier._plot.lettering import add_legend
from inlier._plot.style import GREY, VERMILION, group_colour, zoom
from inlier._plot.words import percent
from inlier._types import Floats, Indices

# With more groups than this, the legend leaves them to their numbers.
MOST_LISTED = 6
# For each axis, the marks of rows beyond its low and high ends.
ARROWHEADS = ("<", ">"), ("v", "^")
# Marks together cover about this many square points, within these sizes for each.
TOTAL_AREA, SMALLEST_MARK, LARGEST_MARK = 10_000, 9, 30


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
            groups = [f"{noun.title()}s, by number", *[""] * (len(groups) - 1)]
        return cls(groups, f"In no {noun} ({percent(float(np.mean(labels < 0)))})", GREY)

    def colour(self, label: int) -> str:
        return self.rejected_colour if label < 0 else group_colour(label)


def draw_rows(ax: Axes, points: Floats, labels: Indices, key: Key, frame: Frame) -> str:
    """Rows beyond the frame are pinned outside it. Returns what a reader must be told of that."""
    is_inside = ((frame.low <= points) & (points <= frame.high)).all(axis=1)
    size = float(np.clip(TOTAL_AREA / len(points), SMALLEST_MARK, LARGEST_MARK)) * zoom(ax) ** 2
    for group, name in enumerate(key.groups):
        x, y = points[is_inside & (labels == group)].T
        ax.scatter(x, y, size, color=group_colour(group), alpha=0.6, linewidths=0, label=name, zorder=2)
    if (labels < 0).any():
        x, y = points[is_inside & (labels < 0)].T
        stroke = 0.8 * zoom(ax)
        ax.scatter(x, y, size, color=key.rejected_colour, marker="x", lw=stroke, label=key.rejected, zorder=1.5)
    is_beyond = ~is_inside & ~np.isnan(points).any(axis=1)
    limits = _draw_beyond(ax, points[is_beyond], [key.colour(label) for label in labels[is_beyond]], 2 * size, frame)
    ax.set(xlim=limits[:, 0], ylim=limits[:, 1])
    return " Triangles past a dotted line point to rows that are too far away to show." if is_beyond.any() else ""


def add_key(ax: Axes, points: Floats, total: int) -> None:
    drawn = np.count_nonzero(~np.isnan(points).any(axis=1))
    add_legend(ax, most_columns=4, note=f"{drawn:,} of the {total:,} rows are drawn" if drawn < total else "")


def _draw_beyond(ax: Axes, points: Floats, colours: Sequence[str], size: float, frame: Frame) -> Floats:
    """A dotted line marks where the scale breaks. Returns the corners that the axes must then reach."""
    rule, limits, wider = (np.array(frame.grown(share)) for share in (MARGIN, MARGIN, PIN + MARGIN))
    pinned, waiting = frame.pin(points), np.ones(len(points), bool)
    for end, axis in np.ndindex(2, 2):
        side = points[:, axis] > frame.high[axis] if end else points[:, axis] < frame.low[axis]
        if not side.any():
            continue
        limits[end, axis] = wider[end, axis]
        ax.plot(*np.where(np.arange(2) == axis, rule[end], rule).T, ":", color=GREY, linewidth=0.8)
        if (rows := waiting & side).any():
            (x, y), name = pinned[rows].T, "Too far to show" if waiting.all() else ""
            ax.scatter(x, y, size, c=np.array(colours)[rows], marker=ARROWHEADS[axis][end], lw=0, label=name, zorder=3)
            waiting &= ~side
    return limits
