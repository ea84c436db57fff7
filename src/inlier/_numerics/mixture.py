"""A few spherical Gaussians whose means differ only within a known subspace."""

from typing import NamedTuple, Self

import numpy as np

from inlier._types import Floats

MAX_STEPS = 60
# In log-likelihood over all rows, where 0.5 is one standard error of one parameter.
CONVERGED = 0.005


class Mixture(NamedTuple):
    """Rows are given by `coordinates` (k, n) in the subspace and their `squared` length (n,) in all dimensions."""

    shares: Floats
    means: Floats
    variances: Floats
    dimension: int

    @classmethod
    def of(cls, weights: Floats, coordinates: Floats, squared: Floats, dimension: int) -> Self:
        """The components whose weights on the rows are `weights` (components, n)."""
        masses = weights.sum(axis=1) + 1e-9
        means = weights @ coordinates.T / masses[:, None]
        variances = (weights @ squared / masses - np.vecdot(means, means)) / dimension
        return cls(masses / masses.sum(), means, np.maximum(variances, 1e-4 * variances.max()), dimension)

    def posterior(self, coordinates: Floats, squared: Floats) -> tuple[Floats, float]:
        """Each component's weight on each row, and the log-likelihood up to a constant."""
        density = 2 * self.means @ coordinates - squared - np.vecdot(self.means, self.means)[:, None]
        density /= 2 * self.variances[:, None]
        density += (np.log(self.shares) - self.dimension / 2 * np.log(self.variances))[:, None]
        peak = density.max(axis=0)
        weights = np.exp(np.maximum(density - peak, -60))
        total = weights.sum(axis=0)
        return weights / total, float(np.sum(peak + np.log(total)))


class Fit(NamedTuple):
    mixture: Mixture
    weights: Floats
    likelihood: float


def fit_mixture(weights: Floats, coordinates: Floats, squared: Floats, dimension: int) -> Fit:
    """EM from the starting `weights`, of shape (components, n)."""
    reached = -np.inf
    for _ in range(MAX_STEPS):
        mixture = Mixture.of(weights, coordinates, squared, dimension)
        weights, likelihood = mixture.posterior(coordinates, squared)
        if likelihood - reached < CONVERGED:
            break
        reached = likelihood
    return Fit(mixture, weights, likelihood)
