"""The subsample's proposal: whiten, remove what stands apart, and repeat until nothing does."""

from typing import NamedTuple

import numpy as np

from inlier._means.screening.clumps import find_clumps
from inlier._models.scatter.directional import NOTABLE, cuts_along, telling_directions
from inlier._models.scatter.ellipsoid import Ellipsoid
from inlier._models.scatter.radial import innermost_cut, within_reach
from inlier._types import Floats, Indices, Mask

MAX_ROUNDS = 12
# A round that removes less than this part of the rows, by distance alone, uncovers nothing new.
NEGLIGIBLE_SHARE = 0.002
# Directions are searched only with this many rows, and this many for each dimension: fewer can be split any way.
LEAST_SEARCHED_ROWS, ROWS_PER_DIMENSION = 12, 3
# In column scales. Rows further out would take all the digits of a covariance, and no law with a variance gives them.
ABSURD = 1e5


class Wall(NamedTuple):
    """Points x with `normal @ x > offset` are bad."""

    normal: Floats
    offset: float


class Proposal(NamedTuple):
    """The `kept` points and their `shape`. The others are behind a wall, in a clump, or far away.

    Attributes:
        clumps: The positions of each clump's points.
        leads: Normals along which the kept points are least Gaussian, though nothing stands apart.
    """

    kept: Mask
    shape: Ellipsoid
    walls: list[Wall]
    clumps: list[Indices]
    leads: Floats


def peel(points: Floats, eligible: Mask, least: int, rounding: Floats) -> Proposal:
    """Keep at least `least` of the `eligible` points, which are shuffled and in standard units."""
    kept, radii = _near_by_columns(points, eligible, least)
    walls: list[Wall] = []
    clumps: list[Indices] = []
    leads = np.empty((0, points.shape[1]))
    for _ in range(MAX_ROUNDS):
        positions = np.flatnonzero(kept)
        members = points[positions]
        shape = Ellipsoid.around(members, rounding)
        spanning = shape.whitening[: shape.rank]
        whitened = (members - shape.centre) @ spanning.T
        passed = np.ones(len(members), bool)

        if shape.rank and len(members) >= max(LEAST_SEARCHED_ROWS, ROWS_PER_DIMENSION * shape.rank):
            directions, evidence = telling_directions(whitened)
            leads = directions[(evidence > 0) | (evidence == evidence[0])] @ spanning
            for direction in directions[evidence > NOTABLE]:
                for signed, cut in cuts_along(whitened[passed], direction, least):
                    normal = signed @ spanning
                    if _remove(passed, whitened @ signed > cut, least):
                        walls.append(Wall(normal, cut + normal @ shape.centre))
        is_settled = passed.all()

        # Half of the rows and half of the dimension is the core with the highest breakdown point (Rousseeuw, 1985).
        core_size = least + (shape.rank + 1) // 2
        if (is_settled or not shape.rank) and core_size < len(members):
            passed = within_reach(members, radii[positions], core_size, rounding)
            is_settled = np.mean(~passed) <= NEGLIGIBLE_SHARE
        if is_settled and shape.rank:
            for clump in find_clumps(whitened.astype(np.float32), 0.0)[0]:
                if _remove(passed, np.isin(np.arange(len(members)), clump.rows), least):
                    clumps.append(positions[clump.rows])
                    is_settled = False
        kept[positions] = passed
        if is_settled:
            break
    return Proposal(kept, shape if passed.all() else Ellipsoid.around(points[kept], rounding), walls, clumps, leads)


def _near_by_columns(points: Floats, eligible: Mask, least: int) -> tuple[Mask, Floats]:
    """The points that are not far off even without whitening, which they would spoil; and every point's radius."""
    with np.errstate(over="ignore"):
        radii = np.sqrt(np.vecdot(points, points))
    typical = np.partition(radii[eligible], least - 1)[least - 1]
    kept = eligible & (radii <= ABSURD * max(typical, 1))
    return kept & (radii <= innermost_cut(radii[kept], least, points.shape[1])), radii


def _remove(passed: Mask, bad: Mask, least: int) -> bool:
    """Strike the `bad` rows from `passed`, unless fewer than `least` would be left."""
    if is_allowed := bool(np.count_nonzero(passed & ~bad) >= least):
        passed &= ~bad
    return is_allowed
