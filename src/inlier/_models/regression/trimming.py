"""The start: least trimmed squares on a subsample, which then takes back the rows that are not gross outliers."""

from typing import NamedTuple

import numpy as np

from inlier._models.design import Design
from inlier._models.lines.list_regressions import LEAST_MIN_SHARE, MOST_PREDICTORS
from inlier._models.lines.listing import list_lines
from inlier._models.regression.indices import telling_indices
from inlier._models.regression.partition import best_split
from inlier._models.regression.plane import refit, restraint
from inlier._types import Floats

# A start only has to lie within the truth's basin, which this many rows ensure.
LEAST_SAMPLE, ROWS_PER_PARAMETER = 500, 20
# Multiplications in one step for all starts. It buys hundreds of starts for a textbook case, and a dozen at least.
STEP_WORK, LEAST_STARTS, MOST_STARTS = 3e6, 12, 400
STEPS, FINALISTS = 3, 4
# How many numbers of rows to keep are tried for each finalist.
SIZES = 6
# Below this share, trimming alone seldom finds the good rows, and the list of every line supplies more starts.
MAJORITY = 0.45
# In deviations. Rows are kept out to this at least, so that trimming does not narrow the noise itself.
KEPT_DEVIATIONS = 3.0


class Start(NamedTuple):
    """A plane, the size of residual beyond which rows are gross outliers, and the plane that half the rows hug most."""

    theta: Floats
    limit: float
    tightest: Floats


def trimmed_start(design: Design, least_rows: float, deviation: float | None, rng: np.random.Generator) -> Start:
    """At least `least_rows` are good, and their noise has this `deviation` if it is known."""
    p, m = design.Z.shape
    share = min(least_rows / m, 1)
    size = min(m, int(max(LEAST_SAMPLE, ROWS_PER_PARAMETER * p) * max(0.5 / share, 1)))
    chosen = rng.choice(m, size, replace=False)
    Z, y = np.take(design.Z, chosen, axis=1), design.y[chosen]
    # A subsample's share of good rows may fall short by two standard errors. And any p rows lie on a plane.
    share -= 2 * np.sqrt(share * (1 - share) * (1 / size - 1 / m))
    least = min(int(np.ceil(share * size + (1 - share) * (p + 0.5))), size)
    restraints = restraint(Z)

    starts = _starts(design, Z, y, restraints, rng)
    if least_rows < MAJORITY * m and p <= MOST_PREDICTORS and least_rows >= LEAST_MIN_SHARE * m:
        starts = np.vstack([starts, list_lines(design.Z, design.y, least_rows / m, design.rounding, rng).lines.thetas])
    thetas = _concentrated(Z, y, starts, least, restraints)
    distances = np.abs(y - thetas @ Z)
    ordered = np.sort(distances, axis=1)
    # A plane through a tight group of bad rows may be the tightest for half of the rows, but not for more.
    ranks = [least - 1, (3 * least + size) // 4 - 1, (least + size) // 2 - 1]
    spreads = np.cumsum(np.square(ordered), axis=1)[:, ranks]
    count = int(np.clip(STEP_WORK / (Z.size * (p + 8) * SIZES * 3), 1, FINALISTS))
    finalists = np.unique(np.argsort(spreads, axis=0)[:count])
    sizes = np.unique(np.linspace(least, size, SIZES if size > 6 * SIZES else size).round().astype(np.intp))
    seeds = distances[finalists, None] <= ordered[finalists][:, sizes[:-1] - 1, None]
    kept, theta, spread, _ = best_split(Z, y, seeds.reshape(-1, size), least, deviation, design.rounding)

    # Rows outside the subsample are outliers if they are as far off as any in it, or as no Gaussian error would be.
    misses = np.abs(y - theta @ Z)
    nearest = np.clip(0.99 * misses[~kept].min(initial=np.inf) / spread, KEPT_DEVIATIONS, np.sqrt(2 * np.log(m)) + 2)
    limit = max(nearest * spread, misses[kept].max() * 1.001) if least_rows < m else np.inf
    return Start(theta, float(limit), thetas[spreads[:, 0].argmin()])


def _concentrated(Z: Floats, y: Floats, thetas: Floats, size: int, restraints: Floats) -> Floats:
    """Each plane refitted to the `size` rows nearest to it, a few times (Rousseeuw and Van Driessen, 2006)."""
    for _ in range(STEPS):
        residuals = y - thetas @ Z
        distances = np.abs(residuals)
        is_near = distances <= np.partition(distances, size - 1, axis=1)[:, size - 1, None]
        thetas = refit(Z, thetas, residuals, is_near * restraints)
    return thetas


def _starts(design: Design, Z: Floats, y: Floats, restraints: Floats, rng: np.random.Generator) -> Floats:
    """Fits to all rows, to the middling responses, to each half of X, and to as few random rows as make a plane."""
    p, m = Z.shape
    count = int(np.clip(STEP_WORK / (m * p * (p + 8)), LEAST_STARTS, MOST_STARTS))
    indices = telling_indices(design, Z, restraints)[: count // 2]
    is_low = indices <= np.median(indices, axis=1, keepdims=True)
    # Gross responses would throw a fit to any part that holds one, so they count for less.
    tame = restraints / np.maximum(np.abs(y) / 5, 1) ** 2
    weights = np.vstack([tame, np.abs(y) <= np.median(np.abs(y)), is_low * tame, ~is_low * tame])
    draws = rng.random((max(count - len(weights), 0), m))
    weights = np.vstack([weights, draws <= np.partition(draws, p - 1, axis=1)[:, p - 1 : p]])
    return np.vstack([np.zeros(p), refit(Z, np.zeros((len(weights), p)), y, weights)])
