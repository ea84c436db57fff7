"""Gaussian lines over a background, fitted by EM, and the evidence that each line is needed."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from inlier._models.lines.background import Background
from inlier._models.lines.fitting import Lines, Sums
from inlier._types import Floats, Mask

# In log-likelihood, beyond Schwarz's penalty: odds of 20 to 1.
LEAST_EVIDENCE = 3.0
# A line needs this many rows more than it has coefficients, or its scale means nothing.
SPARE_ROWS = 2
# No background share falls below this, so that every row has a density and EM can bring the share back.
LEAST_BACKGROUND = 1e-8
# Measured: further steps on the shares alone seldom change which line is added or dropped.
REWEIGHTING_STEPS = 4
# Blocks of this many values of Z stay in the cache, with the densities that go with them.
BLOCK_VALUES = 2**16


class Mixture(NamedTuple):
    lines: Lines
    background_shares: Floats

    @property
    def shares(self) -> Floats:
        return np.concatenate([self.lines.shares, self.background_shares])

    @staticmethod
    def of(lines: Lines, shares: Floats) -> "Mixture":
        """`lines` with new `shares`: theirs, and then the background's."""
        k = len(lines.scales)
        return Mixture(lines._replace(shares=shares[:k]), np.maximum(shares[k:], LEAST_BACKGROUND))


