"""One column's answer, and the evidence against each row that follows from it."""

from dataclasses import dataclass

import numpy as np

from inlier._rows import spans_of
from inlier._shifts.fit import Null
from inlier._shifts.interval import honest_interval
from inlier._shifts.noise import NoiseLaw
from inlier._shifts.values import CHUNK
from inlier._types import Floats

# For many rows the local false discovery rate is interpolated between these, which errs by under a part in 10,000.
TABULATED_Z = np.linspace(-8, 8, 2**13 + 1)


@dataclass(frozen=True)
class Estimate:
    """One column's answer in the caller's units, with the fit behind it; which is None if the values have no spread."""

    location: float
    scale: float
    share: float
    stderr: float
    alternatives: Floats
    doubts: tuple[str, ...]
    null: Null | None
    min_share: float

    def interval(self) -> tuple[float, float]:
        if self.null is None:
            return self.location, self.location
        bins = self.null.likelihood.bins
        low, high = (bins.origin + bins.unit * end for end in honest_interval(self.null, self.min_share))
        return min(low, self.location), max(high, self.location)


@dataclass(frozen=True)
class ColumnEvidence:
    estimate: Estimate
    law: NoiseLaw
    se: Floats | None

    def interval(self) -> tuple[float, float]:
        return self.estimate.interval()

    def pvalues(self, z: Floats) -> Floats:
        with np.errstate(over="ignore"):
            return 2 * self.law.cdf(-np.abs(z))

    def lfdr(self, z: Floats) -> Floats:
        if (null := self.estimate.null) is None:
            return np.where(np.isnan(z), np.nan, z == 0)
        if self.se is not None or len(z) <= 2 * len(TABULATED_Z):
            spans = spans_of(len(z), CHUNK)
            return np.concatenate([self._lfdr(null, z[s], 1 if self.se is None else self.se[s]) for s in spans])
        table = self._lfdr(null, TABULATED_Z, 1)
        lfdr = np.concatenate([_interpolated(table, z[span]) for span in spans_of(len(z), CHUNK)])
        beyond = np.flatnonzero(~((z > TABULATED_Z[0]) & (z < TABULATED_Z[-1])))
        for span in spans_of(len(beyond), CHUNK):
            lfdr[beyond[span]] = self._lfdr(null, z[beyond[span]], 1)
        return lfdr

    def _lfdr(self, null: Null, z: Floats, se: Floats | float) -> Floats:
        bins, offsets = null.likelihood.bins, z.clip(-1e3, 1e3)
        centre = (self.estimate.location - bins.origin) / bins.unit
        spreads = np.atleast_1d(self.estimate.scale / bins.unit * se)
        unmoved = self.estimate.share * self.law.pdf(offsets) / spreads
        return np.minimum(unmoved / (null.density(centre + offsets * spreads, spreads / null.scale) + 1e-300), 1)


def _interpolated(table: Floats, z: Floats) -> Floats:
    """`np.interp` for an even grid, on which it needs no search. What it gives off the grid means nothing."""
    with np.errstate(all="ignore"):
        steps = (z - TABULATED_Z[0]) / (TABULATED_Z[1] - TABULATED_Z[0])
        cells = steps.astype(np.intp)
        return table.take(cells, mode="clip") + (steps - cells) * np.diff(table).take(cells, mode="clip")
