"""Decides whether one cell holds more than one thing, and if so where to cut it."""

from typing import NamedTuple

import numpy as np

from inlier._means.grouping.cells import MIN_CELL_ROWS, Cell
from inlier._numerics.separation import GAUSSIAN_HALVES, GULF, UNIFORM_SLICES, best_split
from inlier._numerics.spectrum import clean_edge, population_variance, top_of_rows
from inlier._numerics.valleys import upper_cuts
from inlier._types import Floats, Indices

POWER_STEPS = 4
# Rows are pulled in to this many median radii, so that no single row decides a direction.
LONGEST_ROW = 2
# A ball's moments must be within this many standard errors of a Gaussian's: about 1 in 1,000 each.
BALL_TOLERANCE = 3.3
# A group nearer than this many deviations to the rest of its cell could not be told from it anyway.
NEAREST_HIDDEN_GROUP = 2.5
# Radii that vary this much less than a Gaussian's mean a ring of groups and not a ball.
HOLLOW = 0.7


class Cut(NamedTuple):
    """Each row's part, and for each part a point among its rows and a fence. `separation` is that of the best cut."""

    parts: Indices
    centres: Floats
    fences: Floats
    separation: float


def cut_cell(members: Floats, cell: Cell, d: int, group_rows: int, rng: np.random.Generator) -> Cut | None:
    """The best cut of `members`, which are overwritten; or None if no group of `group_rows` could hide among them."""
    members -= cell.centre.astype(members.dtype)
    lengths = np.sqrt(np.vecdot(members, members)).astype(np.float64) / cell.radius
    members *= (1 / cell.radius / np.maximum(lengths / LONGEST_ROW, 1)).astype(members.dtype)[:, None]
    offsets = members.astype(np.float32, copy=False)
    log_lengths = np.log(np.maximum(lengths, np.finfo(members.dtype).eps ** 2))
    log_fence, around = best_split(log_lengths, MIN_CELL_ROWS)
    fence, is_right, across = np.exp(log_fence), np.zeros(len(members), bool), 0.0

    if not cell.is_scatter:
        (top_variance,), (direction,) = top_of_rows(offsets, 1, rng, POWER_STEPS)
        along = offsets @ direction.astype(np.float32)
        middle, across = best_split(along, MIN_CELL_ROWS)
        is_round = _is_round(lengths**2, top_variance, d, min(2 * group_rows / len(members), 1))
        if is_round and _has_gaussian_moments(lengths**2, along, across, d):
            # A dense core at the very centre shows in no direction, but its rows stand out for their closeness.
            fence = np.exp(-min(upper_cuts(-log_lengths, group_rows // 2), default=np.inf))
        else:
            valley = min(upper_cuts(lengths, MIN_CELL_ROWS, d), default=np.inf) if across < GULF else np.inf
            fence = valley if valley < np.inf or around <= max(across, UNIFORM_SLICES) else fence
            # EM may undo a cut by radius, so it never takes the place of a cut across. One column is always round.
            is_right = (along > middle) & (not is_round or fence == np.inf or across > UNIFORM_SLICES)

    is_outer = lengths >= fence
    is_right &= is_outer == (is_outer.mean() > 0.5)
    kinds, parts = np.unique(2 * is_outer + is_right, return_inverse=True)
    if len(kinds) == 1:
        return None
    weights = (parts == np.arange(len(kinds))[:, None]) / np.bincount(parts)[:, None]
    centres = cell.centre + is_right.any() * cell.radius * (weights.astype(np.float32) @ offsets)
    return Cut(parts, centres, np.where(kinds < 2, fence * cell.radius, np.inf), max(across, around))


def _is_round(squared: Floats, top_variance: float, d: int, group_share: float) -> bool:
    """Whether the top variance is too small for a group with `group_share` of the rows to lie off to one side."""
    n, variance = len(squared), squared.mean() / d
    hidden = variance * (1 + group_share * (1 - group_share) * NEAREST_HIDDEN_GROUP**2)
    return top_variance <= variance * clean_edge(n, d) or population_variance(top_variance, variance, n, d) <= hidden


def _has_gaussian_moments(squared: Floats, along: Floats, across: float, d: int) -> bool:
    n, variance, top_variance = len(squared), squared.mean() / d, along.var()
    if top_variance < 1e-12:
        return False
    # Mardia's kurtosis, and the skew along the top direction, in standard errors under a Gaussian.
    radial_variance = squared.var() / (2 * d * variance**2)
    kurtosis = (radial_variance - 1) / np.sqrt(2 * (d + 2) / (d * n)) * (not HOLLOW < radial_variance < 1)
    skew = np.mean(along * np.square(along)) / top_variance**1.5 / np.sqrt(6 / n)
    # The separation of a Gaussian's halves has a standard error of 2 / sqrt(n), by simulation.
    bimodality = (across - GAUSSIAN_HALVES) / (2 / np.sqrt(n))
    return max(abs(kurtosis), abs(skew), bimodality) <= BALL_TOLERANCE
