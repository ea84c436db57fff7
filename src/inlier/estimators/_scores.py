"""Scores of held-out rows, which are as dirty as the fitted ones: a plain R^2 or likelihood favours a fooled fit.

No score depends on an estimator's parameters except through its fit, so a search can compare them. Higher is better.
"""

from typing import Any

import numpy as np
from scipy.special import logsumexp

from inlier._checks import as_rows
from inlier._errors import InputValueError
from inlier._rows import Rows, is_usable
from inlier._shifts.noise import NoiseLaw
from inlier._types import Floats, Indices

# A score reads no more than this many values, which is 32 MB, so it is cheap for rows of any number and storage.
SCORED_VALUES = 2**22
# In median offsets of the targets: an error counts for no more than this, which is 1.35 Gaussian deviations.
ERROR_CAP = 2.0
# The share of rows that any fit must leave to the broad law, so that one wild row cannot decide a comparison.
LEAST_BROAD_SHARE = 0.01
# In median offsets. Measured: at 3 the broad law stands in for the noise's shoulders, and so rewards too small a scale;
# at 30 it leaves shifts of five scales to the noise, and rewards too large a one.
BROAD_WIDTH = 10.0


def held_out(X: Any) -> Floats:
    """The finite rows of `X` in float64, or a fixed sample of them if they are many."""
    rows = as_rows(X)
    sample = rows.take(_scored(rows))
    if not (usable := is_usable(sample)).any():
        raise InputValueError("Every row holds NaN or inf, so none can be scored. Pass some complete rows.")
    return sample[usable].astype(np.float64)


def held_out_pairs(X: Any, y: Any) -> tuple[Floats, Floats]:
    """The same for predictors and their responses."""
    if len(X.values) != len(y.values):
        raise InputValueError(f"X has {len(X.values)} rows, but y has {len(y.values)}. Pass one response for each row.")
    positions = _scored(as_rows(X))
    table = held_out(np.column_stack([X.values[positions], y.values[positions]]))
    return table[:, :-1], table[:, -1]


def median_r2(errors: Floats, targets: Floats) -> float:
    """R^2 with medians for means. It heeds only the better half of the rows."""
    return _explained(np.median(np.abs(errors)) ** 2, np.median(_offsets(targets)) ** 2)


def capped_r2(errors: Floats, targets: Floats) -> float:
    """R^2 with a limit on each row's error, which a row with no prediction reaches. It heeds small groups too."""
    offsets = _offsets(targets)
    cap = ERROR_CAP * (np.median(offsets) or offsets.max() or 1)
    return _explained(np.square(np.fmin(np.abs(errors), cap)).sum(), np.square(np.fmin(offsets, cap)).sum())


def mixture_log_likelihood(points: Floats, log_densities: Floats, shares: Floats) -> float:
    """The mean over `points` (n, d), under the fitted laws (k, n) and, for the share that is left, a broad one.

    The broad law is Cauchy's in each column, and is set by `points` alone.
    """
    offsets = np.abs(points - np.median(points, axis=0))
    widths = BROAD_WIDTH * np.median(offsets, axis=0)
    widths[widths == 0] = 1
    broad = -np.sum(np.log(np.pi * widths) + 2 * np.log(np.hypot(1, offsets / widths)), axis=1)
    weights = np.append(shares, max(1 - shares.sum(), LEAST_BROAD_SHARE))
    return float(logsumexp(np.vstack([log_densities, broad]), axis=0, b=weights[:, None] / weights.sum()).mean())


def log_noise_densities(offsets: Floats, law: NoiseLaw, scale: float) -> Floats:
    """Elementwise. A scale of 0 is taken as the least that can be squared."""
    scale = max(scale, np.finfo(np.float64).tiny ** 0.5)
    with np.errstate(over="ignore", divide="ignore"):
        return np.log(law.pdf(offsets / scale)) - np.log(scale)


def _scored(rows: Rows) -> Indices:
    return np.sort(rows.draw(max(SCORED_VALUES // rows.d, 1), np.random.default_rng(0)))


def _offsets(targets: Floats) -> Floats:
    """Each value's, or point's, distance from the median."""
    return np.linalg.norm((targets - np.median(targets, axis=0)).reshape(len(targets), -1), axis=1)


def _explained(left: float | np.floating[Any], total: float | np.floating[Any]) -> float:
    """As in scikit-learn's R^2, constant targets give 1 if they are predicted exactly, and otherwise 0."""
    return float(1 - left / total if total else left == 0)
