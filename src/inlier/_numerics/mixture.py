"""A few spherical Gaussians whose means differ only within a known subspace."""

from typing import NamedTuple, Self

import numpy as np

from inlier._rows import SPAN_ROWS, sum_over_spans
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

    def posterior(self, coordinates: Floats, squared: Floats, out: Floats | None = None) -> tuple[Floats, float]:
        """Each component's weight on each row, and the log-likelihood up to a constant."""
        weights = np.empty((len(self.shares), len(squared))) if out is None else out
        pulls, falls = self.means / self.variances[:, None], 0.5 / self.variances[:, None]
        offsets = (np.log(self.shares) - self.dimension / 2 * np.log(self.variances))[:, None]
        offsets -= np.vecdot(pulls, self.means)[:, None] / 2

        def weigh(span: slice) -> list[float]:
            density = np.dot(pulls, coordinates[:, span])
            density -= falls * squared[span]
            density += offsets
            density -= (peak := density.max(axis=0))
            np.exp(np.maximum(density, -60, out=density), out=density)
            np.divide(density, total := density.sum(axis=0), out=weights[:, span])
            return [float(np.sum(peak + np.log(total)))]

        return weights, sum_over_spans(weigh, len(squared), SPAN_ROWS)[0]


class Fit(NamedTuple):
    mixture: Mixture
    weights: Floats
    likelihood: float


def fit_mixture(weights: Floats, coordinates: Floats, squared: Floats, dimension: int) -> Fit:
    """EM from the starting `weights`, of shape (components, n), which it overwrites."""
    reached = -np.inf
    for _ in range(MAX_STEPS):
        mixture = Mixture.of(weights, coordinates, squared, dimension)
        weights, likelihood = mixture.posterior(coordinates, squared, out=weights)
        if likelihood - reached < CONVERGED:
            break
        reached = likelihood
    return Fit(mixture, weights, likelihood)
