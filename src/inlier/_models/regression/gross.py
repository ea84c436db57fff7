"""The first stage: sets aside placeholders and bad leverage, and fits the rows that are not gross outliers."""

from dataclasses import replace

import numpy as np

from inlier._checks import NOTABLE_SHARE
from inlier._models.design import Design
from inlier._models.normal_equations import block_rows, weighted_grams
from inlier._models.regression.plane import Plane, restraint, ridged
from inlier._models.regression.trimming import KEPT_DEVIATIONS, trimmed_start
from inlier._rows import for_spans, sum_over_spans
from inlier._shifts.layout import ties_among
from inlier._types import Floats, Mask

# Enough rows to show a placeholder that 1% of them hold.
TIE_ROWS = 4000
# In deviations of a prediction's error.
FITS_WITHIN = 3.5
# If more than this share of the rows at some distance in X miss the plane, and as many just miss it as fit it, then
# those that fit do so by luck.
JUNK_SHARE = 0.75
# In typical lengths. The other rows can say nothing of one this far out, so it gets no say over them.
FARTHEST_CHECKED = 1e4
# A refit that changes the verdict on no more than this share of the rows is the last.
REFITS, SETTLED_SHARE = 3, 0.01


def gross_fit(
    design: Design, least_rows: float, deviation: float | None, rng: np.random.Generator
) -> tuple[Design, Plane, Floats]:
    """The design less the rows set aside; a plane whose scale is a deviation; and the plane that half hug most."""
    theta, limit, tightest = trimmed_start(design, least_rows, deviation, rng)
    if (rest := _without_placeholders(design, theta, least_rows, rng)) is not design:
        design, (theta, limit, tightest) = rest, trimmed_start(rest, least_rows, deviation, rng)
    restraints = restraint(design.Z)
    plane = _refit_within(design, theta, limit, restraints)
    if restraints.min() < 1:
        is_bad = _bad_leverage(design, plane, restraints)
        if np.count_nonzero(~is_bad) >= max(least_rows, len(theta) + 1):
            design = design.without(is_bad)
        plane = _refit_within(design, plane.theta, limit, np.broadcast_to(1.0, len(design.y)), plane.covariance)
    return design, plane, tightest


def _without_placeholders(design: Design, theta: Floats, least_rows: float, rng: np.random.Generator) -> Design:
    """A response that is repeated far more than chance allows, such as 0 for "unknown", is no measurement."""
    y = design.y
    spikes, _ = ties_among(np.sort(y if len(y) <= TIE_ROWS else rng.choice(y, TIE_ROWS, replace=False)))
    if not len(spikes) or np.count_nonzero(np.abs(y - theta @ design.Z) <= 10 * design.rounding) >= least_rows:
        return design
    is_tied = np.isin(y, spikes)
    if np.count_nonzero(~is_tied) < least_rows + len(theta):
        return design
    if is_tied.mean() > NOTABLE_SHARE:
        values = " or ".join(f"{spike * design.y_unit + design.y_centre:.10g}" for spike in spikes[:3])
        doubt = f"About {is_tied.mean():.0%} of the responses are exactly {values}. They were counted as bad."
        design = replace(design, doubts=(*design.doubts, doubt))
    return design.without(is_tied)


def _bad_leverage(design: Design, plane: Plane, restraints: Floats) -> Mask:
    """Rows far out in X can each bend the plane alone, so they are judged by a `plane` that restrained them."""
    far = np.flatnonzero(restraints < 1)
    Z = np.take(design.Z, far, axis=1)
    uncertainty = _prediction_variances(Z, plane.covariance)
    noise = plane.scale**2 + np.square(design.rounding / restraints[far])
    errors = np.abs(design.y[far] - plane.theta @ Z) / np.sqrt(noise + uncertainty) / FITS_WITHIN
    # Each shell is twice as far out as the one before.
    shells = (-np.log2(restraints[far]) / 2).astype(np.intp)
    fits, near_misses = np.bincount(shells, errors <= 1), np.bincount(shells, (errors > 1) & (errors < 3))
    is_junk = (fits < (1 - JUNK_SHARE) * np.bincount(shells)) & (fits <= near_misses)
    is_unchecked = (uncertainty > noise) & ((errors > 1) | (restraints[far] < FARTHEST_CHECKED**-2))
    is_bad = np.zeros(len(restraints), bool)
    is_bad[far] = is_junk[shells] | is_unchecked
    return is_bad


def _refit_within(
    design: Design, theta: Floats, limit: float, restraints: Floats, covariance: Floats | None = None
) -> Plane:
    """Least squares on the rows within `limit` of the plane.

    Given the `covariance` of `theta`, far rows are at first allowed the error of their prediction as well.
    """
    (p, m), step = design.Z.shape, block_rows(len(theta))

    def within(theta: Floats, covariance: Floats | None = None) -> Mask:
        def judge(span: slice) -> None:
            Z = design.Z[:, span]
            sizes = np.abs(design.y[span] - theta @ Z)
            is_near[span] = sizes <= limit
            if covariance is not None:
                far = np.flatnonzero(sizes > limit)
                errors = KEPT_DEVIATIONS * np.sqrt(_prediction_variances(Z.take(far, axis=1), covariance))
                is_near[span][far] = (errors > limit) & (sizes[far] <= np.hypot(limit, errors))

        is_near = np.empty(m, bool)
        for_spans(judge, m, step)
        return is_near

    def normal_equations(span: slice) -> list[Floats]:
        Z, weights = design.Z[:, span], kept[span] * restraints[span]
        return [weighted_grams(Z, weights[None])[0], Z @ (weights * (design.y[span] - theta @ Z))]

    def misfit(span: slice) -> list[Floats]:
        residuals = design.y[span] - theta @ design.Z[:, span]
        weighted = kept[span] * restraints[span] * residuals
        return [design.Z[:, span] @ weighted, weighted @ residuals]

    following = within(theta, covariance)
    for _ in range(REFITS):
        kept = following
        matrix, pull = sum_over_spans(normal_equations, m, step)
        inverse = np.linalg.inv(ridged(matrix))
        theta = theta + inverse @ pull
        following = within(theta)
        if np.count_nonzero(following != kept) <= SETTLED_SHARE * m or np.count_nonzero(following) <= p:
            break
    # One more step removes the ridge's bias, which an exact fit would show.
    pull, squares = sum_over_spans(misfit, m, step)
    correction, freedom = inverse @ pull, max(1 - p / np.count_nonzero(kept), 1e-3)
    variance = max(squares - correction @ pull, 0) / (matrix[0, 0] * freedom)
    return Plane(theta + correction, float(np.sqrt(variance)), kept, variance * inverse, np.empty((0, p)))


def _prediction_variances(Z: Floats, covariance: Floats) -> Floats:
    return np.einsum("ij,ij->j", covariance @ Z, Z).clip(0)
