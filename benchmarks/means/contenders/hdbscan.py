"""scikit-learn's HDBSCAN. Its time is quadratic in many dimensions, so it clusters a subsample."""

import numpy as np
from sklearn.cluster import HDBSCAN
from sklearn.metrics import pairwise_distances_argmin

from benchmarks.means.contenders.clusters import largest_first
from benchmarks.means.problem import Contender, Problem

MAX_ROWS = 2000
MIN_SAMPLES = 5


def fit(problem: Problem, *, allow_single_cluster: bool) -> np.ndarray:
    X = problem.X
    subsample = np.random.default_rng(problem.seed).choice(X, min(MAX_ROWS, len(X)), replace=False)
    model = HDBSCAN(
        min_cluster_size=max(round(problem.share * len(subsample) / 4), MIN_SAMPLES),
        min_samples=MIN_SAMPLES,
        allow_single_cluster=allow_single_cluster,
        algorithm="brute",
        copy=True,
    )
    # Every row takes its nearest sampled row's label, or the subsample alone would limit the accuracy.
    labels = model.fit_predict(subsample)[pairwise_distances_argmin(X, subsample)]
    centres = np.array([X[labels == cluster].mean(axis=0) for cluster in range(labels.max() + 1)])
    return largest_first(centres, labels[labels >= 0])


DENSITY_CLUSTERS = Contender(
    "HDBSCAN",
    f"On a subsample of {MAX_ROWS:,} rows, whose labels spread to the rest; a lone cluster forbidden or allowed",
    [
        # A good majority may well be the only cluster, so that is the usual setting for it.
        lambda problem: fit(problem, allow_single_cluster=problem.share > 0.5),
        lambda problem: fit(problem, allow_single_cluster=problem.share <= 0.5),
    ],
)
