"""How far values are from a Gaussian law, and from any smooth law, judged by the spaces between their quantiles."""

from functools import lru_cache
from statistics import NormalDist

import numpy as np

from inlier._types import Floats, Indices

BINS = 24
# With this many values in each space, the deviance is near enough to chi-squared.
LEAST_BIN_ROWS = 4
# In deviations. Further out, too few values lie to tell one tail from another.
RANGE = 3.0
# Fisher scoring from the least-squares fit is within a percent of the least deviance after this many steps.
SCORING_STEPS = 2
# A space e^20 times too wide is proof enough, and more could overflow.
LARGEST_RESIDUAL = 20.0
GAUSSIAN, SMOOTH = 0, 2


def misfit(ordered: Floats, degree: int) -> tuple[Floats, int]:
    """A chi-squared statistic for each sorted row, and its degrees of freedom.

    Write the values as g(Z) with Z Gaussian. The test is that log g' is a polynomial of this `degree`. It is constant
    for a Gaussian law, linear for a lognormal and quadratic for a uniform, and nearly quadratic for gamma, beta and
    Student laws. The spaces are independent and gamma distributed, and the statistic is their deviance.
    """
    ranks, scores = bin_edges(ordered.shape[-1])
    weights = np.sqrt(np.diff(ranks))
    slopes = np.log(np.maximum(np.diff(ordered[..., ranks]) / np.diff(scores), np.finfo(np.float32).tiny)) * weights
    basis = np.linalg.qr(np.vander((scores[1:] + scores[:-1]) / 2, degree + 1) * weights[:, None])[0]
    residuals = (slopes - slopes @ basis @ basis.T) / weights
    for _ in range(SCORING_STEPS):
        residuals -= np.expm1(np.minimum(residuals, 1)) * weights @ basis @ basis.T / weights
    return 2 * (np.expm1(np.minimum(residuals, LARGEST_RESIDUAL)) - residuals) @ np.square(weights), len(
        weights
    ) - degree - 1


@lru_cache(maxsize=64)
def bin_edges(n: int) -> tuple[Indices, Floats]:
    """Ranks among n values that are about evenly spaced in normal score, and their scores."""
    law, ranks = NormalDist(), [0]
    wanted = [int(n * law.cdf(score)) for score in np.linspace(-RANGE, RANGE, BINS + 1)]
    ranks[0] = wanted[0]
    for rank in wanted[1:]:
        if rank - ranks[-1] >= LEAST_BIN_ROWS:
            ranks.append(rank)
    return np.array(ranks), np.array([law.inv_cdf((rank + 0.625) / (n + 0.25)) for rank in ranks])
