"""Bad rows that overlap the good ones, so that no valley lies between them.

These can be told from a skewed population only where the noise is known. It is known if the covariance is a multiple
of the identity outside a few directions: the rest of the spectrum then shows what the noise in those directions is.
If what remains once the noise is taken out is lumpier than any log-concave law, and a few Gaussian balls explain the
rows, then the ball that holds the majority is the good one.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from inlier._means.screening.core import Core
from inlier._means.screening.pursuit import telling_directions
from inlier._means.screening.shape import Shape
from inlier._numerics.misfit import fits_well, lumpiness
from inlier._numerics.mixture import Fit, Mixture, fit_mixture
from inlier._numerics.spectrum import clean_edge
from inlier._rows import Rows
from inlier._types import Floats, Mask

# With fewer rows, the tests below cannot tell a skewed population from two balls.
MIN_ROWS = 400
MAX_SPIKES = 8
MIN_NOISE_DIMENSIONS = 3
# In standard errors. The subsample only has to leave room for lumps; more rows have to show them.
LUMPY_HINT, LUMPY_PROOF = -2.0, 3.5
SEARCH_ROWS = 20_000
# One ball for each direction, and this many more for bad rows that are spread along one.
SPARE_BALLS = 2
# A ball with this many times less variance than the majority is not its tail.
TIGHTER = 1.5
# Below these, in deviations and in share, two balls are as likely to be the halves of one flat population.
MIN_DISTANCE, MIN_MAJORITY = 1.4, 0.55
# The fit is judged on no more rows than a simple model can be true for.
FIT_ROWS = 4000
MAX_STEPS = 4
# Stop when the mean moves by this part of its standard error.
SETTLED = 0.2


class Overlap(NamedTuple):
    """Each row's chance of belonging to the majority, and the deviation of that ball."""

    weights: Floats
    deviation: float


def resolve_overlap(rows: Rows, eligible: Mask, core: Core, rng: np.random.Generator) -> Overlap | None:
    """Weights for the `eligible` rows, of which `core` is a sample; or None unless they are a few Gaussian balls."""
    n, d = len(core.positions), rows.dimension
    if n < MIN_ROWS or rows.passes_left < 1 or (spikes := _spikes_over_noise(core.shape, d, n)) is None:
        return None
    if not _fit_balls(core.along(spikes).astype(np.float64), core.squared.astype(np.float64), d, LUMPY_HINT):
        return None

    def measure(centre: Floats, basis: Floats) -> list[Floats]:
        parts = rows.measure(centre, basis, lambda radii, offsets: [offsets, radii])
        return [part.take(pool, axis=-1).astype(np.float64, copy=False) for part in parts]

    centre, pool = core.centre, np.flatnonzero(eligible)
    coordinates, squared = measure(centre, spikes)
    chosen = rng.choice(len(pool), min(SEARCH_ROWS, len(pool)), replace=False)
    if (mixture := _fit_balls(coordinates[:, chosen], squared[chosen], d, LUMPY_PROOF)) is None:
        return None
    if not fits_well(mixture, coordinates[:, chosen[:FIT_ROWS]], squared[chosen[:FIT_ROWS]]):
        return None
    weights = mixture.posterior(coordinates, squared)[0]
    on_all = np.zeros((len(weights), rows.n), rows.source.dtype)
    # The subsample's directions are a little off. Each step corrects them, as a power step does, in two passes.
    for _ in range(int(min(MAX_STEPS, rows.passes_left / 2))):
        for whole, part in zip(on_all, weights, strict=True):
            whole[pool] = part
        means = rows.mean(on_all, centre)
        moved, centre = np.linalg.norm(means[0] - centre), means[0]
        if moved < SETTLED * np.sqrt(mixture.variances[0] * d / weights[0].sum()):
            break
        coordinates, squared = measure(centre, np.linalg.qr((means[1:] - centre).T)[0].T)
        mixture, weights, _ = fit_mixture(weights, coordinates, squared, d)
    chances = np.zeros(rows.n)
    chances[pool] = weights[0]
    return Overlap(chances, float(np.sqrt(mixture.variances[0])))


def _spikes_over_noise(shape: Shape, dimension: int, n: int) -> Floats | None:
    """The directions that stand above an otherwise flat spectrum, if that is what the spectrum is."""
    variances = shape.variances
    for count in range(min(MAX_SPIKES, dimension - MIN_NOISE_DIMENSIONS, len(variances)) + 1):
        noise = (variances[count:].sum() + shape.rest * shape.rest_rank) / (dimension - count)
        if (variances[count:] <= noise * clean_edge(n, dimension - count)).all():
            return shape.directions[:count] if count else None
    return None


def _fit_balls(coordinates: Floats, squared: Floats, dimension: int, evidence: float) -> Mixture | None:
    """Balls added one at a time, the majority first; or None unless each of the others is plainly not part of it."""
    k, n = coordinates.shape
    fit = fit_mixture(np.ones((1, n)), coordinates, squared, dimension)
    for _ in range(k + SPARE_BALLS):
        trials = [fit_mixture(start, coordinates, squared, dimension) for start in _starts(fit.weights, coordinates)]
        best = max(filter(_is_resolved, trials), key=lambda trial: trial.likelihood, default=fit)
        # Schwarz's penalty for one more mean, variance and share.
        if best.likelihood - fit.likelihood < (k + 2) / 2 * np.log(n):
            break
        fit = fit_mixture(best.weights[np.argsort(-best.mixture.shares)], coordinates, squared, dimension)
        if fit.mixture.shares[0] < MIN_MAJORITY:
            return None
    _, means, variances, _ = fit.mixture
    offsets = means[1:] - means[0]
    distances = np.linalg.norm(offsets, axis=1)
    if not len(offsets):
        return None
    noise = (squared - np.square(coordinates).sum(axis=0)).mean() / (dimension - k)
    lumps = np.array([lumpiness(values, noise) for values in offsets / distances[:, None] @ coordinates])
    lumps[TIGHTER * variances[1:] < variances[0]] = np.inf
    return fit.mixture if lumps.max() > evidence and lumps.min() > evidence - LUMPY_PROOF else None


def _is_resolved(fit: Fit) -> bool:
    _, means, variances, _ = fit.mixture
    first, second = np.triu_indices(len(means), 1)
    distances = np.linalg.norm(means[first] - means[second], axis=1)
    return bool((distances > MIN_DISTANCE * np.sqrt(np.minimum(variances[first], variances[second]))).all())


def _starts(weights: Floats, coordinates: Floats) -> Iterator[Floats]:
    """Weights with the majority cut in two, along the directions in which it looks least like a ball."""
    own = coordinates[:, weights.argmax(axis=0) == 0]
    centre = own.mean(axis=1, keepdims=True)
    variances, axes = np.linalg.eigh(np.atleast_2d(np.cov(own)))
    whitening = (axes / np.sqrt(np.maximum(variances, 1e-9 * coordinates.var()))).T
    for direction in [axes[:, -1], *(telling_directions(whitening @ (own - centre))[:1] @ whitening)]:
        values = direction @ (coordinates - centre)
        values *= np.copysign(1, weights[0] * values @ np.square(values))
        side = values > np.sqrt(np.average(values**2, weights=weights[0]))
        yield np.vstack([weights[0] * ~side, weights[1:], weights[0] * side])
