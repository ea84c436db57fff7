"""What is timed: each function with its estimator, its peer, its data and its shapes."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

import inlier
from benchmarks.speed import peers, tasks
from inlier import estimators

Shape = tuple[int, int]

POINTS = [
    (100, 4),
    (500, 50),
    (10**4, 4096),
    (10**5, 1),
    (10**5, 128),
    (10**6, 1),
    (10**6, 128),
    (10**7, 1),
    (10**7, 8),
]
VALUES = [(n, 1) for n in (100, 500, 10**4, 10**5, 10**6, 10**7)]
SCATTERS = [(100, 4), (500, 20), (10**4, 50), (10**4, 1024), (10**5, 8), (10**6, 1), (10**6, 8), (10**7, 1)]
PLANES = [(100, 2), (500, 10), (10**4, 100), (10**5, 10), (10**6, 1), (10**6, 10), (10**7, 1)]
MIN_SHARE = 0.2


class Job(NamedTuple):
    """`answer` takes the function's result to the form of the peer's. `options` go to every interface."""

    function: Callable[..., Any]
    estimator: type
    peer: Callable[[np.ndarray], np.ndarray]
    draw: Callable[..., tasks.Task]
    shapes: Sequence[Shape]
    answer: Callable[[Any], np.ndarray]
    options: dict[str, float]

    @property
    def is_regression(self) -> bool:
        return self.shapes is PLANES


def _planes(result: Any) -> np.ndarray:
    return np.c_[result.coefs, result.intercepts]


_LIST = {"min_share": MIN_SHARE}

ALL = [
    Job(inlier.mean, estimators.RobustMean, peers.geometric_median, tasks.majority, POINTS, lambda r: r.mean[None], {}),
    Job(
        inlier.list_means,
        estimators.ListMeans,
        peers.mini_batch_k_means,
        tasks.minority,
        POINTS,
        lambda result: result.means,
        _LIST,
    ),
    Job(
        inlier.locate,
        estimators.RobustLocation,
        peers.null_distribution,
        tasks.z_scores,
        VALUES,
        lambda result: np.atleast_2d(result.location),
        {},
    ),
    Job(
        inlier.list_locations,
        estimators.ListLocations,
        peers.mini_batch_k_means,
        tasks.levels,
        VALUES,
        lambda result: result.locations[:, None],
        _LIST,
    ),
    Job(
        inlier.covariance,
        estimators.RobustCovariance,
        peers.min_cov_det,
        tasks.scatter,
        SCATTERS,
        lambda result: result.covariance.reshape(1, -1),
        {},
    ),
    Job(
        inlier.regress,
        estimators.RobustRegressor,
        peers.ransac,
        tasks.plane,
        PLANES,
        lambda result: np.append(result.coef, result.intercept)[None],
        {},
    ),
    Job(
        inlier.list_regressions, estimators.ListRegressions, peers.repeated_ransac, tasks.lines, PLANES, _planes, _LIST
    ),
    Job(inlier.max_affine, estimators.MaxAffineRegressor, peers.repeated_ransac, tasks.maximum, PLANES, _planes, {}),
    Job(
        inlier.max_linear,
        estimators.MaxLinearRegressor,
        peers.repeated_ransac,
        tasks.self_selected,
        PLANES,
        _planes,
        {},
    ),
]
