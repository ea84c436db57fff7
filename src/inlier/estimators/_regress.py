"""`regress` as a regressor."""

from typing import Self

from numpy.typing import ArrayLike

from inlier._models.regression.regress import regress
from inlier._shifts.noise import NoiseLaw
from inlier.estimators._base import RandomState
from inlier.estimators._regressor import Regressor
from inlier.estimators._scores import median_r2


class RobustRegressor(Regressor):
    """The plane that most rows follow. See `inlier.regress` for the arguments.

    Attributes:
        coef_: Of shape (d,).
        intercept_: The response where all predictors are 0.
        scale_: The noise law's scale parameter.
        inlier_mask_: Whether each fitted row follows the plane.
        result_: The `RegressResult`, with the standard errors.
    """

    def __init__(
        self,
        *,
        noise: str | NoiseLaw = "gaussian",
        scale: float | None = None,
        min_share: float = 0.5,
        random_state: RandomState = 0,
    ) -> None:
        self.noise = noise
        self.scale = scale
        self.min_share = min_share
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        X, y = self._checked(X, reset=True), self._checked_target(y)
        self.result_ = regress(X, y, noise=self.noise, scale=self.scale, min_share=self.min_share, rng=self._seed())
        self.coef_ = self.result_.coef
        self.intercept_ = self.result_.intercept
        self.scale_ = self.result_.scale
        self.inlier_mask_ = ~self.result_.outliers
        return self

    def score(self, X: ArrayLike, y: ArrayLike) -> float:
        """R^2 with medians for means: 1 - (median |error| / median |y - median y|)^2."""
        predictors, responses = self._held_out(X, y)
        return median_r2(responses - self.result_.predict(predictors), responses)
