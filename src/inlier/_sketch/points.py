"""The sketch of rows that are points, in a few directions among which `plot` will choose two."""

from typing import NamedTuple, Self, TypeAlias

import numpy as np
from numpy.typing import NDArray

from inlier._rows import Rows
from inlier._sketch.budget import affordable_rows
from inlier._types import Floats, Indices

# The directions kept: those between the centres, toward the rejected rows, and of the kept rows' own spread.
CENTRE_DIRECTIONS, REJECTED_DIRECTIONS, SPREAD_DIRECTIONS = 8, 2, 2
MOST_DIRECTIONS = CENTRE_DIRECTIONS + REJECTED_DIRECTIONS + SPREAD_DIRECTIONS
# However rare the rejected rows are, this many are drawn, so that the direction toward them can be found.
LEAST_REJECTED = 50
# These give each column's spread to about 10%.
SPREAD_ROWS = 64
# A direction repeats earlier ones if less than this part of it is new.
REPEATED = 1e-6
# Offsets are clipped here: off any picture, and within the range of float32 even when summed.
FARTHEST = 1e30

Reduced: TypeAlias = tuple[Floats, Floats, Floats, Floats, Floats]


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

    def unpacked(self) -> Self:
        """The sketch in types that are safe to compute with. It is stored in narrower ones."""
        positions, labels = (part.astype(np.intp) for part in (self.positions, self.labels))
        points, remainders, basis = (part.astype(float) for part in (self.points, self.remainders, self.basis))
        return self._replace(positions=positions, labels=labels, points=points, remainders=remainders, basis=basis)


@np.errstate(all="ignore")
def sketch_of_rows(
    rows: Rows, labels: NDArray[np.signedinteger], centres: Floats, rng: np.random.Generator
) -> PointSketch:
    """`labels` gives each row's place among the `centres` (k, d), or -1 if it was rejected."""
    rejected = np.flatnonzero(labels < 0)
    positions = _draw(rows, labels, rejected, rng)
    sample, labels, centres = rows.take(positions), labels[positions], np.array(centres, float)
    if rows.d <= MOST_DIRECTIONS:
        reduced: Reduced = sample, np.zeros(len(sample), np.float32), centres, np.eye(rows.d), np.ones(rows.d)
    else:
        reduced = _reduce(sample, labels, centres)
    positions, labels = positions.astype(np.min_scalar_type(rows.n)), labels.astype(np.min_scalar_type(-len(centres)))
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


def _draw(rows: Rows, labels: NDArray[np.signedinteger], rejected: Indices, rng: np.random.Generator) -> Indices:
    """The kept rows come first."""
    count = affordable_rows(rows.n, rows.d)
    fair = rows.draw(count, rng)
    kept = fair[labels[fair] >= 0]
    return np.concatenate([kept, rows.draw(max(count - len(kept), LEAST_REJECTED), rng, rejected)])


def _reduce(sample: Floats, labels: Indices, centres: Floats) -> Reduced:
    spreads = column_spreads(sample, labels, centres)
    # A column in large units must not drown the others, nor a nearly constant one be blown up.
    units = np.maximum(spreads, np.median(spreads))
    offsets, marks = (standardised(part, centres[0], units) for part in (sample, centres))
    kept, squares = np.count_nonzero(labels >= 0), np.vecdot(offsets, offsets)
    between = leading_directions(marks[1:], CENTRE_DIRECTIONS)[0]
    # So few rejected rows would each get a direction of their own, in which any row stands out.
    voters = offsets[kept:] if len(offsets) - kept > REJECTED_DIRECTIONS else offsets[:0]
    toward, votes = leading_directions(voters, REJECTED_DIRECTIONS)
    found = np.c_[between, toward, leading_directions(offsets[:kept], SPREAD_DIRECTIONS)[0]]
    # Equal rows point nowhere, and a picture still needs two axes.
    basis, triangle = np.linalg.qr(np.c_[found, np.eye(len(units), max(2 - found.shape[1], 0))])
    points = offsets @ basis
    if len(voters):
        own = votes @ _inverse(triangle)[between.shape[1] :][: toward.shape[1]]
        # Among many columns, a row's own noise turns the basis toward it, which would set even good rows apart.
        noise = _remainders(squares[kept:], points[kept:]) ** 2 * len(voters) / (len(voters) - REJECTED_DIRECTIONS)
        points[kept:] -= noise[:, None] * own
    points, remainders, directions = (p.astype(np.float32) for p in (points, _remainders(squares, points), basis.T))
    return points, remainders, marks @ basis, directions, units


def _remainders(squares: Floats, points: Floats) -> Floats:
    return np.sqrt(np.maximum(squares - np.vecdot(points, points), 0))


def _inverse(triangle: Floats) -> Floats:
    """Of a QR factor whose columns differ greatly in length, and may repeat."""
    lengths = np.linalg.norm(triangle, axis=0).clip(1 / FARTHEST)
    return np.linalg.pinv(triangle / lengths, REPEATED) / lengths[:, None]


def leading_directions(offsets: Floats, count: int) -> tuple[Floats, Floats]:
    """As columns, up to `count` directions along which most `offsets` point, and the weights that give them.

    Each offset has one vote, however long it is.
    """
    lengths = np.sqrt(np.vecdot(offsets, offsets))
    if not (has_direction := lengths > 1 / FARTHEST).all():
        offsets, lengths = offsets[has_direction], lengths[has_direction]
    m = len(offsets)
    if m <= count:
        votes = np.eye(m)
    else:
        # One power step, from mixtures of all the rows: a start at single rows would leave those standing out.
        mixtures = np.cos(np.outer(np.arange(m) + 0.5, np.arange(count)) * np.pi / m)
        start = np.linalg.qr(offsets.T @ (mixtures / lengths[:, None]))[0]
        votes = offsets @ start / lengths[:, None] ** 2
    weights = np.zeros((len(has_direction), votes.shape[1]))
    weights[has_direction] = votes
    return offsets.T @ votes, weights
