"""How far a row lies from a set of rows, by how hard it is to write as a combination of them."""

from typing import NamedTuple

import numpy as np

from inlier._means.scoring.points import Points
from inlier._types import Floats, Indices, Mask

# Directions holding less than this share of the total variance are not magnified further. Measured on images and
# sentence embeddings: a fifth of it is better for the first, five times it for the second.
RIDGE = 0.015
# Far below the ridge. It lets a singular scatter matrix be factored.
JITTER = 1e-9


class Ellipsoid(NamedTuple):
    """The ridge leverage x' (S + ridge I)^-1 x, for S the scatter matrix of the `members` of a reference set.

    By Woodbury's identity it is (|x|^2 - |`explaining` x|^2) / ridge, which suits wide and narrow rows alike.
    """

    centre: Floats
    explaining: Floats
    ridge: float
    members: Mask

    @classmethod
    def of(cls, reference: Points, members: Mask, floor: float) -> "Ellipsoid":
        centre = reference.coordinates[members].mean(axis=0)
        factor = reference.coordinates[members] - centre
        ridge = RIDGE * float(np.square(factor).sum() + (reference.left_out[members] + floor).sum())
        if len(factor) > len(centre):
            factor = np.linalg.cholesky(factor.T @ factor + JITTER * ridge * np.eye(len(centre))).T
        root = np.linalg.cholesky(factor @ factor.T + ridge * np.eye(len(factor)))
        return cls(centre, np.linalg.solve(root, factor), ridge, members)

    def leverages(self, points: Points, selves: Indices, floor: float) -> Floats:
        """Each as if it had not been fitted. `selves` are the points' positions in the reference set, or -1."""
        offsets = points.coordinates - self.centre
        explained = offsets @ self.explaining.T
        leverages: Floats = (np.vecdot(offsets, offsets) - np.vecdot(explained, explained)) / self.ridge
        # Sherman and Morrison's formula takes a row out of its own fit.
        fitted = (selves >= 0) & self.members[selves]
        leverages[fitted] /= 1 - leverages[fitted]
        return leverages + (points.left_out + floor) / self.ridge
