"""Gaussian lines over a background, and their fit by EM."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple, Self, TypeVar

import numpy as np

from inlier._models.lines.background import Background
from inlier._models.lines.fitting import Lines, Sums
from inlier._models.lines.regions import nearest, region_centres
from inlier._models.normal_equations import block_rows
from inlier._rows import map_in_threads, spans_of
from inlier._types import Floats, Indices

T = TypeVar("T")

# A line needs this many rows more than it has coefficients, or its scale means nothing.
SPARE_ROWS = 2
# No share falls below this, so that every row has a density and EM can bring the share back.
LEAST_SHARE = 1e-6
# About how many densities a row has, which share the cache with its predictors.
DENSITIES = 6


class Mixture(NamedTuple):
    """`gates` (k + shapes, regions) holds each region's shares: of the k lines, then of the background's shapes."""

    lines: Lines
    gates: Floats


@dataclass(frozen=True)
class Problem:
    """Rows to be explained, and what is fixed before any line is sought. No scale is under `least_scale`."""

    Z: Floats
    y: Floats
    background: Background
    centres: Floats
    least_scale: float

    @classmethod
    def of(cls, Z: Floats, y: Floats, least_scale: float, rng: np.random.Generator) -> Self:
        return cls(Z, y, Background.of(y, least_scale), region_centres(Z, rng), least_scale)

    def on(self, Z: Floats, y: Floats) -> Self:
        """Other rows, to which the same mixtures apply."""
        return replace(self, Z=Z, y=y)

    @cached_property
    def regions(self) -> Indices:
        return nearest(self.centres, self.Z)

    @cached_property
    def background_densities(self) -> Floats:
        return self.background.densities(self.y)

    @cached_property
    def blocks(self) -> list[Self]:
        """They are kept, so that each finds its regions and background densities once for all the passes."""
        spans = spans_of(len(self.y), block_rows(len(self.Z) + DENSITIES))
        return [self.on(self.Z[:, span], self.y[span]) for span in spans]

    def region_sums(self, values: Floats) -> Floats:
        """The sums (k, regions) of `values` (k, n)."""
        sums = [np.bincount(self.regions, row, len(self.centres)) for row in values]
        return np.reshape(sums, (len(values), len(self.centres)))

    def densities(self, lines: Lines, residuals: Floats | None = None) -> Floats:
        """Of each line and then each background shape, at each row."""
        residuals = lines.residuals(self.Z, self.y) if residuals is None else residuals
        return np.vstack([lines.densities(residuals), self.background_densities])

    def each_block(self, mixture: Mixture, summary: Callable[["Posterior"], T]) -> Iterator[T]:
        def summarise(block: Problem) -> T:
            residuals = mixture.lines.residuals(block.Z, block.y)
            weights = block.densities(mixture.lines, residuals)
            weights *= mixture.gates.take(block.regions, axis=1)
            density = weights.sum(axis=0)
            weights /= density
            return summary(Posterior(block, residuals, weights, density))

        return map_in_threads(summarise, self.blocks, len(self.blocks))

    def memberships(self, mixture: Mixture) -> Floats:
        """The chance (k, n) that each row came from each line."""
        return np.hstack(list(self.each_block(mixture, lambda posterior: posterior.memberships)))


class Posterior(NamedTuple):
    """For a block of rows. `weights` are the chances of each line and background shape."""

    block: Problem
    residuals: Floats
    weights: Floats
    density: Floats

    @property
    def memberships(self) -> Floats:
        return self.weights[: len(self.residuals)]

    def log_likelihood(self) -> float:
        return float(np.log(self.density).sum())


def background_alone(problem: Problem) -> Mixture:
    return Mixture(Lines.none(len(problem.Z)), gates_of(np.ones((problem.background.shapes, len(problem.centres)))))


def gates_of(counts: Floats) -> Floats:
    """Shares from `counts` (..., components, regions). Each region is lent one row with the overall shares."""
    overall = counts.sum(axis=-1, keepdims=True)
    counts = counts + overall / overall.sum(axis=-2, keepdims=True)
    return np.maximum(counts / counts.sum(axis=-2, keepdims=True), LEAST_SHARE)


def refit(problem: Problem, mixture: Mixture, most_steps: int, tolerance: float) -> Mixture:
    """EM, until a step adds under `tolerance` to the log-likelihood. Lines left with too few rows are dropped."""
    reached = -np.inf
    for _ in range(most_steps):
        before = len(mixture.gates)
        mixture, likelihood = _em_step(problem, mixture)
        if likelihood - reached < tolerance:
            break
        reached = likelihood if len(mixture.gates) == before else -np.inf
    return mixture


def _em_step(problem: Problem, mixture: Mixture) -> tuple[Mixture, float]:
    """The next mixture, and the log-likelihood of this one."""
    p, n = problem.Z.shape

    def summary(posterior: Posterior) -> tuple[float, Floats, Sums]:
        sums = Sums.of(posterior.block.Z, posterior.residuals, posterior.memberships)
        return posterior.log_likelihood(), posterior.block.region_sums(posterior.weights), sums

    likelihood, counts, sums = 0.0, np.zeros_like(mixture.gates), Sums.zeros(len(mixture.lines.scales), p)
    for its_likelihood, its_counts, its_sums in problem.each_block(mixture, summary):
        likelihood, counts, sums = likelihood + its_likelihood, counts + its_counts, sums.plus(its_sums)
    steps, scales = sums.solve()
    lines = Lines(mixture.lines.thetas + steps, np.maximum(scales, problem.least_scale), sums.masses / n)
    is_starved = np.rint(sums.masses) < p + SPARE_ROWS
    counts = np.delete(counts, np.flatnonzero(is_starved), axis=0) + LEAST_SHARE
    return Mixture(lines.take(np.flatnonzero(~is_starved)), gates_of(counts)), likelihood
