"""`mean` as an outlier detector."""

from functools import partial
from typing import Any, Literal, Self

import numpy as np

from inlier._means.mean import mean
from inlier._means.results import MeanResult
from inlier._types import Floats
from inlier.estimators._base import RandomState, Table
from inlier.estimators._detector import FALSE_ALARM_RATE, Detector
from inlier.estimators._scores import held_out


class RobustMean(Detector):
    """The mean of a good majority, and a detector of the other rows. See `inlier.mean` for its other arguments.

    Args:
        false_alarm_rate: The share of the good rows that `predict` flags, beside the bad ones.

    Attributes:
        location_: The mean, of shape (d,).
        sigma_: The good rows' largest standard deviation in any direction.
        support_: Whether each fitted row is good.
        offset_: The value of `score_samples` below which a row is flagged.
        result_: The `MeanResult`.
    """

    _streams = True

    def __init__(
        self,
        *,
        min_share: float = 0.5,
        sigma: float | None = None,
        method: Literal["auto", "filter"] = "auto",
        false_alarm_rate: float = FALSE_ALARM_RATE,
        random_state: RandomState = 0,
    ) -> None:
        self.min_share = min_share
        self.sigma = sigma
        self.method = method
        self.false_alarm_rate = false_alarm_rate
        self.random_state = random_state

    def fit(self, X: Table, y: object = None) -> Self:
        self._check_rate()
        X = self._checked(X, reset=True)
        self.result_ = mean(X, min_share=self.min_share, sigma=self.sigma, method=self.method, rng=self._seed())
        self.location_ = self.result_.mean
        self.sigma_ = self.result_.sigma
        self.support_ = ~self.result_.outliers
        self._set_threshold(partial(_scores_of_good_rows, self.result_))
        return self

    def score(self, X: Table, y: object = None) -> float:
        """Minus the median distance of the rows from `location_`."""
        return -float(np.median(np.linalg.norm(held_out(self._checked(X)) - self.location_, axis=1)))

    def _suspicion(self, given: Any) -> Floats:
        return self.result_.scores_of(given)


def _scores_of_good_rows(result: MeanResult) -> Floats:
    return result.scores[~result.outliers]
