"""scikit-learn's clusterer, over any list of centres."""

import numpy as np
from sklearn.base import ClusterMixin

from inlier._types import Floats, Indices
from inlier.estimators._base import Estimator

# A cluster reaches this far past its furthest row, so that rounding cannot put that row outside.
SLACK = 1.001


class Clusterer(ClusterMixin, Estimator):
    """A new row joins the nearest cluster that holds a fitted row as far out. Distances have shape (entries, rows)."""

    def _set_clusters(self, centres: Floats, shares: Floats, labels: Indices, distances: Floats) -> None:
        # scikit-learn's labels have no gaps, so an entry of the list that labels no row is not a cluster.
        self.entries_ = np.unique(labels[labels >= 0])
        self.cluster_centers_ = centres[self.entries_]
        self.shares_ = shares[self.entries_]
        self.labels_ = np.where(labels < 0, -1, np.searchsorted(self.entries_, labels))
        is_member = labels == self.entries_[:, None]
        self._reaches = SLACK * distances[self.entries_].max(axis=1, where=is_member, initial=0)

    def _assign(self, distances: Floats) -> Indices:
        distances = distances[self.entries_]
        reached = np.where(distances <= self._reaches[:, None], distances, np.inf)
        # argmin takes the first of equals, so this row wins where no cluster reaches.
        return np.insert(reached, 0, np.inf, axis=0).argmin(axis=0) - 1
