"""Coded rows as points again, a block at a time, and their nearest neighbours."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from inlier._means.screening.codes import Codes
from inlier._types import Floats, Indices

# Distances held at a time: 8 MB, which is as fast as any larger block.
BLOCK_PAIRS = 2**20
# Coding one row twice may round a few digits the other way. This many steps apart, it is still the same row.
SAME_ROW_STEPS = 2


class Points(NamedTuple):
    """`coordinates` (n, k), the squared length that they leave out, and the step to which they were rounded."""

    coordinates: Floats
    left_out: Floats
    steps: Floats

    @classmethod
    def of(cls, codes: Codes) -> "Points":
        steps = codes.steps.astype(np.float64)
        return cls(codes.digits.T * steps[:, None], np.square(codes.residuals, dtype=np.float64), steps)

    @property
    def squared_lengths(self) -> Floats:
        lengths: Floats = np.vecdot(self.coordinates, self.coordinates)
        return lengths

    def squared_distances(self, others: "Points") -> Floats:
        """Between the coordinates, of shape (n, m). Rounding may leave them a little below zero."""
        # With the lengths as two more coordinates, the product is the only sweep over the pairs.
        ours = np.c_[-2 * self.coordinates, self.squared_lengths, np.ones(len(self.steps))]
        theirs = np.c_[others.coordinates, np.ones(len(others.steps)), others.squared_lengths]
        squared: Floats = ours @ theirs.T
        return squared

    def distances_to_others(self, fitted: "Points") -> tuple[Floats, Indices]:
        """Squared distances, with each point infinitely far from itself; and its position among the `fitted`, or -1.

        A point is known by its place and not by its index, so that a fitted row scores the same when passed as new.
        """
        squared = self.squared_distances(fitted)
        rows, nearest = np.arange(len(squared)), squared.argmin(axis=1)
        is_itself = squared[rows, nearest] <= np.square(SAME_ROW_STEPS * self.steps)
        squared[rows[is_itself], nearest[is_itself]] = np.inf
        return squared, np.where(is_itself, nearest, -1)


def blocks(codes: Codes, positions: Indices, partners: int) -> Iterator[Points]:
    """The rows at `positions`, in blocks small enough to compare with so many `partners`."""
    size = max(BLOCK_PAIRS // max(partners, len(codes.digits)), 1)
    for start in range(0, len(positions), size):
        yield Points.of(codes.at(positions[start : start + size]))


def kth_smallest(squared: Floats, k: int) -> Floats:
    """Of each row, counting from 1. It reorders the rows."""
    squared.partition(k - 1, axis=1)
    return np.maximum(squared[:, k - 1], 0)
