"""The spectral filter for a good majority: the left column of the lecture's Table 1."""

from dataclasses import dataclass

import numpy as np

from inlier._means.papers.downweighting import Round, last_round
from inlier._means.papers.islands import find_islands
from inlier._numerics.spectrum import clean_edge
from inlier._rows import Rows
from inlier._types import Floats

# With a bad share b, the good rows hold at most b + (1 - b)^2 sigma^2 / lambda of the total score. Stopping at
# lambda = 4 sigma^2 keeps that under MAX_GOOD_SCORE for b up to a third, and for more as lambda grows.
STOP = 4.0
MAX_GOOD_SCORE = 0.45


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


def spectral_filter(
    rows: Rows, weights: Floats, min_share: float, sigma: float, rng: np.random.Generator
) -> Round | None:
    """The filter's last round from `weights` in [0, 1], or None if no majority has a deviation as small as `sigma`."""
    good_rows = min(min_share * rows.n, np.count_nonzero(weights))
    islands = find_islands(rows, weights > 0, good_rows, sigma, rng)
    if not islands:
        return None
    island = max(islands, key=lambda island: island.rows.sum())
    weights = weights * island.rows
    column = Majority(sigma**2 * clean_edge(good_rows, rows.dimension), 1 - min_share)
    last = last_round(rows, weights / weights.sum(), island.landmark, column, rng)
    return last if last.weights.sum() >= column.least_weight else None
