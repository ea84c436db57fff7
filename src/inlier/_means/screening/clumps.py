"""Tight clumps, such as near-copies of one row. They barely show in the spectrum, but do in the nearest neighbours."""

from typing import NamedTuple

import numpy as np

from inlier._types import Floats, Indices, Mask

# One batch finds clumps that together hold 1.5% of the rows, 98 times in 100.
PROBES = 256
SEED_ROWS = 3
MIN_CLUMP_ROWS = 4
# Where this share of rows has a twin or two, as in a bootstrap sample, repeats are ordinary and a clump must be larger.
COMMON_TWINS, MIN_CLUMP_ROWS_AMONG_TWINS = 0.2, 12
# Neighbours from which the local dimension is estimated (Levina and Bickel, 2004).
NEIGHBOURS = 8
# A probe is followed up if its neighbours are this much nearer than usual.
NEAR = 0.85
# Around a clump lies an empty shell, whose outer radius is at least this many times its inner.
MOAT = 1.3
# Without a clump, k dimension log(r_(k+1) / r_k) is exponential with mean 1, at any density.
MOAT_EVIDENCE = 25.0
# Rows on a lattice repeat by themselves, so distances count only beyond this many blurs.
BLURS = 3


class Clump(NamedTuple):
    centre: Floats
    radius: float
    rows: Indices


def find_clumps(centred: Floats, blur: float) -> tuple[list[Clump], int]:
    """Clumps among shuffled rows, and the fewest rows that make one. It probes until a batch finds nothing."""
    n = len(centred)
    if n < 4 * NEIGHBOURS:
        return [], MIN_CLUMP_ROWS
    norms = np.vecdot(centred, centred)
    # The second term is the rounding of a distance that is computed by expansion.
    floor = (BLURS * blur) ** 2 + 1e-5 * float(norms.mean()) + np.finfo(np.float32).tiny

    def squared_distances(points: Floats) -> Floats:
        squared = (-2 * points) @ centred.T
        squared += norms
        squared += (np.vecdot(points, points) + floor)[:, None]
        return np.maximum(squared, floor, out=squared)

    clumps: list[Clump] = []
    free: Mask = np.ones(n, bool)
    usual, dimension, least_rows = 0.0, 0.0, MIN_CLUMP_ROWS
    for start in range(0, n, PROBES):
        squared = squared_distances(centred[start : start + PROBES][free[start : start + PROBES]])
        nearest = np.sort(np.partition(squared, NEIGHBOURS, axis=1)[:, : NEIGHBOURS + 1], axis=1)
        if not start:
            usual = float(np.median(nearest[:, SEED_ROWS - 1]))
            dimension = 2 / max(float(np.median(np.log(nearest[:, -1:] / nearest[:, 1:-1]).mean(axis=1))), 1e-3)
            if np.mean(4 * nearest[:, 1] < nearest[:, MIN_CLUMP_ROWS - 1]) > COMMON_TWINS:
                least_rows = MIN_CLUMP_ROWS_AMONG_TWINS
        squared = squared[nearest[:, SEED_ROWS - 1] < NEAR**2 * usual]
        seeds = np.argpartition(squared, SEED_ROWS, axis=1)[:, :SEED_ROWS]
        centres = centred[seeds].mean(axis=1)
        squared = squared_distances(centres)
        # A seed is nearer to the mean of the seeds than another row of its clump would be.
        squared[np.arange(len(seeds))[:, None], seeds] *= (SEED_ROWS + 1) / (SEED_ROWS - 1)
        found = len(clumps)
        for centre, distances, moat in zip(centres, squared, _moats(squared, dimension, least_rows), strict=True):
            inside = np.flatnonzero(distances < moat)
            if len(inside) and free[inside].all():
                free[inside] = False
                clumps.append(Clump(centre, float(np.sqrt(moat - floor)), inside))
        if len(clumps) == found:
            break
    return clumps, least_rows


def _moats(squared: Floats, dimension: float, least_rows: int) -> Floats:
    """For each row of squared distances, the squared radius in the middle of its innermost moat, or 0."""
    ordered = np.sort(squared, axis=1)[:, least_rows - 1 : squared.shape[1] // 2 + 1]
    inner, outer = ordered[:, :-1], ordered[:, 1:]
    counts = np.arange(inner.shape[1]) + least_rows
    least_ratio = np.maximum(MOAT**2, np.exp(np.minimum(2 * MOAT_EVIDENCE / (dimension * counts), 50)))
    is_moat = outer > inner * least_ratio.astype(inner.dtype)
    first = np.arange(len(ordered)), is_moat.argmax(axis=1)
    return np.where(is_moat[first], np.square((np.sqrt(inner[first]) + np.sqrt(outer[first])) / 2), 0)
