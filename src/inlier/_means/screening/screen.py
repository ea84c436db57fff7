"""The whole of `mean`'s default method: a subsample proposes, and all rows confirm."""

from typing import NamedTuple

import numpy as np

from inlier._means.screening.confirmation import confirm
from inlier._means.screening.overlap import resolve_overlap, spikes_over_noise
from inlier._means.screening.proposal import LEAKY_DEVIATIONS, Proposal, propose
from inlier._means.screening.repeats import repeated_majority, rounding_at
from inlier._means.survey import Survey, sample_size, survey
from inlier._rows import Rows
from inlier._types import Floats, Indices, Mask

LEAST_SAMPLE = 4000
# Columns keep their own geometry unless their scales differ by more than this. An attack on 40% of the rows can by
# itself stretch the robust scales by a factor of 3 to 4.
MAX_UNIT_RATIO = 6.0
# A subsample's share of good rows may fall short of the true one by this many standard errors.
SAMPLING_SLACK = 3.0


class Screened(NamedTuple):
    """The outcome, in the caller's units.

    Attributes:
        weights: Each row's chance of being good.
        distances: Each row's Mahalanobis distance from the good rows; inf if it holds NaN.
        near: A point among the good rows.
    """

    weights: Floats
    distances: Floats
    near: Floats
    sigma: float
    has_majority: bool = True


def screen(rows: Rows, eligible: Mask, min_share: float, rng: np.random.Generator) -> Screened:
    """Screen the `eligible` rows, at least half of which are good."""
    pool = np.flatnonzero(eligible)
    positions = rng.choice(pool, min(sample_size(rows, LEAST_SAMPLE, np.inf), len(pool)), replace=False)
    seen = survey(rows, positions, min_share, MAX_UNIT_RATIO)
    if (repeated := repeated_majority(seen.sample, seen.drawn)) is not None:
        return _around_repeated(seen, repeated, eligible)
    seen, proposal = _propose_in_settled_units(rows, seen, positions, min_share, len(pool), rng)
    verdict = confirm(seen, proposal, eligible, rng)
    distances = np.where(np.isnan(verdict.distances), np.inf, verdict.distances)
    near = proposal.centre * seen.units

    shape, blurred = proposal.shape, seen.blur.max() > 0.1 * np.sqrt(proposal.shape.rest)
    attempts = []
    if proposal.is_leaky and not blurred:
        limit = np.hypot(LEAKY_DEVIATIONS, np.sqrt(rows.dimension)) + 4
        attempts.append(verdict.kept | (eligible & ~verdict.in_clump & (distances < limit)))
    if not blurred and spikes_over_noise(shape, rows.dimension, int(proposal.kept.sum())) is not None:
        attempts.append(verdict.kept)
    for attempt in attempts:
        if overlap := resolve_overlap(seen.rows, attempt, seen.sample[attempt[seen.positions]], rng):
            return Screened(overlap.weights, distances, near, overlap.deviation * seen.units.max())
    sigma = seen.deviation(verdict.kept[seen.positions], rng)
    return Screened(verdict.kept.astype(np.float64), distances, near, sigma, proposal.has_majority)


def _propose_in_settled_units(
    rows: Rows, seen: Survey, positions: Indices, min_share: float, population: int, rng: np.random.Generator
) -> tuple[Survey, Proposal]:
    """Bad rows distort the units and the blur, so if those change much without them, the screen is run again."""
    slack = SAMPLING_SLACK * np.sqrt((1 - seen.drawn / population) * seen.drawn) / 2
    least_kept = min(seen.drawn / 2 - slack, len(seen.sample))
    proposal = propose(seen.sample, least_kept, rows.dimension, seen.blur, rng)
    if (seen.blur.any() or np.ptp(seen.units)) and proposal.kept.sum() < 0.98 * len(seen.sample):
        again = survey(rows, positions, min_share, MAX_UNIT_RATIO, np.isin(positions, seen.positions[proposal.kept]))
        blur_before, blur_after = (np.max(each.blur * each.units) for each in (seen, again))
        if np.ptp(np.log(again.units / seen.units)) > np.log(2) or blur_before > 2 * blur_after:
            return again, propose(again.sample, least_kept, rows.dimension, again.blur, rng)
    return seen, proposal


def _around_repeated(seen: Survey, repeated: Floats, eligible: Mask) -> Screened:
    (radii,) = seen.rows.measure(repeated, np.empty((0, len(repeated))), lambda squared, _: [np.sqrt(squared)])
    kept = eligible & (radii <= np.linalg.norm(rounding_at(repeated, seen.sample.dtype)))
    return Screened(kept.astype(np.float64), np.where(np.isnan(radii), np.inf, radii), repeated * seen.units, 0.0)
