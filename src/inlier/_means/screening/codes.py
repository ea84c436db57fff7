"""Rows in a few bytes each: enough to find their neighbours later, when the input is gone."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from inlier._numerics.spectrum import top_of_rows
from inlier._rows import Rows
from inlier._types import Floats, Indices

# Inputs of up to this many values keep every column, at a byte each.
WHOLE_VALUES = 2**22
# Larger ones keep the principal coordinates that so many multiplications pay for: 170 at first, and never under 32.
AFFORDABLE_PRODUCTS, LEAST_WIDTH = 170 * WHOLE_VALUES, 32
# A basis for wide rows is stored in their columns, so it gets no more vectors than this share of the rows.
WIDE_BASIS_SHARE = 1 / 32
# Only the span of the basis matters, and two steps on this many rows hold nearly as much variance as the best one.
BASIS_ROWS, BASIS_STEPS = 2000, 2
# Rows in files or on a cluster may outgrow memory, so their codes get a fifth of the 1 GB that such a fit may use.
EXTERNAL_BYTES = 200_000_000
# With room for fewer coordinates than this, none are kept: the rows are then too many to find their neighbours in 1 GB.
LEAST_USEFUL_WIDTH = 16
# A row's step and residual, in float32.
SCALE_BYTES = 8
LARGEST_DIGIT = np.iinfo(np.int8).max


class Codes(NamedTuple):
    """Each row's coordinates are its column of `digits` (k, n) times its step. They leave out a length `residuals`."""

    digits: NDArray[np.int8]
    steps: Floats
    residuals: Floats

    @classmethod
    def none(cls, n: int) -> "Codes":
        """Codes that say nothing of n rows, and take no memory."""
        zeros = np.broadcast_to(np.float32(0), n)
        return cls(np.empty((0, n), np.int8), zeros, zeros)

    @property
    def width(self) -> int:
        return len(self.digits)

    def at(self, positions: Indices | slice) -> "Codes":
        return Codes(self.digits[:, positions], self.steps[positions], self.residuals[positions])


def encode(squared_radii: Floats, coordinates: Floats) -> Codes:
    """The codes of rows with these `coordinates` (k, n) in an orthonormal basis. A broken row's mean nothing."""
    with np.errstate(all="ignore"):
        single = coordinates.astype(np.float32)
        residuals = np.sqrt(np.maximum(squared_radii - np.einsum("ij,ij->j", single, single), 0)).astype(np.float32)
        steps = np.abs(single).max(axis=0, initial=np.finfo(np.float32).tiny) / LARGEST_DIGIT
        single /= steps
        return Codes(np.rint(single, out=single).astype(np.int8), steps, residuals)


def coding_basis(rows: Rows, centred: Floats) -> Floats | None:
    """The widest directions of `centred`, a shuffled sample of the good `rows`; or None to keep every column."""
    values = rows.n * rows.dimension
    width = max(AFFORDABLE_PRODUCTS // values, LEAST_WIDTH)
    if rows.source.is_external:
        if (room := EXTERNAL_BYTES // rows.n - SCALE_BYTES) < min(LEAST_USEFUL_WIDTH, rows.d):
            return np.empty((0, rows.d))
        width = min(width, room)
    if rows.dimension > rows.d:
        width = max(WHOLE_VALUES // rows.dimension, int(WIDE_BASIS_SHARE * rows.n), 1)
    elif values <= WHOLE_VALUES:
        return None
    if width >= rows.d:
        return np.eye(rows.d)
    # A generator of its own keeps the verdicts from depending on how the rows are coded.
    return top_of_rows(centred[:BASIS_ROWS], width, np.random.default_rng(0), BASIS_STEPS).directions
