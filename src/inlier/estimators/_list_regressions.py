"""`list_regressions` as a regressor."""

from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from inlier._models.design import as_predictors
from inlier._models.lines.list_regressions import list_regressions
from inlier._types import Floats
from inlier.estimators._base import RandomState
from inlier.estimators._regressor import Regressor
from inlier.estimators._scores import capped_r2


class ListRegressions(Regressor):
    """Every linear model that `min_share` of the rows follow. See `inlier.list_regressions` for the arguments.

    As a regressor it is the model with the most rows. If none is found, that model and its predictions are NaN.

    Attributes:
        coef_: The first model's coefficients, of shape (d,).
        intercept_: Its intercept.
        inlier_mask_: Whether each fitted row follows it.
        coefs_: Every model's coefficients, of shape (m, d), the largest share first.
        intercepts_: Their intercepts.
        shares_: The share of the rows that each explains.
        labels_: The model that each fitted row most likely came from, or -1.
        result_: The `ListRegressionsResult`.
    """

    def __init__(self, min_share: float = 0.1, *, random_state: RandomState = 0) -> None:
        self.min_share = min_share
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        X, y = self._checked(X, reset=True), self._checked_target(y)
        self.result_ = list_regressions(X, y, self.min_share, rng=self._seed())
        self.coefs_ = self.result_.coefs
        self.intercepts_ = self.result_.intercepts
        self.shares_ = self.result_.shares
        self.labels_ = self.result_.labels
        self.coef_ = next(iter(self.coefs_), np.full(self.coefs_.shape[1], np.nan))
        self.intercept_ = float(next(iter(self.intercepts_), np.nan))
        self.inlier_mask_ = self.labels_ == 0
        return self

    def predict(self, X: ArrayLike) -> Floats:
        """The first model's predictions."""
        return as_predictors(self._checked(X), len(self.coef_)) @ self.coef_ + self.intercept_

    def predict_all(self, X: ArrayLike) -> Floats:
        """Every model's predictions, of shape (n, m)."""
        return super().predict(X)

    def score(self, X: ArrayLike, y: ArrayLike) -> float:
        """R^2 of the whole list: each row's error is from its nearest model, and is capped."""
        predictors, responses = self._held_out(X, y)
        errors = np.abs(responses[:, None] - self.result_.predict(predictors))
        return capped_r2(errors.min(axis=1, initial=np.inf), responses)
