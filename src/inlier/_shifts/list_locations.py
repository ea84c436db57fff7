"""`list_locations`: every value that enough rows share."""

import numpy as np
from numpy.typing import ArrayLike

from inlier._checks import as_generator, as_optional_scale, as_share
from inlier._errors import InputValueError, warn_of
from inlier._frames import labelled
from inlier._shifts.column import LIKELIHOOD_BINS
from inlier._shifts.fit import covariance_of
from inlier._shifts.histogram import CHUNK, histogram
from inlier._shifts.layout import Layout
from inlier._shifts.mixture import ATOM, Fitted, Likelihood
from inlier._shifts.noise import NoiseLaw, as_noise_law
from inlier._shifts.results import ListLocationsResult
from inlier._shifts.search import atoms_at_peaks, grow, prune, single_atom
from inlier._shifts.values import Model, as_errors, as_values, look_at
from inlier._types import Floats, Indices, Seed

# The mixture is grown one component at a time, so its cost rises with the cube of 1 / min_share.
LEAST_MIN_SHARE = 0.02
SPARE_COMPONENTS = 4
# A share may fall short of min_share by this many standard errors, but by no more than this part of it.
SHORTFALL_ERRORS, MOST_SHORTFALL = 2.5, 0.25
# If the scale is under this part of the first guess, that guess may have blurred two values into one.
NARROWER = 0.8
# Atoms nearer than this many scales are one value that was fitted twice.
SAME_VALUE = 0.3


def list_locations(
    y: ArrayLike,
    min_share: float = 0.1,
    *,
    noise: str | NoiseLaw = "gaussian",
    scale: float | None = None,
    se: ArrayLike | None = None,
    rng: Seed = 0,
) -> ListLocationsResult:
    """List each mu that at least `min_share` of the theta_i equal, from y_i = theta_i + scale * se_i * noise_i.

    Args:
        y: Values of shape (n,), in which NaN means missing. It is never changed.
        min_share: The least share of rows that a listed value has, from 0.02 to 1.
        noise: "gaussian", "laplace", or a `NoiseLaw`.
        scale: The noise law's scale parameter, as in scipy.stats. Without it, it is estimated.
        se: Each row's standard error, by which its noise is multiplied.
        rng: The seed or generator for subsampling.

    Raises:
        ValueError: If an argument is out of range, or if there are fewer than three finite values.
        TypeError: If `y` or `se` does not hold real numbers.
    """
    given = labelled(y, "y")
    values = as_values(given.values)
    law, scale, min_share = model = Model(as_noise_law(noise), as_optional_scale(scale, "scale"), as_share(min_share))
    if values.ndim != 1:
        raise InputValueError(f"y must be one column, but has shape {values.shape}. For several, use list_means.")
    if min_share < LEAST_MIN_SHARE:
        raise InputValueError(f"min_share is {min_share}, below the limit of {LEAST_MIN_SHARE}. Raise it.")
    errors = as_errors(se, values)
    layout, _, doubts = look_at(values, errors, model, as_generator(rng))

    if layout is None:
        locations, shares, labels = _repeated_values(values, min_share)
    else:
        likelihood, fit = _fit(values, errors, layout, law, scale is None, min_share)
        if fit.mixtures.scales[0] < NARROWER:
            layout = layout.refocused(0, fit.mixtures.scales[0])
            likelihood, fit = _fit(values, errors, layout, law, scale is None, min_share)
        members, centres, shares = _shared_atoms(fit, min_share)
        locations = layout.centres[0] + layout.unit * centres
        scale = scale or float(layout.unit * fit.mixtures.scales[0] / layout.se_unit)
        labels = _labels(values, errors, layout, likelihood, fit, members)
    if not len(locations):
        doubts.append(f"No value is shared by min_share={min_share:g} of the rows.")
    result = ListLocationsResult(locations, shares, scale or 0.0, labels, tuple(doubts), columns=given.columns)
    warn_of(result.doubts)
    return result


def _fit(
    y: Floats, se: Floats | None, layout: Layout, law: NoiseLaw, scale_is_free: bool, min_share: float
) -> tuple[Likelihood, Fitted]:
    # Rows that are scaled by their own error are exact only about one centre, and here there are several.
    se = None if se is None else layout.classed(se)
    likelihood = Likelihood(histogram(y, se, layout, LIKELIHOOD_BINS // 2), law, scale_is_free, reward=0)
    # Schwarz's penalty, since a spare atom here would be a wrong entry and not just a nuisance.
    penalty = max(np.log(likelihood.bins.n) / 2, 2)
    starts = single_atom([0.0], min_share, likelihood.bins.n), atoms_at_peaks(likelihood, min_share / 2)
    found = (grow(likelihood, start, penalty, int(1 / min_share) + SPARE_COMPONENTS)[0] for start in starts)
    return likelihood, prune(likelihood, *max(found, key=lambda pair: pair[0]), penalty)


def _shared_atoms(fit: Fitted, min_share: float) -> tuple[Floats, Floats, Floats]:
    """Which components (entries, j) make up each value that is common enough, with its centre and share."""
    shares, centres, scale = fit.mixtures.shares[0], fit.mixtures.centres[0], fit.mixtures.scales[0]
    is_atom = (fit.mixtures.kinds[0] == ATOM) | (fit.mixtures.widths[0] < SAME_VALUE * scale)
    is_twin = (np.abs(centres[:, None] - centres) < SAME_VALUE * scale) & is_atom
    members = np.unique(is_twin[is_atom], axis=0) * shares
    totals = members.sum(axis=1)
    errors = np.sqrt(np.vecdot(members, members @ covariance_of(fit)[2 : 2 + len(shares), 2 : 2 + len(shares)]))
    common = totals >= min_share - np.minimum(SHORTFALL_ERRORS * errors, MOST_SHORTFALL * min_share)
    order = np.flatnonzero(common)[np.argsort(-totals[common])]
    return members[order] > 0, members[order] @ centres / totals[order], np.minimum(totals[order], 1)


def _labels(
    y: Floats, se: Floats | None, layout: Layout, likelihood: Likelihood, fit: Fitted, members: Floats
) -> Indices:
    labels = np.empty(len(y), np.intp)
    for start in range(0, len(y), CHUNK // 8):
        span = slice(start, start + CHUNK // 8)
        with np.errstate(all="ignore"):
            places = (y[span].astype(np.float64) - layout.centres[0]) / layout.unit
            errors = np.ones(len(places)) if se is None else se[span] / layout.se_unit
            (parts,), slopes = likelihood.densities(fit.mixtures, places, 0.01 * errors, errors)
            listed = members @ parts
            densities = np.vstack([parts.sum(axis=0) + slopes[0, 1] - listed.sum(axis=0), listed])
        labels[span] = np.nan_to_num(densities).argmax(axis=0) - 1
    return labels


def _repeated_values(y: Floats, min_share: float) -> tuple[Floats, Floats, Indices]:
    """With no noise at all, a shared value is simply a common one."""
    distinct, kinds, counts = np.unique(y, return_inverse=True, return_counts=True)
    shares = np.where(np.isfinite(distinct), counts / np.count_nonzero(~np.isnan(y)), 0)
    order = np.argsort(-shares, kind="stable")[: np.count_nonzero((shares >= min_share) & (counts > 1))]
    ranks = np.full(len(distinct), -1)
    ranks[order] = np.arange(len(order))
    return distinct[order].astype(np.float64), shares[order], ranks[kinds]
