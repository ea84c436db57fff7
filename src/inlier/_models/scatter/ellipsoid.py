"""A mean and covariance as a way to measure rows, even where the covariance is singular."""

from typing import NamedTuple, Self

import numpy as np

from inlier._types import Floats

# Eigenvalues of a float64 correlation matrix are rounding below this part of the largest: a few hundred epsilons.
PRECISION = 1e-13
# The chance that any of a set of Gaussian rows lies beyond `Ellipsoid.reach`.
FALSE_ALARM_RATE = 0.025


class Ellipsoid(NamedTuple):
    """The shape of `size` rows.

    Attributes:
        whitening: Its first `rank` rows map offsets from `centre` to unit covariance, widest axis first. The others
            measure how far a row is off the subspace, in units of rounding.
    """

    centre: Floats
    whitening: Floats
    rank: int
    size: int

    @classmethod
    def of(cls, centre: Floats, covariance: Floats, size: int, rounding: Floats) -> Self:
        """Axes come from the correlations, so that the columns' units change neither them nor the rank."""
        deviations = np.sqrt(np.maximum(covariance.diagonal(), 0) + np.square(rounding))
        variances, axes = np.linalg.eigh(covariance / deviations / deviations[:, None])
        floors = np.square(rounding / deviations) @ np.square(axes) + PRECISION * max(variances[-1], 0)
        spanned = variances > floors
        order = np.lexsort((-variances, ~spanned))
        whitening = (axes / np.sqrt(np.maximum(variances, floors))).T[order] / deviations
        return cls(centre, whitening, int(spanned.sum()), size)

    @classmethod
    def around(cls, members: Floats, rounding: Floats) -> Self:
        count = len(members)
        centre = np.full(count, 1 / count) @ members
        centred = members - centre
        return cls.of(centre, centred.T @ centred / max(count - 1, 1), count, rounding)

    def whiten(self, points: Floats) -> Floats:
        return (points - self.centre) @ self.whitening.T

    def spanned(self, points: Floats) -> Floats:
        """Whitened coordinates within the subspace, of shape (n, rank)."""
        return (points - self.centre) @ self.whitening[: self.rank].T

    def squared_distances(self, points: Floats) -> Floats:
        whitened = self.whiten(points)
        return np.vecdot(whitened, whitened)

    def left_out(self, squared: Floats) -> Floats:
        """What the members' `squared` distances would be if each were measured by the others (Sherman and Morrison)."""
        n = self.size
        if n < self.rank + 3:
            return squared
        return squared * n**2 * (n - 2) / (n - 1) ** 3 / np.maximum(1 - squared * n / (n - 1) ** 2, PRECISION)

    def chance_beyond(self, distances: Floats) -> Floats:
        """The chance that a fresh Gaussian row lies further out than each of `distances`, by Hotelling's law."""
        from scipy.special import fdtrc

        n, rank = self.size, max(self.rank, 1)
        return fdtrc(rank, n - rank, np.square(distances) * n * (n - rank) / (rank * (n**2 - 1)))

    def reach(self, rows: int) -> float:
        """The distance within which so many fresh Gaussian `rows` all lie, by a union bound."""
        from scipy.special import fdtri

        n, rank = self.size, max(self.rank, 1)
        if n <= rank:
            return np.inf
        quantile = fdtri(rank, n - rank, 1 - FALSE_ALARM_RATE / rows)
        return float(np.sqrt(quantile * rank * (n**2 - 1) / (n * (n - rank))))
