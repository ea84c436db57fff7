"""Everything that is measured of a row, in one pass and from a few vectors, so that new rows can be measured alike."""

from dataclasses import dataclass, replace
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from inlier._means.screening.codes import WHOLE_VALUES, Codes, encode
from inlier._means.screening.shape import Shape
from inlier._rows import Rows
from inlier._types import Floats, Mask

# Up to this many columns, a small file is multiplied by the identity sooner than it is read again.
IDENTITY_COLUMNS = 1024


class Readings(NamedTuple):
    """Each row's distance from the centre, that in the good rows' shape, and its offsets `across` (k, n) the cuts."""

    radii: Floats
    distances: Floats
    across: Floats
    in_clump: Mask
    codes: Codes

    @property
    def intact(self) -> Mask:
        return np.isfinite(self.radii) & np.isfinite(self.distances)

    def at(self, span: slice) -> "Readings":
        return Readings(
            self.radii[span], self.distances[span], self.across[:, span], self.in_clump[span], self.codes.at(span)
        )


@dataclass(frozen=True)
class Gauge:
    """Measures rows that have been divided by `units`.

    Attributes:
        across: The directions of the cuts.
        clumps: The centres of the clumps, as offsets from `centre`.
        basis: The directions in which rows are coded. None stands for the columns themselves.
    """

    units: Floats
    centre: Floats
    shape: Shape
    across: Floats
    clumps: Floats
    clump_radii: Floats
    basis: Floats | None

    @classmethod
    def round(cls, units: Floats, centre: Floats, sigma: float) -> Self:
        """For rows of deviation `sigma` in every direction, with no cuts and no codes."""
        nothing = np.empty((0, len(centre)))
        shape = Shape(np.empty(0), nothing, sigma**2, len(centre))
        return cls(units, centre, shape, nothing, nothing, np.empty(0), nothing)

    @property
    def vectors(self) -> Floats:
        return np.vstack(
            [self.shape.directions, self.across, self.clumps, *([] if self.basis is None else [self.basis])]
        )

    def moved(self, centre: Floats, vectors: Floats) -> Self:
        """The same gauge in other columns, given what its centre and vectors are there."""
        directions, across, clumps, basis = self._split(vectors)
        units, shape = np.broadcast_to(self.units[0], len(centre)), self.shape._replace(directions=directions)
        return replace(self, units=units, centre=centre, shape=shape, across=across, clumps=clumps, basis=basis)

    def without_codes(self) -> Self:
        return replace(self, basis=np.empty((0, len(self.centre))))

    def read(self, rows: Rows) -> Readings:
        scaled = rows.in_units(self.units)
        if self.basis is None and _is_dear_to_gather(rows):
            return replace(self, basis=np.eye(rows.d)).read(rows)
        radii, distances, across, in_clump, *codes = scaled.measure(self.centre, self.vectors, self._summary)
        if self.basis is None:
            # A small input is cheaper to gather than to multiply by the identity.
            with np.errstate(all="ignore"):
                codes = list(encode(np.zeros(rows.n), (scaled.take(np.arange(rows.n)) - self.centre).T))
        return Readings(radii, distances, across, in_clump, Codes(*codes) if codes else Codes.none(rows.n))

    def _summary(self, squared_radii: Floats, projections: Floats) -> list[NDArray[Any]]:
        on_shape, across, on_clumps, coordinates = self._split(projections)
        # A row is in a clump when |x|^2 - 2 x.c is below this.
        limits = np.square(self.clump_radii) - np.vecdot(self.clumps, self.clumps)
        in_clump = (squared_radii - 2 * on_clumps < limits[:, None]).any(axis=0)
        distances = self.shape.distances(squared_radii, on_shape)
        codes = encode(squared_radii, coordinates) if len(coordinates) else ()
        return [np.sqrt(squared_radii), distances, across.astype(np.float32), in_clump, *codes]

    def _split(self, stacked: Floats) -> list[Floats]:
        return np.split(stacked, np.cumsum([len(self.shape.directions), len(self.across), len(self.clumps)]))


class Cuts(NamedTuple):
    """The greatest radius, offset along each direction, and distance that a good row has on the `gauge`."""

    gauge: Gauge
    limits: Floats

    @classmethod
    def lenient(cls, gauge: Gauge) -> "Cuts":
        """Cuts at infinity."""
        return cls(gauge, np.full(len(gauge.across) + 2, np.inf))

    def rejects(self, readings: Readings) -> Mask:
        rejected = readings.in_clump | ~readings.intact
        for values, limit in zip([readings.radii, *readings.across, readings.distances], self.limits, strict=True):
            rejected |= values > limit
        return rejected


def _is_dear_to_gather(rows: Rows) -> bool:
    return rows.n * rows.d > 2 * WHOLE_VALUES or (rows.source.is_external and rows.d <= IDENTITY_COLUMNS)
