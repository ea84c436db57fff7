"""From a design to the list: a subsample proposes the lines, and all the rows refit them."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from inlier._models.lines.background import Background, grid_step
from inlier._models.lines.families import has_valley, heads_of
from inlier._models.lines.fitting import Lines, Sums
from inlier._models.lines.mixture import LEAST_EVIDENCE, Mixture, Problem, penalties, refit, score
from inlier._models.lines.search import WIDE, search
from inlier._types import Floats, Indices, Mask

# The subsample gives a line of the least share this many rows for each coefficient, and this many besides.
ROWS_PER_COEFFICIENT, ROWS_PER_LINE = 30, 150
LEAST_SAMPLE = 2000
# In units of y. Below this, the residuals of an exact line are the arithmetic's own error, which is not Gaussian.
LEAST_SCALE = 1e-12
# Passes over all the rows stop when one gains under this log-likelihood for each parameter: half a standard error.
MOST_PASSES, PASS_TOLERANCE = 8, 0.5
# A share may fall short by this many binomial standard errors, but by no more than this part of it.
SHORTFALL_ERRORS, MOST_SHORTFALL = 3.0, 0.25
# A line is flat if its predictions vary by under this part of its noise's variance, beyond what chance gives.
FLAT = 0.05
# The mean absolute residual over the deviation is 0.798 for a Gaussian law, and 0.866 for a uniform one.
FLAT_TOPPED = 0.84


class Listing(NamedTuple):
    """The models, largest share first, and for each row its model or -1."""

    lines: Lines
    labels: Indices


def list_lines(Z: Floats, y: Floats, least_share: float, rounding: float, rng: np.random.Generator) -> Listing:
    """Every line that explains about `least_share` of the rows or more. `Z`, `y` and `rounding` are a `Design`'s."""
    p, n = Z.shape
    size = max(int((ROWS_PER_COEFFICIENT * p + ROWS_PER_LINE) / least_share), LEAST_SAMPLE)
    rows = np.sort(rng.choice(n, size, replace=False)) if size < n else np.arange(n)
    least_scale = max(rounding, LEAST_SCALE, grid_step(y[rows]) / 2)
    sample = Problem(Z.take(rows, axis=1), y[rows], Background.of(y[rows], least_scale), least_scale)
    whole = replace(sample, Z=Z, y=y) if size < n else sample

    mixture = search(sample, least_share, rng)
    if size < n:
        mixture = refit(whole, mixture, MOST_PASSES, PASS_TOLERANCE * mixture.lines.thetas.size + 1)
    shortfall = min(0.1 * least_share + SHORTFALL_ERRORS * np.sqrt(least_share / n), MOST_SHORTFALL * least_share)
    jury = rng.choice(n, 8 * size, replace=False) if 8 * size < n else None
    families = _listed_families(
        whole if jury is None else replace(whole, Z=Z.take(jury, axis=1), y=y[jury]), mixture, least_share - shortfall
    )
    if len(families) <= 1 and (plane := _plain_fit(whole, mixture)):
        return Listing(plane, np.zeros(n, np.intp))
    return _pooled(whole, mixture, families)


def _listed_families(sample: Problem, mixture: Mixture, least_share: float) -> Mask:
    """Which lines (entries, k) make up each model that is worth listing, largest share first."""
    if not len(mixture.lines.scales):
        return np.empty((0, 0), bool)
    Z, y = sample.Z, sample.y
    memberships = sample.memberships(mixture)
    heads = heads_of(Z, y, mixture.lines, memberships)
    families = np.unique(heads)[:, None] == heads
    families = families[families @ mixture.lines.shares >= least_share]
    models = _pooled(sample, mixture, families).lines
    fitted, weights = models.thetas @ Z, families @ memberships

    listed: list[int] = []
    for i in np.argsort(models.scales):
        scale = max(models.scales[i], sample.least_scale)
        if _is_flat(fitted[i], weights[i], scale, len(Z)):
            is_wide = bool(listed) and scale > WIDE * sample.background.spread
            if is_wide or _is_flat_topped(y - fitted[i], weights[i], scale):
                continue
        is_halo = (
            _is_flat(fitted[i] - fitted[j], weights[i], scale, len(Z))
            and np.average(np.abs(fitted[i] - fitted[j]), weights=weights[i]) < 2 * scale
            and not has_valley(y, fitted[i], fitted[j], scale + models.scales[j])
            for j in listed
        )
        if not any(is_halo):
            listed.append(i)
    return families[sorted(listed, key=lambda i: -models.shares[i])]


def _is_flat(fitted: Floats, weights: Floats, scale: float, p: int) -> bool:
    variance = np.average((fitted - np.average(fitted, weights=weights)) ** 2, weights=weights)
    return bool(variance < scale**2 * (FLAT + 3 * p / weights.sum()))


def _is_flat_topped(residuals: Floats, weights: Floats, scale: float) -> bool:
    return bool(np.average(np.abs(residuals), weights=weights) > FLAT_TOPPED * scale)


def _pooled(problem: Problem, mixture: Mixture, families: Mask) -> Listing:
    """Least squares on the rows of each family, weighed by the chance that they belong, and the likeliest labels."""
    lines = mixture.lines
    if not len(families):
        return Listing(Lines.none(len(problem.Z)), np.full(len(problem.y), -1))
    starts = (families * lines.shares).argmax(axis=1)
    parts, labels = [], []
    for block, residuals, memberships, _ in problem.posteriors(mixture):
        weights = families @ memberships
        parts = [Sums.total([*parts, Sums.of(block.Z, residuals[starts], weights)])]
        labels.append(np.vstack([1 - weights.sum(axis=0), weights]).argmax(axis=0) - 1)
    (sums,) = parts
    steps, scales = sums.solve()
    return Listing(Lines(lines.thetas[starts] + steps, scales, sums.masses / len(problem.y)), np.concatenate(labels))


def _plain_fit(problem: Problem, mixture: Mixture) -> Lines | None:
    """Least squares on all the rows, if Gaussian noise about it explains them as well as the mixture does."""
    p, n = problem.Z.shape
    plane = Lines(np.zeros((1, p)), np.ones(1), np.ones(1))
    # The second step removes the error of the first, which matters for an exact line.
    for _ in range(2):
        steps, scales = Sums.total(
            Sums.of(block.Z, plane.residuals(block.Z, block.y), np.ones((1, len(block.y)))) for block in problem.blocks
        ).solve()
        plane = Lines(plane.thetas + steps, scales, plane.shares)
    scale = max(plane.scales[0], problem.least_scale)
    likelihood = -n * np.log(scale * np.sqrt(2 * np.pi)) - (n - p) / 2 * (plane.scales[0] / scale) ** 2
    # With no line to set against it, the plane was not searched for, and pays only Akaike's penalty.
    alone = plane._replace(scales=np.array([scale]))
    penalty = penalties(problem, alone, Lines.none(p))[0] - np.log(n) if len(mixture.lines.scales) else p
    return plane if likelihood - penalty >= score(problem, mixture) else None
