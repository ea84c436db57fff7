"""Shifts that follow X, as a mixture of experts: each plane holds a share of the rows that varies with X.

If all the rows in one region are moved, a tilted plane leaves tighter residuals than the true one does, and their law
shows nothing amiss. Only a likelihood that is conditional on X tells the two apart.
"""

from enum import Enum, auto
from typing import NamedTuple

import numpy as np

from inlier._models.normal_equations import weighted_grams
from inlier._models.regression.plane import gram, ridged
from inlier._models.regression.tables import cells_of
from inlier._rows import SPAN_ROWS, sum_over_spans
from inlier._shifts.fit import REWARD
from inlier._shifts.noise import NoiseLaw
from inlier._types import Floats

# A gate's coefficients have this prior deviation, which lets it switch within a tenth of a predictor's deviation.
GATE_DEVIATION = 15.0
# The most that a step may change a gate's logit for a typical row.
LONGEST_GATE_STEP = 3.0
# Each expert's scale is fitted as if it held this many more rows of the first scale, or it could sit on a few rows.
PRIOR_ROWS = 2.0
# In log-likelihood: the cost of a parameter, and the gain below which EM stops.
PENALTY, CONVERGED = 1.5, 0.2
# EM creeps where experts overlap, so each step that pays is followed by one this much longer than EM's own.
STRIDE_GROWTH = 1.4
# In scales: a Gaussian's density further out is too small for float64.
FARTHEST = 30.0


class Problem(NamedTuple):
    """Rows with the `features` (q, m) that the gates see, and their density if they follow no plane."""

    Z: Floats
    y: Floats
    features: Floats
    stray_densities: Floats
    law: NoiseLaw
    law_weights: Floats
    first_scale: float


class Kind(Enum):
    """What the experts have in common."""

    PARALLEL = auto()
    """Their slopes and scale: they are shifts before one noise."""
    CONCENTRIC = auto()
    """Their plane: no row was moved, but the noise varies with X."""
    FREE = auto()


class Experts(NamedTuple):
    """k planes with their noise scales and gates (k, q), and the share of rows that follow none."""

    thetas: Floats
    scales: Floats
    gates: Floats
    kind: Kind
    strays: float = 0.02

    @property
    def parameters(self) -> int:
        k, p = self.thetas.shape
        return ((p + 1) * k if self.kind is Kind.FREE else p + k) + self.gates[1:].size

    def without(self, expert: int) -> "Experts":
        thetas, scales, gates = (np.delete(part, expert, axis=0) for part in self[:3])
        return self._replace(thetas=thetas, scales=scales, gates=gates)

    def beyond(self, origin: "Experts", stride: float) -> "Experts":
        """These experts, taken `stride` times as far from `origin`."""
        thetas = origin.thetas + stride * (self.thetas - origin.thetas)
        gates = origin.gates + stride * (self.gates - origin.gates)
        return self._replace(thetas=thetas, scales=origin.scales * (self.scales / origin.scales) ** stride, gates=gates)


class Fit(NamedTuple):
    """Per expert and row: its residual, its prior chance and its posterior one. `score` is the penalised likelihood."""

    experts: Experts
    residuals: Floats
    priors: Floats
    weights: Floats
    masses: Floats
    score: float

    @property
    def largest(self) -> int:
        return int(self.masses.argmax())


def evaluate(problem: Problem, experts: Experts, spare: Fit | None = None) -> Fit:
    """It writes over the arrays of a `spare` fit, since fresh memory costs more than the arithmetic."""
    thetas, scales, gates, _, strays = experts
    m = len(problem.y)
    residuals, priors, weights = spare[1:4] if spare else np.empty((3, len(thetas), m))

    def weigh(span: slice) -> list[Floats]:
        sizes = np.abs(np.subtract(problem.y[span], thetas @ problem.Z[:, span], out=residuals[:, span]))
        sizes /= scales[:, None]
        logits = gates @ problem.features[:, span]
        odds = np.exp(np.maximum(logits - logits.max(axis=0), -30))
        parts = problem.law.pdf(np.minimum(sizes, FARTHEST)) * (sizes < FARTHEST)
        parts *= np.divide(odds, odds.sum(axis=0), out=priors[:, span])
        parts *= ((1 - strays) / scales)[:, None]
        densities = parts.sum(axis=0) + strays * problem.stray_densities[span]
        return [np.divide(parts, densities, out=weights[:, span]).sum(axis=1), np.log(densities).sum()]

    masses, likelihood = sum_over_spans(weigh, m, SPAN_ROWS)
    score = likelihood + REWARD * np.log(masses.max() / m + 1e-9) - PENALTY * experts.parameters
    return Fit(experts, residuals, priors, weights, masses, float(score))


