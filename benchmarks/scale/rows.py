"""The data: standard Gaussian rows in float32, some of them moved far away."""

from collections.abc import Callable
from typing import Any

import numpy as np

import inlier

MOVED_SHARE, SHIFT = 0.2, 20

MEANS: dict[Callable[..., Any], str] = {
    inlier.mean: "mean",
    inlier.list_means: "means",
    inlier.covariance: "mean",
    inlier.locate: "location",
}


def draw(n: int, d: int, seed: int) -> np.ndarray:
    rng = np.random.default_rng(seed)
    X = rng.standard_normal((n, d), np.float32)
    X[rng.random(n) < MOVED_SHARE] += SHIFT / d**0.5
    return X


def relative_error(function: Callable[..., Any], result: Any, n: int, d: int) -> float:
    """The distance from the truth, over what the good rows' own mean is expected to have."""
    distance = np.linalg.norm(np.reshape(getattr(result, MEANS[function]), (-1, d)), axis=1).min()
    return float(distance / np.sqrt(d / ((1 - MOVED_SHARE) * n)))
