"""How close each row is to its nearest few: the mark of a near-copy. A single twin is too common to mean much."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from inlier._means.scoring.points import Points, blocks, smallest
from inlier._means.scoring.ruler import log_length
from inlier._means.screening.codes import Codes
from inlier._types import Floats, Indices

# Each of so many neighbours adds to the evidence. Measured: 10 misses groups of three copies, and 3 costs
# off-topic sentences 0.005 of AUC, since honest ones come in small families.
COPIES = 5
# Rows within 3% of the distance between strangers are all equally copies. The codes are rounded to about 1%.
IDENTICAL = 0.03
# Rows are compared within cells of this size, so time is linear. Half or twice the size finds about as many.
CELL_ROWS = 512
# A cell that is too large is shared among this many of its rows at most, each taking those nearest to it.
PIVOTS = 64
# Copies that one partition separates, another seldom does.
PARTITIONS = 2
# A part that keeps more than this share of its cell is mostly one row repeated, which no pivots can divide.
INDIVISIBLE = 0.9


class Closeness(NamedTuple):
    """The log of a row's distance from a stranger over that from a neighbour, averaged over its nearest.

    Attributes:
        usual: The usual squared length of a row's coordinates.
        floor: The squared distance within which rows are alike only because their columns have ties.
    """

    usual: float
    floor: float

    def to(self, fitted: Codes, codes: Codes, positions: Indices) -> Floats:
        """Of the rows at `positions`, to any of the `fitted` ones."""
        others = Points.of(fitted)
        return np.concatenate([self._of(points, others) for points in blocks(codes, positions, others.size)])

    def among(self, codes: Codes, positions: Indices, rng: np.random.Generator) -> Floats:
        """Of every row, to those at `positions` that share a cell with it. It is -inf for the other rows."""
        closeness = np.full(len(codes.steps), -np.inf, np.float32)
        for _ in range(1 if len(positions) <= CELL_ROWS else PARTITIONS):
            for cell in _cells(codes, positions, rng):
                points = Points.of(codes.at(cell))
                closeness[cell] = np.maximum(closeness[cell], self._of(points, points))
        return closeness

    def _of(self, points: Points, others: Points) -> Floats:
        if not (count := min(COPIES, others.size // 2)):
            return np.zeros(points.size)
        to_copies = smallest(points.distances_to_others(others)[0], count)
        to_stranger = points.squared_lengths[:, None] + self.usual
        return -log_length(to_copies / to_stranger + self.floor / self.usual + IDENTICAL**2).mean(axis=1)


def _cells(codes: Codes, positions: Indices, rng: np.random.Generator) -> Iterator[Indices]:
    """A partition into cells of at most CELL_ROWS, which tends to keep neighbours together."""
    if len(positions) <= CELL_ROWS:
        yield positions
        return
    count = min(2 * len(positions) // CELL_ROWS + 1, PIVOTS)
    pivots = Points.of(codes.at(rng.choice(positions, count, replace=False)))
    owners = np.concatenate(
        [points.squared_distances(pivots).argmin(axis=1).astype(np.uint8) for points in blocks(codes, positions, count)]
    )
    for part in (positions[owners == owner] for owner in np.unique(owners)):
        if len(part) > max(INDIVISIBLE * len(positions), CELL_ROWS):
            yield from np.array_split(part, len(part) // CELL_ROWS + 1)
        else:
            yield from _cells(codes, part, rng)
