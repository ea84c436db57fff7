"""Which families of a fitted mixture are models worth listing, and not junk that a line happened to fit."""

from dataclasses import dataclass

import numpy as np

from inlier._models.lines.families import APART, has_valley, heads_of, pooled
from inlier._models.lines.mixture import Mixture, Problem
from inlier._types import Floats, Mask

# Predictions are level if they vary by under this part of the noise's variance, beyond what chance gives.
LEVEL = 0.05
# Chance gives p / rows of it on average, and this many times that is rare for any p.
CHANCE_FACTOR = 3.0
# The mean absolute residual over the deviation is 0.798 for a Gaussian law, and 0.866 for a uniform one.
FLAT_TOPPED = 0.84
# A clump holds nearly all the rows of its regions. Two models that share their regions cannot both pass this.
OWN_REGIONS = 0.75


def listed_families(problem: Problem, mixture: Mixture, least_share: float) -> Mask:
    """Which of the k lines make up each model, of shape (models, k)."""
    if not len(mixture.lines.scales):
        return np.empty((0, 0), bool)
    memberships = problem.memberships(mixture)
    heads = heads_of(problem, mixture.lines, memberships)
    families = np.unique(heads)[:, None] == heads
    families = families[families @ mixture.lines.shares >= least_share]
    lines, _ = pooled(problem, mixture, families)
    scales = np.maximum(lines.scales, problem.least_scale)
    fitted, weights = lines.thetas @ problem.Z, families @ memberships
    models = [_Model(problem, *parts) for parts in zip(fitted, scales, weights, strict=True)]

    listed: list[int] = []
    for i in np.argsort(scales):
        if not models[i].is_slab() and not any(models[i].is_halo_of(models[j]) for j in listed):
            listed.append(i)
    # These do describe their rows, but say little. They are the answer only if there is no better one.
    telling = [i for i in listed if not models[i].says_little()]
    return families[telling or listed]


@dataclass(frozen=True)
class _Model:
    """A family's least squares: its predictions, the deviation of its noise, and its weight on each row."""

    problem: Problem
    fitted: Floats
    scale: float
    weights: Floats

    def is_slab(self) -> bool:
        """It ignores X, and its rows are spread evenly and not about a centre."""
        return (
            self._is_level(self.fitted) and self._mean(np.abs(self.problem.y - self.fitted)) > FLAT_TOPPED * self.scale
        )

    def says_little(self) -> bool:
        return self._is_scatter() or self._only_joins_copies() or self._only_joins_clumps()

    def _is_scatter(self) -> bool:
        """It ignores X, and is about as wide as y itself."""
        return self._is_level(self.fitted) and bool(self.problem.background.is_wide(self.scale))

    def is_halo_of(self, tighter: "_Model") -> bool:
        """Its rows are the outliers of the `tighter` model: they surround it, with no valley in between."""
        gaps, scales = self.fitted - tighter.fitted, self.scale + tighter.scale
        is_near = self._is_level(gaps) and self._mean(np.abs(gaps)) < APART[0] * scales
        return is_near and not has_valley(self.problem.y, self.fitted, tighter.fitted, scales)

    def _only_joins_copies(self) -> bool:
        """Its rows are copies of so few points that some plane had to pass through them, though X has many more."""
        p = len(self.problem.Z)
        own, everywhere = (len(np.unique(values)) for values in (self.fitted[self.weights > 0.5], self.fitted))
        return own <= p < everywhere / 2 and not self._is_level(self.fitted)

    def _only_joins_clumps(self) -> bool:
        """Any p clumps of rows lie on some plane. Its slopes then do no good within a clump, or do harm."""
        problem = self.problem
        masses, sizes = problem.region_sums(np.array([self.weights, np.ones_like(self.weights)]))
        values = np.array([problem.y - self.fitted, problem.y])
        means = problem.region_sums(values * self.weights) / np.maximum(masses, 1)
        squares = (values - means[:, problem.regions]) ** 2 @ self.weights
        with_slopes, without = squares + masses.sum() * problem.least_scale**2
        if with_slopes > (1 + self._tolerance) * without:
            return True
        profile = masses / masses.sum()
        is_in_few_regions = len(problem.Z) * (profile @ profile) > 1
        has_them_to_itself = profile @ (masses / np.maximum(sizes, 1)) > OWN_REGIONS
        is_idle_within = with_slopes > (1 - self._tolerance) * without
        return bool(is_in_few_regions and has_them_to_itself and is_idle_within and not self._is_level(self.fitted))

    @property
    def _tolerance(self) -> float:
        return LEVEL + CHANCE_FACTOR * len(self.problem.Z) / float(self.weights.sum())

    def _mean(self, values: Floats) -> float:
        return float(values @ self.weights / self.weights.sum())

    def _is_level(self, values: Floats) -> bool:
        return self._mean((values - self._mean(values)) ** 2) < self._tolerance * self.scale**2
