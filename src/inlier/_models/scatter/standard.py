"""The subsample in standard units, with its ties dithered so that dummies and counts show no false valleys."""

from typing import Any, NamedTuple, Self

import numpy as np

from inlier._numerics.columns import RARE_SHARE, TIED_SHARE
from inlier._types import Floats

# Enough rows to see a dummy that is set in one row of a hundred.
PROBE_ROWS = 1024
# In epsilons of a value's size: the deviation of the rounding in a column that was computed from others.
ROUNDING = 2.0
# In scales from the centre: the size of a large ordinary value.
ORDINARY_RANGE = 4.0
# A value that occurs this often is a level of its column, and no accident.
LEVEL_ROWS = 3
# Two Gaussians two deviations apart have no valley between them, so half a step hides a lattice.
BLUR_PER_STEP = 0.5
# Copies of bad rows are a minority. If fewer rows than this are distinct, repeats are the nature of the data.
DISCRETE_SHARE = 0.4


class Standard(NamedTuple):
    """Each column's median and typical offset from it; and, in those units, its rounding and the blur its ties need."""

    origin: Floats
    scales: Floats
    rounding: Floats
    blur: Floats

    @classmethod
    def of(cls, sample: Floats, dtype: np.dtype[Any]) -> Self:
        """From shuffled finite rows that were stored as `dtype`. Every field follows a change of a column's units."""
        probe = _without_copies(sample[:PROBE_ROWS])
        values = np.sort(probe.T, axis=1)
        origin, epsilon = values[:, (len(probe) - 1) // 2], ROUNDING * float(np.finfo(dtype).eps)
        with np.errstate(over="ignore"):
            offsets = np.sort(np.abs(values - origin[:, None]), axis=1)
            is_lattice = np.mean(np.diff(values, axis=1, prepend=np.nan) == 0, axis=1) >= TIED_SHARE
        ties = (offsets <= ORDINARY_RANGE * epsilon * np.abs(origin)[:, None]).sum(axis=1)
        others = len(probe) - ties

        def ranked(rank: Any) -> Floats:
            return offsets[np.arange(len(offsets)), np.minimum(ties + rank, len(probe) - 1)]

        step, low, typical = ranked(0), ranked(others // 10), ranked(np.maximum(others - 1, 0) // 2)
        is_level = (others >= LEVEL_ROWS) & (ranked(LEVEL_ROWS - 1) == step)
        is_constant = (others <= np.maximum(RARE_SHARE * len(probe), ties > 1)) & ~is_level
        # Junk may be most of what lies off a tie, so the nearer values set a limit.
        beside_tie = np.where(low == step, step, np.minimum(typical, ORDINARY_RANGE * low))
        is_tied = ties >= max(TIED_SHARE * len(probe), LEVEL_ROWS)
        scales = np.where(is_constant, np.abs(origin) + (origin == 0), np.where(is_tied, beside_tie, typical))
        blur = BLUR_PER_STEP * np.select([is_constant, is_tied, is_lattice], [0, 1, step / scales])
        return cls(origin, scales, epsilon * (np.abs(origin) / scales + ORDINARY_RANGE), blur)

    def express(self, rows: Floats) -> Floats:
        with np.errstate(over="ignore"):
            return (rows - self.origin) / self.scales

    def dithered(self, rows: Floats, rng: np.random.Generator) -> Floats:
        points, tied = self.express(rows), np.flatnonzero(self.blur)
        points[:, tied] += self.blur[tied] * rng.standard_normal((len(points), len(tied)))
        return points


def _without_copies(probe: Floats) -> Floats:
    """Copies of one bad row would make every column look tied."""
    as_bytes = np.ascontiguousarray(probe).view(np.dtype((np.void, probe[0].nbytes)))
    _, first = np.unique(as_bytes, return_index=True)
    is_discrete = len(first) < DISCRETE_SHARE * len(probe)
    return probe if is_discrete or (probe == np.round(probe)).all() else probe[first]
