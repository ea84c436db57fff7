"""Repeats a subsample's cuts on all the rows, which place each cut afresh and may show that it is not there."""

from typing import NamedTuple

import numpy as np

from inlier._means.screening.proposal import MIN_ROWS_ACROSS, Proposal, blur_along, blurred
from inlier._means.survey import Survey
from inlier._numerics.valleys import upper_cuts
from inlier._types import Floats, Mask


class Verdict(NamedTuple):
    """For every row: whether it passed, its distance from the good rows, and that distance in their own shape."""

    kept: Mask
    in_clump: Mask
    radii: Floats
    distances: Floats


def confirm(survey: Survey, proposal: Proposal, eligible: Mask, rng: np.random.Generator) -> Verdict:
    shape, d = proposal.shape, survey.rows.d
    clump_offsets = np.array([clump.centre - proposal.centre for clump in proposal.clumps]).reshape(-1, d)
    # A row is in a clump when |x|^2 - 2 x.c is below this.
    clump_limits = np.square([clump.radius for clump in proposal.clumps]) - np.vecdot(clump_offsets, clump_offsets)
    ends = np.cumsum([len(shape.directions), len(proposal.directions)])

    def summary(squared_radii: Floats, projections: Floats) -> list[Floats | Mask]:
        on_shape, across, on_clumps = np.split(projections, ends)
        in_clump = (squared_radii - 2 * on_clumps < clump_limits[:, None]).any(axis=0)
        return [np.sqrt(squared_radii), shape.distances(squared_radii, on_shape), across.astype(np.float32), in_clump]

    vectors = np.r_[shape.directions, proposal.directions, clump_offsets]
    radii, distances, across, in_clump = survey.rows.measure(proposal.centre, vectors, summary)
    kept = eligible & np.isfinite(radii) & np.isfinite(distances) & ~in_clump
    pardoned = survey.positions[proposal.pardoned]

    def cut(values: Floats, blur: float, min_count: int = 1) -> None:
        spared = np.quantile(values[pardoned], 0.99) if len(pardoned) else -np.inf
        for limit in upper_cuts(blurred(values[kept], blur, rng), min_count):
            if limit < spared or np.count_nonzero(kept & (values <= limit)) < 0.45 * eligible.sum():
                break
            kept[values > limit] = False

    cut(radii, float(survey.blur.max()))
    for direction, values in zip(proposal.directions, across, strict=True):
        cut(values, blur_along(direction, survey.blur), MIN_ROWS_ACROSS)
    cut(radii, float(survey.blur.max()))
    cut(distances, 0.5 * survey.blur.any())
    return Verdict(kept, in_clump, radii, distances)
