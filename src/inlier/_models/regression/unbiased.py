"""Solves sum z psi(r) = 0, for a score psi whose mean is zero under every kind of shift that the residuals show.

Such an equation holds at the true plane however the shifts depend on X. `locate` supplies the kinds of shift and the
intercept, and psi is the unmoved rows' own score, weighted by the chance of being unmoved and then made unbiased.
"""

from typing import NamedTuple

import numpy as np

from inlier._models.design import Design
from inlier._models.normal_equations import block_rows, weighted_grams
from inlier._models.regression.plane import Plane, ridged
from inlier._models.regression.tables import GRID, STEPS_PER_SCALE, cells_of, law_score
from inlier._rows import sum_over_spans
from inlier._shifts.column import estimate_column
from inlier._shifts.estimate import Estimate
from inlier._shifts.fit import Null
from inlier._shifts.values import Model
from inlier._types import Floats, Indices

# A plane that is off by this many scales widens the residuals by 0.5%. If it moves less, their law is not refitted.
SAME_RESIDUALS = 0.1
ROUNDS, NEWTON_STEPS = 5, 8
# In standard errors of the whole plane.
CONVERGED = 0.15


class _Score(NamedTuple):
    """On GRID: the score, its average slope for rows with that residual, and their chance of not having moved."""

    values: Floats
    slopes: Floats
    unmoved: Floats


def unbiased_fit(design: Design, start: Plane, model: Model, rng: np.random.Generator) -> Plane:
    """`model` is in the design's units."""
    theta, plane, residuals = start.theta, start, np.empty(len(design.y))
    for _ in range(ROUNDS):
        np.subtract(design.y, np.matmul(theta, design.Z, out=residuals), out=residuals)
        shifts = estimate_column(residuals, model, rng)
        if shifts.null is None:
            return plane
        plane, moved = _solved(design.Z, theta, residuals, shifts, _score_of(shifts, shifts.null))
        theta = plane.theta
        # With few rows, a plane moves by its standard error whatever the law.
        if moved < max(SAME_RESIDUALS, np.sqrt(len(theta) / len(residuals))):
            break
    return plane


def _score_of(shifts: Estimate, null: Null) -> _Score:
    bins = null.likelihood.bins
    places = (shifts.location - bins.origin) / bins.unit + GRID * null.scale
    parts, background = null.components(places, np.ones(len(GRID)))
    posteriors = parts / (parts.sum(axis=0) + background + 1e-300)
    values = posteriors[0] * law_score(null.likelihood.law)
    # The ridge spares the components that are mostly off the grid, and those that hold next to no rows.
    masses = parts * null.scale / STEPS_PER_SCALE
    values -= np.linalg.solve(masses @ posteriors.T + np.eye(len(parts)) / bins.n, masses @ values) @ posteriors
    slopes = masses @ np.gradient(values, GRID) / (masses.sum(axis=1) + 1 / bins.n)
    score = _Score(values, np.abs(slopes) @ posteriors, posteriors[0])
    for column in score:
        column[[0, -1]] = 0
    return score


def _solved(Z: Floats, theta: Floats, residuals: Floats, shifts: Estimate, score: _Score) -> tuple[Plane, float]:
    """The plane, and how many scales it moved the unmoved rows by. The intercept stays with `locate`."""
    (p, m), total = Z.shape, np.zeros(len(theta))
    weights = np.empty(m)

    def cells(span: slice) -> Indices:
        return cells_of((residuals[span] - shifts.location) / shifts.scale - total @ Z[:, span])

    def first(span: slice) -> list[Floats]:
        at = cells(span)
        return [Z[:, span] @ score.values[at], weighted_grams(Z[:, span], score.slopes[at][None])[0]]

    def last(span: slice) -> list[Floats]:
        weights[span] = score.unmoved[at := cells(span)]
        return [weighted_grams(Z[:, span], np.square(score.values[at])[None])[0]]

    pull, jacobian = sum_over_spans(first, m, block_rows(p))
    inverse = np.linalg.inv(ridged(jacobian))
    inverse[0, 0] -= 1 / jacobian[0, 0]
    for _ in range(NEWTON_STEPS):
        total += (step := inverse @ pull)
        if step @ jacobian @ step < CONVERGED**2 * p:
            break
        (pull,) = sum_over_spans(lambda span: [Z[:, span] @ score.values[cells(span)]], m, block_rows(p))
    covariance = inverse @ ridged(*sum_over_spans(last, m, block_rows(p))) @ inverse * shifts.scale**2
    covariance[0, 0] += shifts.stderr**2
    freedom = 1 - p / (shifts.share * m)
    theta, level = theta + shifts.scale * total, np.eye(p)[0]
    rivals = theta + np.outer(shifts.alternatives, level)
    plane = Plane(theta + shifts.location * level, shifts.scale, weights, covariance / max(freedom, 0.1), rivals)
    return plane, float(np.sqrt(total @ jacobian @ total / jacobian[0, 0]))
