"""`mean`: the mean of a good majority."""

from dataclasses import replace
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from inlier._checks import as_generator, as_optional_scale, as_rows, as_share, check_choice
from inlier._errors import InputValueError, sigma_too_small, warn_of
from inlier._means.admission import admit
from inlier._means.grouping.groups import find_groups, rival_groups
from inlier._means.papers.filter import spectral_filter
from inlier._means.results import MeanResult
from inlier._means.scoring.judge import appoint_judge
from inlier._means.screening.codes import BASIS_ROWS, coding_basis
from inlier._means.screening.gauge import Cuts, Gauge
from inlier._means.screening.screen import Screened, screen
from inlier._numerics.columns import safe_unit
from inlier._rows import Rows, threads_suited_to
from inlier._sketch import sketch_of_rows
from inlier._types import Floats, Seed

# Shares that differ by no more than this cannot be told apart.
SHARE_TOLERANCE = 0.02
# If the filter takes this part of the rows that passed every screen, either they hide much junk or sigma is wrong.
HEAVY_FILTERING = 0.2


def mean(
    X: ArrayLike | Rows,
    *,
    min_share: float = 0.5,
    sigma: float | None = None,
    method: Literal["auto", "filter"] = "auto",
    rng: Seed = 0,
) -> MeanResult:
    """Estimate mu from rows of which most have mean mu and covariance at most sigma^2 I, and the rest are arbitrary.

    Args:
        X: The rows, of shape (n, d). It is never changed. Rows holding NaN or inf count as bad.
        min_share: The least share of rows that is good. Below a half the answer may not be unique: the largest
            group's mean is returned, and the others' as `alternatives`.
        sigma: A bound on the good rows' standard deviation in every direction. With it, the spectral filter certifies
            an error of O(sigma sqrt(1 - min_share)). Without it, it is estimated.
        method: "auto" removes the rows that can be shown to stand apart, and leaves clean data of any shape alone.
            "filter" is the spectral filter by itself.
        rng: The seed or generator for subsampling.

    Raises:
        ValueError: If an argument is out of range, if too few rows are finite, or if `sigma` is too small for the data.
        TypeError: If `X` does not hold real numbers.
    """
    given, min_share, sigma = as_rows(X), as_share(min_share), as_optional_scale(sigma, "sigma")
    check_choice(method, "method", ("auto", "filter"))
    if method == "filter" and min_share < 0.5:
        raise InputValueError(f"min_share is {min_share}, but method='filter' needs a majority. Use list_means.")
    with threads_suited_to(given.n * given.d):
        result = _mean(given, min_share, sigma, method, as_generator(rng))
    warn_of(result.doubts)
    return result


def _mean(given: Rows, min_share: float, sigma: float | None, method: str, rng: np.random.Generator) -> MeanResult:
    rows, span, doubts = admit(given, min_share, rng)
    rivals: list[Floats] = []
    if method == "auto":
        found, rivals = _automatic(rows, min_share, rng)
        if sigma is not None:
            screened, found = found, _certified(rows, found, min_share, sigma, rng)
            if found.weights.sum() < (1 - HEAVY_FILTERING) * screened.weights.sum():
                doubts.append(f"sigma={sigma:g} may be too small: the rows that look good have {screened.sigma:.3g}.")
    elif sigma is None:
        found = screen(rows, np.ones(rows.n, bool), rng)
        found = _filtered(rows, min_share, found.sigma, rng) if found.sigma else found
    else:
        found = _filtered(rows, min_share, sigma, rng)

    outliers, share = found.weights < 0.5, float(found.weights.mean())
    if rivals:
        doubts.append(f"{len(rivals) + 1} groups could each be the good one. See alternatives for the others.")
    if not found.has_majority:
        doubts.append("The rows fall into separate groups, none of which holds half. Use list_means to see each.")
    if method == "auto" and share < min_share - SHARE_TOLERANCE:
        doubts.append(f"Only {share:.1%} of the rows look good, which is less than min_share={min_share:g}.")
    centres = np.vstack([rows.mean(found.weights, found.near), *rivals])
    judge, points = appoint_judge(rows, found, rng), centres
    if span:
        judge, points = judge.lifted(span, centres)
    sketch = sketch_of_rows(rows, -outliers.astype(np.int8), centres, rng)
    public = points[0], found.sigma, share, found.weights, outliers, tuple(doubts), points[1:]
    return MeanResult(*public, judge, found.readings, found.blur, columns=given.columns, _sketch=sketch)


def _automatic(rows: Rows, min_share: float, rng: np.random.Generator) -> tuple[Screened, list[Floats]]:
    """The screened rows, and the means of any other groups that could as well be the good one."""
    eligible, rivals = np.ones(rows.n, bool), []
    if min_share < 0.5:
        largest, *others = rival_groups(find_groups(rows.reserving(2), min_share, rng))
        if largest.rows.mean() < 1 - min_share:
            eligible, rivals = largest.rows, [group.mean for group in others]
    found = screen(rows.reserving(1), eligible, rng)
    share = found.weights.mean()
    if min_share == 0.5 and abs(share - 0.5) <= SHARE_TOLERANCE:
        rest = (found.weights < 0.5) & found.readings.intact
        if rest.mean() >= 0.5 - SHARE_TOLERANCE:
            other = screen(rows.reserving(2), rest, rng)
            if other.weights.mean() >= 0.5 - SHARE_TOLERANCE:
                rivals = [rows.mean(other.weights, other.near)]
    return found, rivals


def _certified(rows: Rows, found: Screened, min_share: float, sigma: float, rng: np.random.Generator) -> Screened:
    """The filter's bound holds from any start that has lost no more than the bad share."""
    is_sound = found.weights.mean() >= min_share - SHARE_TOLERANCE
    start = found.weights if is_sound else np.ones(rows.n)
    weights, near, deviation = _filter(rows, start, min_share, sigma, rng)
    found = found._replace(weights=weights, near=near, sigma=deviation)
    return found if is_sound else _without_cuts(found)


def _without_cuts(found: Screened) -> Screened:
    gauge = found.cuts[0].gauge
    cuts = Cuts.lenient(replace(gauge, clump_radii=np.zeros(len(gauge.clumps))))
    return found._replace(cuts=(cuts,), uncut=found.readings.intact)


def _filtered(rows: Rows, min_share: float, sigma: float, rng: np.random.Generator) -> Screened:
    """The filter's verdict alone, with the rows measured against those that it keeps."""
    weights, near, deviation = _filter(rows, np.ones(rows.n), min_share, sigma, rng)
    unit = safe_unit(sigma)
    good = rows.take(rows.draw(BASIS_ROWS, rng, np.flatnonzero(weights >= weights.max() / 2)))
    gauge = Gauge.round(np.full(rows.d, unit), near / unit, sigma / unit)
    gauge = replace(gauge, basis=coding_basis(rows, (good - near) / unit))
    readings = gauge.read(rows)
    return Screened(weights, near, deviation, readings, (Cuts.lenient(gauge),), readings.intact)


def _filter(
    rows: Rows, start: Floats, min_share: float, sigma: float, rng: np.random.Generator
) -> tuple[Floats, Floats, float]:
    unit = safe_unit(sigma)
    scaled = rows.in_units(np.full(rows.d, unit))
    if (filtered := spectral_filter(scaled, start, min_share, sigma / unit, rng)) is None:
        raise sigma_too_small(sigma, min_share)
    weights, centre, deviation = filtered
    return weights, centre * unit, deviation * unit
