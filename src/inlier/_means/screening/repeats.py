"""A majority that is one row repeated, and so has no spread to measure the other rows by."""

import numpy as np

from inlier._numerics.rounding import rounding_of
from inlier._types import Floats

# Fewer other rows than this cannot show that they are a population.
MIN_POPULATION = 8


def repeated_majority(sample: Floats, drawn: int) -> Floats | None:
    """The row that half of the `drawn` rows repeat, unless it is merely the commonest value of a population."""
    # A value that half of the rows hold is the median of any large part of them.
    middle = np.sort(sample[:255], axis=0)[(min(len(sample), 255) - 1) // 2]
    tolerance = rounding_of(middle[:, None], sample.dtype)
    if 4 * np.all(np.abs(sample[:255] - middle) <= tolerance, axis=1).sum() < min(len(sample), 255):
        return None
    offsets = sample.astype(np.float64) - middle
    offsets[np.abs(offsets) <= tolerance] = 0
    others = offsets[offsets.any(axis=1)]
    if 2 * (len(sample) - len(others)) <= drawn:
        return None
    are_flags = len(others) and ((sample == 0) | (sample == 1)).all()
    if are_flags or (len(others) >= MIN_POPULATION and _is_population(others)):
        return None
    return middle.astype(np.float64)


def _is_population(offsets: Floats) -> bool:
    """Whether the other rows are counts one step from the repeated row, amounts that rise from it, or sparse."""
    sizes = np.abs(offsets)
    steps = np.where(sizes > 0, sizes, np.inf).min(axis=0)
    are_counts = np.mean((sizes == steps)[sizes > 0]) > 0.6 and (offsets != offsets[0]).any()
    low, median = np.quantile(sizes.max(axis=1), [0.1, 0.5])
    are_amounts = low < 0.6 * median and np.mean(offsets[sizes > 0] > 0) > 0.9
    are_sparse = np.mean(sizes > 0) <= 0.5 and np.mean(sizes.any(axis=0)) > 0.5
    return bool(are_counts or are_amounts or are_sparse)
