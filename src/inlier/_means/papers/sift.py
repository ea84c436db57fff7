"""Subspace isotropic filtering: the lecture's Algorithm 1, after Diakonikolas, Kane, Kongsgaard, Li and Tian (2021).

It departs from the lecture in two ways, neither of which weakens the theorem: it runs on each island by itself, and
it takes exponential steps.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from inlier._means.papers.downweighting import last_round
from inlier._means.papers.islands import GOOD_ROWS_KEPT, find_islands, nearest_within
from inlier._numerics.spectrum import clean_edge
from inlier._rows import Rows
from inlier._types import Floats, Indices, Mask

# With k = RANK / share directions the good rows' mean score is at most k / RANK + k / STOP. The proof needs k / 2,
# and a step of any length needs a little less.
RANK = 4
STOP = 5
# Per unit of 1/share. No candidate is a good row with chance exp(-CANDIDATES).
CANDIDATES = 8
# In units of sigma sqrt(k). By Markov, half of the good rows are within sqrt(2) of the true mean in the subspace,
# and three quarters within 2. So half of the good candidates have that many rows within REACH.
REACH = np.sqrt(2) + 2
GOOD_ROWS_REACHED = 0.75


@dataclass(frozen=True)
class Minority:
    """Invariant: the good rows' weight is at least `share` times the root of all weight."""

    variance: float
    share: float

    @property
    def rank(self) -> int:
        return int(np.ceil(RANK / self.share))

    @property
    def least_weight(self) -> float:
        return self.share**2

    def threshold(self, weight: float) -> float:
        return STOP * self.variance / np.sqrt(weight)

    def good_score(self, weight: float, variances: Floats) -> float:
        return self.variance / np.sqrt(weight) * float((1 / variances).sum()) + np.sqrt(weight) / self.share

    def most_left(self, exponent: float) -> float:
        return np.exp(-2 * exponent)


class Candidates(NamedTuple):
    """One island's candidates. Each is `mean`, which is right outside the subspace, plus an offset inside it.

    Attributes:
        positions: The island's rows.
        coordinates: Their offsets from `mean` along `directions`, of shape (rows, k).
        offsets: The candidates' offsets, of shape (candidates, k).
        reach: How near to a candidate the rows of its group lie, in the subspace.
        support: How many rows a good candidate has within `reach`.
    """

    mean: Floats
    directions: Floats
    positions: Indices
    coordinates: Floats
    offsets: Floats
    reach: float
    support: float

    def point(self, offset: Floats) -> Floats:
        return self.mean + offset @ self.directions

    def reached(self) -> Mask:
        """Which rows are within reach of each candidate, of shape (candidates, rows)."""
        return self._compare(self.offsets, lambda squared: squared <= self.reach**2)

    def nearest(self, offsets: Floats) -> Indices:
        """Which of `offsets` is nearest to each row, or -1 if none is within reach."""
        return self._compare(offsets, lambda squared: nearest_within(squared, self.reach))

    def _compare(self, offsets: Floats, summary: Callable[[Floats], NDArray[Any]]) -> NDArray[Any]:
        return Rows.of(self.coordinates).distances(offsets, np.full(len(offsets), self.reach), summary)


def sift(rows: Rows, eligible: Mask, good_rows: float, sigma: float, rng: np.random.Generator) -> list[Candidates]:
    """Candidates, one of which is within O(sigma / sqrt(share)) of the mean of any `good_rows` eligible rows."""
    variance = sigma**2 * clean_edge(good_rows, rows.dimension)
    found = []
    for island in find_islands(rows, eligible, good_rows, sigma, rng):
        positions = np.flatnonzero(island.rows)
        column = Minority(variance, GOOD_ROWS_KEPT * good_rows / len(positions))
        weights, mean, (_, directions), _ = last_round(rows, island.rows / len(positions), island.landmark, column, rng)
        if weights.sum() < column.least_weight:
            continue
        coordinates = rows.project(mean, directions).T[positions]
        drawn = rng.permutation(len(positions))[: int(np.ceil(CANDIDATES / column.share))]
        reach = REACH * np.sqrt(variance * len(directions))
        support = GOOD_ROWS_REACHED * GOOD_ROWS_KEPT * good_rows
        offsets = coordinates[drawn].astype(np.float64)
        found.append(Candidates(mean, directions, positions, coordinates, offsets, reach, support))
    return found
