"""Coded rows as points again, a block at a time, and their nearest neighbours."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from inlier._means.screening.codes import LARGEST_DIGIT, Codes
from inlier._rows import spans_of
from inlier._types import Floats, Indices

# Distances held at a time: 4 MB, about what a cache holds.
BLOCK_PAIRS = 2**20
# Points that differ by this part of their length, two steps of the codes at most, are one row that was coded twice.
SAME_ROW = 2 / LARGEST_DIGIT


class Points(NamedTuple):
    """`coordinates` (n, k), their squared lengths, and the squared lengths that they leave out, all in float32."""

    coordinates: Floats
    squared_lengths: Floats
    left_out: Floats

    @classmethod
    def of(cls, codes: Codes) -> "Points":
        coordinates = codes.digits.T * codes.steps[:, None]
        return cls(coordinates, np.vecdot(coordinates, coordinates), np.square(codes.residuals))

    @property
    def size(self) -> int:
        return len(self.coordinates)

    def squared_distances(self, others: "Points") -> Floats:
        """Between the coordinates, of shape (n, m). Rounding may leave them a little below zero."""
        squared = (-2 * self.coordinates) @ others.coordinates.T
        squared += others.squared_lengths
        squared += self.squared_lengths[:, None]
        return squared

    def distances_to_others(self, fitted: "Points") -> tuple[Floats, Indices]:
        """Squared distances, with each point infinitely far from itself; and its position among the `fitted`, or -1.

        A point is known by its place and not by its index, so that a fitted row scores the same when passed as new.
        """
        squared = self.squared_distances(fitted)
        rows, nearest = np.arange(self.size), squared.argmin(axis=1)
        is_itself = squared[rows, nearest] <= SAME_ROW**2 * self.squared_lengths
        squared[rows[is_itself], nearest[is_itself]] = np.inf
        return squared, np.where(is_itself, nearest, -1)


def blocks(codes: Codes, positions: Indices, partners: int) -> Iterator[Points]:
    """The rows at `positions`, in blocks small enough to compare with so many `partners`."""
    size = BLOCK_PAIRS // max(partners, codes.width)
    for span in spans_of(len(positions), size):
        yield Points.of(codes.at(positions[span]))


def smallest(squared: Floats, k: int) -> Floats:
    """The k smallest of each row, with the greatest of them last. It reorders the rows."""
    squared.partition(k - 1, axis=1)
    return np.maximum(squared[:, :k], 0)
