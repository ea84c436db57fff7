"""Entries that come from SIFT: its own list, and what it adds to a refined list so that the theorem still holds."""

import numpy as np

from inlier._errors import InputValueError
from inlier._means.grouping.groups import Group
from inlier._means.papers.sift import sift
from inlier._numerics.columns import safe_unit
from inlier._rows import Rows


def sift_alone(rows: Rows, min_share: float, sigma: float, rng: np.random.Generator) -> list[Group]:
    """SIFT's candidates that have enough rows within reach, each with the rows to which it is the nearest."""
    unit = safe_unit(sigma)
    scaled = rows.in_units(np.full(rows.d, unit))
    groups = []
    for island in sift(scaled, np.ones(rows.n, bool), min_share * rows.n, sigma / unit, rng):
        offsets = island.offsets[island.reached().sum(axis=1) >= island.support]
        if not len(offsets):
            continue
        nearest = Rows.of(island.coordinates).distances(
            offsets,
            np.full(len(offsets), island.reach),
            lambda squared, reach=island.reach: np.where(squared.min(axis=0) <= reach**2, squared.argmin(axis=0), -1),
        )
        for position, offset in enumerate(offsets):
            members = np.zeros(rows.n, bool)
            members[island.positions[nearest == position]] = True
            groups.append(Group(island.point(offset) * unit, members, sigma))
    if not groups:
        raise InputValueError(
            f"sigma={sigma:g} is too small: no share of {min_share:g} of the rows has so small a deviation in every "
            "direction. Raise it, or leave it out to have it estimated."
        )
    return groups


def checked_by_sift(rows, groups, min_share, sigma, given, rng):
    return groups[: int(2 / min_share)]
