"""scikit-learn's outlier detector, over any measure of suspicion."""

import numbers
from abc import ABC, abstractmethod
from collections.abc import Callable
from functools import cached_property
from typing import Any

import numpy as np
from sklearn.base import OutlierMixin

from inlier._errors import InputValueError
from inlier._types import Floats, Indices
from inlier.estimators._base import Estimator, Table

# About that of the one-sided three-sigma rule. It is not 0, since scikit-learn expects flags even on clean data.
FALSE_ALARM_RATE = 0.001


class Detector(OutlierMixin, Estimator, ABC):
    """The threshold is set among the good rows alone, so the share of bad rows need not be known."""

    false_alarm_rate: float

    @property
    def offset_(self) -> float:
        return self._threshold.offset

    def score_samples(self, X: Table) -> Floats:
        """Each row's normality: lower is more suspect. A row that holds NaN or inf is lowest of all."""
        return -self._suspicion(self._checked(X))

    def decision_function(self, X: Table) -> Floats:
        """`score_samples` less `offset_`, which is negative for an outlier."""
        return self.score_samples(X) - self.offset_

    def predict(self, X: Table) -> Indices:
        """1 for an inlier and -1 for an outlier."""
        return np.where(self.decision_function(X) >= 0, 1, -1)

    @abstractmethod
    def _suspicion(self, given: Any) -> Floats: ...

    def _check_rate(self) -> None:
        if not (isinstance(self.false_alarm_rate, numbers.Real) and 0 <= float(self.false_alarm_rate) < 1):
            raise InputValueError(
                f"false_alarm_rate is {self.false_alarm_rate!r}, but must lie in [0, 1). Pass a fraction, such as 0.01."
            )

    def _set_threshold(self, of_good_rows: Callable[[], Floats]) -> None:
        self._threshold = _Threshold(of_good_rows, self.false_alarm_rate)


class _Threshold:
    """Found on first use, since the good rows' suspicion can cost more than the fit."""

    def __init__(self, of_good_rows: Callable[[], Floats], rate: float) -> None:
        self._of_good_rows, self._rate = of_good_rows, rate

    @cached_property
    def offset(self) -> float:
        return -float(np.quantile(self._of_good_rows(), 1 - self._rate))
