"""The two models, as functions of the residuals r_j = (y - mean_j) / scale, of shape (pieces, rows)."""

import math
from typing import NamedTuple, Protocol

import numpy as np

from inlier._types import Floats

# Residuals are clipped here. The normal density is then 1e-136: far below that of a bad row, and safe to square.
FARTHEST_RESIDUAL = 25.0
# The trapezoid rule for the expected maximum. Its integrand is analytic, so this is exact to 1e-7 for 32 pieces.
QUADRATURE_STEP = 1 / 3
QUADRATURE_NODES = np.arange(-18, 22) * QUADRATURE_STEP


class Terms(NamedTuple):
    """What each row contributes. All but `density` have one row for each piece.

    Attributes:
        density: That of y / scale.
        wins: The chance that the piece gave the response.
        pulls: The slope of -log(density) in the piece's residual.
        roots: A vector whose outer product stands for the curvature of -log(density), as in Gauss-Newton.
    """

    density: Floats
    wins: Floats
    pulls: Floats
    roots: Floats


class Likelihood(Protocol):
    def terms(self, residuals: Floats) -> Terms: ...

    def information(self, Z: Floats, roots: Floats) -> Floats:
        """The sum over rows of the outer product of kron(roots, z) with itself."""

    def expected_response(self, means: Floats, scale: float) -> Floats: ...


class MaximumThenNoise:
    """y = max_j mean_j + noise, whose likelihood is least squares on the maximum."""

    def terms(self, residuals: Floats) -> Terms:
        least = residuals.min(axis=0)
        wins = (residuals == least).astype(np.float64)
        wins /= wins.sum(axis=0)
        return Terms(_normal_density(least), wins, wins * least, wins)

    def information(self, Z: Floats, roots: Floats) -> Floats:
        # A row informs only the piece that it lies on, so the matrix is block-diagonal.
        k, p = len(roots), len(Z)
        blocks = np.zeros((k, p, k, p))
        for piece, root in enumerate(roots):
            own = np.flatnonzero(root > 0)
            jacobian = Z.take(own, axis=1) * root[own]
            blocks[piece, :, piece] = jacobian @ jacobian.T
        return blocks.reshape(k * p, k * p)

    def expected_response(self, means: Floats, scale: float) -> Floats:
        return means.max(axis=0)


class NoiseThenMaximum:
    """y = max_j (mean_j + noise_j), with density prod_j Phi(r_j) * sum_j h(r_j), where h = phi / Phi."""

    def terms(self, residuals: Floats) -> Terms:
        from scipy.special import ndtr

        below = ndtr(residuals)
        hazards = _normal_density(residuals) / below
        total = hazards.sum(axis=0)
        wins = hazards / total
        decays = residuals + hazards  # -h' / h
        mean_decay = (wins * decays).sum(axis=0)
        # The exact Hessian is indefinite. Its product with a shift of all the residuals is `bends`, and the one
        # positive matrix of rank one with that product is exact wherever a single piece dominates.
        bends = wins + decays * ((1 - wins) * hazards + wins * (mean_decay - decays))
        roots = bends / np.sqrt(np.maximum(bends.sum(axis=0), 1))
        return Terms(below.prod(axis=0) * total, wins, wins * decays - hazards, roots)

    def information(self, Z: Floats, roots: Floats) -> Floats:
        jacobian = (roots[:, None] * Z).reshape(-1, Z.shape[1])
        return jacobian @ jacobian.T

    def expected_response(self, means: Floats, scale: float) -> Floats:
        """The top mean, plus the area between the distribution functions of the top piece and of the maximum."""
        from scipy.special import ndtr

        top = means.max(axis=0)
        gaps = (top - means) / scale
        area = sum(ndtr(node) - ndtr(node + gaps).prod(axis=0) for node in QUADRATURE_NODES)
        return top + scale * QUADRATURE_STEP * area


def _normal_density(values: Floats) -> Floats:
    return np.exp(-0.5 * values * values) / math.sqrt(2 * math.pi)
