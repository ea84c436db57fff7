"""Draws the subsample, settles its units, and finds the group or groups in it that could be the good one."""

from typing import NamedTuple

import numpy as np

from inlier._means.grouping.groups import find_groups, rival_groups
from inlier._means.mean import SHARE_TOLERANCE
from inlier._means.screening.repeats import repeated_majority
from inlier._means.screening.screen import SAMPLING_SLACK
from inlier._models.scatter.ellipsoid import Ellipsoid
from inlier._models.scatter.peeling import Proposal, peel
from inlier._models.scatter.standard import LEVEL_ROWS, ORDINARY_RANGE, Standard
from inlier._rows import Rows
from inlier._types import Floats, Indices, Mask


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
        return Finding(standard, points, peel(points, eligible, least, standard), [])

    first = Standard.of(sample.rows[eligible], rows.source.dtype)
    found = attempt(first)
    if first.blur.any() and (eligible & ~found.proposal.kept).any():
        second = Standard.of(sample.rows[found.proposal.kept], rows.source.dtype)
        if (first.blur * first.scales > 2 * second.blur * second.scales).any():
            return attempt(second)
    return found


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
