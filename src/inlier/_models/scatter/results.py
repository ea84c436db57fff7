"""What `covariance` returns."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from inlier._checks import as_rows
from inlier._errors import InputValueError
from inlier._models.scatter.ellipsoid import Ellipsoid
from inlier._result import Result
from inlier._rows import Rows, threads_suited_to
from inlier._text import brief, count_doubts
from inlier._types import Floats, Mask


@dataclass(frozen=True, repr=False, eq=False)
class CovarianceResult(Result):
    """The mean and covariance of the good rows.

    Attributes:
        mean: The estimate, of shape (d,).
        covariance: The estimate, of shape (d, d).
        rank: The dimension that the good rows span. Constant and collinear columns lower it.
        distances: Each row's Mahalanobis distance, not squared. It is huge for a row off the good rows' subspace, and
            infinite for one that holds NaN or inf.
        outliers: Whether each row is more likely bad than good.
        share: The estimated share of rows that is good.
        doubts: Reasons to distrust the answer, as plain sentences.
        alternatives: The means of other groups that could as well be the good one, of shape (m, d).
    """

    mean: Floats
    covariance: Floats
    rank: int
    distances: Floats
    outliers: Mask
    share: float
    doubts: tuple[str, ...]
    alternatives: Floats
    _whitening: Floats

    @cached_property
    def precision(self) -> Floats:
        """The inverse of `covariance`; or, if that is singular, a generalised inverse that follows the units."""
        spanning = self._whitening[: self.rank]
        return spanning.T @ spanning

    def distances_of(self, X_new: ArrayLike | Rows) -> Floats:
        """What `distances` would be for other rows."""
        rows = as_rows(X_new, "X_new", self.columns)
        if rows.d != len(self.mean):
            raise InputValueError(
                f"X_new has {rows.d} columns, but the fit had {len(self.mean)}. Pass the same columns, in order."
            )
        with threads_suited_to(rows.n * rows.d):
            return mahalanobis(rows, self.mean, self._whitening)

    def __repr__(self) -> str:
        return (
            f"CovarianceResult(mean={brief(self.mean)}, deviations={brief(np.sqrt(self.covariance.diagonal()))}, "
            f"rank={self.rank}, outliers={self.outliers.sum()} of {len(self.outliers)}{count_doubts(self.doubts)})"
        )


def mahalanobis(rows: Rows, mean: Floats, whitening: Floats) -> Floats:
    (squared,) = rows.measure(mean, whitening, lambda _, whitened: [np.einsum("kn,kn->n", whitened, whitened)])
    return np.sqrt(np.where(np.isnan(squared), np.inf, squared), dtype=np.float64)


def about_zero(result: CovarianceResult, rows: Rows) -> CovarianceResult:
    """`result` with the good rows' second moments about 0 in place of their covariance."""
    zero, moments = np.zeros(rows.d), result.covariance + np.outer(result.mean, result.mean)
    sizes = np.sqrt(moments.diagonal())
    rounding = np.finfo(rows.source.dtype).eps * np.where(sizes > 0, sizes, 1)
    _, whitening, rank, _ = Ellipsoid.of(zero, moments, int(np.count_nonzero(~result.outliers)), rounding)
    distances = mahalanobis(rows, zero, whitening)
    return replace(result, mean=zero, covariance=moments, rank=rank, distances=distances, _whitening=whitening)


def left_out(result: CovarianceResult) -> Floats:
    """Each good row's squared distance under the other good rows' fit, which is what a new row's would be."""
    squared = np.square(result.distances[~result.outliers])
    return Ellipsoid(result.mean, result._whitening, result.rank, len(squared)).left_out(squared)


def log_densities(result: CovarianceResult, X: ArrayLike | Rows) -> Floats:
    """Each row's under the fitted Gaussian, which is as thin as rounding in the directions that it does not span."""
    normaliser = np.linalg.slogdet(result._whitening).logabsdet - len(result.mean) * np.log(2 * np.pi) / 2
    return normaliser - np.square(result.distances_of(X)) / 2
