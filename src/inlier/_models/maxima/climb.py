"""Levenberg-Marquardt ascent of the likelihood, in all the pieces and the scale at once.

A step takes the residuals r_j to t r_j - delta_j . z, which divides the scale by t. They are linear in (delta, t),
so the log-likelihood of m rows is about a quadratic plus m log t, and the maximum of that has a closed form.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from inlier._models.maxima.problem import Block, Pieces, Problem
from inlier._types import Floats, Mask

# In log-likelihood: a step that promises less than this moves no estimate by a fifth of its standard error.
CONVERGED = 0.02
# A guard. An exact fit needs 20 passes just to bring its scale down to rounding.
MAX_PASSES = 100
# A step knows nothing of the rows that will change piece. If it cut the scale by more, they would be taken for bad.
MAX_SHRINKAGE = 4.0
# As parts of the curvature's diagonal: the damping that makes it invertible, and that after a first failed step.
LEAST_DAMPING, FIRST_DAMPING = 1e-11, 0.1
DAMPING_FACTOR = 5.0
# In rows: the curvature that every direction is given, so that a piece stays put where it has almost no rows.
LEAST_CURVATURE = 1e-4
# No one row gives a direction more, unless it is the only row of a rare dummy.
ONE_ROW_CURVATURE = 100.0
# A climb is given up if this many steps like the next would not reach its goal. Measured: 100 finds no more.
HOPEFUL_STEPS = 10


class Fit(NamedTuple):
    """Pieces, and the log-likelihood's expansion about them in (delta, t - 1), less the term m log t.

    Attributes:
        counts: How many good rows each piece is expected to have given. They add up to m.
    """

    pieces: Pieces
    log_likelihood: float
    counts: Floats
    slope: Floats
    curvature: Floats


def fit_at(problem: Problem, pieces: Pieces) -> Fit:
    """One pass over the rows."""

    def sums(block: Block) -> list[Any]:
        Z, residuals, terms, weights, log_likelihood = block
        pulls, roots = terms.pulls * weights, terms.roots * np.sqrt(weights)
        along_scale = (roots * residuals).sum(axis=0)
        slope = np.append(pulls @ Z.T, -np.vdot(pulls, residuals))
        curvature = np.empty((len(slope), len(slope)))
        curvature[:-1, :-1] = problem.likelihood.information(Z, roots)
        curvature[-1] = curvature[:, -1] = np.append(-((roots * along_scale) @ Z.T), along_scale @ along_scale)
        return [log_likelihood, terms.wins @ weights, slope, curvature]

    return Fit(pieces, *problem.total(pieces, sums))


def undetermined(problem: Problem, fit: Fit) -> Mask:
    """Which pieces have a direction in which no row says anything of them, or only one does."""
    k, p = fit.pieces.thetas.shape
    blocks = np.einsum("iaib->iab", fit.curvature[:-1, :-1].reshape(k, p, k, p))
    least = np.linalg.eigvalsh(blocks)[:, 0]
    is_blind = least < LEAST_CURVATURE
    if not len(thin := np.flatnonzero(~is_blind & (least < ONE_ROW_CURVATURE))):
        return is_blind
    inverses = np.linalg.inv(blocks[thin])

    def lone_rows(block: Block) -> list[Floats]:
        leverages = np.einsum("kij,ij->kj", inverses @ block.Z, block.Z) * np.square(block.terms.roots[thin])
        return [np.count_nonzero(leverages * block.weights > 1 - LEAST_CURVATURE, axis=1)]

    is_blind[thin] = problem.total(fit.pieces, lone_rows)[0] > 0
    return is_blind


def climb(problem: Problem, fit: Fit, tolerance: float = CONVERGED, goal: float = -math.inf) -> Fit:
    """Ascend until a step promises less than `tolerance`, or until the log-likelihood `goal` is out of reach."""
    damping = LEAST_DAMPING
    for _ in range(MAX_PASSES):
        if fit.counts.sum() < 1:
            break
        pieces, promise = _step(fit, damping, problem.least_scale)
        if promise < max(tolerance, (goal - fit.log_likelihood) / HOPEFUL_STEPS):
            break
        trial = fit_at(problem, pieces)
        if trial.log_likelihood > fit.log_likelihood:
            fit, damping = trial, max(damping / DAMPING_FACTOR, LEAST_DAMPING)
        else:
            damping = max(damping * DAMPING_FACTOR, FIRST_DAMPING)
    return fit


def _step(fit: Fit, damping: float, least_scale: float) -> tuple[Pieces, float]:
    """The maximum of the damped expansion, and the gain that it promises."""
    (thetas, scale), m = fit.pieces, float(fit.counts.sum())
    damped = fit.curvature + np.diag(damping * (fit.curvature.diagonal() + 1) + LEAST_CURVATURE)
    coupling = damped[-1, :-1]
    at_fixed_scale, response = np.linalg.solve(damped[:-1, :-1], np.column_stack([fit.slope[:-1], coupling])).T
    # With delta eliminated, slope (t - 1) - bend (t - 1)^2 / 2 + m log t is left.
    slope = fit.slope[-1] - coupling @ at_fixed_scale
    bend = max(damped[-1, -1] - coupling @ response, LEAST_CURVATURE)
    t = (slope + bend + math.sqrt((slope + bend) ** 2 + 4 * bend * m)) / (2 * bend)
    t = min(max(t, 1 / MAX_SHRINKAGE), MAX_SHRINKAGE, scale / least_scale)
    delta = at_fixed_scale - (t - 1) * response
    promise = fit.slope[:-1] @ at_fixed_scale / 2 + slope * (t - 1) - bend * (t - 1) ** 2 / 2 + m * math.log(t)
    return Pieces(thetas + scale / t * delta.reshape(thetas.shape), scale / t), promise
