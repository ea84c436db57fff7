"""Where one-dimensional values stop being one population.

The good values may be skewed or heavy-tailed, so distance from the centre proves nothing. Two things do:

- a *valley*: the density falls and then rises again, or stops falling as fast as a Cauchy tail, the heaviest that
  still (almost) has a mean;
- a *gap*: the space between two neighbouring values is far wider than the spaces just inside it predict.
"""

from collections.abc import Iterator

import numpy as np

from inlier._types import Floats

# In robust deviations: the allowed density is flat up to the knee, and falls as 1/t^2 beyond it.
KNEE = 3.0
# Bins are a third of a deviation wide near the centre and grow by a quarter each in the tail.
EDGES = np.r_[np.arange(12) / 3, 4 * 1.25 ** np.arange(32)]
WINDOW_BINS = np.array([1, 2, 3, 5, 8, 16, 44])
# How many times lower than both of its sides a valley must be. Two Gaussians reach this at about 3.8 deviations
# apart; the natural groups within one class of handwritten digits lie under 3 apart.
VALLEY_DEPTH = 2.0
# The log-likelihood ratio that a valley must reach: about 1 in 100,000 for each pair of windows.
VALLEY_EVIDENCE = 9.0
# How many spaces inside a gap estimate the tail's weight (Hill's estimator), and the chance of a false gap.
HILL_SPACINGS = 40
FALSE_GAP_RATE = 0.002
# A gap that holds back many values is a valley too.
MAX_GAP_VALUES = 200


def upper_cuts(values: Floats, min_count: int = 1) -> Iterator[float]:
    """Points above the bulk, outermost first, past which at least `min_count` of the finite `values` stand apart."""
    ordered = np.sort(values).astype(np.float64)
    while len(ordered) > 3:
        centre, deviation = _bulk(ordered)
        if not deviation > 0:
            return
        with np.errstate(over="ignore"):
            offsets = np.minimum((ordered[np.searchsorted(ordered, centre) :] - centre) / deviation, 1e100)
        cut = centre + deviation * min(_valley(offsets, len(ordered)), _gap(offsets, min_count))
        kept = int(np.searchsorted(ordered, cut, side="right"))
        if kept == len(ordered):
            return
        ordered = ordered[:kept]
        if len(values) - kept >= min_count:
            yield float(cut)


def _bulk(ordered: Floats) -> tuple[float, float]:
    """The centre and deviation of the shortest half, counting ties once so that they cannot shrink it to nothing."""
    distinct = ordered[np.r_[True, ordered[1:] != ordered[:-1]]]
    half = len(distinct) // 2
    widths = distinct[half:] - distinct[: len(distinct) - half]
    start = np.argmin(widths)
    # The shortest half of a Gaussian is 1.35 deviations wide.
    return max(distinct[start] + widths[start] / 2, ordered[(len(ordered) - 1) // 2]), widths[start] / 1.35


def _allowed_mass(offsets: Floats) -> Floats:
    """The integral of min(1, (KNEE / t)^2) up to each offset."""
    return np.where(offsets <= KNEE, offsets, 2 * KNEE - KNEE**2 / np.maximum(offsets, KNEE))


def _offset_with_mass(mass: float) -> float:
    return mass if mass <= KNEE else KNEE**2 / (2 * KNEE - mass)


def _valley(offsets: Floats, total: int) -> float:
    """The middle of the emptiest window that is significantly emptier than both the bulk and a window beyond it."""
    if not len(offsets):
        return np.inf
    edges = np.r_[EDGES[: np.searchsorted(EDGES, offsets[-1], side="right") + 1], np.inf]
    below, mass_below = np.searchsorted(offsets, edges), _allowed_mass(edges)
    starts = np.repeat(np.arange(len(edges) - 1), len(WINDOW_BINS))
    stops = starts + np.tile(WINDOW_BINS, len(edges) - 1)
    starts, stops = starts[stops < len(edges)], stops[stops < len(edges)]
    counts, masses = below[stops] - below[starts], mass_below[stops] - mass_below[starts]
    densities = counts / masses

    bulk_density = total / 2 / 1.35
    low = VALLEY_DEPTH * densities
    inner, outer = np.nonzero((stops[:, None] <= starts) & (low[:, None] < densities) & (low < bulk_density)[:, None])
    both = counts[inner] + counts[outer]
    expected = both * masses[inner] / (masses[inner] + VALLEY_DEPTH * masses[outer])
    evidence = counts[inner] * np.log(np.maximum(counts[inner], 1) / expected)
    evidence += counts[outer] * np.log(counts[outer] / (both - expected))
    valleys = inner[evidence > VALLEY_EVIDENCE]
    if not len(valleys):
        return np.inf
    # Adding a standard error prefers a wide window that is surely empty to a narrow one that is so by luck.
    best = valleys[np.argmin((counts[valleys] + 1 + np.sqrt(counts[valleys])) / masses[valleys])]
    return _offset_with_mass(mass_below[starts[best]] + masses[best] / 2)


def _gap(offsets: Floats, min_count: int) -> float:
    """The middle of the innermost gap that a power-law tail through the values inside it would not leave.

    In such a tail, k log(t_k / t_(k+1)) are independent and exponential with one mean (Renyi), where t_k is the k-th
    largest value. In lighter tails they shrink outwards, which only makes the test safer.
    """
    # One deviation is added so that values near the centre do not give huge ratios.
    falling = offsets[::-1][: MAX_GAP_VALUES + HILL_SPACINGS] + 1
    ranks = np.arange(1, len(falling))
    running = np.cumsum(ranks * np.log(falling[:-1] / falling[1:]))
    inside = np.minimum(HILL_SPACINGS, len(running) - ranks)
    inner_sums = running[ranks - 1 + inside] - running
    spacings = np.diff(running, prepend=0)
    with np.errstate(divide="ignore", invalid="ignore"):
        log_chance = -inside * np.log1p(spacings / inner_sums)
    gaps = np.flatnonzero((log_chance < np.log(FALSE_GAP_RATE / ranks**2)) & (ranks >= min_count) & (inner_sums > 0))
    if not len(gaps):
        return np.inf
    return float(2 / (1 / falling[gaps[-1]] + 1 / falling[gaps[-1] + 1]) - 1)
