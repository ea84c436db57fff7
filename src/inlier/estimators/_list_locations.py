"""`list_locations` as a clusterer."""

import numbers
import warnings
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from inlier._errors import InlierWarning, InputValueError
from inlier._frames import Labelled, column_label
from inlier._shifts.list_locations import list_locations
from inlier._shifts.noise import NoiseLaw
from inlier._shifts.values import as_values
from inlier._types import Floats, Indices
from inlier.estimators._base import RandomState
from inlier.estimators._clusterer import Clusterer
from inlier.estimators._scores import held_out, log_noise_densities, mixture_log_likelihood


class ListLocations(Clusterer):
    """Every value in one column that `min_share` of the rows share. See `inlier.list_locations` for other arguments.

    Args:
        column: The name or position of that column. Without it the first is taken, with a warning if there are more.

    Attributes:
        cluster_centers_: The values, of shape (m, 1), the most common first.
        shares_: The share of the rows at each.
        scale_: The noise law's scale parameter.
        labels_: The value that each fitted row most likely came from, or -1.
        entries_: Each cluster's position in `result_`.
        result_: The `ListLocationsResult`.
    """

    def __init__(
        self,
        min_share: float = 0.1,
        *,
        column: int | str | None = None,
        noise: str | NoiseLaw = "gaussian",
        scale: float | None = None,
        random_state: RandomState = 0,
    ) -> None:
        self.min_share = min_share
        self.column = column
        self.noise = noise
        self.scale = scale
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: object = None, se: ArrayLike | None = None) -> Self:
        """`se` holds each row's standard error, by which its noise is multiplied."""
        given = self._checked(X, reset=True)
        self._position = self._find_column(given)
        column = self._column_of(given)
        self.result_ = found = list_locations(
            column, self.min_share, noise=self.noise, scale=self.scale, se=se, rng=self._seed()
        )
        self.scale_ = found.scale
        errors = as_values(column.values, se).se

        def distances_at(at: Indices) -> Floats:
            return self._distances(column.values[at], None if errors is None else errors[at])

        self._set_clusters(found.locations[:, None], found.shares, found.labels, distances_at)
        return self

    def predict(self, X: ArrayLike, se: ArrayLike | None = None) -> Indices:
        """The nearest value that reaches as far as each row, or -1. Pass `se` if it was passed to `fit`."""
        return self._assign(self._distances(self._column_of(self._checked(X)).values, se))

    def score(self, X: ArrayLike, y: object = None) -> float:
        """The mean log-likelihood, under the noise about each value for its share and a broad law for the rest."""
        points = held_out(self._column_of(self._checked(X)))
        densities = log_noise_densities(points.T - self.cluster_centers_, self.result_.noise, self.scale_)
        return mixture_log_likelihood(points, densities, self.shares_)

    def _find_column(self, given: Labelled) -> int:
        width, names = given.values.shape[1], given.columns or ()
        if self.column is None:
            if width > 1:
                message = f"X has {width} columns, and only column {column_label(0, given.columns)} was used."
                warnings.warn(f"{message} Set column, or use ListMeans for all.", InlierWarning, stacklevel=3)
            return 0
        if isinstance(self.column, str) and self.column in names:
            return names.index(self.column)
        if isinstance(self.column, numbers.Integral) and 0 <= self.column < width:
            return int(self.column)
        raise InputValueError(f"column is {self.column!r}. Pass the name of a column of X, or from 0 to {width - 1}.")

    def _column_of(self, given: Labelled) -> Any:
        span = slice(self._position, self._position + 1)
        return Labelled(given.values[:, span], given.columns and given.columns[span])

    def _distances(self, column: Floats, se: ArrayLike | None) -> Floats:
        distances, errors = np.abs(column.T - self.result_.locations[:, None]), as_values(column, se).se
        return distances if errors is None else distances / errors
