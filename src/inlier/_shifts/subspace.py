"""Gaussian noise in d dimensions, in time polynomial in d.

Shifts add to the covariance only along the directions in which they matter, so those are the eigenvectors above the
noise's edge. Outside them the plain mean is as good as any. Inside, EM fits the unmoved rows as one ball of noise, and
the moved rows as atoms or as Gaussian clouds no narrower than the noise. (The reduction is that of Diakonikolas,
Iakovidis, Kane and Pittas, 2025.)
"""

from typing import NamedTuple

import numpy as np

from inlier._numerics.spectrum import clean_edge, top_of_matrix, top_of_rows
from inlier._rows import Rows
from inlier._types import Floats

MOST_DIRECTIONS, MOST_CLOUDS = 40, 4
MAX_COVARIANCE_COLUMNS = 1024
SEARCH_ROWS = 20_000
EM_STEPS, CONVERGED = 80, 0.02
# In noise deviations beyond a typical radius: rows further off are surely moved, and would swamp the spectrum.
FAR = 5.0


class Joint(NamedTuple):
    location: Floats
    scale: float
    share: float
    stderr: Floats
    posterior: Floats


def locate_in_subspace(
    rows: Rows, se: Floats | None, start: Floats, scale: float, scale_is_known: bool, rng: np.random.Generator
) -> Joint:
    """Refine `start`, which must be within a few scales of the truth along every axis."""
    d, errors = rows.d, np.ones(rows.n) if se is None else se
    rows, centre = rows.in_units(np.full(d, scale)), start / scale
    with np.errstate(invalid="ignore"):
        radii = rows.radii(centre) / errors
        is_near = radii < max(np.sqrt(d), np.nanquantile(radii, 0.25)) + FAR
    precisions = np.where(is_near, errors, np.inf) ** -2.0
    centre, n = rows.mean(precisions, centre), int(is_near.sum())
    noise, directions = _spikes(rows, precisions, centre, n, 1.0 if scale_is_known else None, rng)

    posterior = is_near.astype(np.float64)
    if len(directions):
        coordinates = rows.project(centre, directions)[:, is_near].astype(np.float64) / np.sqrt(noise)
        posterior[is_near] = _null_posterior(coordinates, np.square(errors[is_near]), rng)
    weights = posterior * precisions
    stderr = np.full(d, scale * np.sqrt(noise / weights.sum()))
    return Joint(
        rows.mean(weights, centre) * scale, scale * float(np.sqrt(noise)), float(posterior.mean()), stderr, posterior
    )


