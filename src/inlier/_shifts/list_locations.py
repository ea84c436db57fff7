"""`list_locations`: every value that enough rows share."""

import numpy as np
from numpy.typing import ArrayLike

from inlier._checks import as_generator, as_optional_scale, as_share
from inlier._errors import InputValueError, warn_of
from inlier._rows import Rows
from inlier._shifts.column import LIKELIHOOD_BINS
from inlier._shifts.fit import covariance_of
from inlier._shifts.histogram import bin_columns
from inlier._shifts.labels import Sources, labels_of
from inlier._shifts.layout import Layout
from inlier._shifts.mixture import ATOM, Fitted, Likelihood
from inlier._shifts.noise import NoiseLaw, as_noise_law
from inlier._shifts.results import ListLocationsResult
from inlier._shifts.search import atoms_at_peaks, grow, prune, single_atom
from inlier._shifts.values import Model, Values, as_values, look_at
from inlier._sketch import sketch_of_values
from inlier._types import Floats, Indices, Mask, Seed

# The mixture is grown one component at a time, so its cost rises with the cube of 1 / min_share.
LEAST_MIN_SHARE = 0.02
SPARE_COMPONENTS = 4
# A share may fall short of min_share by this many standard errors, but by no more than this part of it.
SHORTFALL_ERRORS, MOST_SHORTFALL = 2.5, 0.25
# In first guesses at the scale. That guess is too large by about the number of values that lie close together.
TRIED_SCALES = (1, 0.5, 0.25)
# Atoms nearer than this many scales are one value that was fitted twice.
SAME_VALUE = 0.3


def list_locations(
    y: ArrayLike | Rows,
    min_share: float = 0.1,
    *,
    noise: str | NoiseLaw = "gaussian",
    scale: float | None = None,
    se: ArrayLike | Rows | None = None,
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
    values = as_values(y, se)
    law, scale, min_share = model = Model(as_noise_law(noise), as_optional_scale(scale, "scale"), as_share(min_share))
    if values.rows.d != 1:
        raise InputValueError(f"y must be one column, but has {values.rows.d}. For several, use list_means.")
    if min_share < LEAST_MIN_SHARE:
        raise InputValueError(f"min_share is {min_share}, below the limit of {LEAST_MIN_SHARE}. Raise it.")
    sample = values.sample(generator := as_generator(rng))
    look = look_at(sample, 0, model)
    layout, doubts = look.layout, list(look.doubts)

    if layout is None:
        locations, shares, labels = _repeated_values(values.rows.to_array("y")[:, 0], min_share)
    else:
        if scale is None:
            layout = layout.refocused(0, _rough_scale(_likelihood(values, layout, model, LIKELIHOOD_BINS), min_share))
        likelihood = _likelihood(values, layout, model, LIKELIHOOD_BINS // 2)
        fit = _best_fit(likelihood, min_share)
        members, centres, shares = _shared_atoms(fit, min_share)
        locations = layout.centres[0] + layout.unit * centres
        scale = scale or float(layout.unit * fit.mixtures.scales[0] / layout.se_unit)
        labels = labels_of(values, Sources(layout, likelihood, fit.mixtures, members))
    if not len(locations):
        doubts.append(f"No value is shared by min_share={min_share:g} of the rows.")
    sketch = sketch_of_values(sample.values[:, 0], sample.se, generator)
    result = ListLocationsResult(
        locations, shares, scale or 0.0, law, labels, tuple(doubts), columns=values.rows.columns, _sketch=sketch
    )
    warn_of(result.doubts)
    return result


def _likelihood(values: Values, layout: Layout, model: Model, bins_per_scale: int) -> Likelihood:
    # Rows that are scaled by their own error are exact only about one centre, and here there are several.
    classed = values if values.se is None else values._replace(se=layout.classed(values.se))
    bins = bin_columns(classed, {0: layout}, bins_per_scale).histograms[0]
    return Likelihood(bins, model.law, model.scale is None, reward=0)


def _penalty(likelihood: Likelihood) -> float:
    """Schwarz's, since a spare atom here would be a wrong entry and not just a nuisance."""
    return max(float(np.log(likelihood.bins.n)) / 2, 2)


def _rough_scale(likelihood: Likelihood, min_share: float) -> float:
    """As a part of the first guess, which is too large and may blur two values into one."""
    starts = (atoms_at_peaks(likelihood, min_share / 2, scale) for scale in TRIED_SCALES)
    fits = (grow(likelihood, start, _penalty(likelihood), most_components=0)[0] for start in starts)
    return min(float(max(fits, key=lambda pair: pair[0])[1].mixtures.scales[0]), 1)


def _best_fit(likelihood: Likelihood, min_share: float) -> Fitted:
    penalty, most_components = _penalty(likelihood), int(1 / min_share) + SPARE_COMPONENTS
    starts = single_atom([0.0], min_share, likelihood.bins.n), atoms_at_peaks(likelihood, min_share / 2)
    found = (grow(likelihood, start, penalty, most_components)[0] for start in starts)
    return prune(likelihood, *max(found, key=lambda pair: pair[0]), penalty)


def _shared_atoms(fit: Fitted, min_share: float) -> tuple[Mask, Floats, Floats]:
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


def _repeated_values(y: Floats, min_share: float) -> tuple[Floats, Floats, Indices]:
    """With no noise at all, a shared value is simply a common one."""
    distinct, kinds, counts = np.unique(y, return_inverse=True, return_counts=True)
    shares = np.where(np.isfinite(distinct), counts / np.count_nonzero(~np.isnan(y)), 0)
    order = np.argsort(-shares, kind="stable")[: np.count_nonzero((shares >= min_share) & (counts > 1))]
    ranks = np.full(len(distinct), -1)
    ranks[order] = np.arange(len(order))
    return distinct[order].astype(np.float64), shares[order], ranks[kinds]
