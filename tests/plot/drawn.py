"""Reading back what a picture holds."""

import numpy as np
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure

import inlier


def draw(result, inches=(7, 5)):
    ax = FigureCanvasAgg(Figure(inches, dpi=40, layout="constrained")).figure.add_subplot()
    assert inlier.plot(result, ax) is ax
    return ax


def render(ax):
    """Matplotlib gives most of its warnings only now."""
    ax.figure.canvas.draw()
    return ax


def marks(ax, name):
    (collection,) = [collection for collection in ax.collections if collection.get_label().startswith(name)]
    return np.asarray(collection.get_offsets())


def line(ax, name):
    (found,) = [line for line in ax.lines if line.get_label().startswith(name)]
    return found.get_xydata()


def tags(ax):
    return {int(text.get_text()): np.array(text.get_position()) for text in ax.texts if text.get_text().isdigit()}


def gap(first, second):
    """The distance between two clouds' means, in standard deviations of the first."""
    offset = second.mean(axis=0) - first.mean(axis=0)
    return np.sqrt(offset @ np.linalg.solve(np.cov(first.T), offset))
