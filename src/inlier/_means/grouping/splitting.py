"""Cuts a subsample into cells, each either featureless or too small to hide a group."""

from typing import NamedTuple

import numpy as np

from inlier._means.grouping.cells import Cells, settle
from inlier._means.grouping.cuts import cut_cell
from inlier._rows import Rows
from inlier._types import Floats, Indices, Mask

STEPS_PER_ROUND = 2
FINAL_STEPS = 5
# Even splits need log2(cells) rounds. These are for lopsided ones, such as peeling off one group at a time.
SPARE_ROUNDS = 6
# Enough rows for a median that lies among them.
SEED_ROWS = 65


class Partition(NamedTuple):
    cells: Cells
    labels: Indices
    is_ball: Mask


def partition(sample: Floats, dimension: int, largest: int, rng: np.random.Generator) -> Partition:
    """Split and settle until each cell with more than `largest` rows is a ball or a repeated row."""
    rows = Rows.of(sample, dimension)
    start = _median_row(sample)[None], np.array([np.inf]), np.zeros(rows.n, np.intp)
    cells, labels = settle(sample, rows, *start, STEPS_PER_ROUND)
    for _ in range(int(np.log2(rows.n / largest + 1)) + SPARE_ROUNDS):
        centres, fences, proposed = list(cells.centres), list(cells.fences), labels.copy()
        for cell in np.flatnonzero((cells.counts > largest) & ~cells.is_point):
            members = np.flatnonzero(labels == cell)
            if (cut := cut_cell(sample[members], cells, cell, dimension, largest, rng)) is not None:
                proposed[members[cut.side]] = len(centres)
                centres.append(cut.centres[1])
                fences.append(fences[cell])
                centres[cell], fences[cell] = cut.centres[0], min(fences[cell], cut.fence)
        if len(strays := np.flatnonzero(labels < 0)) > largest / 2:
            proposed[strays] = len(centres)
            centres.append(_median_row(sample[strays]))
            fences.append(np.inf)
        if len(centres) == len(cells.centres):
            break
        cells, labels = settle(sample, rows, np.array(centres), np.array(fences), proposed, STEPS_PER_ROUND)
    if len(cells.centres) > 2:
        torn = _torn_rows(rows, cells, largest)
        labels[torn] = len(cells.centres)
        start = np.vstack([cells.centres, _median_row(sample[torn])]), np.append(cells.fences, np.inf), labels
        cells, labels = settle(sample, rows, *start, FINAL_STEPS)
    is_ball = cells.is_point.copy()
    for cell in np.flatnonzero((cells.counts > largest) & ~cells.is_point):
        is_ball[cell] = cut_cell(sample[labels == cell], cells, cell, dimension, largest, rng) is None
    return Partition(cells, labels, is_ball)


def _torn_rows(rows: Rows, cells: Cells, count: int) -> Indices:
    """The rows most evenly torn between three large cells."""
    density = cells.log_density(rows.distances(cells.centres, cells.radii))
    top = np.sort(density, axis=0)
    with np.errstate(invalid="ignore"):
        margin = top[-1] - top[-3]
    return np.argsort(margin)[:count]


def _median_row(rows: Floats) -> Floats:
    return np.median(rows[:SEED_ROWS], axis=0).astype(np.float64)
