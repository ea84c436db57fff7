"""The matrices of weighted least squares, for several weightings of the same rows."""

import numpy as np

from inlier._rows import sum_over_spans
from inlier._types import Floats, Mask

# Measured: weighted columns of this many values stay in cache, and BLAS wants at least this many at a time.
BLOCK_VALUES, LEAST_BLOCK_ROWS = 2**17, 512
# Measured: with more coefficients than this, BLAS's symmetric product is the faster.
FEW_COEFFICIENTS = 24


def block_rows(width: int) -> int:
    """How many rows of `width` values to work on at a time."""
    return max(BLOCK_VALUES // max(width, 1), LEAST_BLOCK_ROWS)


def weighted_grams(Z: Floats, weights: Floats | Mask) -> Floats:
    """Z diag(w) Z^T for each of `weights` (k, m), which are not negative."""
    k, (p, m) = len(weights), Z.shape

    def stacked(span: slice) -> list[Floats]:
        return [(weights[:, None, span] * Z[:, span]).reshape(k * p, -1) @ Z[:, span].T]

    def symmetric(span: slice) -> list[Floats]:
        total = np.empty((k, p, p), Z.dtype)
        for own, roots in zip(total, np.sqrt(weights[:, span], dtype=Z.dtype), strict=True):
            scaled = Z[:, span] * roots
            np.matmul(scaled, scaled.T, out=own)
        return [total]

    if not k:
        return np.empty((0, p, p), Z.dtype)
    work, width = (stacked, k * p) if p <= FEW_COEFFICIENTS else (symmetric, p // 2)
    return sum_over_spans(work, m, block_rows(width))[0].reshape(k, p, p)
