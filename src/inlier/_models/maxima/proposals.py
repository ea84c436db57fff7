"""Starts with one piece more than a fit has. None is random.

Where one piece stands in for two, its residuals are convex across the missing crease. The direction of the crease is
then the top eigenvector of sum r z z^T (a principal Hessian direction), and a regression on a hinge places it.
"""

from typing import NamedTuple

import numpy as np

from inlier._models.maxima.climb import Fit, climb, fit_at
from inlier._models.maxima.problem import Pieces, Problem, spread_of
from inlier._types import Floats

# The second eigenvector matters where the first two are nearly tied.
EIGENVECTORS = 2
# Where a crease is tried, as quantiles of the piece's rows. The climb moves it from there.
CREASE_QUANTILES = np.array([0.04, 0.2, 0.5, 0.8, 0.96])
# Rows under this weight in a piece are left out of its moments, to save time.
LEAST_WEIGHT = 0.1
# As a part of the largest variance: a piece's rows do not vary in a direction with less, as when a dummy is constant.
NO_VARIANCE = 1e-9
# A cap is laid through this many rows for each of its parameters. Measured: 3 finds fewer small pieces.
CAP_ROWS_PER_PARAMETER = 8


class Split(NamedTuple):
    """`promise` is a first estimate of the gain in log-likelihood."""

    pieces: Pieces
    promise: float


def single_piece(problem: Problem) -> Fit:
    """Least squares, approached from a flat start that is as wide as the responses so that wild ones never pull."""
    thetas = np.zeros((1, len(problem.Z)))
    thetas[0, 0] = np.median(problem.y)
    scale = max(spread_of(problem.y - thetas[0, 0]), problem.least_scale)
    return climb(problem, fit_at(problem, Pieces(thetas, scale)))


def splits(problem: Problem, pieces: Pieces) -> list[Split]:
    """The best split of each piece, the most promising first."""
    block = problem.block(pieces)
    found = []
    for piece, (wins, pulls) in enumerate(zip(block.terms.wins, block.terms.pulls, strict=True)):
        own = np.flatnonzero(wins * block.weights > LEAST_WEIGHT)
        if len(own) <= len(problem.Z) + 1:
            continue
        others = np.delete(pieces.thetas, piece, axis=0) - pieces.thetas[piece]
        hints = np.vstack([pieces.thetas[piece], others])
        weights = block.weights[own]
        halves, promise = _split(problem.Z.take(own, axis=1), weights * wins[own], weights * pulls[own], hints)
        if promise > 0:
            thetas = np.vstack([np.delete(pieces.thetas, piece, axis=0), pieces.thetas[piece] + pieces.scale * halves])
            found.append(Split(Pieces(thetas, pieces.scale), promise))
    return sorted(found, key=lambda split: -split.promise)


def with_cap(problem: Problem, pieces: Pieces) -> Pieces:
    """A new piece through the highest good rows. It finds a small one that straddles others, which no split can."""
    p, m = problem.Z.shape
    count = min(CAP_ROWS_PER_PARAMETER * p, m // (len(pieces.thetas) + 1))
    highest = np.argsort(np.where(problem.labels(pieces) < 0, np.inf, -problem.heights(pieces)))[:count]
    cap = np.linalg.lstsq(problem.Z[:, highest].T, problem.y[highest])[0]
    # The plane passes above most rows, so it is lowered until it is on top for as many as it was fitted to.
    cap[0] -= np.sort(((cap - pieces.thetas) @ problem.Z).min(axis=0))[-count]
    return Pieces(np.vstack([pieces.thetas, cap]), pieces.scale)


def _split(Z: Floats, weights: Floats, pulls: Floats, hints: Floats) -> tuple[Floats, float]:
    """The two changes to a piece (in scales) that add the best hinge to it, and the score test's estimate of the gain.

    Besides the eigenvectors, the crease may face the rows with the highest residuals, as that of a small piece does. Or
    it may lie across one of `hints`: in many columns, the slopes already found are known better than any eigenvector.
    """
    variances, axes = np.linalg.eigh((Z * weights) @ Z.T)
    varies = variances > NO_VARIANCE * variances[-1]
    whitening = (axes[:, varies] / np.sqrt(variances[varies])).T
    white = whitening @ Z
    pulls = pulls - weights * (white @ pulls @ white)
    convex = np.linalg.eigh((white * pulls) @ white.T).eigenvectors[:, -EIGENVECTORS:]
    highest = white @ np.maximum(pulls, 0) ** 3
    directions = np.vstack([convex.T @ whitening, highest @ whitening, hints])

    along = directions @ Z
    creases = np.sort(along, axis=1)[:, (CREASE_QUANTILES * len(weights)).astype(np.intp)]
    hinges = np.maximum(along[:, None] - creases[..., None], 0).reshape(creases.size, -1)
    weighted = hinges * weights
    linear_parts = weighted @ white.T
    sizes = np.einsum("ij,ij->i", weighted, hinges)
    novelties = sizes - np.square(linear_parts).sum(axis=1)
    scores = hinges @ pulls
    # A hinge that is linear on these rows adds nothing, and a maximum cannot bend down.
    slopes = np.divide(scores, novelties, np.zeros(len(scores)), where=(novelties > NO_VARIANCE * sizes) & (scores > 0))
    best = int(np.argmax(slopes * scores))

    rise = directions[best // len(CREASE_QUANTILES)].copy()
    rise[0] -= creases.flat[best]
    lower = -linear_parts[best] @ whitening
    return slopes[best] * np.array([lower, lower + rise]), float(slopes[best] * scores[best] / 2)
