"""A confidence interval that assumes nothing about the shifts.

It holds every location at which `min_share` of the rows, with the rest shifted in the most favourable way, explain the
counts nearly as well as at the best one. That most favourable law of shifts is found on a grid, by non-negative least
squares reweighted to the Poisson likelihood.
"""

from collections.abc import Callable
from functools import cache

import numpy as np

from inlier._shifts.fit import Null
from inlier._types import Floats

# Twice the log-likelihood that may be lost. The problem is not regular, so these are the 95% points of the worst case
# found by simulation, which is a 51:49 split half a scale apart. Chi-squared's 3.84 misses that 10% of the time.
CUTOFF_KNOWN_SCALE, CUTOFF_UNKNOWN_SCALE = 5.3, 10.0
REWEIGHTINGS = 3
SCAN_POINTS, BISECTIONS = 10, 6
MOST_GRID_POINTS = 160
# In deviance for each bin, over the estimate's own. Reweighting does not bring so bad a fit down to the cutoff.
HOPELESS = 4.0

Loss = Callable[[float, float], float]
"""The least deviance at a location, under any law of shifts and any scale that is allowed.

The search may stop at the first that is below the second argument.
"""


def honest_interval(null: Null, min_share: float) -> tuple[float, float]:
    """In the histogram's standard units."""
    bins, _, scale_is_free, _ = null.likelihood
    loss = _profile(null, min(min_share, null.share))
    # Any value that so many rows share lies between these quantiles, give or take the noise.
    order = np.argsort(bins.places)
    below = np.cumsum(bins.counts[order]) / bins.counts.sum()
    low, high = np.interp([min_share / 4, 1 - min_share / 4], below, bins.places[order])
    tried = np.unique([null.location, *null.rivals, *np.linspace(low, high, SCAN_POINTS)])
    losses = np.array([loss(location, -np.inf) for location in tried])
    limit = losses.min() + (CUTOFF_UNKNOWN_SCALE if scale_is_free else CUTOFF_KNOWN_SCALE)
    accepted = tried[(losses <= limit) | (tried == null.location)]
    step = min(2 * null.stderr, null.scale)
    return _edge(loss, limit, accepted[0], -step), _edge(loss, limit, accepted[-1], step)


def _edge(loss: Loss, limit: float, inside: float, step: float) -> float:
    """Where `loss` passes `limit`, going from `inside` by doubling steps."""
    for _ in range(20):
        if loss(inside + step, limit) > limit:
            break
        inside, step = inside + step, 2 * step
    else:
        return float(np.copysign(np.inf, step))
    for _ in range(BISECTIONS):
        step /= 2
        inside += step * (loss(inside + step, limit) <= limit)
    return float(inside + step)


def _profile(null: Null, share: float) -> Loss:
    from scipy.optimize import minimize_scalar, nnls

    bins, law, scale_is_free, _ = null.likelihood
    # One more count holds the rows outside the bins, and one more column the shifts that put them there.
    counts = np.append(bins.counts, max(bins.n - bins.counts.sum(), 0))
    smooth = null.density(bins.places, bins.se) * 2 * bins.half_widths * bins.exposure
    start = np.append(smooth, counts[-1]) + 0.5
    # A shift between grid points is mimicked by its neighbours, with an error that more rows can see.
    spacing = null.scale * np.clip(2.5 * bins.n**-0.25, 0.08, 0.3)
    grid = np.unique(np.round(bins.places[bins.counts > 0] / spacing)) * spacing
    grid = np.append(grid[:: -(-len(grid) // MOST_GRID_POINTS)], null.mixture.centres[0])
    last_scale, at_estimate = null.scale, np.inf

    def atoms(locations: Floats, scale: float) -> Floats:
        distances, spread = np.abs(bins.places - locations[:, None]), scale * bins.se
        chances = law.cdf((bins.half_widths - distances) / spread) - law.cdf((-bins.half_widths - distances) / spread)
        inside = chances * bins.exposure
        return np.c_[inside, np.maximum(bins.n - inside.sum(axis=1), 0)]

    @cache
    def moved(scale: float) -> Floats:
        return np.vstack([atoms(grid, scale), np.eye(1, len(counts), len(counts) - 1) * bins.n]).T

    def deviance(location: float, scale: float) -> float:
        (atom,) = atoms(np.array([location]), scale)
        fixed = share * atom
        design, expected = np.c_[moved(scale), atom], start
        for _ in range(REWEIGHTINGS):
            root = np.sqrt(np.maximum(expected, 0.5))
            # The last row makes the shares add up to 1.
            stiff = 30 * np.sqrt(bins.n)
            system = np.vstack([design / root[:, None], np.full(design.shape[1], stiff)])
            target = np.append((counts - fixed) / root, stiff * (1 - share))
            expected = fixed + design @ nnls(system, target, maxiter=50 * design.shape[1])[0] + 0.1 / len(counts)
            misfit = 2 * float(expected.sum() - counts.sum() + counts @ np.log(np.maximum(counts, 1) / expected))
            if misfit > at_estimate + HOPELESS * len(counts):
                break
        return misfit

    def loss(location: float, enough: float) -> float:
        nonlocal last_scale
        if not scale_is_free:
            return deviance(location, null.scale)
        if enough > 0 and (as_before := deviance(location, last_scale)) <= enough:
            return as_before
        search = minimize_scalar(
            lambda log_ratio: deviance(location, null.scale * np.exp(log_ratio)),
            bounds=(np.log(share) - 0.2, 0.2 + 2 / np.sqrt(bins.n)),
            method="bounded",
            options={"xatol": 0.5 / np.sqrt(bins.n)},
        )
        last_scale = null.scale * np.exp(search.x) if search.fun <= enough else last_scale
        return min(float(search.fun), deviance(location, null.scale))

    at_estimate = deviance(null.location, null.scale)
    return loss
