"""scikit-learn's k-means, in full and in mini-batches."""

from functools import partial

import numpy as np
from sklearn.cluster import KMeans, MiniBatchKMeans

from benchmarks.means.contenders.clusters import largest_first
from benchmarks.means.problem import Contender, Problem

RESTARTS = 4


def fit(problem: Problem, *, estimator: type, centres_per_group: int = 1, restarts: int = 1) -> np.ndarray:
    model = estimator(centres_per_group * problem.groups, n_init=restarts, random_state=problem.seed).fit(problem.X)
    return largest_first(model.cluster_centers_, model.labels_)


def _contender(name: str, estimator: type) -> Contender:
    usual = partial(fit, estimator=estimator)
    return Contender(
        name,
        f"`{estimator.__name__}` with k centres; or with k or 2k, and {RESTARTS} starts",
        [usual, partial(usual, restarts=RESTARTS), partial(usual, centres_per_group=2, restarts=RESTARTS)],
    )


KMEANS = _contender("k-means", KMeans)
MINIBATCH = _contender("mini-batch", MiniBatchKMeans)
