"""Robust units for the columns, so that one in millimetres is not drowned by one in kilometres."""

from typing import NamedTuple

import numpy as np

from inlier._types import Floats, Indices, Mask

# Enough rows to know a scale within a tenth, which is all that choosing units needs.
PROBE_ROWS = 512
MIN_WINDOW_ROWS = 8
# A column counts as tied when one value holds this share of it, and as a lattice when this share repeats a value.
TIED_SHARE = 0.1
# With no more rows than this off its tie, a column says nothing of its own scale: they may all be outliers.
RARE_SHARE = 0.01
# Tight bad groups make a narrow window too narrow, and far ones make a wide window too wide. Units differ only if
# both agree, and then follow the narrow one down to this many times below the wide.
TIGHT_GROUP_ERROR = 4
# In typical scales of the other columns.
PLACEHOLDER = 30
# How far off the scale of a tied column can be: near-copies of one image put it out by a factor of 100.
TIED_ERROR = 100
# Scales within these bounds can be raised to the fourth power in float32.
SAFE_SCALES = (1e-4, 1e4)


class Columns(NamedTuple):
    """How to look at each column.

    Attributes:
        units: What to divide it by. These are equal, which keeps the rows' geometry, unless scales differ widely.
        blur: In those units, the spread below which its ties make gaps and clumps that mean nothing.
    """

    units: Floats
    blur: Floats


def weigh_columns(sample: Floats, share: float, max_ratio: float) -> Columns:
    """Units from shuffled finite rows, `share` of them good. They differ only if scales do by over `max_ratio`."""
    values = np.sort(sample[:PROBE_ROWS].T, axis=1).astype(np.float64)
    d, n = values.shape
    with np.errstate(over="ignore"):
        least, most = _narrowest_window(values, share), _narrowest_window(values, 0.5)
        scales = np.clip(least, most / TIGHT_GROUP_ERROR, most)
        tie_size = max(round(TIED_SHARE * n), 3)
        tied = (values[:, tie_size - 1 :] == values[:, : max(n - tie_size + 1, 0)]).any(axis=1)
        untied_rows, is_detached = np.full(d, n), np.zeros(d, bool)
        scales[tied], untied_rows[tied], is_detached[tied] = _spread_beside_tie(values[tied], tie_is_good=share >= 0.5)
    varying = (scales > 0) & np.isfinite(scales)
    if not varying.any():
        return Columns(np.ones(d), np.zeros(d))
    typical = _lower_median(scales[varying])
    # Ties can make a spread look tiny, as in a pixel that is nearly always on. Such a column is never magnified.
    scales[tied] = np.maximum(scales[tied], typical)
    blur = np.where(tied, 0.5, 0.5 * _lattice_step(values) / np.where(varying, scales, np.inf))
    # A far second value that is no flag's 1, and is out of all proportion to the other columns, is a placeholder.
    is_placeholder = is_detached & (scales > max(PLACEHOLDER * typical, 1))
    silent = ~varying | (untied_rows <= max(RARE_SHARE * n, 1)) | is_placeholder
    scales[silent], blur[silent] = typical, _lower_median(blur[varying])
    # The scale of a tied column is too rough to compare closely, and a few rows give scales that differ by chance.
    smooth = ~tied & ~silent
    lower, upper = np.where(smooth, least, scales), np.where(smooth, most, scales)
    ratio = max(
        lower[smooth].max(initial=0) / upper[smooth].min(initial=np.inf), lower.max() / upper.min() / TIED_ERROR
    )
    if ratio > max_ratio * (1 + 100 / n):
        return Columns(scales, blur)
    unit = safe_unit(typical)
    return Columns(np.full(d, unit), blur * scales / unit)


def safe_unit(scale: float) -> float:
    """A power of two, so that dividing by it is exact, which brings `scale` into a safe range."""
    if SAFE_SCALES[0] < scale < SAFE_SCALES[1]:
        return 1.0
    return float(2 ** np.clip(np.round(np.log2(scale)), -1022, 1023))


def _narrowest_window(values: Floats, share: float) -> Floats:
    """The narrowest interval that holds `share` of each sorted column, scaled to be about a Gaussian's deviation."""
    n = values.shape[1]
    lag = min(max(int(share * n), MIN_WINDOW_ROWS), n // 2)
    # A Gaussian's density at its centre is 0.4.
    return (values[:, lag:] - values[:, : n - lag]).min(axis=1) * 0.4 * n / max(lag, 1)


def _lattice_step(values: Floats) -> Floats:
    """The smallest step in each sorted column whose values often repeat, and 0 in the others."""
    with np.errstate(over="ignore"):
        steps = np.diff(values, axis=1)
    repeats = steps == 0
    smallest = np.where(repeats, np.inf, steps).min(axis=1, initial=np.inf)
    return np.where((repeats.sum(axis=1) > TIED_SHARE * values.shape[1]) & np.isfinite(smallest), smallest, 0)


def _spread_beside_tie(values: Floats, tie_is_good: bool) -> tuple[Floats, Indices, Mask]:
    """The deviation of each sorted column's rows outside its largest tie, their count, and whether none is near."""
    d, n = values.shape
    columns = np.arange(d)
    starts = np.where(np.diff(values, axis=1, prepend=np.nan) != 0, np.arange(n), 0)
    run_lengths = np.arange(n) - np.maximum.accumulate(starts, axis=1)
    ends, sizes = run_lengths.argmax(axis=1), run_lengths.max(axis=1, initial=0) + 1
    tie = values[columns, ends]
    # Where most rows may be bad, the tie may be far from the good ones, so the median is taken without it.
    middle = np.full(d, n // 2) if tie_is_good else (n - sizes) // 2
    if not tie_is_good:
        middle = np.minimum(middle + sizes * (middle > ends - sizes), n - 1)
    distances = np.abs(values - values[columns, middle, None])
    apart = np.where(distances > 0, distances, np.inf)
    beside = np.sort(np.where(values != tie[:, None], apart, np.inf), axis=1)
    apart.sort(axis=1)
    spread = beside[columns, np.maximum(np.isfinite(beside).sum(axis=1) - 1, 0) // 2]
    low = apart[columns, np.isfinite(apart).sum(axis=1) // 10]
    # Junk may be most of what lies off the tie, so the nearer values, and any step that recurs, set a limit.
    step = np.where(apart[:, 0] == apart[:, min(2, n - 1)], apart[:, 0], np.inf)
    spread = np.minimum(np.where(np.isfinite(spread), np.minimum(spread, 4 * low), low), TIED_ERROR * step)
    return spread, n - sizes, low > spread / 2


def _lower_median(values: Floats) -> float:
    return float(np.sort(values)[(len(values) - 1) // 2])
