"""What the responses look like when X is ignored."""

from typing import NamedTuple, Self

import numpy as np

from inlier._types import Floats, Mask

# The slabs leave out these shares at either end, so that one of them nearly matches junk with sharp edges.
SLAB_TAILS = np.array([0, 0.005])
# The spread is the range between this quantile and its mirror, over that of a standard Gaussian.
SPREAD_TAIL, GAUSSIAN_RANGE = 0.05, 3.29
# In spreads. Responses further from the median are left to the heavy tail, and do not stretch the slabs.
FENCE = 10.0
# In spreads. In simulations, a blur of several lines and junk came out between 0.4 and 1.
WIDE = 0.4
# Fewer repeated values than this are as many constant models, and not a grid to which the responses were rounded.
LEAST_GRID_LEVELS = 5


class Background(NamedTuple):
    """Densities for the rows of no line: a few uniform slabs, and a tail heavy enough for any outlier.

    None has a peak of its own, so none can take the rows of a line that happens to be flat.
    """

    centre: float
    spread: float
    lows: Floats
    highs: Floats

    @classmethod
    def of(cls, y: Floats, least_scale: float) -> Self:
        ordered = np.sort(y)
        centre, spread = centre_and_spread(ordered)
        if spread <= least_scale:
            # Nearly all the responses are tied. That is a line, and the background must be wide beside it.
            spread = max(1, FENCE * least_scale)
        near = ordered[np.abs(ordered - centre) <= FENCE * spread]
        cuts = (SLAB_TAILS * len(near)).astype(np.intp)
        lows, highs = near[cuts], near[-1 - cuts]
        # The extremes of a uniform sample fall short of its ends by one spacing.
        margins = np.maximum((highs - lows) / len(near), spread - (highs - lows) / 2)
        return cls(centre, spread, lows - margins, highs + margins)

    def is_wide(self, scales: Floats | float) -> Mask:
        return np.greater(scales, WIDE * self.spread)

    @property
    def shapes(self) -> int:
        return len(self.lows) + 1

    def densities(self, y: Floats) -> Floats:
        """Of shape (shapes, n). The last is never zero: it is a Cauchy law in the logarithm of the distance."""
        lows, highs = self.lows[:, None], self.highs[:, None]
        stretched = 1 + np.abs(y - self.centre) / self.spread
        tail = 1 / (np.pi * self.spread * stretched * (1 + np.log(stretched) ** 2))
        return np.vstack([((lows <= y) & (y <= highs)) / (highs - lows), tail])


def centre_and_spread(ordered: Floats) -> tuple[float, float]:
    """The median of sorted values, and a deviation that ignores a few outliers but not a sizeable minority."""
    cut = int(SPREAD_TAIL * len(ordered) + 0.5)
    width = ordered[-1 - cut] - ordered[cut]
    return float(ordered[len(ordered) // 2]), float(width) / GAUSSIAN_RANGE


def histogram_density(standardised: Floats) -> Floats:
    """A histogram's height at each value. Its bins hold equal counts, and their number is Rice's."""
    n, ordered = len(standardised), np.sort(standardised)
    bins = int(2 * n ** (1 / 3))
    inner = np.unique(ordered[np.arange(1, bins) * n // bins])
    places = np.searchsorted(inner, standardised, side="right")
    widths = np.maximum(np.diff(inner, prepend=ordered[0], append=ordered[-1]), 1 / n)
    return (np.bincount(places, minlength=len(widths)) / (n * widths))[places]


def gaussian_density(standardised: Floats) -> Floats:
    return np.exp(-np.minimum(standardised**2, 100) / 2) / np.sqrt(2 * np.pi)


def grid_step(y: Floats) -> float:
    """The step to which the responses were rounded, or 0. Without it, each level would pass for an exact line."""
    levels, counts = np.unique(y, return_counts=True)
    is_repeated = counts > 1
    if np.count_nonzero(is_repeated) < max(LEAST_GRID_LEVELS, len(levels) / 2):
        return 0.0
    return float(np.median(np.diff(levels[is_repeated])))
