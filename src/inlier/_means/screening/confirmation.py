"""Repeats a subsample's cuts on all rows, which place each cut afresh and show outliers too rare for it to see."""

from typing import NamedTuple

import numpy as np

from inlier._means.screening.blur import blur_along, blur_of_distances, blur_of_radii, blurred
from inlier._means.screening.proposal import Proposal
from inlier._means.survey import Survey
from inlier._numerics.valleys import upper_cuts
from inlier._types import Floats, Mask

# The subsample has judged every large group, so only the outermost of the rows that it passed are judged again.
SETTLED_SHARE = 0.95


class Verdict(NamedTuple):
    """For every row: whether it passed, its distance from the good rows, and that distance in their own shape."""

    kept: Mask
    in_clump: Mask
    radii: Floats
    distances: Floats


def confirm(survey: Survey, proposal: Proposal, eligible: Mask, rng: np.random.Generator) -> Verdict:
    shape, d = proposal.core.shape, survey.rows.d
    clump_offsets = np.array([clump.centre - proposal.core.centre for clump in proposal.clumps]).reshape(-1, d)
    # A row is in a clump when |x|^2 - 2 x.c is below this.
    clump_limits = np.square([clump.radius for clump in proposal.clumps]) - np.vecdot(clump_offsets, clump_offsets)
    ends = np.cumsum([len(shape.directions), len(proposal.directions)])

    def summary(squared_radii: Floats, projections: Floats) -> list[Floats | Mask]:
        on_shape, across, on_clumps = np.split(projections, ends)
        in_clump = (squared_radii - 2 * on_clumps < clump_limits[:, None]).any(axis=0)
        return [np.sqrt(squared_radii), shape.distances(squared_radii, on_shape), across.astype(np.float32), in_clump]

    vectors = np.r_[shape.directions, proposal.directions, clump_offsets]
    radii, distances, across, in_clump = survey.rows.measure(proposal.core.centre, vectors, summary)
    kept = eligible & np.isfinite(radii) & np.isfinite(distances) & ~in_clump
    passed, failed = survey.positions[proposal.kept], survey.positions[~proposal.kept]
    pardoned = survey.positions[proposal.pardoned]

    def cut(values: Floats, blur: float, dimension: float = survey.rows.dimension) -> None:
        beyond = float(np.quantile(values[passed], SETTLED_SHARE))
        if len(pardoned):
            beyond = max(beyond, float(np.quantile(values[pardoned], 0.99)))
        limit = min(upper_cuts(blurred(values[kept], blur, rng), 1, dimension, beyond), default=np.inf)
        # A valley that was only just significant in the subsample may not be so again. Its cut then stands.
        if limit == np.inf and (values[failed][kept[failed]] > values[passed].max()).any():
            limit = values[passed].max()
        kept[values > limit] = False

    cut(radii, blur_of_radii(radii[passed], survey.blur))
    for direction, values in zip(proposal.directions, across, strict=True):
        cut(values, blur_along(direction, survey.blur), dimension=np.inf)
    cut(distances, blur_of_distances(survey.blur))
    return Verdict(kept, in_clump, radii, distances)
