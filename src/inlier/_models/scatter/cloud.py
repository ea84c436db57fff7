"""Bad rows that surround the good ones, or lie among them, with a shape of their own: a background, a halo, a sheet.

No valley parts the two, so they are weighted as two Gaussians. Heavy-tailed and skewed populations would be split as
well, so the split is used only where no smooth law explains the rows, and it leaves a majority that is Gaussian.
"""

from typing import NamedTuple, Self

import numpy as np

from inlier._models.scatter.directional import NOTABLE, evidence_of
from inlier._models.scatter.normality import departure
from inlier._models.scatter.spacings import SMOOTH, misfit
from inlier._types import Floats

# Fewer rows than this, or than this for each dimension, do not determine two covariances.
MIN_ROWS, ROWS_PER_DIMENSION = 50, 10
# Every start takes the first few steps of EM, and the best of them the rest.
TRIAL_STEPS, MAX_STEPS = 4, 40
# In log-likelihood for each row.
CONVERGED = 1e-4
STARTING_SHARE = 0.25
# In standard errors: how badly a smooth law must fit. Measured: clean exponential, lognormal and Student rows whose
# majority passes for Gaussian reach 6.3, since their worst direction was searched for.
ROUGH = 7.0
# In standard errors: how far the majority's skewness and kurtosis may be from a Gaussian's.
TOLERANCE = 3.0
# The variance, in whitened units, below which a cloud counts as flat.
FLAT = 1e-4


class Gaussian(NamedTuple):
    centre: Floats
    whitening: Floats
    log_peak: float

    @classmethod
    def of(cls, points: Floats, weights: Floats) -> Self:
        """The weighted fit to `points` (k, n), with one whitened row's worth of prior so that it cannot collapse."""
        mass = weights.sum() + 1
        centre = points @ weights / mass
        scaled = (points - centre[:, None]) * np.sqrt(weights / mass)
        root = np.linalg.cholesky(scaled @ scaled.T + (1 / mass + FLAT) * np.eye(len(points)))
        return cls(centre, np.linalg.inv(root), float(np.log(mass / len(weights)) - np.log(root.diagonal()).sum()))

    def whiten(self, points: Floats) -> Floats:
        return self.whitening.astype(points.dtype) @ (points - self.centre.astype(points.dtype)[:, None])

    def log_density(self, points: Floats) -> Floats:
        whitened = self.whiten(points)
        return self.log_peak - np.einsum("kn,kn->n", whitened, whitened) / 2


class Split(NamedTuple):
    """The `good` rows and the `cloud`, in whitened coordinates."""

    good: Gaussian
    cloud: Gaussian

    def chance_of_good(self, points: Floats) -> Floats:
        return _logistic(self.good.log_density(points) - self.cloud.log_density(points))


def find_cloud(points: Floats, along: Floats, least: int) -> Split | None:
    """A split of whitened `points` (k, n) with `least` good ones, if any. `along` holds telling views of them."""
    k, n = points.shape
    if not (k and len(along)) or n < max(MIN_ROWS, ROWS_PER_DIMENSION * k):
        return None
    radii, along = np.linalg.norm(points, axis=0), along - along.mean(axis=1, keepdims=True)
    # The views were searched for, which by itself makes Gaussian rows look rough.
    along = along[evidence_of(np.sort(along, axis=1), k) > NOTABLE]
    if _roughness(radii, along, k) < ROUGH:
        return None
    tails = [radii, -radii, *(values * np.copysign(1, values @ np.square(values)) for values in along[:1])]
    starts = [(tail <= np.quantile(tail, 1 - STARTING_SHARE)).astype(points.dtype) for tail in tails]
    weights = max((_fit(points, start, TRIAL_STEPS) for start in starts), key=lambda fit: fit[1])[0]
    weights, likelihood = _fit(points, weights, MAX_STEPS)
    weights = weights if weights.mean() >= 0.5 else 1 - weights
    # One Gaussian has log-likelihood -k / 2 on whitened rows. The penalty is Akaike's.
    if weights.sum() < least or n * (likelihood + k / 2) < (k + 1) * (k + 2) / 2:
        return None
    split = Split(Gaussian.of(points, weights), Gaussian.of(points, 1 - weights))
    skewness, kurtosis = departure(split.good.whiten(points), weights)
    return split if max(skewness, abs(kurtosis)) < TOLERANCE else None


def _fit(points: Floats, weights: Floats, steps: int) -> tuple[Floats, float]:
    """EM from the first Gaussian's `weights`: its final weights, and the log-likelihood for each row."""
    reached = -np.inf
    for _ in range(steps):
        first, second = (Gaussian.of(points, part).log_density(points) for part in (weights, 1 - weights))
        weights, previous, reached = _logistic(first - second), reached, float(np.logaddexp(first, second).mean())
        if reached - previous < CONVERGED:
            break
    return weights, reached


def _roughness(radii: Floats, along: Floats, k: int) -> float:
    """By how many standard errors the best smooth law misses, in the radius or along the worst direction."""
    # This power makes a Gaussian's radius nearly Gaussian (Wilson and Hilferty), except in one dimension.
    views = np.vstack([radii ** (2 / 3), along]) if k > 1 else along
    statistics, freedom = misfit(np.sort(views, axis=1), SMOOTH)
    return float((statistics.max(initial=0) - freedom) / np.sqrt(2 * freedom))


def _logistic(log_odds: Floats) -> Floats:
    return (1 + np.tanh(log_odds / 2)) / 2
