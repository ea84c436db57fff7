"""The picture of rows that are points: of `mean`, `list_means`, `covariance`, and `locate` on several columns."""

from typing import NamedTuple

import numpy as np
from matplotlib.axes import Axes

from inlier._means.results import ListMeansResult, MeanResult
from inlier._models.scatter.results import CovarianceResult
from inlier._plot.fonts import legible_name
from inlier._plot.frame import Frame
from inlier._plot.lettering import NAME_LETTERS, add_tags, label
from inlier._plot.scatter import Key, add_key, draw_rows
from inlier._plot.style import INK, group_colour, zoom
from inlier._plot.views import Groups, Metric, View, best_view
from inlier._plot.words import counted, share_of_rows
from inlier._result import Result
from inlier._shifts.results import LocateResult
from inlier._sketch.points import MOST_DIRECTIONS, PointSketch, column_spreads
from inlier._types import Floats, Indices, Names

# The share of Gaussian rows inside the ellipse: the customary cut-off for robust distances.
COVERAGE = 0.975
# Rejected rows may stretch the frame far around one cloud, but groups need room to be told apart.
REACH_OF_ONE, REACH_OF_MANY = 8, 0.5
ELLIPSE_POINTS = 181
# An axis is named for at most two columns, if they make up this much of it.
MOSTLY = 0.7

READINGS = {
    "columns": "Each mark is a row, placed by the two columns on the axes.",
    "plane": "Each mark is a row, seen from the angle that best separates them. Each axis blends the columns, "
    "and counts in standard deviations of the rows about their centre.",
    "side": "Each mark is a row. The higher it is, the farther it lies from the centre in the directions not shown; "
    "with many columns, even a good row lies some way off.",
}


class Subject(NamedTuple):
    """What differs between the results. `centre` names the first centre, or is empty if the centres are a list."""

    title: str
    key: Key
    centre: str
    width: int
    metric: Metric | None = None
    rank: int = 0


class Drawn(NamedTuple):
    """Where the rows and the centres went, what the axes are, and how to read them."""

    points: Floats
    centres: Floats
    x: str
    y: str
    reading: str


def draw_points(ax: Axes, result: Result, sketch: PointSketch) -> str:
    sketch = sketch.unpacked()
    subject = _subject(result, sketch)
    points, centres, x, y, reading = (_draw_column if subject.width == 1 else _draw_view)(
        ax, subject, sketch, result.columns
    )
    label(ax, subject.title, x, y, getattr(result, "doubts", ()))
    add_key(ax, points, sketch.total)
    if subject.centre:
        return f"{reading} Blue dots were kept, and orange crosses were rejected."
    # A group's colour shows only on the rows that no smaller group holds, so the most visible are numbered first.
    visible = np.bincount(sketch.labels + 1, minlength=len(centres) + 1)[1:]
    add_tags(ax, {j: centres[j] for j in np.argsort(-visible, kind="stable").tolist()})
    return f"{reading} Groups are numbered at their means. A row has the colour of its smallest group, or is grey."


def _subject(result: Result, sketch: PointSketch) -> Subject:
    if isinstance(result, ListMeansResult):
        title = f"{counted(len(result.means), 'group')} in {counted(sketch.total, 'row')}"
        return Subject(title, Key.of_list("group", result.shares, result.labels), "", result.means.shape[1])
    key, kept = Key.of_verdict(sketch.rejected, sketch.total), share_of_rows(1 - sketch.rejected / sketch.total)
    if isinstance(result, CovarianceResult):
        basis = sketch.basis / sketch.units
        metric = Metric(basis @ result.covariance @ basis.T, result.distances[sketch.positions])
        return Subject(f"The covariance of {kept}", key, "Mean", len(result.mean), metric, result.rank)
    if isinstance(result, MeanResult):
        return Subject(f"The mean of {kept}", key, "Mean", len(result.mean))
    assert isinstance(result, LocateResult)
    return Subject(f"The point that {share_of_rows(result.share)} share", key, "Location", len(result.location))


