"""A fitted plane, and the weighted least squares that every stage is made of."""

from typing import NamedTuple

import numpy as np

from inlier._models.normal_equations import weighted_grams
from inlier._types import Floats, Mask

# Relative to the Gram matrix. It leaves a direction that the weighted rows do not span where it was.
RIDGE = 1e-11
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
    weights: Floats | Mask
    covariance: Floats
    rivals: Floats


def grams(Z: Floats, weights: Floats | Mask) -> Floats:
    """Z diag(w) Z^T for each of `weights` (k, m), with a ridge."""
    return ridged(weighted_grams(Z, weights))


def ridged(matrices: Floats) -> Floats:
    """The same Gram `matrices` (..., p, p), with the ridge added in place."""
    diagonals = np.einsum("...ii->...i", matrices)
    diagonals += RIDGE * (diagonals + diagonals[..., :1]) + 1e-30
    return matrices


def gram(Z: Floats, weights: Floats) -> Floats:
    return grams(Z, weights[None])[0]


def refit(Z: Floats, thetas: Floats, residuals: Floats, weights: Floats) -> Floats:
    """Weighted least squares for each of `thetas` (k, p), as a correction to it, which also refines its rounding."""
    return thetas + np.linalg.solve(grams(Z, weights), ((weights * residuals) @ Z.T)[:, :, None])[:, :, 0]


def restraint(Z: Floats) -> Floats:
    """Weights that give no row much more leverage than a typical one has (Mallows's)."""
    squared = np.einsum("ij,ij->j", Z, Z)
    longest = LONG_ROW * max(float(np.median(squared[:1000])), len(Z))
    return np.divide(longest, np.maximum(squared, longest, out=squared), out=squared)
