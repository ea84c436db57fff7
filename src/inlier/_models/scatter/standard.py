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
# In scales for each unit of its share: the step whose blur lowers a tie to about the density of the values beside it.
SPIKE_WIDTH = 3.0
# Rounding to steps of twice this, in scales, adds about a hundredth to a variance (Sheppard).
FINE_BLUR = 0.25
# So many gaps that are whole multiples of the smallest, to within this, show that a column was rounded.
STEP_GAPS, STEP_TOLERANCE = 8, 0.02
# One over the rounding at these scales can still be held, and in float64 squared.
LEAST_SCALE = {np.dtype(np.float32): 1e-25, np.dtype(np.float64): 1e-130}
# Copies of bad rows are a minority. If fewer rows than this are distinct, repeats are the nature of the data.
DISCRETE_SHARE = 0.4


class Standard(NamedTuple):
    """Each column's centre and typical offset from it; and, in those units, its rounding and the blur its ties need."""

    origin: Floats
    scales: Floats
    rounding: Floats
    blur: Floats

    @classmethod
    def of(cls, sample: Floats, dtype: np.dtype[Any]) -> Self:
        """From shuffled finite rows that were stored as `dtype`. Every field follows a change of a column's units."""
        probe = _without_copies(sample[:PROBE_ROWS])
        values = np.sort(probe.T, axis=1)
        origin, epsilon = _centres(values), ROUNDING * float(np.finfo(dtype).eps)
        with np.errstate(over="ignore"):
            offsets = np.sort(np.abs(values - origin[:, None]), axis=1)
            gaps = np.diff(values, axis=1, prepend=-np.inf)
        is_lattice = np.mean(gaps == 0, axis=1) >= TIED_SHARE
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
        scales = np.maximum(scales, LEAST_SCALE[dtype])
        lattice = np.where(is_lattice, step, _common_step(gaps))
        spike = is_tied * np.minimum(SPIKE_WIDTH * ties / len(probe), 1)
        blur = BLUR_PER_STEP * ~is_constant * np.maximum(spike, np.minimum(lattice, scales) / scales)
        return cls(origin, scales, epsilon * (np.abs(origin) / scales + ORDINARY_RANGE), blur)

    @property
    def is_coarse(self) -> bool:
        """Whether ties keep some column from passing for Gaussian."""
        return bool(self.blur.max() > FINE_BLUR)

    def express(self, rows: Floats) -> Floats:
        with np.errstate(over="ignore"):
            return (rows - self.origin) / self.scales

    def dithered(self, rows: Floats, rng: np.random.Generator) -> Floats:
        points, tied = self.express(rows), np.flatnonzero(self.blur)
        points[:, tied] += self.blur[tied] * rng.standard_normal((len(points), len(tied)))
        return points


def _centres(values: Floats) -> Floats:
    """The commonest value of each sorted column if it is a tie, and otherwise the median."""
    d, n = values.shape
    positions = np.arange(n)
    is_new = np.c_[np.ones(d, bool), values[:, 1:] != values[:, :-1]]
    runs = positions + 1 - np.maximum.accumulate(positions * is_new, axis=1)
    is_tied = runs.max(axis=1) >= max(TIED_SHARE * n, LEVEL_ROWS)
    return values[np.arange(d), np.where(is_tied, runs.argmax(axis=1), (n - 1) // 2)]


def _common_step(gaps: Floats) -> Floats:
    """The step that each column was rounded to, or 0. Too fine to cause ties, it still shows in a column of totals."""
    smallest = np.sort(np.where(gaps > 0, gaps, np.inf), axis=1)[:, :STEP_GAPS]
    with np.errstate(all="ignore"):
        multiples = smallest / smallest[:, :1]
        return np.where((np.abs(multiples - np.round(multiples)) < STEP_TOLERANCE).all(axis=1), smallest[:, 0], 0)


def _without_copies(probe: Floats) -> Floats:
    """Copies of one bad row would make every column look tied."""
    as_bytes = np.ascontiguousarray(probe).view(np.dtype((np.void, probe[0].nbytes)))
    _, first = np.unique(as_bytes, return_index=True)
    is_discrete = len(first) < DISCRETE_SHARE * len(probe)
    return probe if is_discrete or (probe == np.round(probe)).all() else probe[first]
