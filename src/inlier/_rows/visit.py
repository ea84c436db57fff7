"""What one call has read of rows in files or on a cluster, where every pass counts."""

import numpy as np

from inlier._rows.source import BlockSource
from inlier._types import Floats, Indices

# The most passes that the default methods make over such rows. Refinements that would need more are left out.
MOST_PASSES = 6
# The pilot sample holds this share of the rows, but no fewer rows than most fits draw and no more values than this.
PILOT_SHARE, LEAST_PILOT_ROWS, MOST_PILOT_VALUES = 1 / 32, 5000, 2**25


class Visit:
    """Counts passes. Where gathering rows costs a pass, it gathers one pilot sample and serves every draw from it."""

    def __init__(self, source: BlockSource) -> None:
        self._source, self.passes = source, 0
        self._positions: Indices = np.empty(0, np.intp)
        self._rows: Floats = np.empty((0, source.shape[1]), source.dtype)

    def at_hand(self, count: int, pool: Indices | None, rng: np.random.Generator) -> Indices | None:
        """The part of the sorted `pool`, or of all the rows, from which `count` can be drawn cheaply."""
        if not self._source.is_sequential:
            return pool
        n, d = self._source.shape
        if not len(self._positions) or (pool is None and len(self._positions) < min(count, n)):
            size = min(max(PILOT_SHARE * n, LEAST_PILOT_ROWS), MOST_PILOT_VALUES / d, 2**18)
            positions = np.sort(rng.choice(n, min(max(int(size), count), n), replace=False))
            self._positions, self._rows = positions, self.take(positions)
        return self._positions if pool is None else self._positions[_is_among(self._positions, pool)]

    def take(self, positions: Indices) -> Floats:
        if self._source.is_sequential:
            if _is_among(positions, self._positions).all():
                return self._rows[np.searchsorted(self._positions, positions)]
            self.passes += 1
        return self._source.take(positions)


def _is_among(positions: Indices, ordered: Indices) -> np.ndarray:
    return np.searchsorted(ordered, positions, side="right") > np.searchsorted(ordered, positions)
