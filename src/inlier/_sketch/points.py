"""The sketch of rows that are points, in a few directions among which `plot` will choose two."""

from typing import NamedTuple

import numpy as np

from inlier._rows import Rows
from inlier._sketch.budget import affordable_rows
from inlier._types import Floats, Indices

# The directions kept: those between the centres, toward the rejected rows, and of the kept rows' own spread.
CENTRE_DIRECTIONS, REJECTED_DIRECTIONS, SPREAD_DIRECTIONS = 8, 2, 2
MOST_DIRECTIONS = CENTRE_DIRECTIONS + REJECTED_DIRECTIONS + SPREAD_DIRECTIONS
# However rare the rejected rows are, they may fill this share of the sketch.
REJECTED_SHARE = 0.1
# These give each column's spread to about 10%.
SPREAD_ROWS = 64
# A direction that stands out enough to be seen is found in this many power steps.
POWER_STEPS = 2
# Offsets are clipped here: off any picture, and safe to square and sum.
FARTHEST = 1e100


class PointSketch(NamedTuple):
    """Some rows and all the centres, in k coordinates: the columns themselves, if they are few.

    Attributes:
        positions: Where the rows are in the input. Rare rejected rows have more than their share.
        labels: Each one's centre, or -1.
        points: Their coordinates, of shape (rows, k). NaN for a row that holds NaN.
        remainders: Their distances from the first centre in the directions that the coordinates leave out.
        centres: The centres' coordinates.
        basis: The k orthonormal directions, of shape (k, d).
        units: What each column was divided by first.
        total: The number of rows in the input.
        rejected: How many of those were rejected.
    """

    positions: Indices
    labels: Indices
    points: Floats
    remainders: Floats
    centres: Floats
    basis: Floats
    units: Floats
    total: int
    rejected: int


@np.errstate(all="ignore")
def sketch_of_rows(rows: Rows, labels: Indices, centres: Floats, rng: np.random.Generator) -> PointSketch:
    """`labels` gives each row's place among the `centres` (k, d), or -1 if it was rejected."""
    rejected = np.flatnonzero(labels < 0)
    positions = _draw(rows, labels, rejected, rng)
    sample, labels = np.asarray(rows.take(positions), float), labels[positions].astype(np.intp)
    if rows.d <= MOST_DIRECTIONS:
        reduced = sample, np.zeros(len(sample)), np.array(centres, float), np.eye(rows.d), np.ones(rows.d)
    else:
        reduced = _reduce(sample, labels, centres)
    return PointSketch(positions, labels, *reduced, rows.n, len(rejected))


def standardised(points: Floats, origin: Floats, units: Floats) -> Floats:
    offsets = points - origin
    offsets /= units
    return offsets.clip(-FARTHEST, FARTHEST, out=offsets)


def column_spreads(points: Floats, labels: Indices, centres: Floats) -> Floats:
    """Each column's mean absolute deviation within the groups. A constant column is given the typical one."""
    kept = np.flatnonzero(labels >= 0)[:SPREAD_ROWS]
    spreads = np.abs(points[kept] - centres[labels[kept]]).sum(axis=0) / max(len(kept), 1)
    rounding = 16 * np.finfo(float).eps * np.abs(centres[:1]).sum(axis=0)
    varies = np.isfinite(spreads) & (spreads > rounding)
    return np.where(varies, spreads, np.median(spreads[varies]) if varies.any() else 1)


def _draw(rows: Rows, labels: Indices, rejected: Indices, rng: np.random.Generator) -> Indices:
    count = affordable_rows(rows.d)
    fair = rows.draw(count, rng)
    kept = fair[labels[fair] >= 0]
    return np.concatenate([kept, rows.draw(max(count - len(kept), round(REJECTED_SHARE * count)), rng, rejected)])


def _reduce(sample: Floats, labels: Indices, centres: Floats) -> tuple[Floats, Floats, Floats, Floats, Floats]:
    spreads = column_spreads(sample, labels, centres)
    # A column in large units must not drown the others, nor a nearly constant one be blown up.
    units = np.maximum(spreads, np.median(spreads))
    origin = centres[0] if len(centres) else np.zeros(len(units))
    offsets, marks = standardised(sample, origin, units), standardised(centres, origin, units)
    directions = [
        leading_directions(marks[1:], CENTRE_DIRECTIONS),
        leading_directions(offsets[labels < 0], REJECTED_DIRECTIONS),
        leading_directions(offsets[np.flatnonzero(labels >= 0)[:SPREAD_ROWS]], SPREAD_DIRECTIONS),
    ]
    basis = np.linalg.qr(np.hstack(directions))[0]
    points = offsets @ basis
    remainders = np.sqrt(np.maximum(np.vecdot(offsets, offsets) - np.vecdot(points, points), 0))
    return points, remainders, marks @ basis, basis.T, units


def leading_directions(offsets: Floats, count: int) -> Floats:
    """As columns, up to `count` directions along which most `offsets` point. Each has one vote, however long."""
    squares = np.vecdot(offsets, offsets)
    if not (has_direction := squares > 1 / FARTHEST).all():
        offsets, squares = offsets[has_direction], squares[has_direction]
    directions = offsets[:count].T
    for _ in range(POWER_STEPS if len(offsets) > count else 0):
        directions = offsets.T @ (offsets @ np.linalg.qr(directions)[0] / squares[:, None])
    return directions
