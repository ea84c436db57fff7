"""Shifts that follow X, as a mixture of experts: each plane holds a share of the rows that varies with X.

If all the rows in one region are moved, a tilted plane leaves tighter residuals than the true one does, and their law
shows nothing amiss. Only a likelihood that is conditional on X tells the two apart.
"""

from enum import Enum, auto
from typing import NamedTuple

import numpy as np

from inlier._models.regression.plane import gram, grams, refit
from inlier._models.regression.tables import cells_of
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


def evaluate(problem: Problem, experts: Experts) -> Fit:
    thetas, scales, gates, _, strays = experts
    residuals, logits = problem.y - thetas @ problem.Z, gates @ problem.features
    priors = np.exp(np.maximum(logits - logits.max(axis=0), -30))
    priors /= priors.sum(axis=0)
    sizes = np.abs(residuals) / scales[:, None]
    weights = problem.law.pdf(np.minimum(sizes, FARTHEST)) * (sizes < FARTHEST)
    weights *= priors
    weights *= ((1 - strays) / scales)[:, None]
    densities = weights.sum(axis=0) + strays * problem.stray_densities
    weights /= densities
    masses = weights.sum(axis=1)
    score = (
        np.log(densities).sum() + REWARD * np.log(masses.max() / len(densities) + 1e-9) - PENALTY * experts.parameters
    )
    return Fit(experts, residuals, priors, weights, masses, float(score))


def improve(problem: Problem, experts: Experts, steps: int) -> Fit:
    """Over-relaxed EM (Salakhutdinov and Roweis, 2003), with one Newton step on the gates in each round."""
    fit, stride = evaluate(problem, experts), 1.0
    for _ in range(steps):
        previous, experts = fit, _maximised(problem, fit)
        fit = evaluate(problem, experts.beyond(previous.experts, stride))
        if not fit.score > previous.score - CONVERGED:
            # EM's step on the planes cannot lose, but Newton's on the gates can overshoot.
            cautious = previous.experts.gates + (experts.gates - previous.experts.gates) / 4
            fit, stride = evaluate(problem, experts._replace(gates=cautious)), 1 / STRIDE_GROWTH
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
    slopes = offsets * _law_weights(problem, fit)[order]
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
    Z, experts, held = problem.Z, fit.experts, fit.weights.sum(axis=0)
    pulls = fit.weights * _law_weights(problem, fit)
    squares = np.vecdot(pulls, np.square(fit.residuals)) + PRIOR_ROWS * problem.first_scale**2
    variances = squares / (np.maximum(fit.masses - len(Z), 0) + PRIOR_ROWS)
    if experts.kind is Kind.PARALLEL:
        thetas: Floats = experts.thetas + _parallel_step(Z, pulls, fit.residuals)
        variances[:] = squares.sum() / (max(fit.masses.sum() - len(Z), 0) + PRIOR_ROWS * len(squares))
    elif experts.kind is Kind.CONCENTRIC:
        precisions = (experts.scales.min() / experts.scales) ** 2 @ pulls
        thetas = np.repeat(refit(Z, experts.thetas[:1], fit.residuals[:1], precisions[None]), len(pulls), axis=0)
    else:
        thetas = refit(Z, experts.thetas, fit.residuals, pulls)
    strays = max(1 - float(held.mean()), 1 / len(held))
    return Experts(thetas, np.sqrt(variances), _better_gates(problem, fit, held), experts.kind, strays)


def _parallel_step(Z: Floats, pulls: Floats, residuals: Floats) -> Floats:
    """Least squares with common slopes: these are fitted within the experts, and each level follows."""
    totals = pulls.sum(axis=1, keepdims=True) + 1e-9
    centres, forces = pulls @ Z.T / totals, pulls * residuals
    levels = forces.sum(axis=1) / totals[:, 0]
    scatter = gram(Z, pulls.sum(axis=0)) - (centres * totals).T @ centres
    slopes = np.linalg.solve(scatter[1:, 1:], (Z @ forces.sum(axis=0) - levels @ (centres * totals))[1:])
    return np.c_[levels - centres[:, 1:] @ slopes, np.tile(slopes, (len(pulls), 1))]


def _law_weights(problem: Problem, fit: Fit) -> Floats:
    return problem.law_weights[cells_of(fit.residuals / fit.experts.scales[:, None])]


def _better_gates(problem: Problem, fit: Fit, held: Floats) -> Floats:
    """Each gate but the largest expert's takes its own Newton step against that one."""
    gates, others = fit.experts.gates.copy(), np.arange(len(fit.masses)) != fit.largest
    if not others.any():
        return gates
    expected, prior = fit.priors[others] * held, (gates[others] - gates[fit.largest]) / GATE_DEVIATION**2
    gradients = (fit.weights[others] - expected) @ problem.features.T - prior
    curvatures = grams(problem.features, expected * (1 - fit.priors[others]))
    steps = np.linalg.solve(curvatures + np.eye(gates.shape[1]) / GATE_DEVIATION**2, gradients[:, :, None])[:, :, 0]
    gates[others] += steps / np.maximum(np.linalg.norm(steps, axis=1, keepdims=True) / LONGEST_GATE_STEP, 1)
    return gates
