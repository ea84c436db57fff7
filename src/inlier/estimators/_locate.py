"""`locate` as a transformer."""

from typing import Any, Literal, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import OneToOneFeatureMixin, TransformerMixin

from inlier._errors import InputTypeError
from inlier._rows import Rows
from inlier._shifts.locate import locate
from inlier._shifts.noise import NoiseLaw
from inlier._shifts.values import as_values
from inlier.estimators._base import Estimator, RandomState, Table
from inlier.estimators._scores import held_out, log_noise_densities, mixture_log_likelihood


class RobustLocation(OneToOneFeatureMixin, TransformerMixin, Estimator):
    """Calibrate values, such as z-scores, against the null that most share. See `inlier.locate` for the arguments.

    A row of several columns is one point, so the columns share a scale. To calibrate each by itself, give each its own
    `RobustLocation` in a `ColumnTransformer`.

    Attributes:
        location_: The null's centre, of shape (d,).
        scale_: The noise law's scale parameter.
        share_: The share of the rows that was not moved.
        result_: The `LocateResult`, with the fitted rows' p-values and q-values.
    """

    _streams = True

    def __init__(
        self,
        *,
        noise: str | NoiseLaw = "gaussian",
        scale: float | None = None,
        min_share: float = 0.5,
        method: Literal["auto", "fourier"] = "auto",
        random_state: RandomState = 0,
    ) -> None:
        self.noise = noise
        self.scale = scale
        self.min_share = min_share
        self.method = method
        self.random_state = random_state

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags

    def fit(self, X: Table, y: object = None, se: ArrayLike | None = None) -> Self:
        """`se` holds each row's standard error, by which its noise is multiplied."""
        self.result_ = locate(
            self._checked(X, reset=True),
            noise=self.noise,
            scale=self.scale,
            se=se,
            min_share=self.min_share,
            method=self.method,
            rng=self._seed(),
        )
        self.location_ = np.atleast_1d(self.result_.location)
        self.scale_ = self.result_.scale
        self.share_ = self.result_.share
        return self

    def transform(self, X: ArrayLike, se: ArrayLike | None = None) -> Any:
        """(X - location_) / (scale_ * se), where a scale of 0 counts as 1. A Dask array stays lazy."""
        if isinstance(X, Rows):
            raise InputTypeError("X is a streamed file, which transform would load whole. Use fit, and then result_.z.")
        values = self._checked(X).values
        dtype = np.float32 if values.dtype == np.float32 else np.float64
        errors = as_values(values, se).se
        unit = (self.scale_ or 1) * (1 if errors is None else errors[:, None])
        return (values - self.location_.astype(dtype)) / np.asarray(unit, dtype)

    def fit_transform(self, X: ArrayLike, y: object = None, se: ArrayLike | None = None) -> Any:
        """`fit` and then `transform`, with `se` passed to both."""
        return self.fit(X, se=se).transform(X, se=se)

    def score(self, X: Table, y: object = None) -> float:
        """The mean log-likelihood, under the null for `share_` of the rows and a broad law for the rest."""
        points = held_out(self._checked(X))
        densities = log_noise_densities(points - self.location_, self.result_.noise, self.scale_)
        return mixture_log_likelihood(points, densities.sum(axis=1), np.array([self.share_]))
