"""What the regressors share."""

from numpy.typing import ArrayLike
from sklearn.base import RegressorMixin

from inlier._types import Floats
from inlier.estimators._base import Estimator
from inlier.estimators._scores import held_out_pairs


class Regressor(RegressorMixin, Estimator):
    def predict(self, X: ArrayLike) -> Floats:
        """The expected response of a good row. It is not finite where a predictor is not."""
        given = self._checked(X)
        return self.result_.predict(given)

    def _held_out(self, X: ArrayLike, y: ArrayLike) -> tuple[Floats, Floats]:
        return held_out_pairs(self._checked(X), self._checked_target(y))
