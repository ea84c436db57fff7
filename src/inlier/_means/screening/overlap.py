"""Bad rows that overlap the good ones, so that no valley lies between them.

These can be told from a skewed population only where the noise is known. It is known if the covariance is a multiple
of the identity outside a few directions: the rest of the spectrum then shows what the noise in those directions is.
If what remains once the noise is taken out is lumpier than any log-concave law, and a few Gaussian balls explain the
rows, then the ball that holds the majority is the good one.
"""

import math
from typing import NamedTuple

import numpy as np

from inlier._means.screening.pursuit import telling_directions
from inlier._means.screening.shape import Shape, both_ends, fit_shape
from inlier._numerics.mixture import Mixture, fit_mixture
from inlier._numerics.separation import best_split
from inlier._rows import Rows
from inlier._types import Floats, Mask

MIN_ROWS = 200
MAX_SPIKES = 8
MIN_NOISE_DIMENSIONS = 3
# In standard errors. The subsample only has to hint at lumps; all the rows have to show them.
LUMPY_HINT, LUMPY_PROOF = 2.0, 3.5
JACKKNIFE_PARTS = 40
# A ball whose variance differs from the majority's by this factor is not a slice of the same population.
UNLIKE_VARIANCES = 1.5
# Below these, in deviations and in share, two balls are as likely to be the halves of one flat population.
MIN_DISTANCE, MIN_MAJORITY = 1.25, 0.55
# The fit is judged by a chi-squared test at this many standard errors, on no more rows than a model can be true for.
FIT_BINS, FIT_TOLERANCE, FIT_ROWS = 16, 4.5, 4000
MAX_PASSES = 5
# Stop when the mean moves by this part of its standard error.
SETTLED = 0.2


class Overlap(NamedTuple):
    """Each row's chance of belonging to the majority, and the deviation of that ball."""

    weights: Floats
    deviation: float


def resolve_overlap(rows: Rows, eligible: Mask, sample: Floats, rng: np.random.Generator) -> Overlap | None:
    """Weights for the `eligible` rows, of which `sample` is a part; or None unless they are a few Gaussian balls."""
    if len(sample) < MIN_ROWS:
        return None
    centre = sample.mean(axis=0, dtype=np.float64)
    centred = (sample - centre).astype(np.float32)
    squared = np.vecdot(centred, centred).astype(np.float64)
    shape = fit_shape(both_ends(centred, rng), float(squared.mean()), len(sample), rows.dimension, np.zeros(rows.d))
    spikes = spikes_over_noise(shape, rows.dimension, len(sample))
    if spikes is None or not _fit(spikes @ centred.T, squared, rows.dimension, LUMPY_HINT):
        return None

    weights = np.empty(0)
    for _ in range(MAX_PASSES):
        squared, coordinates = (part[..., eligible] for part in rows.measure(centre, spikes, lambda *both: both))
        if len(weights):
            mixture, weights = fit_mixture(weights, coordinates, squared, rows.dimension)
        elif fitted := _fit(coordinates, squared, rows.dimension, LUMPY_PROOF):
            mixture, weights = fitted
        else:
            return None
        on_all = np.zeros((len(weights), rows.n))
        on_all[:, eligible] = weights
        means = rows.mean(on_all, centre)
        moved, centre = np.linalg.norm(means[0] - centre), means[0]
        if moved < SETTLED * np.sqrt(mixture.variances[0] * rows.dimension / weights[0].sum()):
            break
        spikes = np.linalg.qr((means[1:] - centre).T)[0].T
    if not _explains(mixture, weights, coordinates, squared, rng):
        return None
    return Overlap(on_all[0], float(np.sqrt(mixture.variances[0])))


def spikes_over_noise(shape: Shape, dimension: int, n: int) -> Floats | None:
    """The directions that stand above an otherwise flat spectrum, if that is what the spectrum is."""
    from inlier._numerics.spectrum import clean_edge

    variances = shape.variances
    for count in range(min(MAX_SPIKES, dimension - MIN_NOISE_DIMENSIONS, len(variances)) + 1):
        noise = (variances[count:].sum() + shape.rest * shape.rest_rank) / (dimension - count)
        if (variances[count:] <= noise * clean_edge(n, dimension - count)).all():
            return shape.directions[:count] if count else None
    return None


