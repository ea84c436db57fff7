"""What `list_regressions` returns."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from inlier._checks import as_numbers
from inlier._errors import InputValueError
from inlier._models.design import as_predictors
from inlier._result import Result
from inlier._text import brief, count_doubts
from inlier._types import Floats, Indices


@dataclass(frozen=True, repr=False, eq=False)
class ListRegressionsResult(Result):
    """Every linear model that explains enough of the rows, the largest share first.

    Attributes:
        coefs: Of shape (m, d): one model in each row.
        intercepts: Their intercepts.
        scales: The standard deviation of each model's noise.
        shares: The share of all the rows that each explains.
        labels: The model that each row most likely came from, or -1 if it more likely came from none.
        doubts: Reasons to distrust the list, as plain sentences.
    """

    coefs: Floats
    intercepts: Floats
    scales: Floats
    shares: Floats
    labels: Indices
    doubts: tuple[str, ...]

    def predict(self, X: ArrayLike) -> Floats:
        """Every model's prediction for every row, of shape (n, m)."""
        return as_predictors(X, self.coefs.shape[1], self.columns) @ self.coefs.T + self.intercepts

    def pick(self, trusted_X: ArrayLike, trusted_y: ArrayLike) -> int:
        """The index of the model with the least mean absolute error on a few rows that are known to be good."""
        if not len(self.coefs):
            raise InputValueError("The list is empty, so there is no model to pick. Lower min_share.")
        predictors, responses = (
            as_predictors(trusted_X, self.coefs.shape[1], self.columns),
            as_numbers(trusted_y, "trusted_y"),
        )
        if responses.size != len(predictors):
            raise InputValueError(
                f"trusted_X has {len(predictors)} rows, but trusted_y has shape {responses.shape}. Pass one response "
                "for each row."
            )
        if not (np.isfinite(predictors).all() and np.isfinite(responses).all()):
            raise InputValueError("trusted_X or trusted_y holds NaN or inf. Pass finite rows only.")
        return int(np.abs(responses.reshape(-1, 1) - self.predict(predictors)).mean(axis=0).argmin())

    def __repr__(self) -> str:
        return (
            f"ListRegressionsResult(models={len(self.coefs)}, shares={brief(self.shares)}, "
            f"scales={brief(self.scales)}{count_doubts(self.doubts)})"
        )
