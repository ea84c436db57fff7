"""From a design to the list: a subsample proposes the lines, and all the rows refit them."""

from typing import NamedTuple

import numpy as np

from inlier._models.lines.background import grid_step
from inlier._models.lines.evidence import penalties, score
from inlier._models.lines.families import pooled
from inlier._models.lines.fitting import Lines, least_squares
from inlier._models.lines.mixture import Mixture, Problem, refit
from inlier._models.lines.search import parted, search
from inlier._models.lines.selection import listed_families
from inlier._types import Floats, Indices

# A line of the least share gets this many rows a coefficient, and these besides. Simulated lines of 20% are then found.
ROWS_PER_COEFFICIENT, ROWS_PER_LINE = 30, 150
# Parting lines that overlap takes about this many rows, however large their shares are.
LEAST_SAMPLE = 3000
# Close lines and valleys are harder to see than a line, so they are sought in a sample this many times as large.
JUDGING_FACTOR = 5
# In units of y. Below this, the residuals of an exact line are the arithmetic's own error, which is not Gaussian.
LEAST_SCALE = 1e-12
# Passes over all the rows stop at this gain in log-likelihood a parameter. Two more steps follow the one that was
# measured, and each at least halves the error, which leaves under one standard error.
MOST_PASSES, PASS_TOLERANCE = 6, 4.0
# A share may fall short by this part of it, since junk takes a model's tails, and by this many standard errors.
LOST_TAILS, SHORTFALL_ERRORS, MOST_SHORTFALL = 0.1, 3.0, 0.3


class Listing(NamedTuple):
    """The models, largest share first, and for each row its model or -1."""

    lines: Lines
    labels: Indices


def list_lines(Z: Floats, y: Floats, least_share: float, rounding: float, rng: np.random.Generator) -> Listing:
    """Every line that explains about `least_share` of the rows or more. `Z`, `y` and `rounding` are a `Design`'s."""
    p, n = Z.shape
    size = max(int((ROWS_PER_COEFFICIENT * p + ROWS_PER_LINE) / least_share), LEAST_SAMPLE)
    sample_Z, sample_y = _drawn(Z, y, size, rng)
    # Gaussians half a step wide add up to a density with a ripple of 1%, so the grid no longer shows.
    sample = Problem.of(sample_Z, sample_y, max(rounding, LEAST_SCALE, grid_step(sample_y) / 2), rng)
    whole = sample.on(Z, y)
    judges = sample.on(*_drawn(Z, y, JUDGING_FACTOR * size, rng)) if JUDGING_FACTOR * size < n else whole

    mixture = search(sample, least_share, rng)
    if size < n:
        mixture = parted(judges, mixture, rng)
        mixture = refit(whole, mixture, MOST_PASSES, PASS_TOLERANCE * (mixture.lines.thetas.size + p))
    sampling_error = np.sqrt(max(1 - least_share, 0) / (least_share * n))
    shortfall = min(np.hypot(LOST_TAILS, SHORTFALL_ERRORS * sampling_error), MOST_SHORTFALL)
    families = listed_families(judges, mixture, least_share * (1 - shortfall))
    if len(families) <= 1 and (plane := _plain_fit(whole, mixture)):
        return Listing(plane, np.zeros(n, np.intp))
    lines, labels = pooled(whole, mixture, families)
    order = np.argsort(-lines.shares)
    return Listing(lines.take(order), np.append(np.argsort(order), -1)[labels])


def _drawn(Z: Floats, y: Floats, size: int, rng: np.random.Generator) -> tuple[Floats, Floats]:
    if size >= len(y):
        return Z, y
    rows = np.sort(rng.choice(len(y), size, replace=False))
    return Z.take(rows, axis=1), y[rows]


def _plain_fit(problem: Problem, mixture: Mixture) -> Lines | None:
    """Least squares on all the rows, if Gaussian noise about it explains them as well as the mixture does."""
    p, n = problem.Z.shape
    plane = least_squares(problem.Z, problem.y, steps=3)
    floored = plane._replace(scales=np.maximum(plane.scales, problem.least_scale))
    (scale,), (deviation,) = floored.scales, plane.scales
    likelihood = -n * np.log(scale * np.sqrt(2 * np.pi)) - (n - p) / 2 * (deviation / scale) ** 2
    # The plane was not searched for, so it pays as a line does only where the search found one, and otherwise Akaike's
    # penalty. It is credited with the shares that the mixture has fitted and it has not.
    penalty = penalties(problem, floored, Lines.none(p))[0] - np.log(n) if len(mixture.lines.scales) else p
    penalty -= mixture.gates.size / 2
    return plane if likelihood - penalty >= score(problem, mixture) else None