def _spikes(
    rows: Rows, precisions: Floats, centre: Floats, n: int, noise: float | None, rng: np.random.Generator
) -> tuple[float, Floats]:
    """The noise's variance, and the directions that have more."""
    d, rank = rows.d, min(MOST_DIRECTIONS, rows.d)
    if d <= MAX_COVARIANCE_COLUMNS:
        covariance = rows.covariance(precisions, centre) * precisions.sum() / n
        (variances, directions), trace = top_of_matrix(covariance, rank), float(np.trace(covariance))
    else:
        chosen = rng.permutation(np.flatnonzero(precisions))[: SEARCH_ROWS // 4]
        offsets = (rows.take(chosen) - centre) * np.sqrt(precisions[chosen, None])
        (variances, directions), trace = top_of_rows(offsets, rank, rng), float(np.square(offsets).sum() / len(chosen))
        n = len(chosen)
    if noise is None:
        count = 0
        while count < min(len(variances), d) - 1 and variances[count] > (trace - variances[:count].sum()) / (
            d - count
        ) * clean_edge(n, d - count):
            count += 1
        # With few columns the shifts may fill them all, and the axes' own estimate of 1 is then the better.
        noise = max((trace - variances[:count].sum()) / (d - count), 1e-12) if d - count > 2 else 1.0
    return noise, directions[variances > noise * clean_edge(n, d)]


class _Clouds(NamedTuple):
    """Components whose shifts have these means and covariances. The first is the null, whose covariance is zero."""

    shares: Floats
    means: Floats
    spreads: Floats
    axes: Floats

    def posterior(self, coordinates: Floats, noise: Floats) -> tuple[Floats, float]:
        logs = np.empty((len(self.shares), len(noise)))
        for log, share, mean, spread, axes in zip(logs, *self, strict=True):
            offsets = coordinates - mean[:, None]
            along, variances = np.square(axes[spread > 0] @ offsets), spread[spread > 0, None] + noise
            squared = (np.square(offsets).sum(axis=0) - along.sum(axis=0)) / noise + (along / variances).sum(axis=0)
            log[:] = np.log(share) - (squared + np.log(variances / noise).sum(axis=0)) / 2
        peak = logs.max(axis=0)
        weights = np.exp(np.maximum(logs - peak, -60))
        return weights / weights.sum(axis=0), float(np.sum(peak + np.log(weights.sum(axis=0))))

    @property
    def parameters(self) -> int:
        ranks, k = (self.spreads > 0).sum(axis=1), self.means.shape[1]
        return int(np.sum(1 + k + ranks * (k - (ranks - 1) / 2)))


def _fit_clouds(weights: Floats, coordinates: Floats, noise: Floats) -> tuple[_Clouds, Floats, float]:
    k, reached = len(coordinates), -np.inf
    for _ in range(EM_STEPS):
        weighted = weights / noise + 1e-12
        means = weighted @ coordinates.T / weighted.sum(axis=1, keepdims=True)
        spreads, axes = np.zeros((len(weights), k)), np.tile(np.eye(k), (len(weights), 1, 1))
        for cloud in range(1, len(weights)):
            offsets, rows = coordinates - means[cloud, :, None], weights[cloud].sum() + 1e-6
            variances, axes[cloud] = top_of_matrix(offsets * weighted[cloud] @ offsets.T / rows, k)
            # Spread that sampling noise explains is dropped, which turns a cloud into an atom.
            spreads[cloud] = np.where(variances > clean_edge(rows, k), variances - 1, 0) * rows / weighted[cloud].sum()
        clouds = _Clouds(weights.mean(axis=1) + 1e-12, means, spreads, axes)
        weights, likelihood = clouds.posterior(coordinates, noise)
        if abs(likelihood - reached) < CONVERGED:
            break
        reached = likelihood
    return clouds, weights, likelihood - 2 * clouds.parameters


def _null_posterior(coordinates: Floats, noise: Floats, rng: np.random.Generator) -> Floats:
    """Each row's chance of being unmoved. Clouds are added while they pay for their parameters."""
    chosen = rng.permutation(len(noise))[:SEARCH_ROWS]
    some, their_noise = coordinates[:, chosen], noise[chosen]
    clouds, weights, score = _fit_clouds(np.ones((1, len(chosen))), some, their_noise)
    for _ in range(MOST_CLOUDS):
        # The component with the most unexplained variance is cut at its skewed side.
        trials = []
        for host, host_weights in enumerate(weights):
            offsets = some - clouds.means[host, :, None]
            along = top_of_matrix(offsets * host_weights @ offsets.T, 1).directions[0] @ offsets
            side = along * np.copysign(1, host_weights @ along**3) > 0.5 * np.sqrt(their_noise)
            start = np.vstack([weights, host_weights * side])
            start[host] *= ~side
            if host == 0 or clouds.spreads[host].any():
                trials.append(_fit_clouds(start[np.argsort(-start.sum(axis=1))], some, their_noise))
        best = max(trials, key=lambda trial: trial[2])
        if best[2] <= score:
            break
        clouds, weights, score = best
    clouds, weights, _ = _fit_clouds(clouds.posterior(coordinates, noise)[0], coordinates, noise)
    is_atom = ~clouds.spreads.any(axis=1)
    return weights[np.argmax(clouds.shares * is_atom)]
