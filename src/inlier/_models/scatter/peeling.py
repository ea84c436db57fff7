"""The subsample's proposal: whiten, remove what stands apart, and repeat until nothing does."""

from typing import NamedTuple

import numpy as np

from inlier._means.screening.blur import blur_along
from inlier._means.screening.clumps import find_clumps
from inlier._models.scatter.cloud import Split
from inlier._models.scatter.directional import NOTABLE, cuts_of, telling_directions
from inlier._models.scatter.ellipsoid import Ellipsoid
from inlier._models.scatter.radial import innermost_cut, within_reach
from inlier._types import Floats, Mask

MAX_ROUNDS = 16
# Enough rows to show a clump of one percent. Smaller ones cannot mislead the other tests, and are looked for last.
LARGE_CLUMP_SAMPLE = 800
# A clump has under this part of the variance of the other rows. A moved copy of the good rows has all of it.
TIGHT = 0.5
# In typical radii. Nearer rows than GROSS are left to be judged in the right shape. Rows beyond ABSURD would take
# all the digits of a covariance, and go even without a valley.
GROSS, ABSURD = 4.0, 1e5


class Wall(NamedTuple):
    """Points x with `normal @ x > offset` are bad."""

    normal: Floats
    offset: float

    def clearance(self, shape: Ellipsoid) -> float:
        """How far it is from the centre of `shape`, in deviations."""
        return float(
            (self.offset - self.normal @ shape.centre) / np.linalg.norm(np.linalg.solve(shape.whitening.T, self.normal))
        )


class Balls(NamedTuple):
    """Points within `radii` of `centres`, in the coordinates that `shape` spans, are bad."""

    shape: Ellipsoid
    centres: Floats
    radii: Floats

    def hold(self, spanned: Floats) -> Mask:
        """Whether each ball holds each of the points (k, n)."""
        centres = self.centres.astype(spanned.dtype)
        limits = np.square(self.radii) - np.vecdot(centres, centres)
        return np.einsum("kn,kn->n", spanned, spanned) - 2 * centres @ spanned < limits[:, None]


class Proposal(NamedTuple):
    """The `kept` points and their `shape`. The others are behind a wall, in a clump, or far away.

    Attributes:
        leads: Normals along which the points were least Gaussian, those of the last round first.
        split: A cloud among the kept points, in the coordinates that `shape` spans.
    """

    kept: Mask
    shape: Ellipsoid
    walls: list[Wall]
    clumps: list[Balls]
    leads: Floats
    split: Split | None = None


def peel(points: Floats, eligible: Mask, least: int, rounding: Floats) -> Proposal:
    """Keep at least `least` of the `eligible` points, which are shuffled and in standard units.

    Each round removes rows of one kind. Clumps go first and far rows last, since a tight group draws the core to
    itself, and good rows then look far.
    """
    kept, radii = _near_by_columns(points, eligible, least)
    walls: list[Wall] = []
    clumps: list[Balls] = []
    leads = [np.empty((0, points.shape[1]))]
    for _ in range(MAX_ROUNDS):
        positions = np.flatnonzero(kept)
        members = points[positions]
        shape = Ellipsoid.around(members, rounding)
        whitened = shape.spanned(members)
        passed = np.ones(len(members), bool)
        if found := _remove_clumps(whitened, LARGE_CLUMP_SAMPLE, passed, least, shape):
            clumps += found
        else:
            directions, evidence = telling_directions(whitened)
            leads.append(directions[(evidence > 0) | (np.arange(len(evidence)) == 0)] @ shape.whitening[: shape.rank])
            walls += _remove_behind_walls(whitened, directions[evidence > NOTABLE], passed, least, shape, rounding)
            if passed.all():
                passed = within_reach(members, radii[positions], least + (shape.rank + 1) // 2, rounding)
            if passed.all() and len(members) > LARGE_CLUMP_SAMPLE:
                clumps += _remove_clumps(whitened, len(members), passed, least, shape)
        if passed.all():
            break
        kept[positions] = passed
    else:
        shape = Ellipsoid.around(points[kept], rounding)
    return Proposal(kept, shape, walls, clumps, np.vstack(leads[::-1]))


def _remove_clumps(whitened: Floats, searched: int, passed: Mask, least: int, shape: Ellipsoid) -> list[Balls]:
    """Strike out the clumps that show among the first `searched` rows."""
    clumps = find_clumps(whitened[:searched].astype(np.float32), 0.0)[0] if whitened.size else []
    if not clumps:
        return []
    balls = Balls(shape, np.array([clump.centre for clump in clumps]), np.array([clump.radius for clump in clumps]))
    insides, squared = balls.hold(whitened.T), np.vecdot(whitened, whitened)

    def spread(chosen: Mask) -> float:
        return float(squared @ chosen / chosen.sum() - np.square(chosen @ whitened / chosen.sum()).sum())

    # A group as wide as the rest is left to the walls, since its tail would reach past any ball.
    others = insides.sum(axis=0) == 0
    widest = TIGHT * spread(others) if others.any() else np.inf
    removed = np.array(
        [inside.any() and spread(inside) < widest and _remove(passed, inside, least) for inside in insides]
    )
    return [Balls(shape, balls.centres[removed], balls.radii[removed])] if removed.any() else []


def _remove_behind_walls(
    whitened: Floats, directions: Floats, passed: Mask, least: int, shape: Ellipsoid, rounding: Floats
) -> list[Wall]:
    walls = []
    for direction in directions:
        values, normal = whitened @ direction, direction @ shape.whitening[: shape.rank]
        for sign, cut in cuts_of(values[passed], least, blur_along(normal, rounding)):
            behind = sign * values > cut
            # With many dimensions, some direction sets apart any few rows of a heavy tail.
            if np.count_nonzero(behind & passed) > np.sqrt(shape.rank) and _remove(passed, behind, least):
                walls.append(Wall(sign * normal, cut + sign * normal @ shape.centre))
    return walls


def _near_by_columns(points: Floats, eligible: Mask, least: int) -> tuple[Mask, Floats]:
    """The points that are not far off even without whitening, which they would spoil; and every point's radius."""
    with np.errstate(over="ignore"):
        radii = np.sqrt(np.vecdot(points, points))
    typical = np.partition(radii[eligible], least - 1)[least - 1]
    kept = eligible & (radii <= ABSURD * max(typical, 1))
    near = int(np.sum(eligible & (radii <= GROSS * typical)))
    return kept & (radii <= innermost_cut(radii[kept], near, points.shape[1])), radii


def _remove(passed: Mask, bad: Mask, least: int) -> bool:
    """Strike the `bad` rows from `passed`, unless fewer than `least` would be left."""
    if is_allowed := bool(np.count_nonzero(passed & ~bad) >= least):
        passed &= ~bad
    return is_allowed