def _draw_column(ax: Axes, subject: Subject, sketch: PointSketch, columns: Names) -> Drawn:
    """One column is drawn against the row number, which shows even a single bad row, as a histogram would not."""
    points, levels = np.c_[sketch.positions, sketch.points[:, 0]], sketch.centres[:, 0]
    half = 0 if subject.metric is None else _radius(1) * np.sqrt(subject.metric.covariance.item())
    ends = np.array([[0, levels[0] - half], [sketch.total - 1, levels[0] + half]])
    frame = _frame(subject, points, sketch.labels, np.c_[np.zeros(len(levels)), levels], ends)
    reading = "Each mark is a row, at its value." + draw_rows(ax, points, sketch.labels, subject.key, frame)
    # The groups' numbers are staggered, so that those of near levels do not cover each other.
    centres = frame.pin(np.c_[np.linspace(sketch.total - 1, 0, len(levels), endpoint=False), levels])
    for j, level in enumerate(centres[:, 1]):
        if subject.centre:
            ax.axhline(level, color=INK, linestyle="--" if j else "-", label=_centre_name(subject, j))
        else:
            ax.axhline(level, color=group_colour(j))
    if subject.metric is not None:
        ax.axhspan(*ends[:, 1], color=INK, alpha=0.08, linewidth=0, label=f"{COVERAGE:.1%} range")
    ax.locator_params("x", integer=True)
    return Drawn(points, centres, "Row number", legible_name(0, columns, NAME_LETTERS) if columns else "Value", reading)


def _draw_view(ax: Axes, subject: Subject, sketch: PointSketch, columns: Names) -> Drawn:
    # Very wide rows were fitted, and so sketched, in coordinates that are not their columns.
    knows_columns = len(sketch.units) == subject.width
    view = best_view(sketch, knows_columns and subject.width <= MOST_DIRECTIONS, subject.metric)
    outline = _outline(view, subject.metric.covariance, subject.rank) if subject.metric else np.empty((0, 2))
    frame = _frame(subject, view.points, sketch.labels, view.centres, outline)
    reading = READINGS[view.kind] + draw_rows(ax, view.points, sketch.labels, subject.key, frame)
    centres = frame.pin(view.centres)
    for j, (x, y) in enumerate(centres if subject.centre else ()):
        face, edge = ("white", INK) if j else (INK, "white")
        ax.plot(x, y, "P", markersize=11 * zoom(ax), mfc=face, mec=edge, label=_centre_name(subject, j), zorder=5)
    if subject.metric:
        ax.plot(*outline.T, color=INK, linewidth=1.3 * zoom(ax), label=f"{COVERAGE:.1%} ellipse", zorder=4)
        reading += f" The ellipse would hold {COVERAGE:.1%} of Gaussian rows with the fitted covariance."

    if view.kind == "columns":
        names = [legible_name(j, columns, NAME_LETTERS) for j in view.mapping.argmax(axis=0)]
    else:
        blends = (_blend(axis, sketch, columns if knows_columns else None, subject.width) for axis in view.mapping.T)
        names = [*(f"Direction {j}: {blend}" for j, blend in enumerate(blends, 1)), "Distance in all other directions"]
    return Drawn(view.points, centres, names[0], names[1], reading)


def _frame(subject: Subject, points: Floats, labels: Indices, centres: Floats, extent: Floats) -> Frame:
    """It holds `extent`, and every answer that is offered; but a list's loose or far groups may lie beyond it."""
    if subject.centre:
        return Frame.around(points, labels >= 0, np.r_[centres, extent], REACH_OF_ONE)
    is_tight = np.isin(labels, Groups.of(points, labels).tight())
    return Frame.around(
        points, is_tight, np.r_[centres[:1], extent], REACH_OF_MANY if len(centres) > 1 else REACH_OF_ONE
    )


def _outline(view: View, covariance: Floats, rank: int) -> Floats:
    """Points along the covariance's ellipse. From the side, the whole ellipsoid is half a circle."""
    turns = np.linspace(0, np.pi if view.kind == "side" else 2 * np.pi, ELLIPSE_POINTS)
    circle = np.c_[np.cos(turns), np.sin(turns)]
    if view.kind == "side":
        return _radius(rank) * circle
    variances, axes = np.linalg.eigh(view.mapping.T @ covariance @ view.mapping)
    return view.centres[0] + _radius(min(rank, 2)) * (circle * np.sqrt(variances.clip(0))) @ axes.T


def _blend(axis: Floats, sketch: PointSketch, columns: Names, width: int) -> str:
    """Which columns move a row along `axis`, each by its own typical deviation."""
    is_reduced = width > MOST_DIRECTIONS
    pulls = np.abs(
        axis @ sketch.basis if is_reduced else axis * column_spreads(sketch.points, sketch.labels, sketch.centres)
    )
    if columns is not None and pulls.any():
        order, squares = np.argsort(-pulls), np.square(pulls / pulls.max())
        for leading in order[:1], order[:2]:
            if squares[leading].sum() >= MOSTLY * squares.sum():
                return "mostly " + " and ".join(legible_name(j, columns, NAME_LETTERS // 3) for j in leading)
    return f"blend of {width:,} columns"


def _centre_name(subject: Subject, position: int) -> str:
    return {0: subject.centre, 1: "Alternative"}.get(position, "")


def _radius(dimension: int) -> float:
    from scipy.special import chdtri

    return float(np.sqrt(chdtri(max(dimension, 1), 1 - COVERAGE)))
