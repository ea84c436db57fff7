"""Verdicts that no cut gave (the filter's, a mixture's, a rival group's), extended to new rows by a vote."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from inlier._means.screening.gauge import Gauge, Readings
from inlier._numerics.spectrum import clean_edge, top_of_rows
from inlier._rows import Rows
from inlier._types import Floats, Mask

# Enough rows to place a border in a few dimensions, and few enough to store.
VOTERS = 2000
MAX_DIRECTIONS = 8
VOTES = 5
BLOCK_ROWS = 512
# Places this close, in deviations, are the same row measured twice.
SAME_ROW = 1e-3


class Precedents(NamedTuple):
    """Fitted rows at their `places` (m, k), in the directions where the rejected lie, and which were `rejected`."""

    gauge: Gauge
    places: Floats
    rejected: Mask

    def rejects(self, readings: Readings) -> Mask:
        places, votes = _places(readings), min(VOTES, len(self.places))
        rejected = np.empty(len(places), bool)
        for start in range(0, len(places), BLOCK_ROWS):
            block = places[start : start + BLOCK_ROWS]
            squared = sum(np.subtract.outer(new, old) ** 2 for new, old in zip(block.T, self.places.T, strict=True))
            nearest = np.argpartition(squared, votes - 1, axis=1)[:, :votes]
            # A fitted row outvotes its neighbours, and so gets its own verdict again.
            weights = 1 + votes * (np.take_along_axis(np.asarray(squared), nearest, 1) < SAME_ROW**2)
            rejected[start : start + BLOCK_ROWS] = np.average(self.rejected[nearest], 1, weights) > 0.5
        return rejected


def gather_precedents(rows: Rows, gauge: Gauge, judged: Mask, rejected: Mask, rng: np.random.Generator) -> Precedents:
    """From the `judged` rows, of which some were `rejected` and some not."""
    scaled = rows.in_units(gauge.units)
    count = min(VOTERS, max(VOTERS**2 // rows.d, VOTES))
    # A few rejected rows are drawn on purpose, since a random draw could miss them all.
    drawn = np.union1d(
        rows.draw(count, rng, np.flatnonzero(judged)), rows.draw(VOTES, rng, np.flatnonzero(judged & rejected))
    )
    offsets, is_bad = scaled.take(drawn) - gauge.centre, rejected[drawn]
    lengths = np.linalg.norm(offsets, axis=1) + np.finfo(np.float32).tiny
    variances, directions = top_of_rows(offsets[is_bad] / lengths[is_bad, None], MAX_DIRECTIONS, rng)
    telling = max(np.count_nonzero(variances * rows.d > clean_edge(is_bad.sum(), rows.d)), 1)
    directions = directions if rows.d <= MAX_DIRECTIONS else directions[:telling]
    sigma = float(np.median(lengths) / np.sqrt(rows.d))
    voting = replace(Gauge.round(gauge.units, gauge.centre, sigma), across=directions / sigma)
    return Precedents(voting, _places(voting.read(Rows.of(rows.take(drawn)))), is_bad)


def _places(readings: Readings) -> Floats:
    return np.nan_to_num(np.vstack([readings.across, readings.distances]).T.astype(np.float32)).astype(np.float64)
