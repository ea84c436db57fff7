"""Decides whether one cell holds more than one thing, and if so where to cut it."""

from typing import NamedTuple

import numpy as np

from inlier._means.grouping.cells import MIN_CELL_ROWS, Cells
from inlier._numerics.separation import GAUSSIAN_HALVES, UNIFORM_SLICES, best_split
from inlier._numerics.spectrum import clean_edge, population_variance, top_of_rows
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
# How much denser than the rest a range of radii must be to hold more than scatter.
BUMP = 1.5


class Cut(NamedTuple):
    """Which rows are on the second side, and a point among the rows of each side."""

    side: Mask
    centres: tuple[Floats, Floats]


def cut_cell(members: Floats, cells: Cells, cell: int, d: int, group_rows: int, rng: np.random.Generator) -> Cut | None:
    """The best cut of `members`, which are overwritten; or None if no group of `group_rows` could hide among them."""
    centre, radius = cells.centres[cell], cells.radii[cell]
    members -= centre.astype(members.dtype)
    lengths = np.sqrt(np.vecdot(members, members)).astype(np.float64) / radius
    log_lengths = np.log(np.maximum(lengths, np.finfo(members.dtype).eps ** 2))
    members *= (1 / radius / np.maximum(lengths / LONGEST_ROW, 1)).astype(members.dtype)[:, None]
    offsets = members.astype(np.float32, copy=False)

    radial_cut, around = best_split(log_lengths, MIN_CELL_ROWS)
    if cells.is_scatter[cell]:
        side = _in_bumps(log_lengths, group_rows)
        side = log_lengths > radial_cut if side.all() else side
    else:
        (top_variance,), (direction,) = top_of_rows(offsets, 1, rng, POWER_STEPS)
        along = offsets @ direction.astype(np.float32)
        linear_cut, across = best_split(along, MIN_CELL_ROWS)
        if _is_ball(lengths**2, along, top_variance, across, d, min(2 * group_rows / len(members), 1)):
            return None
        side = log_lengths > radial_cut if around > max(across, UNIFORM_SLICES) else along > linear_cut
    if side.all() or not side.any():
        return None
    if cells.is_scatter[cell]:
        return Cut(side, (centre, centre))
    first, second = np.array([~side / np.sum(~side), side / np.sum(side)], np.float32) @ offsets
    return Cut(side, (centre + radius * first, centre + radius * second))


def _in_bumps(log_lengths: Floats, window: int) -> Mask:
    """The rows whose radii are packed much more densely than if all were spread evenly on a log scale."""
    ordered = np.sort(log_lengths)
    n, half = len(ordered), window // 2
    ranks = np.searchsorted(ordered, log_lengths)
    low, high = np.maximum(ranks - half, 0), np.minimum(ranks + half, n - 1)
    return BUMP * (ordered[high] - ordered[low]) / (high - low) < (ordered[-1] - ordered[n // 50]) / n


def _is_ball(squared: Floats, along: Floats, top_variance: float, across: float, d: int, group_share: float) -> bool:
    n, variance = len(squared), squared.mean() / d
    spike = population_variance(top_variance, variance, n, d) / variance - 1
    if top_variance > variance * clean_edge(n, d) and spike > group_share * (1 - group_share) * NEAREST_HIDDEN_GROUP**2:
        return False
    # Mardia's kurtosis, and the skew along the top direction, in standard errors under a Gaussian.
    radial_variance = squared.var() / (2 * d * variance**2)
    kurtosis = (radial_variance - 1) / np.sqrt(2 * (d + 2) / (d * n)) * (not HOLLOW < radial_variance < 1)
    skew = np.mean(along**3) / top_variance**1.5 / np.sqrt(6 / n)
    # The separation of a Gaussian's halves has a standard error of 2 / sqrt(n), by simulation.
    bimodality = (across - GAUSSIAN_HALVES) / (2 / np.sqrt(n))
    return max(abs(kurtosis), abs(skew), bimodality) <= BALL_TOLERANCE
