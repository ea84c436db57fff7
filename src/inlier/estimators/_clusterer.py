"""scikit-learn's clusterer, over any list of centres."""

from collections.abc import Callable

import numpy as np
from sklearn.base import ClusterMixin

from inlier._types import Floats, Indices
from inlier.estimators._base import Estimator

# A cluster reaches this far past its furthest row, so that rounding cannot put that row outside.
SLACK = 1.001
# Past this many rows, a sample is measured. Its furthest row falls short of the furthest of all by less than it
# exceeds this quantile.
MOST_MEASURED_ROWS, TAIL_QUANTILE = 10_000, 0.99


class Clusterer(ClusterMixin, Estimator):
    """A new row joins the nearest cluster that holds a fitted row as far out. Distances have shape (entries, rows)."""

    def _set_clusters(
        self, centres: Floats, shares: Floats, labels: Indices, distances_at: Callable[[Indices], Floats]
    ) -> None:
        # scikit-learn's labels have no gaps, so an entry of the list that labels no row is not a cluster.
        self.entries_ = np.flatnonzero(np.bincount(labels + 1)[1:])
        self.cluster_centers_ = centres[self.entries_]
        self.shares_ = shares[self.entries_]
        renumbered = np.full(len(centres) + 1, -1)
        renumbered[self.entries_] = np.arange(len(self.entries_))
        self.labels_ = renumbered[labels]
        n = len(labels)
        measured = np.sort(np.random.default_rng(0).choice(n, min(n, MOST_MEASURED_ROWS), replace=False))
        distances = distances_at(measured)
        members = (distances[entry, labels[measured] == entry] for entry in self.entries_)
        self._reaches = np.array([_reach(own, is_sample=len(measured) < n) for own in members])

    def _assign(self, distances: Floats) -> Indices:
        distances = distances[self.entries_]
        reached = np.where(distances <= self._reaches[:, None], distances, np.inf)
        # argmin takes the first of equals, so this row wins where no cluster reaches.
        return np.insert(reached, 0, np.inf, axis=0).argmin(axis=0) - 1


def _reach(distances: Floats, is_sample: bool) -> float:
    if not len(distances):
        return 0.0
    furthest = float(distances.max())
    return 2 * furthest - float(np.quantile(distances, TAIL_QUANTILE)) if is_sample else SLACK * furthest
