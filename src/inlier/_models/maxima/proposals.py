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
# In least scales: a fit this tight has only rounding left to explain.
EXACT = 1.01


class Proposal(NamedTuple):
    """`promise` is a first estimate of the gain in log-likelihood."""

    pieces: Pieces
    promise: float


def single_piece(problem: Problem) -> Fit:
    """Least squares, approached from a flat start that is as wide as the responses so that wild ones never pull."""
    thetas = np.zeros((1, len(problem.Z)))
    thetas[0, 0] = np.median(problem.y)
    scale = max(spread_of(problem.y - thetas[0, 0]), problem.least_scale)
    return climb(problem, fit_at(problem, Pieces(thetas, scale)))


def proposals(problem: Problem, pieces: Pieces) -> list[Proposal]:
    """The best split of each piece, the most promising first. An exact fit has none."""
    if pieces.scale < EXACT * problem.least_scale:
        return []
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
            found.append(Proposal(Pieces(thetas, pieces.scale), promise))
    return sorted(found, key=lambda proposal: -proposal.promise)


def rescues(problem: Problem, pieces: Pieces) -> list[Pieces]:
    """Starts for a piece so small or steep that its rows were taken for bad, and so show in no split."""
    heights = problem.y - (pieces.thetas @ problem.Z).max(axis=0)
    above = np.flatnonzero((problem.labels(pieces) < 0) & (heights > 0))
    if len(above) <= len(problem.Z):
        return []
    through_them = single_piece(problem.subset(above)).pieces
    joined = Pieces(np.vstack([pieces.thetas, through_them.thetas]), max(pieces.scale, through_them.scale))
    # If they come from several pieces no one plane fits them, but a scale as wide as they are high lets splits see them.
    widened = Pieces(pieces.thetas, float(np.median(heights[above])))
    return [joined, *(proposal.pieces for proposal in proposals(problem, widened)[:1])]


def _split(Z: Floats, weights: Floats, pulls: Floats, hints: Floats) -> tuple[Floats, float]:
    """The two changes to a piece (in scales) that add the best hinge to it, and the score test's estimate of the gain.

    Besides the eigenvectors, the crease may lie across any of `hints`: the pieces span few directions, and in many
    columns those already found are known far better than an eigenvector is.
    """
    variances, axes = np.linalg.eigh((Z * weights) @ Z.T)
    varies = variances > NO_VARIANCE * variances[-1]
    whitening = (axes[:, varies] / np.sqrt(variances[varies])).T
    white = whitening @ Z
    pulls = pulls - weights * (white @ pulls @ white)
    convex = np.linalg.eigh((white * pulls) @ white.T).eigenvectors[:, -EIGENVECTORS:]
    directions = np.vstack([convex.T @ whitening, hints])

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
