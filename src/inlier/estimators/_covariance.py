"""`covariance` as an outlier detector, and in the guise of scikit-learn's MinCovDet."""

from functools import partial
from typing import Any, Self

import numpy as np
from sklearn.covariance import EmpiricalCovariance

from inlier._checks import as_rows, as_share
from inlier._errors import InputValueError
from inlier._models.scatter.covariance import covariance
from inlier._models.scatter.results import CovarianceResult, about_zero, left_out, log_densities
from inlier._types import Floats
from inlier.estimators._base import Estimator, RandomState, Table
from inlier.estimators._detector import FALSE_ALARM_RATE, Detector
from inlier.estimators._scores import held_out, mixture_log_likelihood


class _Covariance(Estimator, EmpiricalCovariance):
    """The attributes and methods of scikit-learn's covariance estimators. `error_norm` is inherited."""

    _streams = True

    def mahalanobis(self, X: Table) -> Floats:
        """Each row's squared Mahalanobis distance. It is huge off the good rows' subspace, and infinite for NaN."""
        return self._suspicion(self._checked(X))

    def get_precision(self) -> Floats:
        """The inverse of `covariance_`, or a generalised inverse if that is singular."""
        return self._reported.precision

    def _suspicion(self, given: Any) -> Floats:
        return np.square(self._reported.distances_of(given))

    def _expose(self, reported: CovarianceResult, store_precision: bool) -> None:
        self._reported = reported
        self.location_ = reported.mean
        self.covariance_ = reported.covariance
        self.precision_ = reported.precision if store_precision else None
        self.support_ = ~reported.outliers
        self.dist_ = np.square(reported.distances)


class RobustCovariance(_Covariance, Detector):
    """The covariance of a good majority, and a detector of far rows. See `inlier.covariance` for `min_share`.

    `predict` goes by distance alone, so it passes a tight clump near the centre that `support_` leaves out.

    Args:
        false_alarm_rate: The share of new good rows that `predict` flags.

    Attributes:
        location_: The mean, of shape (d,).
        covariance_: Of shape (d, d).
        precision_: Its inverse.
        support_: Whether each fitted row is good.
        dist_: Each fitted row's squared Mahalanobis distance.
        offset_: Minus the squared distance beyond which a row is flagged.
        result_: The `CovarianceResult`.
    """

    def __init__(
        self, *, min_share: float = 0.5, false_alarm_rate: float = FALSE_ALARM_RATE, random_state: RandomState = 0
    ) -> None:
        self.min_share = min_share
        self.false_alarm_rate = false_alarm_rate
        self.random_state = random_state

    def fit(self, X: Table, y: object = None) -> Self:
        self._check_rate()
        self.result_ = covariance(self._checked(X, reset=True), min_share=self.min_share, rng=self._seed())
        self._expose(self.result_, store_precision=True)
        self._set_threshold(partial(left_out, self.result_))
        return self

    def score(self, X: Table, y: object = None) -> float:
        """The mean log-likelihood, under the fitted Gaussian for the good share and a broad law for the rest."""
        points = held_out(self._checked(X))
        return mixture_log_likelihood(points, log_densities(self.result_, points), np.array([self.result_.share]))


class MinCovDet(_Covariance):
    """`inlier.covariance` with the arguments, attributes and methods of `sklearn.covariance.MinCovDet`.

    It does not minimise a determinant. There is no reweighting step either, so each `raw_` attribute is the final one.

    Args:
        store_precision: Whether to set `precision_`.
        assume_centered: Whether to take the good rows' moments about 0, and not about their mean.
        support_fraction: The least share of rows that is good. None is a half.
        random_state: The seed for subsampling.

    Attributes:
        location_: The mean, of shape (d,).
        covariance_: Of shape (d, d).
        precision_: Its inverse, or None.
        support_: Whether each fitted row is good.
        dist_: Each fitted row's squared Mahalanobis distance.
        result_: The `CovarianceResult`, which is about the mean whatever `assume_centered` is.
    """

    def __init__(
        self,
        *,
        store_precision: bool = True,
        assume_centered: bool = False,
        support_fraction: float | None = None,
        random_state: RandomState = 0,
    ) -> None:
        self.store_precision = store_precision
        self.assume_centered = assume_centered
        self.support_fraction = support_fraction
        self.random_state = random_state

    def fit(self, X: Table, y: object = None) -> Self:
        for name in ("store_precision", "assume_centered"):
            if not isinstance(value := getattr(self, name), bool | np.bool_):
                raise InputValueError(f"{name} is {value!r}. Pass True or False.")
        min_share = 0.5 if self.support_fraction is None else as_share(self.support_fraction, "support_fraction")
        rows = as_rows(self._checked(X, reset=True))
        self.result_ = covariance(rows, min_share=min_share, rng=self._seed())
        self._expose(about_zero(self.result_, rows) if self.assume_centered else self.result_, self.store_precision)
        self.raw_location_, self.raw_covariance_, self.raw_support_ = self.location_, self.covariance_, self.support_
        return self

    def score(self, X_test: Table, y: object = None) -> float:
        """The mean Gaussian log-likelihood of the finite rows. As in scikit-learn, outliers count in full."""
        densities = log_densities(self._reported, self._checked(X_test))
        return float(np.mean(densities, where=np.isfinite(densities)))
