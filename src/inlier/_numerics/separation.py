"""How far apart two sets of values are, in their own deviations."""

import numpy as np

from inlier._types import Floats

# What cutting one population in two gives: a Gaussian at its mean, and a uniform law anywhere, which is the most
# that any flat or single-peaked law gives.
GAUSSIAN_HALVES = 2.65
UNIFORM_SLICES = 3.46
# This far beyond UNIFORM_SLICES, there is a valley between two large sets.
VALLEY = 3.8
# Sets further apart than this are separate. It leaves room above UNIFORM_SLICES for the noise of small sets.
GULF = 4.5


def separation(first: Floats, second: Floats) -> float:
    """The rise in mean from `first` to `second`, over the average of their deviations."""
    spread = (first.std() + second.std()) / 2
    rise = second.mean() - first.mean()
    if not spread:
        return np.inf if rise > 0 else 0.0
    return float(rise / spread)


def best_split(values: Floats, least: int) -> tuple[float, float]:
    """The two-means threshold that leaves `least` values on each side, and the separation across it."""
    ordered = np.sort(values).astype(np.float64)
    n = len(ordered)
    sizes = np.arange(least, n - least + 1)
    sums = np.cumsum(ordered - ordered.mean())[sizes - 1]
    size = sizes[np.argmax(sums**2 / (sizes * (n - sizes)))]
    return (ordered[size - 1] + ordered[size]) / 2, separation(ordered[:size], ordered[size:])
