"""How far apart two copies of one row can be from rounding alone."""

from typing import Any

import numpy as np

from inlier._types import Floats

UNITS_IN_LAST_PLACE = 8


def rounding_of(points: Floats, dtype: np.dtype[Any]) -> Floats:
    """That distance for each of `points`. It is never so small that its square, or one over it, is out of range."""
    precision = np.finfo(dtype)
    lengths = np.linalg.norm(points.astype(np.float64), axis=-1)
    return UNITS_IN_LAST_PLACE * float(precision.eps) * lengths + float(precision.tiny) ** 0.4
