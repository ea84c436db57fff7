"""One pass that puts every row to the subsample's tests, and finds the far rows that were too rare for it to see."""

from typing import NamedTuple

import numpy as np

from inlier._means.screening.clumps import MOAT
from inlier._models.scatter.directional import MAX_DIRECTIONS
from inlier._models.scatter.proposal import Finding
from inlier._models.scatter.radial import has_gaussian_tail, radial_limit
from inlier._rows import Rows
from inlier._types import Floats, Indices, Mask

# In deviations. A wall this far out takes 0.05% from a Gaussian's variance, which only ten million rows would show.
LEAKY_DEVIATIONS = 4.0
# A direction adds to a subspace if this much of its unit length lies outside it.
NEW_DIRECTION = 0.3
# So few rows beyond a subsample's reach may be chance, and are left to the judgement of all the rows.
STRAYS = 2
# In squared deviations: the rounding of a squared distance that is found by expansion in float32.
EXPANSION_ERROR = 1e-4


class Verdict(NamedTuple):
    """What the pass found for every row.

    Attributes:
        kept: Whether it passed every cut.
        weights: Its chance of being good, which is 0 or 1 unless there is a cloud.
        basis: Orthonormal whitened directions (k, d) in which bad rows may overlap good ones.
        coordinates: The rows along them, of shape (k, n).
        is_shifted_at_most: Whether it could be a good row but for a shift within those directions.
    """

    kept: Mask
    weights: Floats
    basis: Floats
    coordinates: Floats
    is_shifted_at_most: Mask


def confirm(rows: Rows, found: Finding, positions: Indices, rng: np.random.Generator) -> Verdict:
    standard, points, (passed, shape, walls, clumps, leads, split), _ = found
    colouring = np.linalg.inv(shape.whitening)
    normals = np.array([wall.normal for wall in walls]).reshape(-1, rows.d)
    offsets = np.array([wall.offset for wall in walls]) - normals @ shape.centre
    normals = normals @ colouring
    is_leaky = offsets < LEAKY_DEVIATIONS * np.linalg.norm(normals, axis=1)
    basis = _orthonormal(np.r_[normals[is_leaky], leads @ colouring])
    centres, limits = np.empty((0, rows.d)), np.empty(0)
    if clumps:
        centres, limits = _balls([shape.whiten(points[clump]) for clump in clumps], shape.whiten(points[passed]))

    def summary(_: Floats, whitened: Floats) -> list[Floats | Mask]:
        squared = np.einsum("kn,kn->n", whitened, whitened)
        is_behind = normals.astype(whitened.dtype) @ whitened > offsets[:, None]
        in_clump = (squared - 2 * centres.astype(whitened.dtype) @ whitened < limits[:, None]).any(axis=0)
        is_gone = in_clump | is_behind[~is_leaky].any(axis=0) | ~np.isfinite(squared)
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
    squared, members = squared.astype(np.float64), positions[passed]
    kept = ~is_gone & ~is_walled
    is_gaussian = not standard.is_coarse and has_gaussian_tail(squared[members], shape.rank)
    distances = squared.copy()
    distances[members] = shape.left_out(squared[members])
    distances = np.sqrt(distances)

    # Ties leave gaps between distances, as they do in their columns.
    blur = float(np.linalg.norm(shape.whitening * standard.blur, axis=0).max())
    judged = distances[kept] + blur * rng.standard_normal(kept.sum()) if blur else distances[kept]
    limit = radial_limit(judged, shape, is_gaussian, kept.sum() // 2) if len(judged) else np.inf
    # A valley that was only just significant in the subsample may not be so again. Its cut then stands.
    farthest = distances[members].max()
    failed = distances[positions[~passed & kept[positions]]]
    if len(beyond := failed[failed > farthest]) > STRAYS:
        limit = min(limit, np.sqrt(farthest * beyond.min()))
    kept &= distances <= limit

    with np.errstate(over="ignore", invalid="ignore"):
        is_near_span = squared - np.einsum("kn,kn->n", coordinates, coordinates) <= shape.reach(rows.n) ** 2
    return Verdict(
        kept, np.where(kept, chances, 0).astype(np.float64), basis, coordinates, kept | (~is_gone & is_near_span)
    )


def _orthonormal(directions: Floats) -> Floats:
    """Gram and Schmidt's basis for the first `directions`, passing over any that add little."""
    basis = directions[:0]
    for direction in directions:
        rest = direction - basis @ direction @ basis
        if len(basis) < MAX_DIRECTIONS and np.linalg.norm(rest) > NEW_DIRECTION * np.linalg.norm(direction):
            basis = np.r_[basis, rest[None] / np.linalg.norm(rest)]
    return basis


def _balls(clumps: list[Floats], good: Floats) -> tuple[Floats, Floats]:
    """Each whitened clump's centre c, and the limit below which |x|^2 - 2 x.c puts a row x in it."""
    centres = np.array([clump.mean(axis=0) for clump in clumps])
    lengths = np.vecdot(centres, centres)
    radii = np.array(
        [np.square(clump - centre).sum(axis=1).max() for clump, centre in zip(clumps, centres, strict=True)]
    )
    # A fresh row is further from the mean of m rows than they are, by (m + 1) / (m - 1) in the square.
    fresh = np.array([(len(clump) + 1) / (len(clump) - 1) for clump in clumps])
    # A clump that was round when it was found may be long in the good rows' shape. Its ball must stop short of them.
    nearest = (np.vecdot(good, good) - 2 * centres @ good.T).min(axis=1) + lengths
    error = EXPANSION_ERROR * (1 + lengths / good.shape[1])
    return centres, np.minimum(MOAT * fresh * radii, nearest / MOAT) + error - lengths
