"""Cuts a subsample into cells, each either featureless or too small to hide a group."""

from typing import NamedTuple

import numpy as np

from inlier._means.grouping.cells import MIN_CELL_ROWS, Cells, Seeds, Settled, settle
from inlier._means.grouping.cuts import Cut, cut_cell
from inlier._numerics.separation import VALLEY
from inlier._rows import Rows
from inlier._types import Floats, Indices, Mask

STEPS_PER_ROUND = 2
STEPS_AFTER_BIRTH = 8
# Even splits need log2(cells) rounds. These are for lopsided ones, such as peeling off one group at a time.
SPARE_ROUNDS = 16
# Rounds that may end with hardly more cells than before, because EM undid their cuts.
PATIENCE, GROWTH = 2, 1.02
# Cells of like radius whose centres are nearer than this many deviations, beyond sampling noise, are one ball.
SAME_BALL, LIKE_RADIUS = 1.5, 1.15
# A small cell this near to a large one may be a chip off it.
CHIP = 3.5
# Slices of one group have their centres within about this many radii of each other.
SLICE_GAP = 0.6
# Enough rows for a median that lies among them.
SEED_ROWS = 65


class Partition(NamedTuple):
    cells: Cells
    labels: Indices
    is_ball: Mask


def partition(sample: Floats, dimension: int, largest: int, rng: np.random.Generator) -> Partition:
    """Split and settle until each cell with more than `largest` rows is a ball or a repeated row."""
    rows = Rows.of(sample, dimension)

    balls: set[bytes] = set()

    def cuts_of(state: Settled) -> dict[int, Cut | None]:
        cells, cuts = state.cells, {}
        for cell in np.flatnonzero((cells.counts > largest) & ~cells.is_point).tolist():
            members = np.flatnonzero(state.labels == cell)
            is_known = members.tobytes() in balls
            cuts[cell] = None if is_known else cut_cell(sample[members], cells[cell], dimension, largest, rng)
            if cuts[cell] is None:
                balls.add(members.tobytes())
        return cuts

    seeds = Seeds(median_row(sample)[None], np.array([np.inf]), np.zeros(rows.n, np.intp))
    most_cells = idle_rounds = 0
    for _ in range(int(np.log2(rows.n / largest + 1)) + SPARE_ROUNDS):
        state = settle(sample, rows, seeds, STEPS_PER_ROUND, rng)
        cuts, count = cuts_of(state), len(state.cells.counts)
        seeds = _with_cuts(state, cuts)
        if len(strays := np.flatnonzero(state.labels < 0)) > largest / 2:
            seeds = seeds.with_cell(strays, median_row(sample[strays]))
        most_cells, idle_rounds = max(most_cells, count), idle_rounds + 1 if count <= GROWTH * most_cells else 0
        if len(seeds.centres) == count or idle_rounds >= PATIENCE:
            break

    if purges := _purges(sample, state, dimension, largest, rng):
        state = settle(sample, rows, _with_cuts(state, purges), STEPS_PER_ROUND, rng)
        cuts = cuts_of(state)

    # A group in the midst of several others can be shared out among them, too thinly to spoil any one ball.
    if sum(cut is None for cut in cuts.values()) >= 3:
        torn = _torn_rows(rows, state.cells, largest)
        if len(torn) > largest / 4:
            seeds = _with_cuts(state, {}).with_cell(torn, median_row(sample[torn]))
            state, cuts = settle(sample, rows, seeds, STEPS_AFTER_BIRTH, rng), {}
    while (fused := _fused(sample, state, dimension, largest, rng)) is not None:
        state, cuts = settle(sample, rows, fused, 1, rng), {}
    cuts = cuts or cuts_of(state)
    is_ball = state.cells.is_point.copy()
    is_ball[[cell for cell, cut in cuts.items() if cut is None]] = True
    return Partition(*state, is_ball)


def _with_cuts(state: Settled, cuts: dict[int, Cut | None]) -> Seeds:
    seeds = Seeds(state.cells.centres.copy(), state.cells.fences.copy(), state.labels)
    for cell, cut in cuts.items():
        if cut is not None:
            members, fences = np.flatnonzero(state.labels == cell), np.minimum(cut.fences, seeds.fences[cell])
            seeds.centres[cell], seeds.fences[cell] = cut.centres[0], fences[0]
            for part in range(1, len(fences)):
                seeds = seeds.with_cell(members[cut.parts == part], cut.centres[part], fences[part])
    return seeds


def _purges(sample: Floats, state: Settled, d: int, largest: int, rng: np.random.Generator) -> dict[int, Cut | None]:
    """Cuts that take a lump of junk out of a small cell, where that cell may be a slice of some group."""
    cells, labels = state
    gaps = Rows.of(cells.centres).distances(cells.centres, cells.radii) / np.square(cells.radii)[:, None]
    beside = (gaps < SLICE_GAP**2 + np.add.outer(1 / cells.counts, 1 / cells.counts)) @ cells.counts
    purges: dict[int, Cut | None] = {}
    for cell in np.flatnonzero((cells.counts <= largest) & (cells.counts > largest / 5) & (beside > largest)).tolist():
        if cells.counts[cell] > 4 * MIN_CELL_ROWS and not cells.is_point[cell]:
            cut = cut_cell(sample[labels == cell], cells[cell], d, largest, rng)
            if cut is not None and cut.separation > VALLEY:
                purges[cell] = cut
    return purges


def _fused(sample: Floats, state: Settled, d: int, largest: int, rng: np.random.Generator) -> Seeds | None:
    """The same, with each twin or chip of a larger cell folded into it; or None if there is none."""
    (cells, labels), counts = state, state.cells.counts
    gaps = Rows.of(cells.centres).distances(cells.centres, cells.radii)
    gaps = d * (gaps / np.square(np.minimum.outer(cells.radii, cells.radii)) - np.add.outer(1 / counts, 1 / counts))
    is_alike = np.abs(np.log(np.divide.outer(cells.radii, cells.radii))) < np.log(LIKE_RADIUS)
    order = np.argsort(np.argsort(counts))
    gaps[~is_alike | (order[:, None] >= order)] = np.inf
    targets = np.arange(len(counts))
    for cell in np.flatnonzero(gaps.min(axis=1) < CHIP**2):
        host = gaps[cell].argmin()
        is_twin = gaps[cell, host] < SAME_BALL**2
        if not is_twin and counts[cell] <= largest < counts[host]:
            members = sample[(labels == cell) | (labels == host)]
            union = cells[host]._replace(centre=members.mean(axis=0, dtype=np.float64))
            is_twin = cut_cell(members, union, d, largest, rng) is None
        targets[cell] = host if is_twin else cell
    if np.array_equal(targets, np.arange(len(counts))):
        return None
    return Seeds(cells.centres, cells.fences, np.append(targets, -1)[labels])


def _torn_rows(rows: Rows, cells: Cells, count: int) -> Indices:
    """Up to `count` rows that are the most evenly torn between three cells."""
    third = np.sort(cells.posterior(rows.distances(cells.centres, cells.radii)), axis=0)[-3]
    return np.argsort(-third)[: min(count, np.count_nonzero(third > 1e-3))]


def median_row(rows: Floats) -> Floats:
    return np.median(rows[:SEED_ROWS], axis=0).astype(np.float64)
