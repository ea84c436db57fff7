"""The picture of a regression: its lines over the rows if there is one predictor, and otherwise its residuals."""

from typing import NamedTuple, TypeAlias

import numpy as np
from matplotlib.axes import Axes
from matplotlib.patheffects import withStroke

from inlier._models.lines.results import ListRegressionsResult
from inlier._models.maxima.results import MaximumResult
from inlier._models.regression.results import RegressResult
from inlier._plot.fonts import legible_name
from inlier._plot.frame import Frame
from inlier._plot.lettering import NAME_LETTERS, add_tags, label
from inlier._plot.scatter import Key, add_key, draw_rows
from inlier._plot.style import INK, group_colour, zoom
from inlier._plot.words import counted, share_of_rows, tally
from inlier._result import Result
from inlier._sketch import ResponseSketch
from inlier._types import Floats, Indices

# Lines flatten if rejected rows stretch the frame far. A band of residuals bears more.
REACH_OF_LINES, REACH_OF_RESIDUALS = 2, 8
LINE_POINTS = 200
# With several models, each has a lane of residuals this wide, at steps of 1.
LANE_WIDTH = 0.8
# A line's number goes at one of these quantiles of its own rows.
TAG_QUANTILES = np.linspace(0.1, 0.9, 9)
# Residuals below this part of the responses are the rounding of an exact fit.
ROUNDING = 1e-12

Regression: TypeAlias = RegressResult | ListRegressionsResult | MaximumResult


class Subject(NamedTuple):
    """What differs between the results. `lines` holds each model's first coefficient and its intercept."""

    title: str
    key: Key
    labels: Indices
    total: int
    lines: Floats
    colours: str
    noun: str = ""


def draw_responses(ax: Axes, result: Result, sketch: ResponseSketch) -> str:
    assert isinstance(result, Regression)
    sketch = sketch.without_padding(result.outliers if isinstance(result, RegressResult) else result.labels < 0)
    subject = _subject(result, sketch.positions)
    if sketch.predictor is not None:
        return _draw_lines_over_rows(ax, result, subject, np.c_[sketch.predictor, sketch.responses])
    if len(subject.lines):
        return _draw_residuals(ax, result, subject, sketch)
    points = np.c_[sketch.positions, sketch.responses]
    _, reading = _draw_marks(ax, subject, points, REACH_OF_LINES)
    _annotate(ax, result, subject, points, "Row number", "Response")
    return f"Each mark is a row, at its response. {reading}"


def _draw_lines_over_rows(ax: Axes, result: Regression, subject: Subject, points: Floats) -> str:
    frame, reading = _draw_marks(ax, subject, points, REACH_OF_LINES)
    _draw_lines(ax, result, subject.lines, frame)
    name = legible_name(0, result.columns, NAME_LETTERS) if result.columns else "Predictor"
    _annotate(ax, result, subject, points, name, "Response")
    if not isinstance(result, RegressResult):
        add_tags(ax, _places_of_numbers(subject, points[:, 0], frame))
    return f"Each mark is a row, and the lines are what was fitted. {reading}"


def _draw_residuals(ax: Axes, result: Regression, subject: Subject, sketch: ResponseSketch) -> str:
    models, fitted, residuals = _residuals(sketch, subject.labels, isinstance(result, MaximumResult))
    count = len(sketch.predictions)
    # Bands about the same 0 would hide each other, so they go side by side.
    points = np.c_[_in_lanes(models, fitted) if count > 1 else fitted, residuals]
    _, reading = _draw_marks(ax, subject, points, REACH_OF_RESIDUALS)
    ax.axhline(0, color=INK, linewidth=1)
    if count > 1:
        ax.set(xlim=(-0.5, count - 0.5))
        ax.locator_params("x", integer=True)
    name = f"{subject.noun.title()}, each with its rows in order of fitted value" if count > 1 else "Fitted value"
    _annotate(ax, result, subject, points, name, "Response less fitted value")
    return f"Each mark is a row. The rows that the fit explains form an even band about the line at 0. {reading}"


