"""What `max_affine` and `max_linear` return."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from inlier._models.design import as_predictors
from inlier._models.maxima.likelihoods import Likelihood
from inlier._result import Result
from inlier._rows import spans_of
from inlier._text import brief, count_doubts
from inlier._types import Floats, Indices

# Rows that are predicted at a time, which keeps the quadrature in cache.
BLOCK_ROWS = 4096


@dataclass(frozen=True, repr=False, eq=False)
class MaximumResult(Result):
    """Linear pieces whose maximum is the response, the one with the most rows first.

    Attributes:
        coefs: Of shape (k, d).
        intercepts: Of shape (k,).
        scale: The noise's standard deviation. For an exact fit it is that of rounding, and not 0.
        shares: The share of all the rows that each piece gave. What is left of 1 is the share of bad rows.
        labels: Each row's likeliest piece, or -1 for a bad row.
        doubts: Reasons to distrust the answer, as plain sentences.
    """

    coefs: Floats
    intercepts: Floats
    scale: float
    shares: Floats
    labels: Indices
    doubts: tuple[str, ...]
    _likelihood: Likelihood

    def predict(self, X: ArrayLike) -> Floats:
        """The expected response, or NaN for a row that is not finite.

        For `max_affine` that is the highest piece. For `max_linear` it is higher still wherever pieces are close.
        """
        predictors = as_predictors(X, self.coefs.shape[1], self.columns)
        expected = np.empty(len(predictors))
        with np.errstate(over="ignore", invalid="ignore"):
            for rows in spans_of(len(predictors), BLOCK_ROWS):
                means = self.coefs @ predictors[rows].T + self.intercepts[:, None]
                responses = self._likelihood.expected_response(means, self.scale)
                expected[rows] = np.where(np.isfinite(means).all(axis=0), responses, np.nan)
        return expected

    def __repr__(self) -> str:
        return (
            f"MaximumResult(pieces={len(self.coefs)}, shares={brief(self.shares)}, scale={self.scale:.4g}"
            f"{count_doubts(self.doubts)})"
        )