@dataclass(frozen=True)
class Problem:
    """The rows to be explained. No line is given a scale under `least_scale`."""

    Z: Floats
    y: Floats
    background: Background
    least_scale: float

    @cached_property
    def blocks(self) -> list["Problem"]:
        step = max(BLOCK_VALUES // len(self.Z), 4096)
        starts = range(0, len(self.y), step)
        return [replace(self, Z=self.Z[:, at : at + step], y=self.y[at : at + step]) for at in starts]

    @cached_property
    def background_densities(self) -> Floats:
        return self.background.densities(self.y)

    def densities(self, lines: Lines) -> Floats:
        """Of each line and then each background shape, at each row."""
        return np.vstack([lines.densities(lines.residuals(self.Z, self.y)), self.background_densities])

    def posteriors(self, mixture: Mixture) -> Iterator["Posterior"]:
        lines = mixture.lines
        for block in self.blocks:
            residuals = lines.residuals(block.Z, block.y)
            weights = lines.densities(residuals)
            weights *= lines.shares[:, None]
            density = weights.sum(axis=0) + mixture.background_shares @ block.background_densities
            weights /= density
            yield Posterior(block, residuals, weights, density)

    def memberships(self, mixture: Mixture) -> Floats:
        """The chance (k, n) that each row came from each line."""
        return np.hstack([posterior.weights for posterior in self.posteriors(mixture)])


class Posterior(NamedTuple):
    block: Problem
    residuals: Floats
    weights: Floats
    density: Floats


def refit(problem: Problem, mixture: Mixture, most_steps: int, tolerance: float) -> Mixture:
    """EM, until a step adds under `tolerance` to the log-likelihood. Lines left with too few rows are dropped."""
    reached = -np.inf
    for _ in range(most_steps):
        before = len(mixture.lines.scales)
        mixture, likelihood = _em_step(problem, mixture)
        if likelihood - reached < tolerance:
            break
        reached = likelihood if len(mixture.lines.scales) == before else -np.inf
    return mixture


def extended(problem: Problem, mixture: Mixture, candidates: Lines) -> Mixture:
    """`mixture` with the `candidates` that it needs, taken best first."""
    n = len(problem.y)
    offered = candidates.densities(candidates.residuals(problem.Z, problem.y))
    density = mixture.shares @ problem.densities(mixture.lines)
    while len(offered):
        ratios = offered / density
        shares = np.minimum(candidates.shares, 0.9)[:, None]
        for _ in range(REWEIGHTING_STEPS):
            parts = shares * ratios
            shares = np.minimum(np.mean(parts / (parts + (1 - shares)), axis=1, keepdims=True), 1 - 1 / n)
        gains = np.log(shares * ratios + (1 - shares)).sum(axis=1)
        # A candidate has not been fitted jointly yet, so it is let in on half of the evidence that it will need.
        candidates = candidates._replace(shares=shares[:, 0])
        evidence = gains - penalties(problem, candidates, mixture.lines, schwarz=0.5)
        best = int(evidence.argmax())
        if evidence[best] <= 0:
            break
        share = shares[best]
        lines = Lines.joined([mixture.lines, candidates.take([best])])
        mixture = Mixture.of(lines, np.insert(mixture.shares * (1 - share), len(mixture.lines.scales), share))
        density = density * (1 - share) + share * offered[best]
        evidence[best] = 0
        hopeful = np.flatnonzero(evidence > 0)
        candidates, offered = candidates.take(hopeful), offered[hopeful]
    return mixture


def pruned(problem: Problem, mixture: Mixture) -> Mixture:
    """`mixture` less the lines whose rows the others explain nearly as well, dropped weakest first."""
    n = len(problem.y)
    densities = problem.densities(mixture.lines)
    while k := len(mixture.lines.scales):
        # Row j lacks line j, and the last row lacks none.
        shares = np.tile(mixture.shares, (k + 1, 1))
        shares[np.arange(k), np.arange(k)] = 0
        for _ in range(REWEIGHTING_STEPS):
            shares *= (1 / (shares @ densities)) @ densities.T / n
            shares[:, k:] = np.maximum(shares[:, k:], LEAST_BACKGROUND)
        likelihoods = np.log(shares @ densities).sum(axis=1)
        others = ~np.eye(k, dtype=bool)
        evidence = likelihoods[k] - likelihoods[:k] - penalties(problem, mixture.lines, mixture.lines, others)
        weakest = int(evidence.argmin())
        if evidence[weakest] > 0:
            break
        mixture = Mixture.of(mixture.lines.take(np.flatnonzero(others[weakest])), np.delete(shares[weakest], weakest))
        densities = np.delete(densities, weakest, axis=0)
    return mixture


def score(problem: Problem, mixture: Mixture) -> float:
    """The log-likelihood less each line's penalty, for comparing mixtures."""
    likelihood = sum(float(np.log(posterior.density).sum()) for posterior in problem.posteriors(mixture))
    lines = mixture.lines
    return likelihood - float(penalties(problem, lines, lines, lines.scales[:, None] < lines.scales).sum())


def penalties(problem: Problem, lines: Lines, known: Lines, is_known: Mask | bool = True, schwarz: float = 1) -> Floats:
    """What each of `lines` must add to the log-likelihood, by Laplace's approximation to its Bayes factor.

    Beyond Schwarz's penalty, each coefficient pays for narrowing the room that the line had to its own scale. That is
    what any p rows would gain by lying exactly on it. The room is the spread of y, or less near a line that `is_known`.
    """
    p, n = problem.Z.shape
    # Z is white, so the distance between two thetas is that between their predictions.
    distances = np.hypot(np.linalg.norm(lines.thetas[:, None] - known.thetas, axis=2), known.scales)
    rooms = distances.min(axis=1, where=is_known, initial=problem.background.spread)
    masses = np.maximum(n * lines.shares, p + SPARE_ROWS)
    return p * np.log(np.maximum(rooms / lines.scales, 1)) + schwarz * (p + 2) / 2 * np.log(masses) + LEAST_EVIDENCE


def _em_step(problem: Problem, mixture: Mixture) -> tuple[Mixture, float]:
    """The next mixture, and the log-likelihood of this one."""
    n, likelihood, pulls, parts = len(problem.y), 0.0, np.zeros(problem.background.shapes), []
    for block, residuals, weights, density in problem.posteriors(mixture):
        parts = [Sums.total([*parts, Sums.of(block.Z, residuals, weights)])]
        pulls += block.background_densities @ (1 / density)
        likelihood += float(np.log(density).sum())
    (sums,) = parts
    steps, scales = sums.solve()
    lines = Lines(mixture.lines.thetas + steps, np.maximum(scales, problem.least_scale), sums.masses / n)
    lines = lines.take(np.flatnonzero(sums.masses > len(problem.Z) + SPARE_ROWS - 0.5))
    shares = np.concatenate([lines.shares, np.maximum(mixture.background_shares * pulls / n, LEAST_BACKGROUND)])
    return Mixture.of(lines, shares / shares.sum()), likelihood
