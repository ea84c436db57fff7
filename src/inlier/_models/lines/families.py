"""Which Gaussian lines are one model.

Heavy-tailed, skewed or uneven noise about one model is fitted by several Gaussian lines. What tells two models from
that is a valley: fewer rows between the lines than on either.
"""

import numpy as np
from numpy.typing import NDArray

from inlier._models.lines.fitting import Lines, Sums
from inlier._models.lines.mixture import Mixture, Posterior, Problem
from inlier._numerics.largest import position_of_largest
from inlier._types import Floats, Indices, Mask

# In sums of the two scales. Equal Gaussians have a valley from 1, and one that counts can show from about 1.25. Where
# lines cross it is deeper among the fewer rows at which they are further apart, so those are also counted alone.
APART = np.array([1.25, 2, 3])
# In sums of the two scales. The parts of one uniform or skewed law are at most 1.8 apart.
NEIGHBOURING = 2.5
# In simulations the parts of Student and lognormal laws were joined at this ratio, and junk about a line was not.
LIKE_SCALES = 6.0
# Lines are in different places if their spreads over the regions have less than this in common.
SAME_PLACES = 0.7
# Enough for a median to within a tenth.
TYPICAL_ROWS = 128
# The way from one line to the other is cut into this many bins.
VALLEY_BINS = 4
# In standard errors: the dip that counts as a valley.
VALLEY_DEPTH = 3.0
# A dip to more than this part of the lower peak is a ripple, however many rows show it.
SHALLOWEST = 0.85


def heads_of(problem: Problem, lines: Lines, memberships: Floats) -> Indices:
    """For each line, the densest line of its family. Neighbours are joined, nearest first, but not across a valley."""
    fitted, heights = lines.thetas @ problem.Z, lines.shares / lines.scales
    heads = np.arange(len(heights))
    for pair in _neighbours(problem, lines.scales, fitted, memberships):
        lower, higher = sorted(heads[pair], key=heights.__getitem__)
        scales = lines.scales[lower] + lines.scales[higher]
        if lower != higher and not has_valley(problem.y, fitted[lower], fitted[higher], scales):
            heads[heads == lower] = higher
    return heads


def _neighbours(problem: Problem, scales: Floats, fitted: Floats, memberships: Floats) -> Indices:
    """The pairs of lines that could be parts of one noise law, nearest first."""
    # Medians over rows typical of each line, since a few far rows of X would decide a mean.
    levels = (np.arange(TYPICAL_ROWS) + 0.5) / TYPICAL_ROWS
    typical = (np.searchsorted(running, levels * running[-1]) for running in memberships.cumsum(axis=1))
    gaps = np.array([np.median(np.abs(fitted[:, rows] - fitted[i, rows]), axis=1) for i, rows in enumerate(typical)])
    distances = np.maximum(gaps, gaps.T) / np.add.outer(scales, scales)
    is_alike = np.abs(np.log(scales[:, None] / scales)) < np.log(LIKE_SCALES)

    # Uneven noise may span any range of scales. Unlike a model's outliers, its wide part lies elsewhere in X.
    masses = problem.region_sums(memberships)
    profiles = masses / masses.sum(axis=1, keepdims=True)
    is_elsewhere = np.minimum(profiles[:, None], profiles).sum(axis=2) < SAME_PLACES
    is_inside = gaps < NEIGHBOURING * scales[:, None]
    is_uneven = is_elsewhere & is_inside & is_inside.T

    pairs = np.argwhere(np.triu((is_alike | is_uneven) & (distances < NEIGHBOURING), 1))
    return pairs[np.argsort(distances[pairs[:, 0], pairs[:, 1]])]


def pooled(problem: Problem, mixture: Mixture, families: Mask) -> tuple[Lines, Indices]:
    """Each family's least squares, with rows weighed by the chance that they belong, and each row's likeliest family.

    `families` (m, k) says which lines make up each. A row that more likely belongs to none has the label -1.
    """
    p, n = problem.Z.shape
    if not len(families):
        return Lines.none(p), np.full(n, -1)
    largest = (families * mixture.lines.shares).argmax(axis=1)

    def summary(posterior: Posterior) -> tuple[Sums, NDArray[np.int16]]:
        weights = families @ posterior.memberships
        likeliest = position_of_largest(np.vstack([1 - weights.sum(axis=0), weights])) - 1
        return Sums.of(posterior.block.Z, posterior.residuals[largest], weights), likeliest

    sums, labels = Sums.zeros(len(families), p), []
    for its_sums, its_labels in problem.each_block(mixture, summary):
        sums = sums.plus(its_sums)
        labels.append(its_labels)
    steps, scales = sums.solve()
    return Lines(mixture.lines.thetas[largest] + steps, scales, sums.masses / n), np.concatenate(labels, dtype=np.intp)


def has_valley(y: Floats, first: Floats, second: Floats, scales: float) -> bool:
    """Whether some line between two, whose predictions are given, is clearly nearer to fewer rows than both are.

    Only rows at which the two lie APART are counted, each by the part of the way from one to the other at which it is.
    """
    gaps = second - first
    is_apart = np.abs(gaps) > APART[0] * scales
    bins = np.rint(VALLEY_BINS * (y - first)[is_apart] / gaps[is_apart])
    is_counted = np.abs(gaps[is_apart]) > APART[:, None] * scales
    counts = is_counted.astype(np.float64) @ (bins[:, None] == np.arange(VALLEY_BINS + 1))
    ends, between = np.minimum(counts[:, 0], counts[:, -1]), counts[:, 1:-1].min(axis=1)
    return bool(np.any((ends - between > VALLEY_DEPTH * np.sqrt(ends + between)) & (between < SHALLOWEST * ends)))
