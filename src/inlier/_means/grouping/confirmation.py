"""Shares all the rows among the cells that a subsample proposed."""

from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from inlier._means.grouping.cells import Cells
from inlier._numerics.largest import position_of_largest
from inlier._rows import Partial, Rows
from inlier._types import Floats, Indices

# With the pilot sample and a count of broken rows, a file is then read no more than six times.
MAX_PASSES = 4
# A leap is damped as if each step were this uncertain, as a part of the last one's length.
LEAP_DAMPING = 0.03
# Stop when the error left in each group's mean is this part of its standard error, which adds 3% to the total.
SETTLED = 0.25
# The error left after a step, over the step, is about this times the mean of p (1 - p) over a group's rows.
DOUBT_LEVERAGE = 3.0
# In median radii: how far from a hemmed-in cell's centre its rows keep their full weight.
FULL_WEIGHT = 1.5


class Confirmed(NamedTuple):
    """Each group's mean over all rows, and the cell of each row (-1: none)."""

    means: Floats
    labels: Indices


def confirm(rows: Rows, cells: Cells, membership: Floats) -> Confirmed:
    """Soft EM steps over all rows until the groups settle. `membership` (groups, cells) is 1 or 0."""
    previous = _combine(cells.centres, cells.counts, membership)
    cells, steps = replace(cells, counts=cells.counts * rows.n / cells.counts.sum()), []
    for _ in range(int(np.clip(rows.passes_left, 1, MAX_PASSES))):
        rule = partial(_share, cells=cells, membership=membership)
        centres, masses, ((doubt,), (labels,)) = rows.assign(cells.centres, cells.radii, rule)
        masses = np.maximum(masses, np.finfo(np.float32).tiny)
        steps.append(_Step.of(cells, centres, masses, rows.dimension))
        centres, masses = _leap(steps)
        means, sizes = _combine(centres, masses, membership), membership @ masses
        # An EM step leaves behind the part of the error that comes from rows whose group is in doubt.
        error_left = np.minimum(DOUBT_LEVERAGE * doubt / sizes, 1) * np.linalg.norm(means - previous, axis=1)
        standard_error = np.sqrt(membership @ (masses * np.square(cells.radii))) / sizes
        if (error_left <= SETTLED * standard_error).all():
            break
        # The plain mean of scattered rows is far from all of them.
        cells = replace(cells, centres=np.where(cells.is_scatter[:, None], cells.centres, centres), counts=masses)
        previous = means
    return Confirmed(means, labels)


class _Step(NamedTuple):
    """Where a pass put the cells, and all that it moved, in standard errors."""

    centres: Floats
    masses: Floats
    change: Floats

    @classmethod
    def of(cls, cells: Cells, centres: Floats, masses: Floats, dimension: int) -> "_Step":
        moves = (centres - cells.centres) * (np.sqrt(dimension * masses) / cells.radii)[:, None]
        growth = 2 * (np.sqrt(masses) - np.sqrt(cells.counts * masses.sum() / cells.counts.sum()))
        return cls(centres, masses, np.c_[moves, growth][~(cells.is_scatter | cells.is_point)].ravel())


def _leap(steps: list[_Step]) -> tuple[Floats, Floats]:
    """Where the steps are heading, by Anderson's acceleration. Where cells overlap, plain EM needs dozens."""
    *earlier, last = steps
    if not earlier or not last.change.any():
        return last.centres, last.masses
    turns = np.array([step.change - last.change for step in earlier])
    damping = LEAP_DAMPING**2 * (last.change @ last.change) * np.eye(len(turns))
    blend = np.linalg.solve(turns @ turns.T + damping, -turns @ last.change)
    centres = last.centres + np.tensordot(blend, [step.centres - last.centres for step in earlier], 1)
    masses = last.masses + blend @ [step.masses - last.masses for step in earlier]
    return centres, np.maximum(masses, last.masses / 2)


def _combine(centres: Floats, masses: Floats, membership: Floats) -> Floats:
    weights = membership * masses
    heaviest = centres[weights.argmax(axis=1)]
    return heaviest + np.array([w @ (centres - near) / w.sum() for w, near in zip(weights, heaviest, strict=True)])


def _share(squared: Floats, cells: Cells, membership: Floats) -> tuple[Floats, Partial]:
    weights = cells.posterior(squared)
    labels = (position_of_largest(weights) + 1) * (weights.max(axis=0) > 0) - 1
    in_group = membership.astype(weights.dtype) @ weights
    # Where junk comes up to a cell's fence, its far rows are as likely junk as tail, and add more noise than signal.
    hemmed = np.flatnonzero(cells.reach >= cells.fences)
    limits = np.square(FULL_WEIGHT * cells.radii[hemmed, None]).astype(squared.dtype)
    weights[hemmed] /= np.maximum(squared[hemmed] / limits, 1).astype(weights.dtype, copy=False)
    return weights, Partial([np.vecdot(in_group, 1 - in_group)], [labels])
