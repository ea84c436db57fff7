"""Scores."""

import numpy as np

from inlier._means.screening.gauge import Readings
from inlier._types import Floats, Mask


def ranked(readings: Readings, outliers: Mask, ceiling: float) -> Floats:
    scores = np.nan_to_num(readings.distances.astype(np.float64), nan=np.inf, posinf=np.inf)
    return scores + ceiling * outliers
