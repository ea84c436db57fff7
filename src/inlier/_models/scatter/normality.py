"""Whether rows are Gaussian, by two moments that no linear map changes."""

from typing import NamedTuple

import numpy as np

from inlier._types import Floats


class Departure(NamedTuple):
    """Mori's skewness and Mardia's kurtosis, each in standard errors from a Gaussian's."""

    skewness: float
    kurtosis: float


def departure(whitened: Floats, weights: Floats) -> Departure:
    """For rows (k, n) that are centred and whitened under `weights`."""
    k, mass = len(whitened), float(weights.sum())
    squared = np.einsum("kn,kn->n", whitened, whitened)
    if not (total := weights @ squared):
        return Departure(0.0, 0.0)
    squared *= k * mass / total
    chi_squared = np.square(whitened @ (weights * (squared - k))).sum() / (2 * (k + 2) * mass)
    gaussian = k * (k + 2)
    excess = weights @ np.square(squared) / mass - gaussian * (mass - 1) / (mass + 1)
    return Departure(float((chi_squared - k) / np.sqrt(2 * k)), float(excess / np.sqrt(8 * gaussian / mass)))
