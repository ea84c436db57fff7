"""What `regress` returns."""

from dataclasses import dataclass

from numpy.typing import ArrayLike

from inlier._models.design import as_predictors
from inlier._result import Result
from inlier._text import brief, count_doubts
from inlier._types import Floats, Mask


@dataclass(frozen=True, repr=False, eq=False)
class RegressResult(Result):
    """The plane that the unmoved rows follow.

    Attributes:
        coef: One for each predictor.
        intercept: The response where all predictors are 0.
        stderr: The standard error of each coefficient, if the fitted law of the shifts is right.
        intercept_stderr: That of the intercept.
        scale: The noise law's scale parameter.
        share: The estimated share of rows that was not moved.
        fitted: Each row's prediction. NaN or inf where a predictor is.
        residuals: Each row's response less its prediction.
        weights: Each row's chance of not having been moved.
        outliers: Whether each row is more likely moved than not.
        doubts: Reasons to distrust the answer, as plain sentences.
        alternatives: Other planes that about as many rows follow, each as its coefficients and then its intercept.
    """

    coef: Floats
    intercept: float
    stderr: Floats
    intercept_stderr: float
    scale: float
    share: float
    fitted: Floats
    residuals: Floats
    weights: Floats
    outliers: Mask
    doubts: tuple[str, ...]
    alternatives: Floats

    def predict(self, X: ArrayLike) -> Floats:
        """The expected response of an unmoved row at each row of `X`."""
        return as_predictors(X, len(self.coef), self.columns) @ self.coef + self.intercept

    def __repr__(self) -> str:
        return (
            f"RegressResult(coef={brief(self.coef)}, intercept={self.intercept:.4g}, scale={self.scale:.4g}, "
            f"share={self.share:.3f}, outliers={self.outliers.sum()} of {len(self.outliers)}"
            f"{count_doubts(self.doubts)})"
        )
