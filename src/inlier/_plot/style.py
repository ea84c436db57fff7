"""The look that all pictures share. It is set on each artist, and never in Matplotlib's settings."""

import math
from collections.abc import Sequence

from matplotlib.axes import Axes

from inlier._plot.words import counted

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


def group_colour(group: int) -> str:
    return GROUP_COLOURS[group % len(GROUP_COLOURS)]


def tag(ax: Axes, group: int, place: Sequence[float]) -> None:
    """Write a group's number in a ring of its colour, so that colour alone never tells groups apart."""
    ring = {"boxstyle": "circle,pad=0.22", "facecolor": "white", "edgecolor": group_colour(group), "linewidth": 1.6}
    x, y = place
    ax.text(
        x, y, str(group), ha="center", va="center", size=LEGEND_POINTS, weight="bold", color=INK, bbox=ring, zorder=6
    )


def label(ax: Axes, title: str, x: str, y: str, doubts: Sequence[str]) -> None:
    """The axes' labels may be the user's text, so they are never parsed as mathematics."""
    if doubts:
        title += f"\n{counted(len(doubts), 'doubt')} about this answer: read before relying on it"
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
    height_in_points = ax.bbox.height * 72 / ax.figure.dpi
    headroom = min((lines + 0.5) * LEGEND_LEADING * LEGEND_POINTS / height_in_points, MOST_HEADROOM)
    bottom, top = ax.get_ylim()
    ax.set_ylim(bottom, bottom + (top - bottom) / (1 - headroom))