def improve(problem: Problem, experts: Experts, steps: int) -> Fit:
    """Over-relaxed EM (Salakhutdinov and Roweis, 2003), with one Newton step on the gates in each round."""
    fit, previous, stride = evaluate(problem, experts), None, 1.0
    for _ in range(steps):
        spare, previous, experts = previous, fit, _maximised(problem, fit)
        fit = evaluate(problem, experts.beyond(previous.experts, stride), spare)
        if not fit.score > previous.score - CONVERGED:
            # EM's step on the planes cannot lose, but Newton's on the gates can overshoot.
            cautious = previous.experts.gates + (experts.gates - previous.experts.gates) / 4
            fit, stride = evaluate(problem, experts._replace(gates=cautious), fit), 1 / STRIDE_GROWTH
            if not fit.score > previous.score - 10 * CONVERGED:
                return previous
        elif fit.score < previous.score + CONVERGED:
            break
        stride = min(stride * STRIDE_GROWTH, 4)
    return fit


def covariance_of(problem: Problem, fit: Fit) -> Floats:
    """That of the largest expert's plane, from the outer product of all the parameters' scores."""
    order, p = np.argsort(-fit.masses), len(problem.Z)
    weights, scales = fit.weights[order], fit.experts.scales[order, None]
    offsets = fit.residuals[order] / scales
    slopes = offsets * problem.law_weights[cells_of(offsets)]
    by_level, by_scale = weights * slopes / scales, weights * (slopes * offsets - 1)
    by_gate = (weights - fit.priors[order] * weights.sum(axis=0))[1:, None] * problem.features
    if fit.experts.kind is Kind.PARALLEL:
        by_plane, by_scale = [by_level.sum(axis=0) * problem.Z, by_level[1:]], by_scale.sum(axis=0)
    elif fit.experts.kind is Kind.CONCENTRIC:
        by_plane = [by_level.sum(axis=0) * problem.Z]
    else:
        by_plane = list(by_level[:, None] * problem.Z)
    scores = np.vstack([*by_plane, by_scale, *by_gate])
    information = gram(scores, np.ones(scores.shape[1]))
    return np.linalg.inv(information + np.eye(len(scores)) / GATE_DEVIATION**2)[:p, :p]


def _maximised(problem: Problem, fit: Fit) -> Experts:
    experts, (p, m) = fit.experts, problem.Z.shape
    k = len(experts.thetas)
    precisions = (experts.scales.min() / experts.scales)[None] ** 2
    # How the experts' rows are pooled to fit slopes.
    pooling = {Kind.PARALLEL: np.ones((1, k)), Kind.CONCENTRIC: precisions, Kind.FREE: np.eye(k)}[experts.kind]

    def sums(span: slice) -> list[Floats]:
        Z, residuals = problem.Z[:, span], fit.residuals[:, span]
        pulls = fit.weights[:, span] * problem.law_weights[cells_of(residuals / experts.scales[:, None])]
        forces = pulls * residuals
        return [weighted_grams(Z, np.dot(pooling, pulls)), pulls @ Z.T, forces @ Z.T, np.vecdot(forces, residuals)]

    matrices, moments, forces, squares = sum_over_spans(sums, m, SPAN_ROWS)
    squares = squares + PRIOR_ROWS * problem.first_scale**2
    variances = squares / (np.maximum(fit.masses - p, 0) + PRIOR_ROWS)
    if experts.kind is Kind.PARALLEL:
        steps = _parallel_step(ridged(matrices)[0], moments, forces)
        variances[:] = squares.sum() / (max(fit.masses.sum() - p, 0) + PRIOR_ROWS * k)
    else:
        steps = np.linalg.solve(ridged(matrices), (pooling @ forces)[:, :, None])[:, :, 0]
    strays = max(1 - float(fit.masses.sum()) / m, 1 / m)
    return Experts(experts.thetas + steps, np.sqrt(variances), _better_gates(problem, fit), experts.kind, strays)


def _parallel_step(matrix: Floats, moments: Floats, forces: Floats) -> Floats:
    """Least squares with common slopes: these are fitted within the experts, and each level follows."""
    totals = moments[:, :1] + 1e-9
    centres, levels = moments / totals, forces[:, 0] / totals[:, 0]
    scatter = matrix - moments.T @ centres
    slopes = np.linalg.solve(scatter[1:, 1:], (forces.sum(axis=0) - levels @ moments)[1:])
    return np.c_[levels - centres[:, 1:] @ slopes, np.tile(slopes, (len(forces), 1))]


def _better_gates(problem: Problem, fit: Fit) -> Floats:
    """Each gate but the largest expert's takes its own Newton step against that one."""
    gates, others = fit.experts.gates.copy(), np.flatnonzero(np.arange(len(fit.masses)) != fit.largest)
    if not len(others):
        return gates

    def sums(span: slice) -> list[Floats]:
        features, priors = problem.features[:, span], fit.priors[others, span]
        expected = priors * fit.weights[:, span].sum(axis=0)
        return [(fit.weights[others, span] - expected) @ features.T, weighted_grams(features, expected * (1 - priors))]

    q, m = problem.features.shape
    gradients, curvatures = sum_over_spans(sums, m, SPAN_ROWS)
    gradients = gradients - (gates[others] - gates[fit.largest]) / GATE_DEVIATION**2
    steps = np.linalg.solve(ridged(curvatures) + np.eye(q) / GATE_DEVIATION**2, gradients[:, :, None])[:, :, 0]
    gates[others] += steps / np.maximum(np.linalg.norm(steps, axis=1, keepdims=True) / LONGEST_GATE_STEP, 1)
    return gates
