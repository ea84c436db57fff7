"""Which Gaussian lines are one model.

Heavy-tailed, skewed or uneven noise about one model is fitted by several Gaussian lines. What tells two models from
that is a valley: fewer rows between the lines than on either.
"""

from itertools import combinations

import numpy as np

from inlier._models.lines.fitting import Lines
from inlier._types import Floats, Indices

# In sums of the two scales. Equal Gaussians have a valley from 1, and one that counts can show from about 1.25.
APART = 1.25
# In sums of the two scales. The parts of one uniform or skewed law are at most 1.8 apart.
NEIGHBOURING = 2.5
# Measured: next to each other, the parts of a Student or lognormal law differ in scale by less than this.
LIKE_SCALES = 6.0
# The way from one line to the other is cut into this many bins.
VALLEY_BINS = 4
# In standard errors: the dip that counts as a valley.
VALLEY_DEPTH = 3.0


def heads_of(Z: Floats, y: Floats, lines: Lines, memberships: Floats) -> Indices:
    """For each line, the densest line of its family. Neighbours are joined, nearest first, but not across a valley."""
    fitted, heights = lines.thetas @ Z, lines.shares / lines.scales
    distances = {}
    for i, j in combinations(range(len(heights)), 2):
        narrow, wide = sorted(lines.scales[[i, j]])
        if wide < LIKE_SCALES * narrow:
            squared = np.average((fitted[i] - fitted[j]) ** 2, weights=memberships[i] + memberships[j])
            distances[i, j] = np.sqrt(squared) / (narrow + wide)
    heads = np.arange(len(heights))
    for pair in sorted((pair for pair in distances if distances[pair] < NEIGHBOURING), key=distances.__getitem__):
        lower, higher = sorted(heads[list(pair)], key=heights.__getitem__)
        if lower != higher and not has_valley(y, fitted[lower], fitted[higher], lines.scales[[lower, higher]].sum()):
            heads[heads == lower] = higher
    return heads


def has_valley(y: Floats, first: Floats, second: Floats, scales: float) -> bool:
    """Whether some line between two, whose predictions are given, is clearly nearer to fewer rows than both are.

    Only rows at which the two lie APART are counted, each by the part of the way from one to the other at which it is.
    """
    gaps = second - first
    is_apart = np.abs(gaps) > APART * scales
    bins = np.rint(VALLEY_BINS * (y - first)[is_apart] / gaps[is_apart])
    counts = np.bincount(bins[(bins >= 0) & (bins <= VALLEY_BINS)].astype(np.intp), minlength=VALLEY_BINS + 1)
    # Twice the root of a Poisson count has unit variance.
    roots = 2 * np.sqrt(counts)
    return bool(min(roots[0], roots[-1]) - roots[1:-1].min() > VALLEY_DEPTH * np.sqrt(2))
