"""The picture of a regression: its lines over the rows if there is one predictor, and otherwise its residuals."""

from typing import NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.patheffects import withStroke

from inlier._models.lines.results import ListRegressionsResult
from inlier._models.maxima.results import MaximumResult
from inlier._models.regression.results import RegressResult
from inlier._plot.frame import Frame
from inlier._plot.scatter import Key, add_key, draw_rows
from inlier._plot.style import INK, NAME_LETTERS, add_tags, group_colour, label
from inlier._plot.words import column_name, counted, percent
from inlier._result import Result
from inlier._sketch import ResponseSketch
from inlier._types import Floats, Indices

# Lines flatten if rejected rows stretch the frame far. A band of residuals bears more.
REACH_OF_LINES, REACH_OF_RESIDUALS = 2, 8
LINE_POINTS = 200
# Residuals below this part of the responses are the rounding of an exact fit.
ROUNDING = 1e-12


class Subject(NamedTuple):
    """What differs between the results. `lines` holds each model's first coefficient and its intercept."""

    title: str
    key: Key
    labels: Indices
    total: int
    lines: Floats
    colours: str


def draw_responses(ax: Axes, result: Result, sketch: ResponseSketch) -> str:
    assert isinstance(result, RegressResult | ListRegressionsResult | MaximumResult)
    subject = _subject(result, sketch.positions)
    if sketch.predictor is not None:
        points, reach = np.c_[sketch.predictor, sketch.responses], REACH_OF_LINES
        x, y = column_name(0, result.columns, NAME_LETTERS) if result.columns else "Predictor", "Response"
        reading = "Each mark is a row, and the lines are what was fitted."
    elif len(subject.lines):
        points, reach = _residuals(sketch, subject.labels, isinstance(result, MaximumResult)), REACH_OF_RESIDUALS
        x, y = "Fitted value", "Residual (response less fitted value)"
        reading = "Each mark is a row. The rows that the fit explains form an even band about the line at 0."
    else:
        points, reach = np.c_[sketch.positions, sketch.responses], REACH_OF_LINES
        x, y, reading = "Row number", "Response", "Each mark is a row, at its response."

    frame = Frame.around(points, subject.labels >= 0, np.empty((0, 2)), reach)
    reading += f" {subject.colours}" + draw_rows(ax, points, subject.labels, subject.key, frame)
    if sketch.predictor is not None:
        _draw_lines(ax, result, subject.lines, frame)
    elif len(subject.lines):
        ax.axhline(0, color=INK, linewidth=1)
    label(ax, subject.title, x, y, result.doubts)
    add_key(ax, points, subject.total)
    if sketch.predictor is not None and not isinstance(result, RegressResult):
        add_tags(ax, _places_of_numbers(subject, sketch.predictor, frame))
    return reading


def _subject(result: RegressResult | ListRegressionsResult | MaximumResult, positions: Indices) -> Subject:
    if isinstance(result, RegressResult):
        total, shape = len(result.outliers), "line" if len(result.coef) == 1 else "plane"
        return Subject(
            f"The {shape} that {percent(result.share)} of the rows follow",
            Key.of_verdict(int(result.outliers.sum()), total),
            np.where(result.outliers[positions], -1, 0),
            total,
            np.vstack([[result.coef[0], result.intercept], result.alternatives[:, [0, -1]]]),
            "Blue dots were kept, and orange crosses were rejected.",
        )
    total, count = len(result.labels), len(result.coefs)
    if isinstance(result, MaximumResult):
        noun, title = "piece", f"The maximum of {counted(count, 'linear piece')}"
    else:
        noun, title = "model", f"{counted(count, 'linear model')} in {counted(total, 'row')}"
    key, lines = Key.of_list(noun, result.shares, result.labels), np.c_[result.coefs[:, 0], result.intercepts]
    colours = f"Each colour is one {noun}, and grey crosses follow none."
    return Subject(title, key, result.labels[positions], total, lines, colours)


@np.errstate(all="ignore")
def _residuals(sketch: ResponseSketch, labels: Indices, is_maximum: bool) -> Floats:
    """A row is measured from its own model. One that has none is measured from the highest, or else the nearest."""
    misfits = np.abs(sketch.responses - sketch.predictions)
    fallback = sketch.predictions.argmax(axis=0) if is_maximum else misfits.argmin(axis=0)
    fitted = sketch.predictions[np.where(labels < 0, fallback, labels), np.arange(len(labels))]
    residuals = sketch.responses - fitted
    rounding = ROUNDING * np.abs(fitted[labels >= 0]).max(initial=0)
    return np.c_[fitted, np.where(np.abs(residuals) < rounding, 0, residuals)]


def _draw_lines(ax: Axes, result: Result, lines: Floats, frame: Frame) -> None:
    grid = np.linspace(frame.low[0], frame.high[0], LINE_POINTS)

    def draw(heights: Floats, colour: str, style: str, name: str = "") -> None:
        # A line stops at the frame, or it would run through the legend.
        shown = np.where((frame.low[1] <= heights) & (heights <= frame.high[1]), heights, np.nan)
        halo = [withStroke(linewidth=3.2, foreground="white")]
        ax.plot(grid, shown, style, color=colour, linewidth=1.7, label=name, path_effects=halo, zorder=4)

    for j, line in enumerate(lines):
        if isinstance(result, RegressResult):
            draw(np.polyval(line, grid), INK, "--" if j else "-", {0: "Fit", 1: "Alternative"}.get(j, ""))
        else:
            draw(np.polyval(line, grid), group_colour(j), "--" if isinstance(result, MaximumResult) else "-")
    if isinstance(result, MaximumResult):
        draw(result.predict(grid), INK, "-", "Expected response")


def _places_of_numbers(subject: Subject, predictor: Floats, frame: Frame) -> dict[int, Floats]:
    """Lines tend to cross in the middle, so each is numbered toward the end of its own rows."""
    ends = {j: np.quantile(predictor[subject.labels == j], 0.9) for j in np.unique(subject.labels).tolist() if j >= 0}
    return {j: frame.clip(np.array([x, np.polyval(subject.lines[j], x)])) for j, x in ends.items()}
