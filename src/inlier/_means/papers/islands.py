"""The cut by radius that comes before any filtering.

Good rows lie at a mean squared distance of at most d sigma^2 from their mean. Rows far from every dense spot can
therefore go at once, and the rest fall into islands of bounded diameter. That bounds the filter's rounds, and the
condition number of its covariance, however far off the bad rows are.
"""

from functools import partial
from typing import NamedTuple

import numpy as np

from inlier._rows import Rows, is_usable
from inlier._types import Floats, Indices, Mask

# Radii are in units of sigma sqrt(d). By Markov, half of the good rows are within sqrt(2) of their mean.
CORE = np.sqrt(2)
# The true mean is within 3 CORE of a landmark, so rows are kept to a further 3 CORE: Markov loses at most 1/18.
SHORE = 6 * CORE
GOOD_ROWS_KEPT = 1 - 1 / 18
# Per unit of 1/share. No probe is a good row of the core with chance exp(-PROBES / 2).
PROBES = 20
WITNESSES = 150
# A core probe has half of the good witnesses around it, less 3.5 standard errors of that count.
SUPPORT = 0.3


class Island(NamedTuple):
    rows: Mask
    landmark: Floats


def find_islands(rows: Rows, eligible: Mask, good_rows: float, sigma: float, rng: np.random.Generator) -> list[Island]:
    """The islands, among the `eligible` rows, that are large enough to hold `good_rows` with deviation `sigma`."""
    unit = sigma * np.sqrt(rows.dimension)
    landmarks = _landmarks(rows, np.flatnonzero(eligible), good_rows, 2 * CORE * unit, rng)
    if not len(landmarks):
        return []
    radii = np.full(len(landmarks), unit)
    island_of = _components(Rows.of(landmarks).distances(landmarks, radii) <= (2 * SHORE * unit) ** 2)
    labels = np.append(island_of, -1)[rows.distances(landmarks, radii, partial(nearest_within, radius=SHORE * unit))]
    islands = [Island(eligible & (labels == first), landmarks[first]) for first in np.unique(island_of)]
    return [island for island in islands if island.rows.sum() >= GOOD_ROWS_KEPT * good_rows]


def nearest_within(squared: Floats, radius: float) -> Indices:
    """Each row's nearest centre, given the squared distances (k, n), or -1 if none is within `radius`."""
    return np.where(squared.min(axis=0) <= radius**2, squared.argmin(axis=0), -1)


def _landmarks(rows: Rows, positions: Indices, good_rows: float, radius: float, rng: np.random.Generator) -> Floats:
    """Rows with enough others within `radius`, thinned until they are that far apart."""
    share = good_rows / len(positions)
    witnesses = rows.take(rng.permutation(positions)[: int(np.ceil(WITNESSES / share))])
    probes = witnesses[: int(np.ceil(PROBES / share))]
    probes = probes[is_usable(probes)].astype(np.float64)
    if not len(probes):
        return probes
    radii = np.full(len(probes), radius)
    support = Rows.of(witnesses).distances(probes, radii, lambda squared: squared <= radius**2).sum(axis=1)
    waiting = probes[support >= SUPPORT * share * len(witnesses)]
    landmarks = []
    while len(waiting):
        landmarks.append(waiting[0])
        waiting = waiting[np.linalg.norm(waiting - waiting[0], axis=1) > radius]
    return np.array(landmarks)


def _components(linked: Mask) -> Indices:
    """For each node of a graph, the first node of its connected component."""
    first = np.arange(len(linked))
    while not np.array_equal(lowest := np.where(linked, first, len(first)).min(axis=1), first):
        first = lowest
    return first
