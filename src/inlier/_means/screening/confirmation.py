"""Repeats a subsample's cuts on all rows, which place each cut afresh and show outliers too rare for it to see."""

from typing import NamedTuple

import numpy as np

from inlier._means.screening.blur import blur_along, blur_of_distances, blur_of_radii, blurred
from inlier._means.screening.gauge import Cuts, Gauge, Readings
from inlier._means.screening.proposal import Proposal
from inlier._means.survey import Survey
from inlier._numerics.valleys import upper_cuts
from inlier._types import Floats, Mask

# The subsample has judged every large group, so only the outermost of the rows that it passed are judged again.
SETTLED_SHARE = 0.95


class Verdict(NamedTuple):
    """Which rows passed, what was measured of each, the cuts, and which rows they would pass if all were eligible."""

    kept: Mask
    readings: Readings
    cuts: Cuts
    uncut: Mask


def confirm(
    survey: Survey, proposal: Proposal, eligible: Mask, basis: Floats | None, rng: np.random.Generator
) -> Verdict:
    """Judge every row. The same pass codes the rows in `basis`."""
    core = proposal.core
    clumps = np.array([clump.centre - core.centre for clump in proposal.clumps]).reshape(-1, survey.rows.d)
    clump_radii = np.array([clump.radius for clump in proposal.clumps])
    gauge = Gauge(survey.units, core.centre, core.shape, proposal.directions, clumps, clump_radii, basis)
    readings = gauge.read(survey.rows)
    kept = eligible & readings.intact & ~readings.in_clump
    passed, failed = survey.positions[proposal.kept], survey.positions[~proposal.kept]
    pardoned = survey.positions[proposal.pardoned]

    def cut(values: Floats, blur: float, dimension: float = survey.rows.dimension) -> float:
        beyond = float(np.quantile(values[passed], SETTLED_SHARE))
        if len(pardoned):
            beyond = max(beyond, float(np.quantile(values[pardoned], 0.99)))
        limit = min(upper_cuts(blurred(values[kept], blur, rng), 1, dimension, beyond), default=np.inf)
        # A valley that was only just significant in the subsample may not be so again. Its cut then stands.
        if limit == np.inf and (values[failed][kept[failed]] > values[passed].max()).any():
            limit = values[passed].max()
        kept[values > limit] = False
        return float(limit)

    limits = [cut(readings.radii, blur_of_radii(readings.radii[passed], survey.blur))]
    for direction, values in zip(proposal.directions, readings.across, strict=True):
        limits.append(cut(values, blur_along(direction, survey.blur), dimension=np.inf))
    limits.append(cut(readings.distances, blur_of_distances(survey.blur)))
    cuts = Cuts(gauge, np.array(limits))
    # The offsets along the cuts have served, and can outweigh all else that is known of a row.
    return Verdict(kept, readings._replace(across=np.empty((0, len(kept)))), cuts, ~cuts.rejects(readings))
