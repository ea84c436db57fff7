"""Rows that stand apart along a direction: groups that hide by stretching the covariance towards themselves."""

from collections.abc import Iterator

import numpy as np

from inlier._models.scatter.radial import innermost_cut
from inlier._models.scatter.spacings import GAUSSIAN, misfit
from inlier._numerics.separation import GULF, best_split
from inlier._types import Floats

# Directions are searched only with this many rows, and this many for each dimension: fewer can be split any way.
LEAST_SEARCHED_ROWS, ROWS_PER_DIMENSION = 12, 3
# Starts of each kind: principal axes, and each end of the kurtosis matrix's spectrum.
STARTS = 3
STEPS = 10
# Beyond this many deviations rows count no further, or every climb would lead to the same few far rows.
CLIP = 6.0
# In deviations of all the rows: about the widest that a majority can be with wings that stand apart from it.
PEAK_WIDTH = 0.5
# Directions whose cosine is above this show the same thing.
SAME_DIRECTION = 0.9
MAX_DIRECTIONS = 8
# Finer splits than so many add nothing to what the bins show.
MAX_SPLITS = 200
# Measured on Gaussian rows: what searching adds to the chi-squared statistic for each dimension searched.
SEARCH_GAIN = 2.0
# Standard errors by which the statistic must exceed that.
NOTABLE = 3.0
# Fewer rows than this have no spread of their own to judge a separation by.
LEAST_GROUP_ROWS, LEAST_GROUP_SHARE = 4, 0.1
# In deviations of the rest. A nearer group is a shoulder of the population.
LEAST_OFFSET = 3.0


def telling_directions(whitened: Floats) -> tuple[Floats, Floats]:
    """Distinct unit vectors along which the `whitened` rows (n, k) are least Gaussian, and each one's evidence."""
    n, k = whitened.shape
    if not k or n < max(LEAST_SEARCHED_ROWS, ROWS_PER_DIMENSION * k):
        return np.empty((0, k)), np.empty(0)
    z = np.ascontiguousarray(whitened.T, dtype=np.float32)
    candidates = _climb(z, _starts(z))
    evidence = evidence_of(np.sort(candidates @ z, axis=1), k)
    alike = np.abs(candidates @ candidates.T) > SAME_DIRECTION
    chosen: list[int] = []
    for candidate in np.argsort(-evidence):
        if len(chosen) < MAX_DIRECTIONS and not alike[candidate, chosen].any():
            chosen.append(candidate)
    return candidates[chosen].astype(np.float64), evidence[chosen]


def evidence_of(ordered: Floats, searched: int) -> Floats:
    """By how many standard errors each sorted row is less Gaussian than the best of so many `searched` dimensions."""
    n = ordered.shape[1]
    # A search gains more as the rows near twice the dimension, where almost any split of them can be made (Cover).
    gain = SEARCH_GAIN * searched * n / max(n - 2 * searched, 1)
    statistics, freedom = misfit(ordered, GAUSSIAN)
    by_bins = (statistics - freedom - gain) / np.sqrt(2 * (freedom + gain))
    return np.maximum(by_bins, (_split_deviance(ordered) - gain) / np.sqrt(2 * gain))


def _split_deviance(ordered: Floats) -> Floats:
    """Twice the log-likelihood gained by the best split into two Gaussians. It needs fewer rows than bins do."""
    n = ordered.shape[1]
    sizes = np.arange(1, n, 1 + n // MAX_SPLITS)
    centred, shares = ordered - ordered.mean(axis=1, keepdims=True), sizes / n
    between = np.square(np.cumsum(centred, axis=1)[:, sizes - 1]) / (sizes * (1 - shares))
    explained = between / (np.vecdot(centred, centred)[:, None] + np.finfo(np.float32).tiny)
    entropy = -shares * np.log(shares) - (1 - shares) * np.log1p(-shares)
    return n * (-np.log(np.maximum(1 - explained, np.finfo(np.float32).eps)) - 2 * entropy).max(axis=1)


def cuts_of(values: Floats, least: int, rounding: float) -> Iterator[tuple[int, float]]:
    """Each sign, and the cut, for which `sign * values > cut` stand apart from at least `least` others."""
    middle = float(np.median(values))
    wings = _gulf(np.abs(values - middle), least)
    cuts = {
        sign: min(innermost_cut(sign * values, least), _gulf(sign * values, least), sign * middle + wings)
        for sign in (1, -1)
    }
    between = (values <= cuts[1]) & (-values <= cuts[-1])
    for sign, cut in cuts.items():
        signed = sign * values
        rest, beyond = signed[between if between.sum() >= least else signed <= cut], signed[signed > cut]
        if len(beyond) and np.median(beyond) > rest.mean() + LEAST_OFFSET * np.hypot(rest.std(), rounding):
            yield sign, cut


def _gulf(values: Floats, least: int) -> float:
    """A split between two sizeable groups, which shows in fewer rows than a valley does."""
    smallest = max(LEAST_GROUP_ROWS, int(LEAST_GROUP_SHARE * len(values)))
    if len(values) <= 2 * smallest:
        return np.inf
    cut, separation = best_split(values, smallest)
    below, above = values[values <= cut], values[values > cut]
    # A tight group makes the separation large wherever it lies, so the space between the two must be empty as well.
    is_gulf = separation > GULF and len(below) >= least and len(above) and above.min() - below.max() > below.std() / 4
    return cut if is_gulf else np.inf


def _starts(z: Floats) -> Floats:
    """The widest axes, the direction of Mori's skewness, and the extreme axes of Cardoso's kurtosis matrix."""
    squared = np.einsum("kn,kn->n", z, z)
    weights = np.minimum(squared, len(z) + CLIP**2 + CLIP * (2 * len(z)) ** 0.5)
    scaled = z * np.sqrt(weights)
    axes = np.linalg.eigh(scaled @ scaled.T)[1].T
    ends = axes if len(z) <= 2 * STARTS else np.r_[axes[:STARTS], axes[-STARTS:]]
    return _normalised(np.vstack([np.eye(len(z), dtype=z.dtype)[:STARTS], z @ weights, ends]))


def _climb(z: Floats, starts: Floats) -> Floats:
    """The starts, and where FastICA's steps take them under three contrasts.

    The skew finds a group off to one side, tanh finds two sides of like weight, and the mass near the centre finds a
    majority between two wings, whose kurtosis can be exactly a Gaussian's.
    """
    n, directions = z.shape[1], np.tile(starts, (3, 1))
    for _ in range(STEPS if len(z) > 1 else 0):
        skewed, bent, peaked = np.split(directions @ z, 3)
        scores, squares = np.tanh(bent), np.square(peaked) / np.float32(PEAK_WIDTH**2)
        bump = np.exp(-np.minimum(squares, np.float32(CLIP**2)) / 2)
        pulls = np.vstack([np.square(np.clip(skewed, -CLIP, CLIP)), scores, peaked * bump])
        slopes = np.r_[np.zeros(len(starts), z.dtype), n - np.vecdot(scores, scores), np.vecdot(1 - squares, bump)]
        directions = _normalised((z @ pulls.T).T - slopes[:, None] * directions)
    return np.r_[directions, starts]


def _normalised(vectors: Floats) -> Floats:
    return vectors / (np.linalg.norm(vectors, axis=1, keepdims=True) + np.finfo(np.float32).tiny)
