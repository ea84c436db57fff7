"""Where a picture goes: onto the caller's axes, a new pyplot figure, or a PNG file."""

import io

import matplotlib.style
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure

from inlier._errors import InputTypeError, InputValueError
from inlier._plot.points import draw_points
from inlier._plot.responses import draw_responses
from inlier._plot.values import draw_values
from inlier._result import Result
from inlier._sketch import PointSketch, ResponseSketch, ValueSketch

SCREEN_INCHES = 7.0, 5.0
# A small figure has large letters once it is fitted to a phone.
PAGE_INCHES, PAGE_DPI = (5.4, 4.2), 180


def draw_on(ax: Axes | None, result: Result) -> Axes:
    if ax is None:
        from matplotlib import pyplot

        ax = pyplot.figure(figsize=SCREEN_INCHES, layout="constrained").add_subplot()
    elif not isinstance(ax, Axes):
        raise InputTypeError(f"ax is of type {type(ax).__name__}. Pass one set of Matplotlib axes, or leave it out.")
    _draw(ax, result)
    return ax


def render(result: Result) -> tuple[bytes, int, int, str, str]:
    """The fields of a `Picture`. They do not depend on the user's Matplotlib settings."""
    file = io.BytesIO()
    with matplotlib.style.context("default"):
        canvas = FigureCanvasAgg(Figure(PAGE_INCHES, PAGE_DPI, layout="constrained"))
        ax = canvas.figure.add_subplot()
        reading = _draw(ax, result)
        canvas.figure.savefig(file, format="png", metadata={"Software": None})
    description = f"{ax.get_title()}. Horizontal axis: {ax.get_xlabel()}. Vertical axis: {ax.get_ylabel()}."
    return file.getvalue(), *canvas.get_width_height(), description, reading


def _draw(ax: Axes, result: Result) -> str:
    """Draw `result`, and say how to read the picture."""
    match result._sketch:
        case PointSketch() as sketch:
            return draw_points(ax, result, sketch)
        case ValueSketch() as sketch:
            return draw_values(ax, result, sketch)
        case ResponseSketch() as sketch:
            return draw_responses(ax, result, sketch)
    raise InputValueError("result was not made by a fit, so it has no rows to draw. Pass what a fit returned.")
