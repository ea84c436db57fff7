"""One pass that puts every row to the subsample's tests, and finds the far rows that were too rare for it to see."""

from typing import NamedTuple

import numpy as np

from inlier._means.screening.blur import blurred
from inlier._models.scatter.directional import MAX_DIRECTIONS
from inlier._models.scatter.proposal import Finding, Subsample
from inlier._models.scatter.radial import STRAYS, has_gaussian_tail, radial_limit
from inlier._rows import Rows
from inlier._types import Floats, Indices, Mask

# In deviations. A wall this far out takes 0.05% from a Gaussian's variance, which only ten million rows would show.
LEAKY_DEVIATIONS = 4.0
# A direction adds to a subspace if this much of its unit length lies outside it.
NEW_DIRECTION = 0.3


class Verdict(NamedTuple):
    """What the pass found for every row.

    Attributes:
        kept: Whether it passed every cut.
        weights: Its chance of being good, which is 0 or 1 unless there is a cloud.
        basis: Orthonormal whitened directions (k, d) in which bad rows may overlap good ones.
        coordinates: The rows along them, of shape (k, n).
        residuals: Its squared distance in all the other directions.
        is_shifted_at_most: Whether it could be a good row but for a shift within those directions.
    """

    kept: Mask
    weights: Floats
    basis: Floats
    coordinates: Floats
    residuals: Floats
    is_shifted_at_most: Mask


def confirm(rows: Rows, found: Finding, sample: Subsample, rng: np.random.Generator) -> Verdict:
    standard, _, (passed, shape, walls, clumps, leads, split), _ = found
    colouring = np.linalg.inv(shape.whitening)
    normals = np.array([wall.normal for wall in walls]).reshape(-1, rows.d)
    offsets = np.array([wall.offset for wall in walls]) - normals @ shape.centre
    normals = normals @ colouring
    is_leaky = np.array([wall.clearance(shape) < LEAKY_DEVIATIONS for wall in walls], bool)
    basis = _orthonormal(np.r_[normals[is_leaky], leads @ colouring])
    # Clumps are round only in the shape that they were found in.
    maps = [balls.shape.whitening[: balls.shape.rank] @ colouring for balls in clumps]
    origins = [balls.shape.spanned(shape.centre)[:, None] for balls in clumps]

    def summary(_: Floats, whitened: Floats) -> list[Floats | Mask]:
        squared = np.einsum("kn,kn->n", whitened, whitened)
        is_behind = normals.astype(whitened.dtype) @ whitened > offsets[:, None]
        is_gone = is_behind[~is_leaky].any(axis=0) | ~np.isfinite(squared)
        for balls, to_own, origin in zip(clumps, maps, origins, strict=True):
            is_gone |= balls.hold(to_own.astype(whitened.dtype) @ whitened + origin.astype(whitened.dtype)).any(axis=0)
        chances = split.chance_of_good(whitened[: shape.rank]) if split else np.ones_like(squared)
        return [
            squared,
            chances,
            is_gone,
            is_behind.any(axis=0),
            (basis.astype(whitened.dtype) @ whitened).astype(np.float32),
        ]

    centre = standard.origin + standard.scales * shape.centre
    squared, chances, is_gone, is_walled, coordinates = rows.measure(centre, shape.whitening / standard.scales, summary)
    squared = squared.astype(np.float64)
    if sample.drawn == rows.n:
        kept = np.zeros(rows.n, bool)
        kept[sample.positions[passed]] = True
    else:
        strays = _beside_walls(shape.whiten(found.points[is_walled[sample.positions] & ~passed]), normals)
        kept = _near_enough(squared, ~is_gone & ~is_walled, strays, found, sample.positions, rng)
    with np.errstate(over="ignore", invalid="ignore"):
        residuals = squared - np.einsum("kn,kn->n", coordinates, coordinates)
    is_near_span = residuals <= shape.reach(rows.n) ** 2
    return Verdict(
        kept,
        np.where(kept, chances, 0).astype(np.float64),
        basis,
        coordinates,
        residuals,
        kept | (~is_gone & is_near_span),
    )


def _beside_walls(whitened: Floats, normals: Floats) -> Floats:
    """Distances that leave out the walls' directions. Walls take most of any scatter, which would hide the rest."""
    basis = np.linalg.qr(normals.T)[0]
    with np.errstate(over="ignore", invalid="ignore"):
        return np.linalg.norm(whitened - whitened @ basis @ basis.T, axis=1)


def _near_enough(
    squared: Floats, eligible: Mask, strays: Floats, found: Finding, positions: Indices, rng: np.random.Generator
) -> Mask:
    """The `eligible` rows whose `squared` distance passes. The subsample's are at `positions`, or among `strays`."""
    standard, points, (passed, shape, *_), _ = found
    members, distances = positions[passed], np.sqrt(squared)
    distances[members] = np.sqrt(shape.left_out(squared[members]))
    is_gaussian = not standard.is_coarse and has_gaussian_tail(shape.spanned(points[passed]))
    # Ties leave gaps between distances, as they do in their columns.
    blur = float(np.linalg.norm(shape.whitening * standard.blur, axis=0).max())
    limit = radial_limit(blurred(distances[eligible], blur, rng), shape, is_gaussian, int(eligible.sum()) // 2)
    # A valley that was only just significant in the subsample may not be so again. Its cut then stands.
    farthest, failed = distances[members].max(), np.r_[distances[positions[~passed & eligible[positions]]], strays]
    if len(beyond := failed[failed > farthest]) > STRAYS:
        limit = min(limit, np.sqrt(farthest * beyond.min()))
    return eligible & (distances <= limit)


def _orthonormal(directions: Floats) -> Floats:
    """Gram and Schmidt's basis for the first `directions`, passing over any that add little."""
    basis = directions[:0]
    for direction in directions:
        rest = direction - basis @ direction @ basis
        if len(basis) < MAX_DIRECTIONS and np.linalg.norm(rest) > NEW_DIRECTION * np.linalg.norm(direction):
            basis = np.r_[basis, rest[None] / np.linalg.norm(rest)]
    return basis
