"""What `covariance` returns."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from inlier._checks import as_rows
from inlier._errors import InputValueError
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
