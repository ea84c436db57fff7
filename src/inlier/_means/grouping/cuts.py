"""Decides whether one cell holds more than one thing, and if so where to cut it."""

from typing import NamedTuple

import numpy as np

from inlier._means.grouping.cells import MIN_CELL_ROWS, Cells
from inlier._numerics.separation import GAUSSIAN_HALVES, GULF, UNIFORM_SLICES, best_split
from inlier._numerics.spectrum import clean_edge, population_variance, top_of_rows
from inlier._numerics.valleys import upper_cuts
from inlier._types import Floats, Mask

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
    """Which rows are on the second side, a point among the rows of each side, and the radius of a cut by radius."""

    side: Mask
    centres: Floats
    fence: float = np.inf


def cut_cell(members: Floats, cells: Cells, cell: int, d: int, group_rows: int, rng: np.random.Generator) -> Cut | None:
    """The best cut of `members`, which are overwritten; or None if no group of `group_rows` could hide among them."""
    centre, radius = cells.centres[cell], cells.radii[cell]
    members -= centre.astype(members.dtype)
    lengths = np.sqrt(np.vecdot(members, members)).astype(np.float64) / radius
    log_lengths = np.log(np.maximum(lengths, np.finfo(members.dtype).eps ** 2))
    log_fence, around = best_split(log_lengths, MIN_CELL_ROWS)
    fence = np.exp(log_fence)
    if not cells.is_scatter[cell]:
        members *= (1 / radius / np.maximum(lengths / LONGEST_ROW, 1)).astype(members.dtype)[:, None]
        offsets = members.astype(np.float32, copy=False)
        (top_variance,), (direction,) = top_of_rows(offsets, 1, rng, POWER_STEPS)
        along = offsets @ direction.astype(np.float32)
        middle, across = best_split(along, MIN_CELL_ROWS)
        is_round = _is_round(lengths**2, top_variance, d, min(2 * group_rows / len(members), 1))
        if is_round and _has_gaussian_moments(lengths**2, along, across, d):
            # A dense core at the very centre shows in no direction, but its rows stand out for their closeness.
            fence = np.exp(-min(upper_cuts(-log_lengths, group_rows // 2), default=np.inf))
        elif across < GULF and (valley := min(upper_cuts(lengths, MIN_CELL_ROWS, d), default=np.inf)) < np.inf:
            fence = valley
        elif around <= max(across, UNIFORM_SLICES) and 0 < np.sum(side := along > middle) < len(side):
            sides = np.array([~side / np.sum(~side), side / np.sum(side)], np.float32)
            return Cut(side, centre + radius * (sides @ offsets))
    side = lengths >= fence
    return Cut(side, np.array([centre, centre]), fence * radius) if 0 < side.sum() < len(side) else None


def _is_round(squared: Floats, top_variance: float, d: int, group_share: float) -> bool:
    """Whether the top variance is too small for a group with `group_share` of the rows to lie off to one side."""
    n, variance = len(squared), squared.mean() / d
    hidden = variance * (1 + group_share * (1 - group_share) * NEAREST_HIDDEN_GROUP**2)
    return top_variance <= variance * clean_edge(n, d) or population_variance(top_variance, variance, n, d) <= hidden


def _has_gaussian_moments(squared: Floats, along: Floats, across: float, d: int) -> bool:
    n, variance, top_variance = len(squared), squared.mean() / d, along.var()
    if not top_variance:
        return False
    # Mardia's kurtosis, and the skew along the top direction, in standard errors under a Gaussian.
    radial_variance = squared.var() / (2 * d * variance**2)
    kurtosis = (radial_variance - 1) / np.sqrt(2 * (d + 2) / (d * n)) * (not HOLLOW < radial_variance < 1)
    skew = np.mean(along**3) / top_variance**1.5 / np.sqrt(6 / n)
    # The separation of a Gaussian's halves has a standard error of 2 / sqrt(n), by simulation.
    bimodality = (across - GAUSSIAN_HALVES) / (2 / np.sqrt(n))
    return max(abs(kurtosis), abs(skew), bimodality) <= BALL_TOLERANCE
