"""The estimate itself, from one pass over the rows that were judged good."""

from typing import NamedTuple

import numpy as np

from inlier._models.scatter.overlap import Overlap
from inlier._rows import Rows
from inlier._types import Floats


class Moments(NamedTuple):
    """The good rows' mean and covariance, and each row's chance of being one of them."""

    mean: Floats
    covariance: Floats
    weights: Floats


def moments_of(rows: Rows, weights: Floats, near: Floats) -> Moments:
    """The plain unbiased estimate. Cuts lie in valleys or beyond a Gaussian's reach, so it needs no correction."""
    count = float(weights.sum())
    (sums,), squares = rows.moments(weights[None], near)
    offset = sums / count
    return Moments(near + offset, (squares - np.outer(sums, offset)) / max(count - 1, 1), weights)


def moments_of_noise(rows: Rows, overlap: Overlap, near: Floats) -> Moments:
    """The first atom's mean and the noise's covariance, in all the columns.

    For Gaussian noise and any projection t of a row x from atom j, x = c_j + B t + e, with e independent of t. So
    regressing x on t and on the atoms' posterior weights finds c and B, even if t misses the best directions, as
    those from a subsample do. Rows are weighted by their chance of being good, which depends on t alone.
    """
    atoms, eligible, coordinates = overlap
    posterior = atoms.posterior(coordinates)[0]
    good, moved = posterior[0], posterior[1:]
    features = np.vstack([np.ones_like(good), coordinates - atoms.means[0, :, None], moved])
    weights = np.zeros((len(features), rows.n))
    weights[:, eligible] = features * good
    sums, squares = rows.moments(weights, near)

    gram, first_moved = features * good @ features.T, 1 + len(coordinates)
    # One row's worth of ridge, for atoms so far away that they share no rows with the good one.
    ridge = np.diag(np.arange(len(features)) >= first_moved)
    coefficients = np.linalg.solve(gram + ridge, sums)
    slopes, jumps = coefficients[1:first_moved], coefficients[first_moved:]
    # Not knowing which atom a row came from adds this to the residuals.
    doubt = np.diag(moved @ good) - gram[first_moved:, first_moved:]
    residual = (squares - sums.T @ coefficients - jumps.T @ doubt @ jumps) / (good.sum() - first_moved)
    covariance = slopes.T @ atoms.noise @ slopes + residual
    # Rounding can leave a constant column a variance just below zero.
    np.fill_diagonal(covariance, np.maximum(covariance.diagonal(), 0))
    return Moments(near + coefficients[0], (covariance + covariance.T) / 2, weights[0].copy())