def _fit(coordinates: Floats, squared: Floats, dimension: int, evidence: float) -> tuple[Mixture, Floats] | None:
    """A majority ball and one more for each direction that shows a lump, if all of those are distinct from it."""
    k = len(coordinates)
    noise = (squared - np.square(coordinates).sum(axis=0)).mean() / (dimension - k)
    centred = coordinates - coordinates.mean(axis=1, keepdims=True)
    variances, axes = np.linalg.eigh(np.atleast_2d(np.cov(centred)))
    whitening = (axes / np.sqrt(variances)).T
    sides, lumps = [], []
    taken = np.zeros(len(squared), bool)
    for direction in telling_directions(whitening @ centred) @ whitening:
        values = direction @ centred / np.linalg.norm(direction)
        values *= np.sign(np.mean(values**3))
        side = values > max(best_split(values, 1)[0], np.sqrt(noise))
        if len(sides) < k and 2 * np.sum(side & ~taken) > side.sum():
            sides.append(side & ~taken)
            lumps.append(_lumpiness(values, noise) > evidence)
            taken |= side
    if not sides:
        return None
    mixture, weights = fit_mixture(np.array([~taken, *sides], np.float64), coordinates, squared, dimension)
    distances = np.linalg.norm(mixture.means[1:] - mixture.means[0], axis=1) / np.sqrt(mixture.variances[0])
    unlike = np.abs(np.log(mixture.variances[1:] / mixture.variances[0])) > np.log(UNLIKE_VARIANCES)
    is_real = (distances > MIN_DISTANCE).all() and (any(lumps) or unlike.all())
    return (mixture, weights) if is_real and mixture.shares[0] >= MIN_MAJORITY else None


def _lumpiness(values: Floats, noise: float) -> float:
    """By how many standard errors the values, less Gaussian noise, have too little kurtosis for a log-concave law.

    The uniform, triangular and exponential laws lie on the line kurtosis = 1.8 + 1.8 skew^2, and gamma laws on
    3 + 1.5 skew^2. Two points lie far below both, on 1 + skew^2. Noise adds only to the second cumulant.
    """
    parts = values[: len(values) // JACKKNIFE_PARTS * JACKKNIFE_PARTS].reshape(-1, JACKKNIFE_PARTS)
    sums = np.array([(parts**power).mean(axis=0) for power in (1, 2, 3, 4)])
    m1, m2, m3, m4 = (sums.sum(axis=1, keepdims=True) - sums) / (JACKKNIFE_PARTS - 1)
    second = m2 - m1**2
    third = m3 - 3 * m1 * m2 + 2 * m1**3
    fourth = m4 - 4 * m1 * m3 + 6 * m1**2 * m2 - 3 * m1**4 - 3 * second**2
    latent = np.maximum(second - noise, 0.05 * noise)
    shortfall = np.minimum(1.8 * third**2 / latent - 1.2 * latent**2, 1.5 * third**2 / latent) - fourth
    return float(shortfall.mean() / (shortfall.std() * np.sqrt(JACKKNIFE_PARTS - 1)))


def _explains(mixture: Mixture, weights: Floats, coordinates: Floats, squared: Floats, rng: np.random.Generator) -> bool:
    """Whether the rows follow the mixture along the line to each other ball, and the majority's radii a Gaussian's."""
    chosen = rng.permutation(len(squared))[:FIT_ROWS]
    normal_cdf = np.vectorize(lambda z: math.erfc(-z / math.sqrt(2)) / 2)
    for mean in mixture.means[1:]:
        direction = (mean - mixture.means[0]) / np.linalg.norm(mean - mixture.means[0])
        values = direction @ coordinates[:, chosen]
        # Narrow bins at both ends, where a skewed population differs most from a Gaussian.
        edges = np.quantile(values, normal_cdf(np.linspace(-2.5, 2.5, FIT_BINS - 1)))
        below = mixture.shares @ normal_cdf((edges - (mixture.means @ direction)[:, None]) / np.sqrt(mixture.variances)[:, None])
        expected = len(values) * np.diff(below, prepend=0, append=1)
        observed = np.bincount(np.searchsorted(edges, values), minlength=FIT_BINS)
        if np.sum(4 * (np.sqrt(observed) - np.sqrt(expected)) ** 2) > FIT_BINS + FIT_TOLERANCE * np.sqrt(2 * FIT_BINS):
            return False
    radii = (squared - 2 * mixture.means[0] @ coordinates + mixture.means[0] @ mixture.means[0]) / mixture.variances[0]
    spread = np.average(np.square(radii - mixture.dimension), weights=weights[0]) / (2 * mixture.dimension)
    return bool(spread < UNLIKE_VARIANCES)
