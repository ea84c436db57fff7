"""Suspicion from a row's place among the fitted rows: for being remote from them, or a near-copy of some."""

from typing import NamedTuple

import numpy as np

from inlier._means.scoring.closeness import Closeness
from inlier._means.scoring.points import Points
from inlier._means.scoring.remoteness import Remoteness
from inlier._means.scoring.ruler import Ruler
from inlier._means.screening.codes import Codes
from inlier._types import Floats, Indices, Mask

# Rows are compared with a reference set of this size, so time is linear. Measured: four times as many gain no AUC.
REFERENCE_ROWS = 1024
# Honest data have families of like rows, so closeness starts this many deviations back. Measured: at 3, rare
# off-topic sentences lose 0.006 of AUC, and at 5 spam loses 0.01.
CLOSENESS_ALLOWANCE = 4.0
# Copies would vouch for each other, so rows that are closer than the customary three deviations are no reference.
COPY_DEVIATIONS = 3.0
# No squared length counts as less than this part of the usual one, which is ten times float32's rounding.
LEAST_LENGTH = 1e-6


class Neighbourhood(NamedTuple):
    """The `witnesses` are the fitted rows that are most like copies. New rows are compared with those."""

    remoteness: Remoteness
    closeness: Closeness
    closeness_ruler: Ruler
    witnesses: Codes

    def __call__(self, codes: Codes, positions: Indices, closeness: Floats | None) -> Floats:
        """In deviations, for the rows at `positions`."""
        if closeness is None:
            closeness = self.closeness.to(self.witnesses, codes, positions)
        return np.maximum(self.remoteness(codes, positions), self.closeness_ruler(closeness) - CLOSENESS_ALLOWANCE)


def fit_neighbourhood(
    codes: Codes, near: Mask, good: Mask, blur: float, dimension: int
) -> tuple[Neighbourhood, Floats] | tuple[None, None]:
    """From the rows that are `near` enough to have neighbours. Every row's closeness is returned too."""
    if not codes.width or (count := int((near & good).sum())) < 2:
        return None, None
    rng = np.random.default_rng(0)
    drawn = rng.choice(np.flatnonzero(near & good), min(count, REFERENCE_ROWS), replace=False)
    if not (usual := float(np.median(Points.of(codes.at(drawn)).squared_lengths))):
        return None, None
    measure = Closeness(usual, blur**2)
    closeness = measure.among(codes, np.flatnonzero(near), rng)
    witnesses = codes.at(np.argsort(closeness)[-min(int(near.sum()), REFERENCE_ROWS) :])
    ruler = Ruler.of(closeness[drawn])
    reference = codes.at(drawn[ruler(closeness[drawn]) < COPY_DEVIATIONS])
    remoteness = Remoteness.of(reference, LEAST_LENGTH * usual + blur**2, dimension)
    return Neighbourhood(remoteness, measure, ruler, witnesses), closeness
