"""A coarse partition of the predictors, within each part of which the lines have shares of their own.

With one share everywhere, a line pays for all the places where it has no rows. Lines with separate regions then lose
to one wide line through them all, and junk that lies apart in X pulls lines towards it.
"""

import numpy as np

from inlier._numerics.largest import position_of_largest
from inlier._types import Floats, Indices

# A region's shares are known to 0.06 or better from this many rows.
ROWS_PER_REGION = 75
# Measured: in up to three dimensions, more regions trace the borders between lines. In more, they only add penalty.
MOST_REGIONS, MOST_FINE_REGIONS, FEW_DIMENSIONS = 12, 20, 3
# Enough for centres to move into clumps. The rest of the partition may be arbitrary.
LLOYD_STEPS = 4


def region_centres(Z: Floats, rng: np.random.Generator) -> Floats:
    """Rough k-means centres (regions, p) of the columns of `Z`."""
    p, n = Z.shape
    count = min(max(n // ROWS_PER_REGION, 1), MOST_FINE_REGIONS if p - 1 <= FEW_DIMENSIONS else MOST_REGIONS)
    centres = Z.T[rng.choice(n, count, replace=False)]
    for _ in range(LLOYD_STEPS):
        sums = indicators(nearest(centres, Z), count) @ Z.T
        centres = np.divide(sums, sums[:, :1], out=centres, where=sums[:, :1] > 0)
    return centres[np.unique(nearest(centres, Z))]


def nearest(centres: Floats, Z: Floats) -> Indices:
    closeness = centres @ Z
    closeness -= np.vecdot(centres, centres)[:, None] / 2
    return position_of_largest(closeness).astype(np.intp)


def indicators(regions: Indices, count: int) -> Floats:
    """Of shape (count, n), so that a product with it sums over each region."""
    return (regions == np.arange(count)[:, None]).astype(np.float64)
