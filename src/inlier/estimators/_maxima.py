"""`max_affine` and `max_linear` as regressors."""

from collections.abc import Callable
from typing import ClassVar, Self

from numpy.typing import ArrayLike

from inlier._models.maxima.maxima import max_affine, max_linear
from inlier._models.maxima.results import MaximumResult
from inlier.estimators._base import RandomState
from inlier.estimators._regressor import Regressor
from inlier.estimators._scores import capped_r2


class _MaximumRegressor(Regressor):
    _function: ClassVar[Callable[..., MaximumResult]]

    def __init__(self, pieces: int | None = None, *, random_state: RandomState = 0) -> None:
        self.pieces = pieces
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        X, y = self._checked(X, reset=True), self._checked_target(y)
        self.result_ = type(self)._function(X, y, self.pieces, rng=self._seed())
        self.coef_ = self.result_.coefs
        self.intercept_ = self.result_.intercepts
        self.scale_ = self.result_.scale
        self.labels_ = self.result_.labels
        self.inlier_mask_ = self.labels_ >= 0
        return self

    def score(self, X: ArrayLike, y: ArrayLike) -> float:
        """R^2 with each row's error capped."""
        predictors, responses = self._held_out(X, y)
        return capped_r2(responses - self.result_.predict(predictors), responses)


class MaxAffineRegressor(_MaximumRegressor):
    """A convex, piecewise linear surface under noise. See `inlier.max_affine` for the arguments.

    Attributes:
        coef_: Of shape (k, d), the piece with the most rows first.
        intercept_: Of shape (k,).
        scale_: The noise's standard deviation.
        labels_: Each fitted row's likeliest piece, or -1 for a bad row.
        inlier_mask_: Whether each fitted row is good.
        result_: The `MaximumResult`.
    """

    _function = max_affine


class MaxLinearRegressor(_MaximumRegressor):
    """The best of several noisy linear outcomes. See `inlier.max_linear`; the attributes are `MaxAffineRegressor`'s."""

    _function = max_linear
