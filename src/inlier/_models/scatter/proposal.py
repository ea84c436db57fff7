"""Draws the subsample, settles its units, and finds the group or groups in it that could be the good one."""

from typing import NamedTuple

import numpy as np

from inlier._means.grouping.groups import find_groups, rival_groups
from inlier._means.mean import SHARE_TOLERANCE
from inlier._means.screening.clumps import MOAT
from inlier._means.screening.repeats import repeated_majority
from inlier._means.screening.screen import SAMPLING_SLACK
from inlier._models.scatter.cloud import find_cloud
from inlier._models.scatter.directional import MAX_DIRECTIONS
from inlier._models.scatter.ellipsoid import Ellipsoid
from inlier._models.scatter.peeling import Proposal, peel
from inlier._models.scatter.standard import LEVEL_ROWS, ORDINARY_RANGE, Standard
from inlier._rows import Rows
from inlier._types import Floats, Indices, Mask

# In deviations. A nearer wall takes over a percent from a Gaussian's variance.
THROUGH = 3.0
# More rows than this just past the kept ones show that a cut went through something. A Gaussian's tail leaves fewer.
CROWD = 10
# In deviations beyond a typical radius. Rows further out would stretch a cloud that has no bearing on them.
CLOUD_RADIUS = 15.0
# Giving back a tail that was cut at two deviations raises a variance by less than this. More is a bad group's doing.
MAX_WIDENING = 1.2
# In scales. Less blur than this comes from the grid of float32 itself.
LEAST_BLUR = 1e-5


class Subsample(NamedTuple):
    """Usable rows in shuffled order, their `positions` among all rows, and how many were `drawn` to get them."""

    rows: Floats
    positions: Indices
    drawn: int


class Finding(NamedTuple):
    """The `proposal` for the subsample's `points`, which are in the units of `standard`; and any rival means."""

    standard: Standard
    points: Floats
    proposal: Proposal
    rivals: list[Floats]


def propose(rows: Rows, sample: Subsample, min_share: float, rng: np.random.Generator) -> Finding:
    if found := _around_repeated(rows, sample):
        return found
    everyone = np.ones(len(sample.rows), bool)
    if min_share < 0.5:
        standard = Standard.of(sample.rows, rows.source.dtype)
        largest, *others = rival_groups(find_groups(Rows.of(standard.express(sample.rows)), min_share, rng))
        if largest.rows.mean() < 1 - min_share:
            found = _among(rows, sample, largest.rows, (int(largest.rows.sum()) + 1) // 2, rng)
            rivals = (group for group in others if group.rows.mean() >= min_share - SHARE_TOLERANCE)
            return found._replace(rivals=[standard.origin + standard.scales * group.mean for group in rivals])

    slack = SAMPLING_SLACK * np.sqrt((1 - sample.drawn / rows.n) * sample.drawn) / 2
    least = min(int(np.ceil(sample.drawn / 2 - slack)), len(sample.rows))
    found = _among(rows, sample, everyone, least, rng)
    rest, half = ~found.proposal.kept, least - SHARE_TOLERANCE * sample.drawn
    if min_share <= 0.5 and rest.sum() >= half:
        other = _among(rows, sample, rest, (int(rest.sum()) + 1) // 2, rng).proposal.kept
        if other.sum() >= half:
            return found._replace(rivals=[sample.rows[other].mean(axis=0)])
    return found


def _among(rows: Rows, sample: Subsample, eligible: Mask, least: int, rng: np.random.Generator) -> Finding:
    """Peel; and then again if it was the bad rows that called for most of some column's blur."""

    def attempt(standard: Standard) -> Finding:
        points = standard.dithered(sample.rows, rng)
        proposal = peel(points, eligible, least, standard.rounding)
        if not standard.is_coarse:
            proposal = _with_cloud(proposal, points, eligible, least, standard.rounding)
        return Finding(standard, points, proposal, [])

    first = Standard.of(sample.rows[eligible], rows.source.dtype)
    found = attempt(first)
    if first.blur.max() > LEAST_BLUR and (eligible & ~found.proposal.kept).any():
        second = Standard.of(sample.rows[found.proposal.kept], rows.source.dtype)
        if (first.blur * first.scales > np.maximum(2 * second.blur, LEAST_BLUR) * second.scales).any():
            return attempt(second)
    return found


def _with_cloud(cut: Proposal, points: Floats, eligible: Mask, least: int, rounding: Floats) -> Proposal:
    """Split off a cloud. It is fitted whole if the cuts went through it, and otherwise to the rows that they left."""
    shape, leads = cut.shape, cut.leads[:MAX_DIRECTIONS]
    with np.errstate(over="ignore", invalid="ignore"):
        distances = np.sqrt(shape.squared_distances(points))
    is_crowded = np.sum(eligible & ~cut.kept & (distances < MOAT * distances[cut.kept].max())) > CROWD
    # Several walls mean several groups, which are no one cloud, and clumps are cut exactly.
    if (
        is_crowded
        and not cut.clumps
        and len(cut.walls) <= 1
        and all(wall.clearance(shape) < THROUGH for wall in cut.walls)
    ):
        uncut = cut.kept | (eligible & (distances < np.sqrt(shape.rank) + CLOUD_RADIUS))
        members = points[uncut]
        whole = Ellipsoid.around(members, rounding)
        whitened = whole.spanned(members).T
        if split := find_cloud(whitened, leads @ members.T, least):
            weights, offsets = split.chance_of_good(whitened), shape.spanned(members)
            if np.linalg.norm(offsets.T * weights @ offsets / weights.sum(), 2) < MAX_WIDENING:
                return Proposal(uncut, whole, [], [], leads, split)
    members = points[cut.kept]
    return cut._replace(split=find_cloud(shape.spanned(members).T, leads @ members.T, least))


def _are_dummies(sample: Floats, repeated: Floats) -> bool:
    """Whether every column has at most two values, in whatever units, and enough rows hold a second one."""
    is_two_valued = (sample == sample.min(axis=0)) | (sample == sample.max(axis=0))
    return bool(is_two_valued.all() and (sample != repeated).any(axis=1).sum() >= LEVEL_ROWS)


def _around_repeated(rows: Rows, sample: Subsample) -> Finding | None:
    """The copies of one row, if they are a majority. They have no spread to measure the other rows by."""
    repeated = repeated_majority(sample.rows.astype(rows.source.dtype, copy=False), sample.drawn)
    if repeated is None or _are_dummies(sample.rows, repeated):
        return None
    standard = Standard.of(repeated[None], rows.source.dtype)
    points = standard.express(sample.rows)
    kept = (np.abs(points) - ORDINARY_RANGE * standard.rounding).max(axis=1) <= 0
    if 2 * kept.sum() < len(kept):
        return None
    shape = Ellipsoid.around(points[kept], standard.rounding)
    return Finding(standard, points, Proposal(kept, shape, [], [], np.empty((0, rows.d))), [])
