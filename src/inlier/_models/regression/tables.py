"""Functions of a residual, tabulated once so that any noise law costs the same."""

import numpy as np

from inlier._shifts.noise import NoiseLaw, central_width
from inlier._types import Floats, Indices

# In scales. The first and last cells take everything beyond.
REACH, STEPS_PER_SCALE = 16, 64
GRID = np.arange(-REACH * STEPS_PER_SCALE, REACH * STEPS_PER_SCALE + 1) / STEPS_PER_SCALE
# In scales. The weights of least absolute deviations are levelled off within this, or one row would take them all.
CUSP = 0.1


def cells_of(offsets: Floats) -> Indices:
    """The position in GRID that is nearest to each offset."""
    return (offsets * STEPS_PER_SCALE + len(GRID) / 2).clip(0, len(GRID) - 1).astype(np.intp)


def law_score(law: NoiseLaw, offsets: Floats = GRID) -> Floats:
    """Minus the slope of the log-density, taken over one step so that a cusp does no harm."""
    low, high = (np.log(law.pdf(offsets + side / STEPS_PER_SCALE) + 1e-300) for side in (-1, 1))
    return (low - high) * STEPS_PER_SCALE / 2


def law_weights(law: NoiseLaw) -> Floats:
    """On GRID, the weights with which least squares climbs the law's likelihood. A Gaussian's are all 1."""
    sizes = np.maximum(np.abs(GRID), CUSP)
    return law_score(law, sizes) / sizes


def gaussian_width(law: NoiseLaw) -> float:
    """The deviation of the Gaussian law whose central nine tenths are as wide as those of `law`."""
    return central_width(law, 0.9) / (2 * 1.645)
