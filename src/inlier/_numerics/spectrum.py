"""Top eigenvectors of a covariance, and what sampling noise alone does to its eigenvalues."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from inlier._types import Floats

# Spare vectors in the block, so that the wanted ones converge without needing a gap just after them.
OVERSAMPLING = 4
# Measured: up to this size a full eigendecomposition is as fast as iterating.
MAX_EXACT_SIZE = 48
# The Tracy-Widom law of the top noise eigenvalue passes 3.3 with probability 0.001.
TRACY_WIDOM_QUANTILE = 3.3


class Spectrum(NamedTuple):
    """Variances in falling order, along the orthonormal rows of `directions`."""

    variances: Floats
    directions: Floats


def top_of_matrix(covariance: Floats, k: int) -> Spectrum:
    variances, directions = np.linalg.eigh(covariance)
    return Spectrum(np.maximum(variances[::-1][:k], 0), directions.T[::-1][:k])


def top_by_iteration(multiply: Callable[[Floats], Floats], start: Floats, k: int, steps: int) -> Spectrum:
    """Block iteration from the rows of `start`; `multiply` gives the covariance times each row.

    The last step is Rayleigh-Ritz, so each variance is exact for its direction however few steps were taken.
    """
    image = start
    for _ in range(steps):
        basis = np.linalg.qr(image.T)[0].T
        image = multiply(basis)
    variances, rotation = top_of_matrix(image @ basis.T, k)
    return Spectrum(variances, rotation @ basis)


def top_of_rows(centred: Floats, k: int, rng: np.random.Generator, steps: int = 8) -> Spectrum:
    """The top of the spectrum of rows that are in memory. There are fewer than k values if the rows span less."""
    n, d = centred.shape
    if d <= max(MAX_EXACT_SIZE, 3 * k):
        return top_of_matrix((centred.T @ centred).astype(np.float64) / n, k)

    def multiply(vectors: Floats) -> Floats:
        return ((vectors.astype(centred.dtype) @ centred.T) @ centred).astype(np.float64) / n

    # Gaussian vectors, because starting from data rows finds the directions of those very rows.
    return top_by_iteration(multiply, rng.standard_normal((min(k + OVERSAMPLING, n), d)), k, steps)


def clean_edge(n: float, d: int) -> float:
    """What the top eigenvalue of n clean rows with identity covariance stays below: (1 + sqrt(d/n))^2 and a margin."""
    root = np.sqrt(n) + np.sqrt(d)
    return float(root * (root + TRACY_WIDOM_QUANTILE * np.cbrt(1 / np.sqrt(n) + 1 / np.sqrt(d))) / n)


def population_variance(top: float, average: float, n: float, d: int) -> float:
    """The top variance with its sampling inflation undone, by inverting the spiked covariance model.

    A spike s over noise v shows as s + s v (d/n) / (s - v). At or below the clean edge it cannot be told from none.
    """
    if top <= average * clean_edge(n, d):
        return min(top, average)
    half_sum = (top + average * (1 - d / n)) / 2
    return float(half_sum * (1 + np.sqrt(max(1 - (top / half_sum) * (average / half_sum), 0))))


def top_deviation(rows: Floats, dimension: int, rng: np.random.Generator) -> float:
    """An estimate of the largest standard deviation of the law that `rows` were drawn from. It overwrites them."""
    rows -= rows[0].copy()
    if not (size := float(max(rows.max(), -rows.min()))):
        return 0.0
    n = len(rows)
    centred = np.divide(rows, size, out=np.empty(rows.shape, np.float32), casting="same_kind")
    centred -= np.full(n, 1 / n, np.float32) @ centred
    top = top_of_rows(centred, 1, rng, steps=6).variances[0] * n / (n - 1)
    average = float(np.vecdot(centred, centred).sum()) / ((n - 1) * dimension)
    return size * float(np.sqrt(population_variance(top, average, n - 1, dimension)))
