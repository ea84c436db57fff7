"""A few rows, reduced to what a picture needs, since a result keeps no reference to its input.

A sketch is made inside every fit, so it reads only a sample, never raises or warns, and leaves all it can to `plot`.
"""

from typing import TypeAlias

from inlier._sketch.points import PointSketch, sketch_of_rows
from inlier._sketch.responses import ResponseSketch, sketch_of_regression
from inlier._sketch.values import ValueSketch, sketch_of_values

Sketch: TypeAlias = PointSketch | ResponseSketch | ValueSketch

__all__ = [
    "PointSketch",
    "ResponseSketch",
    "Sketch",
    "ValueSketch",
    "sketch_of_regression",
    "sketch_of_rows",
    "sketch_of_values",
]
