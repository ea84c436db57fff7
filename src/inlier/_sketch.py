"""A few rows, reduced to what a picture needs, since a result keeps no reference to its input."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from inlier._rows import Rows
from inlier._types import Floats, Indices

SKETCH_ROWS = 1000


class Sketch(NamedTuple):
    """The rows at `positions` as `points` (m, 2), and the answer as `marks` in the same coordinates."""

    positions: Indices
    points: Floats
    marks: Floats


def sketch_of_rows(rows: Rows, labels: Indices, centres: Floats, rng: np.random.Generator) -> Sketch:
    """`labels` gives each row's place among the `centres` (k, d), or -1 if it was rejected."""
    positions = rows.draw(SKETCH_ROWS, rng)
    return Sketch(positions, rows.take(positions)[:, :2], centres[:, :2])


def sketch_of_regression(
    X: NDArray[Any], y: NDArray[Any], coefs: Floats, intercepts: Floats, rng: np.random.Generator
) -> Sketch:
    positions = rng.choice(len(X), min(len(X), SKETCH_ROWS), replace=False)
    return Sketch(positions, np.c_[X[positions, 0], y[positions]], np.c_[intercepts, coefs[:, 0]])
