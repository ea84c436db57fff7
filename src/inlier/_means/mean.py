"""`mean`: the mean of a good majority."""

from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from inlier._checks import as_generator, as_optional_scale, as_rows, as_share, check_choice
from inlier._errors import InputValueError, sigma_too_small, warn_of
from inlier._means.grouping.groups import find_groups
from inlier._means.papers.filter import spectral_filter
from inlier._means.results import MeanResult
from inlier._means.screening.screen import screen
from inlier._means.survey import narrowed
from inlier._numerics.columns import safe_unit
from inlier._rows import Rows
from inlier._types import Floats, Seed

# With a good share this near to a half, the rejected rows may be the good ones.
EVEN_SPLIT = 0.52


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
            group is returned, and the others as `alternatives`.
        sigma: A bound on the good rows' standard deviation in every direction. With it, the error is provably
            O(sigma sqrt(bad share)). Without it, it is estimated.
        method: "auto" removes the rows that provably stand apart, and leaves clean data of any shape alone. "filter"
            is the spectral filter by itself.
        rng: The seed or generator for subsampling.

    Raises:
        ValueError: If an argument is out of range, if too few rows are finite, or if `sigma` is too small for the data.
        TypeError: If `X` does not hold real numbers.
    """
    original, min_share, sigma = as_rows(X), as_share(min_share), as_optional_scale(sigma, "sigma")
    check_choice(method, "method", ("auto", "filter"))
    if method == "filter" and min_share < 0.5:
        raise InputValueError(f"min_share is {min_share}, but method='filter' needs a majority. Use list_means.")
    generator = as_generator(rng)
    rows, lift = narrowed(original, min_share, generator)

    doubts, alternatives = [], np.empty((0, rows.d))
    eligible = np.ones(rows.n, bool)
    if min_share < 0.5:
        groups = find_groups(rows, min_share, generator)
        roots = sorted((group for group in groups if group.parent is None), key=lambda group: -group.rows.sum())
        if roots and roots[0].rows.mean() < 1 - min_share:
            eligible, alternatives = roots[0].rows, np.array([root.mean for root in roots[1:]]).reshape(-1, rows.d)
    weights, distances, near, deviation, has_majority = screen(rows, eligible, min_share, generator)
    if sigma is not None or (method == "filter" and deviation > 0):
        start = weights if method == "auto" else np.ones(rows.n)
        weights = _filtered(rows, start, min_share, sigma or deviation, generator)
        deviation = min(deviation, sigma or deviation)

    estimate = rows.mean(weights, near)
    outliers, share = weights < 0.5, float(weights.mean())
    if len(alternatives):
        doubts.append(
            f"{len(alternatives) + 1} groups could each be the good one. This is the largest: see alternatives."
        )
    elif not has_majority:
        doubts.append(
            "The rows fall into separate groups, none of which holds half. This is the mean of all of them. "
            "Use list_means to see each."
        )
    elif method == "auto" and min_share <= 0.5 and abs(share - 0.5) < EVEN_SPLIT - 0.5:
        rejected = screen(rows, outliers, 1 / rows.n, generator)
        if rejected.sigma <= 2 * deviation and rejected.weights.mean() > 1 - EVEN_SPLIT:
            alternatives = rows.mean(rejected.weights, rejected.near)[None]
            doubts.append("The rows split almost evenly in two, and either half may be the good one: see alternatives.")
    if method == "auto" and share < min_share - 0.02:
        doubts.append(f"Only {share:.1%} of the rows look good, which is less than min_share={min_share:g}.")

    points = lift(np.vstack([estimate, alternatives]))
    scores = distances + np.where(outliers, distances[~outliers].max(), 0)
    return MeanResult(points[0], deviation, share, weights, scores, outliers, warn_of(doubts), points[1:])


def _filtered(rows: Rows, weights: Floats, min_share: float, sigma: float, rng: np.random.Generator) -> Floats:
    """`weights` after the spectral filter, scaled so that a typical good row has 1."""
    unit = safe_unit(sigma)
    last = spectral_filter(rows.in_units(np.full(rows.d, unit)), weights, min_share, sigma / unit, rng)
    if last is not None:
        kept = np.sort(last.weights)[::-1][: int(np.ceil(min_share * rows.n))]
        filtered = np.minimum(last.weights / np.median(kept[kept > 0]), 1)
        if filtered.mean() >= 0.7 * min_share:
            return filtered
    raise sigma_too_small(sigma, min_share)
