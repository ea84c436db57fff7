"""Tests of whether rows are a few Gaussian balls, and not one smooth population."""

import math

import numpy as np

from inlier._numerics.mixture import Mixture
from inlier._types import Floats

JACKKNIFE_PARTS = 40
# Bins for a chi-squared test, and the standard errors by which it may be exceeded: about 1 in 2,000.
BINS, TOLERANCE = 16, 4.5
# In deviations towards another ball: how far the first one is checked.
OWN_RANGE = 1.5
# How much more than a Gaussian's the squared radii of the first ball may vary.
RADIAL_EXCESS = 1.5

_normal_cdf = np.vectorize(lambda z: math.erfc(-z / math.sqrt(2)) / 2)


def lumpiness(values: Floats, noise: float) -> float:
    """By how many standard errors the values, less Gaussian noise, have too little kurtosis for a smooth law.

    The uniform, triangular and exponential laws lie on the line kurtosis = 1.8 + 1.8 skew^2, and gamma laws on
    3 + 1.5 skew^2. Two points lie far below both, on 1 + skew^2. Noise adds only to the second cumulant.
    """
    parts = values[: len(values) // JACKKNIFE_PARTS * JACKKNIFE_PARTS].reshape(-1, JACKKNIFE_PARTS)
    squares = np.square(parts)
    sums = np.array([power.mean(axis=0) for power in (parts, squares, squares * parts, np.square(squares))])
    m1, m2, m3, m4 = (sums.sum(axis=1, keepdims=True) - sums) / (JACKKNIFE_PARTS - 1)
    second = m2 - m1**2
    third = m3 - 3 * m1 * m2 + 2 * m1**3
    fourth = m4 - 4 * m1 * m3 + 6 * m1**2 * m2 - 3 * m1**4 - 3 * second**2
    latent = np.maximum(second - noise, 0.05 * noise)
    shortfall = np.minimum(1.8 * third**2 / latent - 1.2 * latent**2, 1.5 * third**2 / latent) - fourth
    return float(shortfall.mean() / (shortfall.std() * np.sqrt(JACKKNIFE_PARTS - 1)))


def fits_well(mixture: Mixture, coordinates: Floats, squared: Floats) -> bool:
    """Whether the rows follow the mixture along the line from its first ball to each other, and in radius."""
    shares, means, variances, d = mixture
    for offset in means[1:] - means[0]:
        direction = offset / np.linalg.norm(offset)
        values = direction @ coordinates
        # Narrow bins at both ends, where a skewed population differs most from a Gaussian.
        edges = np.quantile(values, _normal_cdf(np.linspace(-2.5, 2.5, BINS - 1)))
        # The other balls need not be Gaussian, so one bin takes everything past the first one's range.
        edges = edges[edges < means[0] @ direction + OWN_RANGE * np.sqrt(variances[0])]
        below = shares @ _normal_cdf((edges - (means @ direction)[:, None]) / np.sqrt(variances)[:, None])
        expected = len(values) * np.maximum(np.diff(below, prepend=0, append=1), 0)
        observed = np.bincount(np.searchsorted(edges, values), minlength=len(expected))
        if 4 * np.square(np.sqrt(observed) - np.sqrt(expected)).sum() > len(edges) + TOLERANCE * np.sqrt(
            2 * len(edges)
        ):
            return False
    radii = (squared - 2 * means[0] @ coordinates + means[0] @ means[0]) / variances[0]
    weights = mixture.posterior(coordinates, squared)[0][0]
    return bool(np.average(np.square(radii - d), weights=weights) < RADIAL_EXCESS * 2 * d)
