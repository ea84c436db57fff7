"""A covariance cheap enough to measure every row by: a few exact directions, and one variance for all the others."""

from typing import NamedTuple

import numpy as np

from inlier._numerics.spectrum import OVERSAMPLING, Spectrum, clean_edge, top_by_iteration, top_of_matrix, top_of_rows
from inlier._types import Floats

# How many directions are kept at each end of the spectrum. With up to twice as many columns, all are.
END_DIRECTIONS = 16
POWER_STEPS = 6
# The thin end can be seen only with a covariance matrix, and with this many rows per column.
MAX_MATRIX_COLUMNS = 1024
ROWS_PER_COLUMN = 3
# A direction is thin if its variance is this part of the average: rows that leave it hardly change their radius.
THIN = 0.02
# Variances from float32 products are noise below this part of the largest.
PRECISION = 1e-6
LEAST_VARIANCE = 1e-25


class Shape(NamedTuple):
    """`variances` along the rows of `directions`, and `rest` along each of the `rest_rank` others."""

    variances: Floats
    directions: Floats
    rest: float
    rest_rank: int

    def distances(self, squared_radii: Floats, projections: Floats) -> Floats:
        """Mahalanobis distances, from squared radii (n,) and the `projections` (k, n) on the directions."""
        squares = np.square(projections)
        distances = (1 / self.variances).astype(squares.dtype) @ squares
        if self.rest_rank:
            distances += np.maximum(squared_radii - squares.sum(axis=0), 0) / self.rest
        return np.sqrt(distances)


def both_ends(centred: Floats, rng: np.random.Generator) -> Spectrum:
    """The widest directions of the rows, followed by any very thin ones."""
    n, d = centred.shape
    if d > MAX_MATRIX_COLUMNS or n < ROWS_PER_COLUMN * d:
        return top_of_rows(centred, min(END_DIRECTIONS, max(n // (2 * ROWS_PER_COLUMN), 1)), rng, POWER_STEPS)
    covariance = (centred.T @ centred).astype(np.float64) / n
    if d <= 2 * END_DIRECTIONS:
        return top_of_matrix(covariance, d)
    start = rng.standard_normal((END_DIRECTIONS + OVERSAMPLING, d))
    wide = top_by_iteration(lambda vectors: vectors @ covariance, start, END_DIRECTIONS, 2 * POWER_STEPS)
    ridged = covariance + PRECISION * wide.variances[0] * np.eye(d)
    rest = (np.trace(covariance) - wide.variances.sum()) / (d - END_DIRECTIONS)
    try:
        # One step of inverse iteration is enough for directions this far below the rest.
        image = np.linalg.solve(ridged, start.T).T
    except np.linalg.LinAlgError:
        return wide
    image -= image @ wide.directions.T @ wide.directions
    thin = top_by_iteration(lambda vectors: vectors @ covariance, image[: d - END_DIRECTIONS], len(image), 1)
    is_thin = thin.variances < THIN * rest
    return Spectrum(np.r_[wide.variances, thin.variances[is_thin]], np.r_[wide.directions, thin.directions[is_thin]])


def fit_shape(spectrum: Spectrum, trace: float, n: int, dimension: int, blur: Floats) -> Shape:
    """The shape of rows with n degrees of freedom, with only the directions that sampling noise does not explain."""
    variances, directions = spectrum
    kept = np.ones(len(variances), bool)
    if len(variances) < dimension:
        kept[:] = False
        for _ in range(len(variances)):
            rest = (trace - variances[kept].sum()) / (dimension - kept.sum())
            grown = kept | (variances > rest * clean_edge(n, dimension)) | (variances < THIN * rest)
            if np.array_equal(grown, kept):
                break
            kept = grown
    rest_rank = dimension - int(kept.sum())
    rest = max(trace - variances[kept].sum(), 10 * PRECISION * trace) / max(rest_rank, 1) + np.square(blur).mean()
    return Shape(floored(spectrum, trace, blur)[kept], directions[kept], float(rest) + LEAST_VARIANCE, rest_rank)


def floored(spectrum: Spectrum, trace: float, blur: Floats) -> Floats:
    """The variances with rounding and blur added, so that they are safe to divide by."""
    return spectrum.variances + np.square(spectrum.directions) @ np.square(blur) + PRECISION * trace + LEAST_VARIANCE
