"""How close each row is to two others: the mark of a near-copy. A single twin is too common to mean anything."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from inlier._means.scoring.points import Points, blocks, kth_smallest
from inlier._means.scoring.ruler import log_length
from inlier._means.screening.codes import Codes
from inlier._types import Floats, Indices

COPIES = 2
# Rows within 3% of the distance between strangers are all equally copies. The codes are rounded to about 1%.
IDENTICAL = 0.03
# A cell that is too large is shared among this many of its rows at most, each taking those nearest to it.
PIVOTS = 64
# Copies that one partition separates, another seldom does.
PARTITIONS = 2
# A part that keeps more than this share of its cell is mostly one row repeated, which no pivots can divide.
INDIVISIBLE = 0.9


class Closeness(NamedTuple):
    """The log of a row's distance from a stranger over that from its second neighbour.

    Attributes:
        usual: The usual squared length of a row's coordinates.
        floor: The squared distance within which rows are alike only because their columns have ties.
    """

    usual: float
    floor: float

    def to(self, fitted: Codes, codes: Codes, positions: Indices) -> Floats:
        """Of the rows at `positions`, to any of the `fitted` ones."""
        others = Points.of(fitted)
        if len(others.steps) <= COPIES:
            return np.zeros(len(positions))
        return np.concatenate([self._of(points, others) for points in blocks(codes, positions, len(others.steps))])

    def among(self, codes: Codes, positions: Indices, cell_rows: int, rng: np.random.Generator) -> Floats:
        """Of the rows at `positions`, to each other. Past `cell_rows`, each is compared only within its own cells."""
        closeness = np.full(len(codes.steps), -np.inf)
        for _ in range(1 if len(positions) <= cell_rows else PARTITIONS):
            for cell in _cells(codes, positions, cell_rows, rng):
                closeness[cell] = np.maximum(closeness[cell], self.to(codes.at(cell), codes, cell))
        return closeness[positions]

    def _of(self, points: Points, others: Points) -> Floats:
        to_copy = kth_smallest(points.distances_to_others(others)[0], COPIES)
        to_stranger = points.squared_lengths + self.usual
        return -log_length(to_copy / to_stranger + self.floor / self.usual + IDENTICAL**2)


def _cells(codes: Codes, positions: Indices, most: int, rng: np.random.Generator) -> Iterator[Indices]:
    """A partition into cells of at `most` so many rows, which tends to keep neighbours together."""
    if len(positions) <= most:
        yield positions
        return
    count = min(2 * len(positions) // most + 1, PIVOTS)
    pivots = Points.of(codes.at(rng.choice(positions, count, replace=False)))
    owners = np.concatenate(
        [points.squared_distances(pivots).argmin(axis=1).astype(np.uint8) for points in blocks(codes, positions, count)]
    )
    for part in (positions[owners == owner] for owner in np.unique(owners)):
        if len(part) > max(INDIVISIBLE * len(positions), most):
            yield from np.array_split(part, len(part) // most + 1)
        else:
            yield from _cells(codes, part, most, rng)