def _draw_marks(ax: Axes, subject: Subject, points: Floats, reach: float) -> tuple[Frame, str]:
    frame = Frame.around(points, subject.labels >= 0, np.empty((0, 2)), reach)
    return frame, subject.colours + draw_rows(ax, points, subject.labels, subject.key, frame)


def _annotate(ax: Axes, result: Regression, subject: Subject, points: Floats, x: str, y: str) -> None:
    label(ax, subject.title, x, y, result.doubts)
    add_key(ax, points, subject.total)


def _subject(result: Regression, positions: Indices) -> Subject:
    if isinstance(result, RegressResult):
        total, shape = len(result.outliers), "line" if len(result.coef) == 1 else "plane"
        return Subject(
            f"The {shape} that {share_of_rows(result.share)} follow",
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
        noun, title = "model", f"{tally(count, 'linear model')} in {counted(total, 'row')}"
    key, lines = Key.of_list(noun, result.shares, result.labels), np.c_[result.coefs[:, 0], result.intercepts]
    colours = f"Each colour is one {noun}, and grey crosses follow none."
    return Subject(title, key, result.labels[positions], total, lines, colours, noun)


@np.errstate(all="ignore")
def _residuals(sketch: ResponseSketch, labels: Indices, is_maximum: bool) -> tuple[Indices, Floats, Floats]:
    """Each row's model, fitted value and residual. A row with no model is given the highest, or else the nearest."""
    misfits = np.abs(sketch.responses - sketch.predictions)
    fallback = sketch.predictions.argmax(axis=0) if is_maximum else misfits.argmin(axis=0)
    models = np.where(labels < 0, fallback, labels)
    fitted = sketch.predictions[models, np.arange(len(labels))]
    residuals = sketch.responses - fitted
    rounding = ROUNDING * np.abs(fitted[labels >= 0]).max(initial=0)
    return models, fitted, np.where(np.abs(residuals) < rounding, 0, residuals)


def _in_lanes(models: Indices, fitted: Floats) -> Floats:
    places = np.empty(len(models))
    for model in np.unique(models):
        ranks = fitted[models == model].argsort().argsort()
        places[models == model] = model + LANE_WIDTH * ((ranks + 0.5) / len(ranks) - 0.5)
    return places


def _draw_lines(ax: Axes, result: Regression, lines: Floats, frame: Frame) -> None:
    grid = np.linspace(frame.low[0], frame.high[0], LINE_POINTS)

    def draw(heights: Floats, colour: str, style: str, name: str = "") -> None:
        # A line stops at the frame, or it would run through the legend.
        shown = np.where((frame.low[1] <= heights) & (heights <= frame.high[1]), heights, np.nan)
        halo = [withStroke(linewidth=3.2 * zoom(ax), foreground="white")]
        ax.plot(grid, shown, style, color=colour, lw=1.7 * zoom(ax), label=name, path_effects=halo, zorder=4)

    for j, line in enumerate(lines):
        if isinstance(result, RegressResult):
            draw(np.polyval(line, grid), INK, "--" if j else "-", {0: "Fit", 1: "Alternative"}.get(j, ""))
        else:
            draw(np.polyval(line, grid), group_colour(j), "--" if isinstance(result, MaximumResult) else "-")
    if isinstance(result, MaximumResult):
        draw(result.predict(grid), INK, "-", "Expected response")


def _places_of_numbers(subject: Subject, predictor: Floats, frame: Frame) -> dict[int, Floats]:
    """Each line is numbered among its own rows, where it is farthest from the other lines."""
    places = {}
    for j in np.unique(subject.labels[subject.labels >= 0]).tolist():
        x = np.quantile(predictor[subject.labels == j], TAG_QUANTILES)
        heights = subject.lines[:, :1] * x + subject.lines[:, 1:]
        best = np.abs(np.delete(heights, j, axis=0) - heights[j]).min(axis=0, initial=np.inf).argmax()
        places[j] = frame.pin(np.array([x[best], heights[j, best]]))
    return places
