"""Which rows are gross outliers: the split that clean Gaussian rows would be least likely to show by chance.

The evidence for a split is that every rejected row lies far from the least-squares fit to the others, in the errors of
that fit's predictions. The chance of this is multiplied by the number of splits of that size.
"""

from typing import NamedTuple

import numpy as np

from inlier._models.regression.plane import grams
from inlier._types import Floats, Indices, Mask

# The log of the chance below which rows are rejected. Measured: clean samples of 10 to 50 rows pass it 1 time in 20.
SIGNIFICANT = -3.5
# Rejected rows share the fit's error, so they are not independent. Measured: each counts for this much less.
DEPENDENCE = 0.4
# In prediction errors: each split leads to another, which keeps the rows within this of its fit.
GROWTH_LIMIT, GROWTH_STEPS = 3.2, 3


class Splits(NamedTuple):
    """For each of b sets of `kept` rows (b, m): their fit, its deviation, and every row's error (b, m) in its own."""

    kept: Mask
    thetas: Floats
    deviations: Floats
    errors: Floats


def best_split(Z: Floats, y: Floats, seeds: Mask, least: int, deviation: float | None, rounding: float) -> Splits:
    """One of the splits that grow from `seeds` and keep `least` rows. The noise has this `deviation`, if known."""
    stages = [_fitted(Z, y, np.vstack([np.ones(len(y), bool), seeds]), deviation, rounding)]
    for _ in range(GROWTH_STEPS - 1):
        grown = stages[-1].errors < GROWTH_LIMIT
        is_new = (grown != stages[-1].kept).any(axis=1) & (grown.sum(axis=1) >= least)
        if is_new.any():
            stages.append(_fitted(Z, y, grown[is_new], deviation, rounding))
    splits = Splits(*map(np.concatenate, zip(*stages, strict=True)))
    sizes, best = splits.kept.sum(axis=1), 0
    # The rows that one split keeps may hide nearer outliers, which are then judged among those rows alone.
    while len(inner := np.flatnonzero((splits.kept <= splits.kept[best]).all(axis=1) & (sizes < sizes[best]))):
        nearest = np.where(splits.kept[best] & ~splits.kept[inner], splits.errors[inner], np.inf).min(axis=1)
        freedom = sizes[inner] - len(Z) if deviation is None else None
        chances = _log_chances(nearest, sizes[best] - sizes[inner], int(sizes[best]), freedom)
        if chances.min() > SIGNIFICANT:
            break
        best = inner[chances.argmin()]
    return Splits(*(part[best] for part in splits))


def _fitted(Z: Floats, y: Floats, kept: Mask, deviation: float | None, rounding: float) -> Splits:
    inverses: Floats = np.linalg.inv(grams(Z, kept))
    thetas, residuals = np.zeros((len(kept), len(Z))), y
    # The second step removes the ridge's bias, which an exact fit would show.
    for _ in range(2):
        thetas = thetas + np.vecdot(inverses, ((kept * residuals) @ Z.T)[:, None])
        residuals = y - thetas @ Z
    variances = np.vecdot(kept * residuals, residuals) / (kept.sum(axis=1) - len(Z))
    deviations = np.maximum(np.sqrt(variances) if deviation is None else np.full(len(kept), deviation), rounding)
    leverages = np.einsum("bij,ij->bj", (inverses.reshape(-1, len(Z)) @ Z).reshape(len(kept), *Z.shape), Z)
    return Splits(
        kept, thetas, deviations, np.abs(residuals) / np.sqrt(1 + ~kept * leverages.clip(0)) / deviations[:, None]
    )


def _log_chances(nearest: Floats, rejected: Indices, rows: int, freedom: Indices | None) -> Floats:
    """That some `rejected` of the `rows` all lie beyond `nearest` deviations, estimated with this `freedom`."""
    log_factorials = np.append(0, np.cumsum(np.log(np.arange(1, rows + 1))))
    choices = log_factorials[rows] - log_factorials[rejected] - log_factorials[rows - rejected]
    choices += DEPENDENCE * rejected
    if freedom is None:
        return choices + rejected * _log_tail(nearest)
    # Laplace's method: the likeliest way is for the estimated deviation to be this part of the true one.
    parts = np.geomspace(0.1, 1, 32)[:, None] * np.sqrt(freedom / (freedom + rejected * np.square(nearest)))
    ways = freedom * (np.log(parts) + (1 - np.square(parts)) / 2) + rejected * _log_tail(nearest * parts)
    return choices + ways.max(axis=0)


def _log_tail(z: Floats) -> Floats:
    """The log of a Gaussian's chance of lying further out than z, to within a quarter."""
    return -np.square(z) / 2 - np.log1p(0.8 * z)
