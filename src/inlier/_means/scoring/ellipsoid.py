"""How far a row lies from a set of rows, by how hard it is to write as a combination of them."""

from typing import NamedTuple

import numpy as np

from inlier._means.scoring.points import Points
from inlier._types import Floats, Indices, Mask

# Directions holding less than this share of the total variance are not magnified further. Measured: five times as much
# costs digits 0.01 to 0.02 of AUC, and moves that of sentence embeddings either way.
RIDGE = 0.001
# A general inverse of this size costs little more than the call itself.
SMALL_MATRIX = 32


class Ellipsoid(NamedTuple):
    """The ridge leverage 1/m + x' (S + ridge I)^-1 x, for S the scatter matrix of m `members` of a reference set.

    The form is |`transform` x|^2. With fewer members than coordinates it is (|x|^2 - |`transform` x|^2) / ridge
    instead, by Woodbury's identity, so that the matrix to factor is always the smaller one. What the codes leave
    out is taken to have `left_out_scatter` in every direction.
    """

    centre: Floats
    transform: Floats
    ridge: float
    left_out_scatter: float
    members: Mask

    @classmethod
    def of(cls, reference: Points, members: Mask, floor: float, dimension: int) -> "Ellipsoid":
        offsets = reference.coordinates[members]
        centre = offsets.mean(axis=0)
        offsets -= centre
        left_out = float(reference.left_out[members].sum())
        ridge = RIDGE * (float((np.vecdot(offsets, offsets) + floor).sum()) + left_out)
        transform: Floats
        if len(offsets) < len(centre):
            transform = _inverse_root(offsets @ offsets.T, ridge) @ offsets
        else:
            transform = _inverse_root(offsets.T @ offsets, ridge)
        return cls(centre, transform, ridge, left_out / max(dimension - len(centre), 1), members)

    def leverages(self, points: Points, selves: Indices, floor: float) -> Floats:
        """Each as if it had not been fitted. `selves` are the points' positions in the reference set, or -1."""
        offsets = points.coordinates - self.centre
        transformed = offsets @ self.transform.T
        leverages = np.vecdot(transformed, transformed)
        if len(self.transform) < len(self.centre):
            leverages = np.maximum(np.vecdot(offsets, offsets) - leverages, 0) / self.ridge
        leverages += 1 / np.count_nonzero(self.members)
        # Sherman and Morrison's formula takes a row out of its own fit. Only rounding takes the divisor below RIDGE.
        fitted = (selves >= 0) & self.members[selves]
        leverages[fitted] /= np.maximum(1 - leverages[fitted], RIDGE)
        return leverages + points.left_out / (self.left_out_scatter + self.ridge) + floor / self.ridge


def _inverse_root(matrix: Floats, ridge: float) -> Floats:
    """The inverse of the Cholesky factor of `matrix` + ridge I."""
    return _lower_inverse(np.linalg.cholesky(matrix + ridge * np.eye(len(matrix), dtype=matrix.dtype)))


def _lower_inverse(lower: Floats) -> Floats:
    """By halves. NumPy has no triangular solver, and importing SciPy's would take longer than the scores."""
    if len(lower) <= SMALL_MATRIX:
        return np.linalg.inv(lower)
    half, inverse = len(lower) // 2, np.zeros_like(lower)
    inverse[:half, :half] = _lower_inverse(lower[:half, :half])
    inverse[half:, half:] = _lower_inverse(lower[half:, half:])
    inverse[half:, :half] = -inverse[half:, half:] @ lower[half:, :half] @ inverse[:half, :half]
    return inverse
