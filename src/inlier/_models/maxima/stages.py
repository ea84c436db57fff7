"""The order of work: search a small sample, look again on larger ones, and confirm on all the rows.

Rows are sampled by their predictors alone, which leaves the likelihood of the responses valid on every sample.
"""

from collections.abc import Iterator

import numpy as np

from inlier._models.maxima.climb import Fit, climb, fit_at
from inlier._models.maxima.problem import Problem
from inlier._models.maxima.proposals import single_piece
from inlier._models.maxima.search import Search
from inlier._models.normal_equations import weighted_grams
from inlier._types import Floats, Indices, Mask

# The first sample has these rows, or this many for each parameter of a piece, so that it shows one with a 5% share.
FIRST_ROWS, FIRST_ROWS_PER_PARAMETER = 1200, 100
# Each sample is this many times the one before, and the last one searched is 36 times the first.
GROWTH, SAMPLES = 6, 3
# In typical squared lengths. A longer row could pin a piece to itself, so it waits until there is a fit to judge it by.
FAR_ROW = 9.0
# Rows longer still are only judged, and never searched: a few that share a code such as 99999 would pass for a piece.
REMOTE_ROW = 1e4
MEDIAN_ROWS = 100_000
# As a part of the largest eigenvalue: a Gram matrix is singular in the directions with less.
SINGULAR = 1e-10


def fit_in_stages(problem: Problem, limit: int, is_asked: bool, rng: np.random.Generator) -> Fit:
    samples = _samples(problem.Z, rng)
    sample = problem.subset(next(samples))
    fit = Search(sample, limit, is_asked).improve(single_piece(sample), thorough=True)
    for rows in samples:
        sample = problem.subset(rows)
        fit = Search(sample, limit, is_asked).improve(climb(sample, fit_at(sample, fit.pieces)), thorough=False)
    return climb(problem, fit if len(sample.y) == len(problem.y) else fit_at(problem, fit.pieces))


def _samples(Z: Floats, rng: np.random.Generator) -> Iterator[Indices]:
    """Growing sets of rows, which end early if they reach all that may be searched. The first has no far rows."""
    p, m = Z.shape
    lengths = np.einsum("ij,ij->j", Z, Z)
    lengths /= max(float(np.median(lengths[:: m // MEDIAN_ROWS + 1])), p)
    waits = _can_wait(Z, lengths > FAR_ROW)
    # The rows that ring first on exponential clocks are a weighted sample without replacement. Long rows are preferred,
    # since they say the most, and that keeps the rows of a rare dummy in the sample.
    clocks = rng.standard_exponential(m) / np.maximum(np.where(waits, FAR_ROW, lengths), 1)
    sizes = max(FIRST_ROWS, FIRST_ROWS_PER_PARAMETER * p) * GROWTH ** np.arange(SAMPLES)
    # No row's clock is slower than a standard one, so those that ring this late would never be chosen.
    is_early = clocks < (2 * sizes[-1] / m if 4 * sizes[-1] < m else np.inf)
    eligible, searchable = (
        np.flatnonzero(is_early & ~waits),
        np.flatnonzero(is_early & (~waits | (lengths < REMOTE_ROW))),
    )
    for size in sizes:
        rows = eligible if len(eligible) <= size else np.sort(eligible[np.argpartition(clocks[eligible], size)[:size]])
        yield rows
        if len(rows) == len(searchable):
            return
        eligible = searchable


def _can_wait(Z: Floats, is_far: Mask) -> Mask:
    """The far rows, less those that alone vary in some direction, as a rare dummy's do: no fit could judge them."""
    if not is_far.any():
        return is_far
    far = np.compress(is_far, Z, axis=1)
    variances, axes = np.linalg.eigh(weighted_grams(Z, ~is_far[None])[0])
    unseen = axes[:, variances < SINGULAR * variances[-1]].T @ far
    can_wait = is_far.copy()
    can_wait[is_far] = np.square(unseen).sum(axis=0) <= SINGULAR * np.square(far).sum(axis=0)
    return can_wait
