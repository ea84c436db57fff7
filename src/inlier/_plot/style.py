"""The look that all pictures share. It is set on each artist, and never in Matplotlib's settings."""

import math
from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib.axes import Axes

from inlier._plot.words import counted
from inlier._types import Floats

# Okabe and Ito's colours, which stay apart under every common colour blindness; then some of Paul Tol's.
BLUE, VERMILION = "#0072B2", "#D55E00"
GROUP_COLOURS = BLUE, "#E69F00", "#009E73", "#CC79A7", "#56B4E9", VERMILION, "#332288", "#999933", "#882255"
INK, GREY, PALE = "#1A1A1A", "#808080", "#C5CED6"

# The most characters of a column's name that fit along an axis.
NAME_LETTERS = 40
LEGEND_POINTS = 8.5
# The height of a line of the legend, in letters.
LEGEND_LEADING = 1.5
MOST_HEADROOM = 0.4
POINTS_PER_INCH = 72
# The width of a ring with a number in it.
TAG_POINTS = 14


def group_colour(group: int) -> str:
    return GROUP_COLOURS[group % len(GROUP_COLOURS)]


def add_tags(ax: Axes, places: Mapping[int, Sequence[float] | Floats]) -> None:
    """Number the groups at their `places`, once the limits are final. One that would cover another is a dot."""
    taken = np.empty((0, 2))
    for group, place in places.items():
        position = ax.transData.transform(place) * POINTS_PER_INCH / ax.figure.dpi
        if np.linalg.norm(taken - position, axis=1).min(initial=np.inf) < TAG_POINTS:
            ax.plot(*place, "o", markersize=5, mfc="white", mec=group_colour(group), mew=1.4, zorder=5)
        else:
            _tag(ax, group, *place)
            taken = np.vstack([taken, position])


def _tag(ax: Axes, group: int, x: float, y: float) -> None:
    """Write a group's number in a ring of its colour, so that colour alone never tells groups apart."""
    ring = {"boxstyle": "circle,pad=0.22", "facecolor": "white", "edgecolor": group_colour(group), "linewidth": 1.6}
    ax.text(
        x, y, str(group), ha="center", va="center", size=LEGEND_POINTS, weight="bold", color=INK, bbox=ring, zorder=6
    )


def label(ax: Axes, title: str, x: str, y: str, doubts: Sequence[str]) -> None:
    """The axes' labels may be the user's text, so they are never parsed as mathematics."""
    if doubts:
        title += f"\nCaution: the fit raised {counted(len(doubts), 'doubt')}"
    for write, text in (ax.set_title, title), (ax.set_xlabel, x), (ax.set_ylabel, y):
        write(text, parse_math=False, usetex=False)
    ax.spines[["top", "right"]].set_visible(False)


def add_legend(ax: Axes, columns: int, note: str = "") -> None:
    """Put the legend inside the axes, so that no layout cuts it off, in room that is added above the data."""
    legend = ax.legend(
        loc="upper left",
        ncols=columns,
        title=note,
        alignment="left",
        frameon=False,
        fontsize=LEGEND_POINTS,
        title_fontsize=LEGEND_POINTS,
        labelspacing=0.3,
        columnspacing=1.2,
        handletextpad=0.5,
        borderaxespad=0.2,
    )
    legend.get_title().set_color(GREY)
    lines = math.ceil(len(legend.get_texts()) / columns) + bool(note)
    height_in_points = ax.bbox.height * POINTS_PER_INCH / ax.figure.dpi
    headroom = min((lines + 0.5) * LEGEND_LEADING * LEGEND_POINTS / height_in_points, MOST_HEADROOM)
    bottom, top = ax.get_ylim()
    ax.set_ylim(bottom, bottom + (top - bottom) / (1 - headroom))
