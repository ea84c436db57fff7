"""What `mean` and `list_means` return."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from inlier._checks import as_rows
from inlier._errors import InputValueError
from inlier._frames import in_fitted_order, labelled
from inlier._means.scoring.judge import Judge
from inlier._means.scoring.scores import Scorer, fit_scores
from inlier._means.screening.gauge import Readings
from inlier._result import Result
from inlier._rows import Rows, threads_suited_to
from inlier._text import brief, count_doubts
from inlier._types import Floats, Indices, Mask


@dataclass(frozen=True, repr=False, eq=False)
class MeanResult(Result):
    """The mean of the good majority.

    Attributes:
        mean: The estimate, of shape (d,).
        sigma: The good rows' largest standard deviation in any direction.
        share: The estimated share of rows that is good.
        weights: Each row's weight in `mean`, from 0 (rejected) to 1.
        outliers: Whether each row is more likely bad than good.
        doubts: Reasons to distrust the answer, as plain sentences.
        alternatives: Other means that the data support about as well, of shape (m, d).
    """

    mean: Floats
    sigma: float
    share: float
    weights: Floats
    outliers: Mask
    doubts: tuple[str, ...]
    alternatives: Floats
    _judge: Judge
    _readings: Readings
    _blur: float

    @property
    def scores(self) -> Floats:
        """Each row's suspicion, for being far from the others or a near-copy of them. It is computed on first use.

        Every outlier scores above every other row, and rows that hold NaN or inf score highest.
        """
        return self._scoring[1]

    def scores_of(self, X_new: ArrayLike | Rows) -> Floats:
        """The suspicion of new rows, on the scale of `scores`. Each is compared with the fitted rows alone."""
        return self._scoring[0](*self._judge.hear(self._as_new_rows(X_new)))

    def outliers_of(self, X_new: ArrayLike | Rows) -> Mask:
        """Which new rows the fitted cuts reject."""
        return self._judge.rejects(self._as_new_rows(X_new))

    @cached_property
    def _scoring(self) -> tuple[Scorer, Floats]:
        with threads_suited_to(self._readings.codes.digits.size):
            return fit_scores(self._readings, self.outliers, self._blur, len(self.mean))

    def _as_new_rows(self, X_new: ArrayLike | Rows) -> Rows:
        rows = as_rows(X_new, "X_new", self.columns)
        if rows.d != len(self.mean):
            raise InputValueError(
                f"X_new has {rows.d} columns, but the fitted rows had {len(self.mean)}. Pass the same columns."
            )
        return rows

    def __repr__(self) -> str:
        return (
            f"MeanResult(mean={brief(self.mean)}, sigma={self.sigma:.4g}, share={self.share:.3f}, "
            f"outliers={self.outliers.sum()} of {len(self.outliers)}{count_doubts(self.doubts)})"
        )


@dataclass(frozen=True, repr=False, eq=False)
class ListMeansResult(Result):
    """The mean of every group that could be the good one, largest group first.

    Attributes:
        means: One row per group, of shape (m, d).
        shares: The share of all rows in each group.
        sigmas: Each group's largest standard deviation in any direction.
        parents: The smallest other group that contains each group, or -1.
        labels: The smallest group that holds each row, or -1.
        doubts: Reasons to distrust the list, as plain sentences.
    """

    means: Floats
    shares: Floats
    sigmas: Floats
    parents: Indices
    labels: Indices
    doubts: tuple[str, ...]

    def members(self, group: int) -> Indices:
        """The positions of the rows in `group`, with those of the groups nested in it."""
        if not 0 <= group < len(self.means):
            raise InputValueError(f"group is {group}, but the list's groups are 0 to {len(self.means) - 1}.")
        family = [group]
        for ancestor in family:
            family.extend(np.flatnonzero(self.parents == ancestor).tolist())
        return np.flatnonzero(np.isin(self.labels, family))

    def pick(self, trusted_rows: ArrayLike) -> int:
        """The group whose mean is nearest that of `trusted_rows`: one good row (d,), or a few (t, d)."""
        d = self.means.shape[1]
        trusted = np.asarray(
            in_fitted_order(labelled(trusted_rows, "trusted_rows"), self.columns, "trusted_rows"), np.float64
        )
        trusted = trusted.reshape(-1, 1) if d == 1 and trusted.ndim < 2 else np.atleast_2d(trusted)
        if trusted.ndim != 2 or trusted.shape[1] != d or not len(trusted):
            raise InputValueError(
                f"trusted_rows has shape {trusted.shape}. Pass the values of at least one row "
                f"with {d} columns, such as X[positions]."
            )
        if not np.isfinite(trusted).all():
            raise InputValueError("trusted_rows holds NaN or inf. Pass complete rows only.")
        return int(np.argmin(np.hypot.reduce(self.means - trusted.mean(axis=0), axis=1, initial=0)))

    def __repr__(self) -> str:
        return (
            f"ListMeansResult({len(self.means)} x {self.means.shape[1]} means, shares={brief(self.shares)}, "
            f"sigmas={brief(self.sigmas)}{count_doubts(self.doubts)})"
        )
