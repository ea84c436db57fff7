"""A fitted plane, and the weighted least squares that every stage is made of."""

from typing import NamedTuple

import numpy as np

from inlier._types import Floats, Mask

# Relative to the Gram matrix. It leaves a direction that the weighted rows do not span where it was.
RIDGE = 1e-11
# Measured: weighted columns of this many values stay in cache.
BLOCK_VALUES = 2**16
# In typical squared lengths. A Gaussian row of one predictor passes it once in 300 times.
LONG_ROW = 5.0


class Plane(NamedTuple):
    """In the design's units.

    Attributes:
        scale: The noise law's scale parameter.
        weights: Each row's chance of not having been moved.
        covariance: That of `theta`.
        rivals: Other planes (m, p) that about as many rows follow.
    """

    theta: Floats
    scale: float
    weights: Floats
    covariance: Floats
    rivals: Floats


def grams(Z: Floats, weights: Floats | Mask) -> Floats:
    """Z diag(w) Z^T for each of `weights` (k, m), with a ridge."""
    k, (p, m) = len(weights), Z.shape
    total, step = np.zeros((k * p, p)), max(BLOCK_VALUES // (k * p), 256)
    for start in range(0, m, step):
        block = Z[:, start : start + step]
        total += (weights[:, None, start : start + step] * block).reshape(k * p, -1) @ block.T
    diagonals = total.reshape(k, -1)[:, :: p + 1]
    diagonals += RIDGE * (np.abs(diagonals) + np.abs(diagonals[:, :1])) + 1e-30
    return total.reshape(k, p, p)


def gram(Z: Floats, weights: Floats) -> Floats:
    return grams(Z, weights[None])[0]


def refit(Z: Floats, thetas: Floats, residuals: Floats, weights: Floats) -> Floats:
    """Weighted least squares for each of `thetas` (k, p), as a correction to it, which also refines its rounding."""
    return thetas + np.linalg.solve(grams(Z, weights), ((weights * residuals) @ Z.T)[:, :, None])[:, :, 0]


def restraint(Z: Floats) -> Floats:
    """Weights that give no row much more leverage than a typical one has (Mallows's)."""
    squared = np.einsum("ij,ij->j", Z, Z)
    longest = LONG_ROW * max(float(np.median(squared[:1000])), len(Z))
    return longest / np.maximum(squared, longest)
