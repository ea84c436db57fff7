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
from inlier._shifts.clouds import null_posterior
from inlier._shifts.values import Values
from inlier._types import Floats, Mask

MOST_DIRECTIONS = 40
# With more columns than this, the directions come from block iteration on so many rows.
MAX_COVARIANCE_COLUMNS, SPECTRUM_ROWS = 1024, 5000
# In noise deviations beyond a typical radius: rows further off are surely moved, and would swamp the spectrum.
FAR = 5.0
# The covariance, the coordinates, and the mean.
JOINT_PASSES = 3


class Joint(NamedTuple):
    location: Floats
    scale: float
    share: float
    stderr: Floats
    posterior: Floats


def locate_in_subspace(
    values: Values, start: Floats, radii: Floats, scale: float, scale_is_known: bool, rng: np.random.Generator
) -> Joint:
    """Refine `start`, which is within a few scales of the truth on every axis, and `radii` scales from each row."""
    n, d = values.rows.shape
    rows = values.rows.in_units(np.full(d, scale))
    is_near = _is_near(radii, values.se, d)
    variances = np.broadcast_to(1.0, int(is_near.sum())) if values.se is None else np.square(values.se[is_near])
    weights = np.zeros(n)
    weights[is_near] = 1 / variances
    centre, noise, directions = _spikes(rows, weights, start / scale, 1.0 if scale_is_known else None, rng)

    posterior = is_near.astype(np.float64)
    if len(directions):
        coordinates = rows.project(centre, directions / np.sqrt(noise)).compress(is_near, axis=1)
        posterior[is_near] = null_posterior(coordinates, variances, rng)
    weights *= posterior
    stderr = np.full(d, scale * np.sqrt(noise / weights.sum()))
    return Joint(
        rows.mean(weights, centre) * scale, scale * float(np.sqrt(noise)), float(posterior.mean()), stderr, posterior
    )


def _is_near(radii: Floats, se: Floats | None, d: int) -> Mask:
    with np.errstate(invalid="ignore"):
        radii = radii if se is None else radii / se
        return radii < max(np.sqrt(d), np.nanquantile(radii, 0.25)) + FAR


def _spikes(
    rows: Rows, precisions: Floats, near: Floats, noise: float | None, rng: np.random.Generator
) -> tuple[Floats, float, Floats]:
    """The rows' mean, the noise's variance, and the directions that have more."""
    d, rank, n = rows.d, min(MOST_DIRECTIONS, rows.d), int(np.count_nonzero(precisions))
    if d <= MAX_COVARIANCE_COLUMNS:
        centre, covariance = rows.mean_and_covariance(precisions, near)
        covariance *= precisions.sum() / n
        (variances, directions), trace = top_of_matrix(covariance, rank), float(np.trace(covariance))
    else:
        centre, chosen = rows.mean(precisions, near), rows.draw(SPECTRUM_ROWS, rng, np.flatnonzero(precisions))
        offsets = (rows.take(chosen) - centre) * np.sqrt(precisions[chosen, None])
        (variances, directions), trace = top_of_rows(offsets, rank, rng), float(np.square(offsets).sum() / len(chosen))
        n = len(chosen)
    if noise is None:
        counts = np.arange(min(len(variances), d))
        rests = (trace - np.cumsum(variances) + variances) / (d - counts)
        is_flat = variances <= rests * np.array([clean_edge(n, d - count) for count in counts.tolist()])
        count = int(is_flat.argmax()) if is_flat.any() else len(counts) - 1
        # With few columns the shifts may fill them all, and the axes' own estimate of 1 is then the better.
        noise = max(float(rests[count]), 1e-12) if d - count > 2 else 1.0
    return centre, noise, directions[variances > noise * clean_edge(n, d)]
