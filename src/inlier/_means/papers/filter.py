"""The spectral filter for a good majority: the left column of the lecture's Table 1."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from inlier._means.papers.downweighting import last_round
from inlier._means.papers.islands import GOOD_ROWS_KEPT, find_islands
from inlier._numerics.spectrum import clean_edge
from inlier._rows import Rows
from inlier._types import Floats

# With a bad share b, the good rows hold at most b + (1 - b)^2 sigma^2 / lambda of the total score. Stopping at
# lambda = 4 sigma^2 keeps that under MAX_GOOD_SCORE for b up to a third, and for more as lambda grows.
STOP = 4.0
MAX_GOOD_SCORE = 0.45
# If what is left weighs less than this part of the good rows, the filter has been cutting into them.
LEAST_GOOD_WEIGHT = 0.7


@dataclass(frozen=True)
class Majority:
    """Invariant: the good rows have lost no more weight than the bad."""

    variance: float
    bad_share: float
    rank: int = 1
    least_weight: float = 1 - 2 * MAX_GOOD_SCORE

    def threshold(self, weight: float) -> float:
        return STOP * self.variance

    def good_score(self, weight: float, variances: Floats) -> float:
        return min(self.bad_share + (1 - self.bad_share) ** 2 * self.variance / variances[0], MAX_GOOD_SCORE)

    def most_left(self, exponent: float) -> float:
        return 1 - 2 * (1 - np.exp(-exponent))


class Filtered(NamedTuple):
    """Weights scaled so that a typical good row has 1, their mean, and their top deviation."""

    weights: Floats
    mean: Floats
    deviation: float


def spectral_filter(
    rows: Rows, start: Floats, min_share: float, sigma: float, rng: np.random.Generator
) -> Filtered | None:
    """Filter from the weights `start`. None means that no `min_share` of the rows is as tight as `sigma`."""
    good_rows = min(min_share * rows.n, int(np.count_nonzero(start)))
    islands = find_islands(rows, start > 0, good_rows, sigma, rng)
    if not islands:
        return None
    island = max(islands, key=lambda island: island.rows.sum())
    start = start * island.rows
    column = Majority(sigma**2 * clean_edge(good_rows, rows.dimension), 1 - min_share)
    weights, mean, spectrum, _ = last_round(rows, start / start.sum(), island.landmark, column, rng)
    heaviest = np.sort(weights)[::-1][: int(np.ceil(GOOD_ROWS_KEPT * good_rows))]
    scaled = np.minimum(weights / np.median(heaviest[heaviest > 0]), 1)
    if weights.sum() < column.least_weight or scaled.sum() < LEAST_GOOD_WEIGHT * good_rows:
        return None
    return Filtered(scaled, mean, float(np.sqrt(spectrum.variances[0])))
