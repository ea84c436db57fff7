"""Projection pursuit: the directions in which a few principal components look least like one population."""

import numpy as np

from inlier._types import Floats

STEPS = 8
# Directions whose cosine is above this show the same thing.
SAME_DIRECTION = 0.97
# A group that leaves a valley moves the skew or the kurtosis by more than this many standard errors.
NOTABLE = 3.0
# Beyond this many deviations rows count no further, or every direction would lead to the same few far rows.
CLIP = 6.0


def telling_directions(whitened: Floats) -> Floats:
    """Unit vectors for the `whitened` rows (k, n), least Gaussian first.

    Each axis is tried as it is, and climbed to a peak of the skew (one group off to a side) and to a trough of the
    kurtosis (two sides of like weight), by the fixed-point steps of FastICA.
    """
    k, n = whitened.shape
    axes = skewed = flat = np.eye(k, dtype=whitened.dtype)
    for _ in range(STEPS if k > 1 else 0):
        skewed = _normalised(np.square(np.clip(skewed @ whitened, -CLIP, CLIP)) @ whitened.T / n + 0.01 * skewed)
        bent = np.tanh(flat @ whitened)
        flat = _normalised(bent @ whitened.T / n - (1 - np.vecdot(bent, bent) / n)[:, None] * flat + 1e-6 * flat)
    candidates = np.r_[skewed, flat, axes]
    values = candidates @ whitened
    squares = np.square(values)
    variance = np.maximum(squares.mean(axis=1), 1e-6)
    skew = np.vecdot(squares, values) / n / variance**1.5 / np.sqrt(6 / n)
    kurtosis = (np.vecdot(squares, squares) / n / variance**2 - 3) / np.sqrt(24 / n)
    interest = np.hypot(skew, kurtosis)
    chosen: list[int] = []
    alike = np.abs(candidates @ candidates.T) > SAME_DIRECTION
    for candidate in np.argsort(-interest):
        # Few rows leave the moments too noisy to rule anything out.
        if (interest[candidate] > NOTABLE or n < 200) and not alike[candidate, chosen].any():
            chosen.append(candidate)
    return candidates[chosen]


def _normalised(vectors: Floats) -> Floats:
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)
