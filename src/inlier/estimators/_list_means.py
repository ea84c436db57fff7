"""`list_means` as a clusterer."""

from typing import Any, Literal, Self

import numpy as np

from inlier._checks import as_rows
from inlier._means.list_means import list_means
from inlier._types import Floats, Indices
from inlier.estimators._base import RandomState, Table
from inlier.estimators._clusterer import Clusterer
from inlier.estimators._scores import capped_r2, held_out


class ListMeans(Clusterer):
    """Every group that holds `min_share` of the rows, among any junk. See `inlier.list_means` for the arguments.

    Attributes:
        cluster_centers_: The groups' means, of shape (m, d), the largest group first.
        shares_: The share of the rows in each.
        labels_: The smallest group that holds each fitted row, or -1.
        entries_: Each cluster's position in `result_`, which also lists any group that is only a union of smaller ones.
        result_: The `ListMeansResult`.
    """

    _streams = True

    def __init__(
        self,
        min_share: float = 0.1,
        *,
        sigma: float | None = None,
        method: Literal["auto", "sift"] = "auto",
        random_state: RandomState = 0,
    ) -> None:
        self.min_share = min_share
        self.sigma = sigma
        self.method = method
        self.random_state = random_state

    def fit(self, X: Table, y: object = None) -> Self:
        rows = as_rows(self._checked(X, reset=True))
        self.result_ = found = list_means(rows, self.min_share, sigma=self.sigma, method=self.method, rng=self._seed())
        self._set_clusters(found.means, found.shares, found.labels, lambda at: self._distances(rows.take(at)))
        return self

    def predict(self, X: Table) -> Indices:
        """The nearest group that reaches as far as each row, or -1."""
        return self._assign(self._distances(self._checked(X)))

    def score(self, X: Table, y: object = None) -> float:
        """The part of the rows' spread that their nearest centres explain, with each row's distance capped."""
        points = held_out(self._checked(X))
        return capped_r2(self._distances(points).min(axis=0), points)

    def _distances(self, given: Any) -> Floats:
        return np.sqrt(as_rows(given).distances(self.result_.means, self.result_.sigmas).clip(0))
