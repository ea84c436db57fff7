"""Pictures of results. Matplotlib is imported here alone, and only once something is drawn."""

from importlib import import_module
from typing import TYPE_CHECKING, NamedTuple

from inlier._errors import InlierError, InputTypeError
from inlier._result import Result

if TYPE_CHECKING:
    from matplotlib.axes import Axes


class MissingMatplotlibError(InlierError, ImportError):
    """A picture was asked for, but the optional library that draws it is absent."""


class Picture(NamedTuple):
    """A PNG file with its size in pixels, a `description` of what it shows, and how to read it."""

    png: bytes
    width: int
    height: int
    description: str
    reading: str


def plot(result: Result, ax: "Axes | None" = None) -> "Axes":
    """Draw what a fit found, over a sample of the rows that it was given.

    Args:
        result: What any of the fitting functions returned.
        ax: The Matplotlib axes to draw on. Without them, a new pyplot figure is made.

    Returns:
        The axes.

    Raises:
        TypeError: If `result` is not a result, or `ax` is not one set of axes.
        ImportError: If Matplotlib is not installed.
    """
    if not isinstance(result, Result):
        raise InputTypeError(
            f"result is of type {type(result).__name__}. Pass what a fit returned, as in plot(inlier.mean(X))."
        )
    require_matplotlib()
    from inlier._plot import canvas

    return canvas.draw_on(ax, result)


def picture_of(result: Result) -> Picture:
    """What `plot` draws, made with neither pyplot nor a display."""
    require_matplotlib()
    from inlier._plot import canvas

    return Picture(*canvas.render(result))


def require_matplotlib() -> None:
    """Raise now what drawing would raise later, so that a long fit is not wasted."""
    try:
        import_module("matplotlib")
    except ImportError as error:
        raise MissingMatplotlibError(
            'Pictures need Matplotlib, which is not installed. Install the plot extra: pip install ".[plot]"'
        ) from error
