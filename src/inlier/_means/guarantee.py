"""Entries that come from SIFT: its own list, and what it adds to a refined list so that the theorem still holds.

Let G be any `min_share` of the rows, with deviation at most sigma. Call an entry *tight* if its own deviation is
O(sigma). One of two things is true:

- A fixed part of G lies in tight entries. Some entry then has a part of the order of `min_share` in common with G,
  and two sets of bounded deviation that overlap so much have means O(sigma / sqrt(min_share)) apart.
- The rest of G lies outside them, where SIFT finds a candidate that near, with many rows around it. The candidate is
  added, unless an entry or an earlier candidate is about as near.

Tight entries and added candidates hold disjoint rows, over `min_share / 2` of them each, which bounds the list.
"""

from collections.abc import Iterator

import numpy as np

from inlier._errors import sigma_too_small
from inlier._means.grouping.groups import GROUP_SAMPLE_ROWS, Group, nest
from inlier._means.papers.downweighting import top_spectrum
from inlier._means.papers.sift import Candidates, sift
from inlier._numerics.columns import safe_unit
from inlier._numerics.spectrum import clean_edge
from inlier._rows import Rows
from inlier._types import Floats, Indices, Mask

# An entry is tight if its deviation is at most this many times sigma.
TIGHT = 2.0
# The part of G that SIFT is asked to find outside the tight entries. Its reach then holds over half of G.
OUTSIDE = 0.8
# In units of sigma / sqrt(min_share): a candidate this near to an entry adds nothing.
SAME_MEAN = 2.0


def sift_alone(rows: Rows, min_share: float, sigma: float, rng: np.random.Generator) -> list[Group]:
    """SIFT's candidates that have enough rows within reach, each with the rows to which it is the nearest."""
    unit = safe_unit(sigma)
    groups = []
    scaled = rows.in_units(np.full(rows.d, unit))
    for island in sift(scaled, np.ones(rows.n, bool), min_share * rows.n, sigma / unit, rng):
        offsets = island.offsets[island.reached().sum(axis=1) >= island.support]
        if len(offsets):
            nearest = island.nearest(offsets)
            for position, offset in enumerate(offsets):
                members = _mask(island.positions[nearest == position], rows.n)
                groups.append(Group(island.point(offset) * unit, members, sigma))
    if not groups:
        raise sigma_too_small(sigma, min_share)
    return groups


def checked_by_sift(
    rows: Rows, groups: list[Group], min_share: float, sigma: float, *, exact: bool, rng: np.random.Generator
) -> list[Group]:
    """At most 2 / min_share entries, which keep the theorem's promise at `sigma`.

    If `exact`, all the rows are checked. Otherwise the entries' estimated deviations are trusted, and a subsample is.
    """
    limit = int(2 / min_share)
    if not sigma:
        return groups[:limit]
    unit = safe_unit(sigma)
    rows, sigma = rows.in_units(np.full(rows.d, unit)), sigma / unit
    tight: list[Group] = []
    outside = np.ones(rows.n, bool)
    for group in sorted(groups, key=lambda group: -group.size):
        is_tight = outside[group.rows.argmax()] and group.sigma <= TIGHT * sigma * unit
        if is_tight and (not exact or _deviation(rows, group.rows, group.mean / unit, rng) <= TIGHT * sigma):
            tight.append(group)
            outside &= ~group.rows

    def entry_near(mean: Floats) -> Group | None:
        gaps = [np.linalg.norm(group.mean / unit - mean) for group in groups]
        return groups[np.argmin(gaps)] if min(gaps, default=np.inf) <= SAME_MEAN * sigma / np.sqrt(min_share) else None

    share = OUTSIDE * min_share
    if outside.mean() >= share and not exact and (size := int(GROUP_SAMPLE_ROWS / share)) < rows.n:
        drawn = rows.draw(size, rng)
        sample = Rows.of(rows.take(drawn), rows.dimension)
        # All the rows are searched only if the subsample shows a set that no entry stands for.
        entries = [entry_near(mean) for mean, _ in _missed(sample, outside[drawn], share, sigma, rng)]
        if all(entries):
            return list(dict.fromkeys(filter(None, [*tight, *entries, *groups])))[:limit]

    added: list[Group] = []
    needed = list(tight)
    for mean, members in _missed(rows, outside, share, sigma, rng):
        if entry := entry_near(mean):
            needed.append(entry)
        else:
            # Groups are nested or disjoint, so the new one keeps only its rows in one of the others, or in none.
            labels = nest(groups, rows.n)[0] + 1
            added.append(Group(mean * unit, members & (labels == np.bincount(labels[members]).argmax()), sigma * unit))
    return list(dict.fromkeys([*needed, *added, *groups]))[:limit]


def _deviation(rows: Rows, members: Mask, mean: Floats, rng: np.random.Generator) -> float:
    variance = top_spectrum(rows, members.astype(np.float64), mean, 1, rng).variances[0]
    return float(np.sqrt(variance / clean_edge(members.sum(), rows.dimension)))


def _missed(
    rows: Rows, outside: Mask, share: float, sigma: float, rng: np.random.Generator
) -> Iterator[tuple[Floats, Mask]]:
    """Means and rows of the sets that SIFT finds among the `outside` rows."""
    if outside.mean() < share:
        return
    for island in sift(rows, outside, share * rows.n, sigma, rng):
        for offset, members in _disjoint(island):
            yield island.point(offset), _mask(island.positions[members], rows.n)


def _disjoint(island: Candidates) -> Iterator[tuple[Floats, Mask]]:
    """Candidates with enough rows of their own within reach, each moved to the mean of those rows."""
    reached = island.reached()
    while len(counts := reached.sum(axis=1)) and counts.max() >= island.support:
        members = reached[counts.argmax()].copy()
        yield island.coordinates[members].mean(axis=0, dtype=np.float64), members
        reached &= ~members


def _mask(positions: Indices, n: int) -> Mask:
    mask = np.zeros(n, bool)
    mask[positions] = True
    return mask
