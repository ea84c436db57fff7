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
# Halves this unequal, or more, show a valley beside a bulk.
LEAST_HALF = 0.4
# Over the root of their count, how far chance and a search among directions can raise a separation.
CHANCE = 8.0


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


def even_cuts(values: Floats) -> list[float]:
    """The threshold, if any, at a gulf below an upper half of the values that is no larger than the lower.

    Valleys are measured from the densest half, which in an even split is a whole group with its tails.
    """
    n = len(values)
    if n < CHANCE**2:
        return []
    threshold, gulf = best_split(values, int(LEAST_HALF * n))
    return [threshold] if gulf > GULF + CHANCE / np.sqrt(n) and 2 * np.count_nonzero(values > threshold) <= n else []
