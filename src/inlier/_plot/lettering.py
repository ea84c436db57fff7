"""The words on a picture: its title, labels, legend and group numbers, each fitted to the axes."""

import textwrap
from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib import rcParams
from matplotlib.axes import Axes
from matplotlib.collections import PathCollection
from matplotlib.font_manager import FontProperties
from matplotlib.legend import Legend

from inlier._plot.fonts import families_for
from inlier._plot.style import GREY, INK, POINTS_PER_INCH, SMALL_PRINT, group_colour, size_in_points, zoom
from inlier._plot.words import counted
from inlier._types import Floats

# The most characters of a column's name that go along an axis.
NAME_LETTERS = 40
# The width of a typical letter, for its height.
LETTER_WIDTH = 0.52
MOST_LINES, LEAST_LETTERS = 3, 8
# The legend may take this share of the height. Its marks have this area, however small the rows' are.
MOST_HEADROOM, LEGEND_MARK = 0.4, 24
# A layout that is applied later may take about this many points from small axes, for the title and labels.
LOST_POINTS = 30
# The width of a ring with a number in it, in points.
TAG_WIDTH = 14


def label(ax: Axes, title: str, x: str, y: str, doubts: Sequence[str]) -> None:
    width, height = (points - LOST_POINTS * (zoom(ax) < 1) for points in size_in_points(ax))
    if doubts:
        title += f"\nCaution: {counted(len(doubts), 'doubt')}"
    for write, text, usual, room in (
        (ax.set_title, title, rcParams["axes.titlesize"], width),
        (ax.set_xlabel, x, rcParams["axes.labelsize"], width),
        (ax.set_ylabel, y, rcParams["axes.labelsize"], height),
    ):
        size = _in_points(usual) * zoom(ax)
        wrapped = _wrapped(text, max(int(room / (LETTER_WIDTH * size)), LEAST_LETTERS))
        # The text may be the user's, so it is never parsed as mathematics.
        write(wrapped, size=size, family=families_for(wrapped), parse_math=False, usetex=False)
    tick_size = _in_points(rcParams["xtick.labelsize"]) * zoom(ax)
    ax.tick_params(labelsize=tick_size)
    for axis in ax.xaxis, ax.yaxis:
        axis.get_offset_text().set_fontsize(tick_size)
    ax.spines[["top", "right"]].set_visible(False)


def add_legend(ax: Axes, most_columns: int, note: str = "", width: float = 1) -> None:
    """Put the legend in room that is added above the data, within this share of the `width`, or else leave it out."""
    room = np.maximum(np.subtract(size_in_points(ax), [0, LOST_POINTS]), 1) * ax.figure.dpi / POINTS_PER_INCH
    for heading in dict.fromkeys([note, ""]):
        for columns in range(most_columns, 0, -1):
            legend = _legend(ax, columns, heading)
            across, down = legend.get_window_extent().size / room
            if across <= width and down <= MOST_HEADROOM:
                bottom, top = ax.get_ylim()
                ax.set_ylim(bottom, bottom + (top - bottom) / (1 - down))
                return
            legend.remove()


def add_tags(ax: Axes, places: Mapping[int, Sequence[float] | Floats]) -> None:
    """Number the groups, so that colour alone never tells them apart. A number that would cover another is a dot.

    The axes' limits must be final.
    """
    taken, scale = np.empty((0, 2)), zoom(ax)
    for group, (x, y) in places.items():
        position, colour = ax.transData.transform((x, y)) * POINTS_PER_INCH / ax.figure.dpi, group_colour(group)
        if np.linalg.norm(taken - position, axis=1).min(initial=np.inf) < TAG_WIDTH * scale:
            ax.plot(x, y, "o", markersize=5 * scale, mfc="white", mec=colour, mew=1.4 * scale, zorder=5)
            continue
        ring = {"boxstyle": "circle,pad=0.22", "facecolor": "white", "edgecolor": colour, "linewidth": 1.6 * scale}
        tag = ax.text(x, y, str(group), ha="center", va="center", color=INK, bbox=ring, zorder=6)
        tag.set(fontsize=SMALL_PRINT * scale, fontweight="bold", in_layout=False)
        taken = np.vstack([taken, position])


def _in_points(size: str | float) -> float:
    return FontProperties(size=size).get_size_in_points()


def _wrapped(text: str, letters: int) -> str:
    return "\n".join(textwrap.fill(line, letters, max_lines=MOST_LINES, placeholder="…") for line in text.split("\n"))


def _legend(ax: Axes, columns: int, heading: str) -> Legend:
    size = SMALL_PRINT * zoom(ax)
    legend = ax.legend(
        loc="upper left",
        ncols=columns,
        title=heading,
        alignment="left",
        frameon=False,
        fontsize=size,
        title_fontsize=size,
        labelspacing=0.3,
        columnspacing=1,
        handlelength=1.5,
        handletextpad=0.5,
        borderaxespad=0.2,
    )
    legend.get_title().set_color(GREY)
    legend.set_in_layout(False)
    for handle in legend.legend_handles:
        if isinstance(handle, PathCollection):
            handle.set(sizes=[LEGEND_MARK * zoom(ax) ** 2], alpha=1)
    return legend
