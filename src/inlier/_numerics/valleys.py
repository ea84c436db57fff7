"""Where one-dimensional values stop being one population.

The good values may be skewed or heavy-tailed, so distance from the centre proves little. Two things do:

- a *valley*: the density falls and then rises again, or stops falling as fast as t^-1.5. No law with a mean has a tail
  that heavy, and a lognormal law with sigma up to 2 is nowhere much heavier;
- a *gap*: the space between two neighbouring values is far wider than the spaces just inside it predict.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator

import numpy as np

from inlier._types import Floats

# In robust deviations: the allowed density is flat up to the knee, and falls as t^-1.5 beyond it.
KNEE = 3.0
# Bins start where the shortest half ends. They are a third of a deviation wide, and then grow by a quarter each.
EDGES = np.r_[np.arange(2, 12) / 3, 4 * 1.25 ** np.arange(32)]
WINDOW_BINS = np.array([1, 2, 3, 5, 8, 16, 32])
# How many times the density must rise again after a valley, or rise above the allowed tail.
RISE, RISE_OVER_TAIL = 1.3, 2.0
# The log-likelihood ratio that a valley must reach: about 1 in 10,000 for each pair of windows.
VALLEY_EVIDENCE = 7.0
# How many spaces inside a gap estimate the tail's weight (Hill's estimator), and the chance of a false gap.
HILL_SPACINGS = 40
FALSE_GAP_RATE = 0.002
# In deviations. A narrower space is only a step down in density, as where a bounded side of the bulk ends.
MIN_GAP = 1.0
# A gap that holds back more values than this is a valley too.
MAX_GAP_VALUES = 200
# So many evenly spaced quantiles place the bulk as well as all the values would.
BULK_VALUES = 2**16
# A row is overwhelming if it alone moves the mean by this many of the other rows' standard errors.
OVERWHELMING_ERRORS = 2.0


def upper_cuts(
    values: Floats, min_count: int = 1, dimension: float = np.inf, beyond: float = -np.inf
) -> Iterator[float]:
    """Points above the bulk, in falling order, past which at least `min_count` of the finite `values` stand apart.

    Only values above `beyond` are looked at as outliers. If the values are distances in `dimension` dimensions, the
    bulk counts as no narrower than a Gaussian's would be: folding a skewed law about its mean makes a spike that is.
    """
    # Searching by bisection spares NumPy from converting every float32 value for each comparison with a float64.
    ordered = np.sort(values)
    while len(ordered) > 3:
        centre, deviation = _bulk(ordered[:: len(ordered) // BULK_VALUES + 1].astype(np.float64))
        deviation = max(deviation, centre / np.sqrt(2 * dimension), 0)
        if not deviation > 0:
            return
        first = max(
            bisect_left(ordered, centre), bisect_left(ordered, np.float64(beyond)) - MAX_GAP_VALUES - HILL_SPACINGS
        )
        with np.errstate(over="ignore"):
            offsets = np.minimum((ordered[first:] - centre) / deviation, 1e100)
        least = (beyond - centre) / deviation
        cut = centre + deviation * min(_valley(offsets, len(ordered), least), _gap(offsets, least))
        kept = bisect_right(ordered, cut)
        if kept == len(ordered):
            return
        ordered = ordered[:kept]
        if len(values) - kept >= min_count:
            yield float(cut)


def overwhelming_cuts(radii: Floats) -> list[float]:
    """The point, if any, past which each of a few rows outweighs all the nearer ones together.

    A few hundred rows cannot show that a tail is light, so a gap among them must be enormous to prove anything.
    """
    n = len(radii)
    if n < 4 or not 0 < (unit := float(np.median(radii))) < np.inf:
        return []
    with np.errstate(over="ignore"):
        ordered = np.minimum(np.sort(np.abs(radii)).astype(np.float64) / unit, 1e100)
    counts = np.arange(1, min((n - 1) // 2, MAX_GAP_VALUES) + 1)
    ratios = np.square(ordered[n - counts]) / np.cumsum(np.square(ordered))[n - counts - 1]
    # For one Gaussian column: the ways to choose the rows, times the chance that they lie so far out.
    log_chances = np.cumsum(np.log((n + 1 - counts) / counts)) - (n - counts - 1) / 2 * np.log1p(counts * ratios)
    found = counts[(ratios > np.maximum(OVERWHELMING_ERRORS**2 / counts, 1)) & (log_chances < np.log(FALSE_GAP_RATE))]
    return [unit * _between(ordered[n - found[-1] - 1], ordered[n - found[-1]])] if len(found) else []


def _bulk(ordered: Floats) -> tuple[float, float]:
    """The centre and deviation of the shortest half, counting ties once so that they cannot shrink it to nothing."""
    distinct = ordered[np.append(True, ordered[1:] != ordered[:-1])]
    half = min(max((len(distinct) - 1) // 2, 1), len(distinct) - 1)
    widths = distinct[half:] - distinct[: len(distinct) - half]
    start = np.argmin(widths)
    # The shortest half of a Gaussian is 1.35 deviations wide.
    return max(distinct[start] + widths[start] / 2, ordered[(len(ordered) - 1) // 2]), widths[start] / 1.35


def _allowed_mass(offsets: Floats) -> Floats:
    """The integral of min(1, (KNEE / t)^1.5) up to each offset."""
    return np.where(offsets <= KNEE, offsets, KNEE * (3 - 2 * np.sqrt(KNEE / np.maximum(offsets, KNEE))))


def _valley(offsets: Floats, total: int, least: float) -> float:
    """A point in the emptiest window that is emptier than the bulk, and significantly so than a window beyond it."""
    edges = np.append(EDGES[: np.searchsorted(EDGES, offsets[-1], side="right") + 1], np.inf)
    edges = edges[edges >= min(least, EDGES[-1])]
    starts, sizes = np.nonzero(np.add.outer(np.arange(len(edges)), WINDOW_BINS) < len(edges))
    stops = starts + WINDOW_BINS[sizes]
    counts, widths, masses = (
        below[stops] - below[starts] for below in (np.searchsorted(offsets, edges), edges, _allowed_mass(edges))
    )
    # The most values that a window beyond may hold, for each unit of its width or of its mass.
    by_width, by_mass = RISE / widths, RISE_OVER_TAIL / masses
    is_low = (counts * by_width < total / 2 / 1.35) & np.isfinite(widths)
    with np.errstate(invalid="ignore"):
        odds = np.minimum(np.outer(by_width, widths), np.outer(by_mass, masses))
        inner, outer = np.nonzero((stops[:, None] <= starts) & is_low[:, None] & (counts > odds * counts[:, None]))
    both = counts[inner] + counts[outer]
    expected = both / (1 + odds[inner, outer])
    evidence = counts[inner] * np.log(np.maximum(counts[inner], 1) / expected)
    evidence += counts[outer] * np.log(counts[outer] / (both - expected))
    valleys = inner[evidence > VALLEY_EVIDENCE]
    if not len(valleys):
        return np.inf
    # Adding a standard error prefers a wide window that is surely empty to a narrow one that is so by luck.
    best = valleys[np.argmin((counts[valleys] + 1 + np.sqrt(counts[valleys])) / masses[valleys])]
    return _between(edges[starts[best]], edges[stops[best]])


def _gap(offsets: Floats, least: float) -> float:
    """A point in the innermost gap that a power-law tail through the values inside it would not leave.

    In such a tail, k log(t_k / t_(k+1)) are independent and exponential with one mean (Renyi), where t_k is the k-th
    largest value. In lighter tails they shrink outwards, which only makes the test safer.
    """
    falling = offsets[::-1][: MAX_GAP_VALUES + HILL_SPACINGS]
    ranks = np.arange(1, len(falling))
    # One deviation is added so that values near the centre do not give huge ratios.
    spacings = ranks * np.log((falling[:-1] + 1) / (falling[1:] + 1))
    running = np.cumsum(spacings)
    inside = np.minimum(HILL_SPACINGS, len(ranks) - ranks)
    inner_sums = running[ranks - 1 + inside] - running
    with np.errstate(divide="ignore", invalid="ignore"):
        is_gap = inside * np.log1p(spacings / inner_sums) > np.log(ranks**2 / FALSE_GAP_RATE)
    gaps = np.flatnonzero(is_gap & (inner_sums > 0) & (falling[1:] >= least) & (np.diff(falling) < -MIN_GAP))
    return _between(falling[gaps[-1] + 1], falling[gaps[-1]]) if len(gaps) else np.inf


def _between(low: float, high: float) -> float:
    """Half way if the two are alike, and otherwise nearer to `low`, since a far group may have strays."""
    return float(2 / (1 / (low + 1) + 1 / (high + 1)) - 1)
