"""A mixture in a few dimensions: the unmoved rows as one ball of noise, and the moved as atoms or Gaussian clouds."""

from typing import Any, NamedTuple, Self

import numpy as np

from inlier._numerics.spectrum import clean_edge, top_of_matrix
from inlier._rows import SPAN_ROWS, for_spans, sum_over_spans
from inlier._types import Floats

MOST_CLOUDS = 3
SEARCH_ROWS = 20_000
EM_STEPS = 80
# In log-likelihood over all rows.
CONVERGED = 0.05
# For each parameter: Akaike's, since the aim is to predict which rows were moved.
PENALTY = 1.0
# Atoms to start from, for each direction. Each true atom needs a direction of its own, and some seeds are wasted.
SEEDS_PER_DIRECTION = 1.5


class _Clouds(NamedTuple):
    """Components whose shifts have these `means`, and these `spreads` (variances) along the rows of `axes`."""

    shares: Floats
    means: Floats
    spreads: Floats
    axes: Floats

    @classmethod
    def of(cls, counts: Floats, masses: Floats, sums: Floats, squares: Floats) -> Self:
        """From `_moments`. Spread that sampling noise explains is dropped, which turns a cloud into an atom."""
        means, (m, k) = sums / masses[:, None], sums.shape
        spreads, axes = np.zeros((m, k)), np.zeros((m, k, k))
        for cloud, square in enumerate(squares, 1):
            rows = counts[cloud] + 1e-6
            variances, axes[cloud] = top_of_matrix((square - np.outer(sums[cloud], means[cloud])) / rows, k)
            spreads[cloud] = np.where(variances > clean_edge(rows, k), variances - 1, 0) * rows / masses[cloud]
        return cls(counts / counts.sum() + 1e-12, means, spreads, axes)

    def posterior(self, coordinates: Floats, noise: Floats) -> tuple[Floats, float]:
        """Each component's weight on each row, and the log-likelihood up to a constant."""
        logs = (self.means @ coordinates - np.vecdot(self.means, self.means)[:, None] / 2) / noise
        logs += np.log(self.shares)[:, None]
        for cloud in np.flatnonzero(self.spreads.any(axis=1)):
            wide = self.spreads[cloud] > 0
            axes, variances = self.axes[cloud, wide], self.spreads[cloud, wide, None] + noise
            along = np.square(axes @ coordinates - axes @ self.means[cloud, :, None])
            logs[cloud] += (along * (1 / noise - 1 / variances) - np.log(variances / noise)).sum(axis=0) / 2
        peak = logs.max(axis=0)
        weights = np.exp(np.maximum(logs - peak, -60))
        total = weights.sum(axis=0)
        return weights / total, float(np.sum(peak + np.log(total)))

    @property
    def parameters(self) -> float:
        ranks, k = (self.spreads > 0).sum(axis=1), self.means.shape[1]
        return float(np.sum(1 + k + ranks * (k - (ranks - 1) / 2)))


class _Fit(NamedTuple):
    clouds: _Clouds
    weights: Floats
    score: float


def null_posterior(coordinates: Floats, noise: Floats, rng: np.random.Generator) -> Floats:
    """Each row's chance of being unmoved, from `coordinates` (k, n) whose noise has the variance `noise` (n,)."""
    chosen = rng.choice(len(noise), min(SEARCH_ROWS, len(noise)), replace=False)
    some = coordinates[:, chosen].astype(np.float64), noise[chosen]
    cloudy = _grow_clouds(*some)
    best = max(cloudy, _as_atoms(cloudy, *some, rng), key=lambda fit: fit.score)
    clouds, _ = _climb(best.clouds, coordinates, noise, may_spread=best is cloudy)
    null, chances = np.argmax(clouds.shares * ~clouds.spreads.any(axis=1)), np.empty(len(noise))
    for_spans(
        lambda span: np.copyto(chances[span], clouds.posterior(coordinates[:, span], noise[span])[0][null]),
        len(noise),
        SPAN_ROWS,
    )
    return chances


def _grow_clouds(coordinates: Floats, noise: Floats) -> _Fit:
    """Cut the null or a cloud at the skewed side of its top direction, for as long as that pays."""
    fit = _fit(np.ones((1, len(noise))), coordinates, noise, may_spread=True)
    for _ in range(MOST_CLOUDS):
        trials = []
        for host in {0, int(fit.clouds.spreads.max(axis=1).argmax())}:
            held, offsets = fit.weights[host], coordinates - fit.clouds.means[host, :, None]
            along = top_of_matrix(offsets * held @ offsets.T, 1).directions[0] @ offsets
            side = along * np.copysign(1, held * along @ np.square(along)) > 0.5 * np.sqrt(noise)
            start = np.vstack([fit.weights, held * side])
            start[host] *= ~side
            trials.append(_fit(start[np.argsort(-start.sum(axis=1))], coordinates, noise, may_spread=True))
        if (best := max(trials, key=lambda trial: trial.score)).score <= fit.score:
            break
        fit = best
    return fit


def _as_atoms(cloudy: _Fit, coordinates: Floats, noise: Floats, rng: np.random.Generator) -> _Fit:
    """The moved rows shared among many atoms, which is exact where the clouds only approximate a few shifts."""
    moved = np.maximum(1 - cloudy.weights[0], 1e-12)
    offsets = coordinates - cloudy.clouds.means[0, :, None]
    count = min(int(np.ceil(SEEDS_PER_DIRECTION * len(offsets))) + 1, len(noise))
    seeds = offsets[:, rng.choice(len(noise), count, replace=False, p=moved**4 / np.sum(moved**4))].T
    nearest = (seeds / (np.linalg.norm(seeds, axis=1, keepdims=True) + 1e-12) @ offsets).argmax(axis=0)
    start = np.vstack([1 - moved, moved * (nearest == np.arange(count)[:, None])])
    return _fit(start, coordinates, noise, may_spread=False)


def _fit(weights: Floats, coordinates: Floats, noise: Floats, *, may_spread: bool) -> _Fit:
    """EM from `weights` (components, n)."""
    start = _Clouds.of(*_moments(weights, coordinates, noise, may_spread))
    clouds, likelihood = _climb(start, coordinates, noise, may_spread=may_spread)
    return _Fit(clouds, clouds.posterior(coordinates, noise)[0], likelihood - PENALTY * clouds.parameters)


def _climb(clouds: _Clouds, coordinates: Floats, noise: Floats, *, may_spread: bool) -> tuple[_Clouds, float]:
    """Where EM takes the `clouds`, and their log-likelihood."""

    def expect(span: slice) -> list[Any]:
        block = coordinates[:, span].astype(np.float64, copy=False), noise[span]
        weights, likelihood = clouds.posterior(*block)
        return [likelihood, *_moments(weights, *block, may_spread)]

    reached = -np.inf
    for _ in range(EM_STEPS):
        likelihood, *moments = sum_over_spans(expect, len(noise), SPAN_ROWS)
        if abs(likelihood - reached) < CONVERGED:
            break
        clouds, reached = _Clouds.of(*moments), likelihood
    return clouds, likelihood


def _moments(weights: Floats, coordinates: Floats, noise: Floats, may_spread: bool) -> list[Floats]:
    """Each component's rows, precision and sum; and the squares of those that may spread, which the first may not."""
    weighted = weights / noise + 1e-12
    squares = np.array([coordinates * own @ coordinates.T for own in (weighted[1:] if may_spread else ())])
    return [weights.sum(axis=1), weighted.sum(axis=1), weighted @ coordinates.T, squares]
