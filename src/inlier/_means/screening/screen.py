"""The whole of `mean`'s default method: a subsample proposes, and all rows confirm."""

from typing import NamedTuple

import numpy as np

from inlier._means.screening.clumps import BLURS
from inlier._means.screening.codes import coding_basis
from inlier._means.screening.confirmation import confirm
from inlier._means.screening.gauge import Cuts, Gauge, Readings
from inlier._means.screening.overlap import resolve_overlap
from inlier._means.screening.proposal import LEAKY_DEVIATIONS, Proposal, propose
from inlier._means.screening.repeats import repeated_majority
from inlier._means.survey import Survey, ample_rows, sample_size, survey
from inlier._numerics.rounding import rounding_of
from inlier._rows import Rows
from inlier._types import Floats, Mask

LEAST_SAMPLE = 4000
# Columns keep their own geometry unless their scales differ by more than this. An attack on 40% of the rows can by
# itself stretch the robust scales by a factor of 3 to 4.
MAX_UNIT_RATIO = 6.0
# A subsample's share of good rows may fall short of the true one by this many standard errors.
SAMPLING_SLACK = 3.0
# If a subsample holds a clump this small, others like it were missed, and a fresh one is drawn from what is left.
SMALL_CLUMP_ROWS, LOOKS = 6, 4


class Screened(NamedTuple):
    """The outcome, in the caller's units.

    Attributes:
        weights: Each row's chance of being good.
        near: A point among the good rows.
        cuts: Those of each look, the last first. The `readings` are from its gauge.
        uncut: The rows that pass all the `cuts`. Some may have lost their weight for another reason.
        blur: The distance, in the gauge's units, below which rows are alike merely because their columns have ties.
    """

    weights: Floats
    near: Floats
    sigma: float
    readings: Readings
    cuts: tuple[Cuts, ...]
    uncut: Mask
    blur: float = 0.0
    has_majority: bool = True


def screen(rows: Rows, eligible: Mask, rng: np.random.Generator, looks: int = LOOKS) -> Screened:
    """Screen the `eligible` rows, at least half of which are good."""
    pool = np.flatnonzero(eligible)
    positions = rows.draw(sample_size(rows, LEAST_SAMPLE, ample_rows(rows.d)), rng, pool)
    seen = survey(rows, positions, 0.5, np.inf)
    if (repeated := repeated_majority(seen.sample, seen.drawn)) is not None:
        return _around_repeated(seen, repeated, eligible)
    seen, proposal = _propose_in_settled_units(seen, len(pool), rng)
    core = proposal.core
    may_look_again = min(looks, rows.passes_left) > 1 and seen.drawn < len(pool)
    if may_look_again and any(len(clump.rows) <= SMALL_CLUMP_ROWS for clump in proposal.clumps):
        kept, _, cuts, uncut = confirm(seen, proposal, eligible, np.empty((0, rows.d)), rng)
        found = screen(rows, kept, rng, looks - 1)
        return found._replace(cuts=(*found.cuts, cuts), uncut=found.uncut & uncut)
    verdict = confirm(seen, proposal, eligible, coding_basis(rows, core.centred), rng)
    readings, near = verdict.readings, core.centre * seen.units
    record = readings, (verdict.cuts,), verdict.uncut, BLURS * float(seen.blur.max())

    # Weights serve better than cuts where the rows are Gaussian balls that overlap.
    attempts = [verdict.kept]
    if proposal.is_leaky:
        limit = np.hypot(LEAKY_DEVIATIONS, np.sqrt(rows.dimension)) + 4
        attempts.insert(0, verdict.kept | (eligible & ~readings.in_clump & (readings.distances < limit)))
    for attempt in attempts:
        sampled = core if attempt is verdict.kept else core.of(attempt[seen.positions])
        if overlap := resolve_overlap(seen.rows, attempt, sampled, rng):
            return Screened(overlap.weights, near, overlap.deviation * seen.units.max(), *record)
    sigma = seen.deviation(proposal.kept, rng) if np.ptp(seen.units) else core.sigma * seen.units[0]
    return Screened(verdict.kept.astype(np.float64), near, sigma, *record, proposal.has_majority)


def _propose_in_settled_units(seen: Survey, population: int, rng: np.random.Generator) -> tuple[Survey, Proposal]:
    """Screen in equal units; then again if the rows that passed call for other units or for less blur.

    Units cannot be chosen first, because a tight group of bad rows makes some columns look far narrower than they are.
    """
    slack = SAMPLING_SLACK * np.sqrt((1 - seen.drawn / population) * seen.drawn) / 2
    least_kept = min(seen.drawn / 2 - slack, len(seen.sample))
    proposal = propose(seen.sample, least_kept, seen.rows.dimension, seen.blur, rng)
    again = seen.reweighed(proposal.kept, MAX_UNIT_RATIO)
    if np.ptp(again.units) or np.max(seen.blur * seen.units) > 2 * np.max(again.blur * again.units):
        return again, propose(again.sample, least_kept, seen.rows.dimension, again.blur, rng)
    return seen, proposal


def _around_repeated(seen: Survey, repeated: Floats, eligible: Mask) -> Screened:
    cuts = Cuts(Gauge.round(seen.units, repeated, 1.0), np.r_[rounding_of(repeated, seen.sample.dtype), np.inf])
    readings = cuts.gauge.read(seen.rows)
    uncut = ~cuts.rejects(readings)
    return Screened((eligible & uncut).astype(np.float64), repeated * seen.units, 0.0, readings, (cuts,), uncut)
