"""One pass that puts every row to the subsample's tests, and finds the far rows that were too rare for it to see."""

from typing import NamedTuple

import numpy as np

from inlier._means.screening.clumps import MOAT
from inlier._models.scatter.directional import MAX_DIRECTIONS
from inlier._models.scatter.proposal import Finding
from inlier._models.scatter.radial import has_gaussian_tail, radial_limit
from inlier._rows import Rows
from inlier._types import Floats, Indices, Mask

# In deviations. A Gaussian leaves 3 rows in ten million beyond this, so a wall further out cuts off no good rows.
LEAKY_DEVIATIONS = 5.0
# A direction adds to a subspace if this much of its unit length lies outside it.
NEW_DIRECTION = 0.3
# In squared deviations: the rounding of a squared distance that is found by expansion in float32.
EXPANSION_ERROR = 1e-4


class Verdict(NamedTuple):
    """What the pass found for every row.

    Attributes:
        kept: Whether it passed every test.
        basis: Orthonormal whitened directions (k, d) in which bad rows may overlap good ones.
        coordinates: The rows along them, of shape (k, n).
        is_shifted_at_most: Whether it could be a good row but for a shift within those directions.
    """

    kept: Mask
    basis: Floats
    coordinates: Floats
    is_shifted_at_most: Mask


def confirm(rows: Rows, found: Finding, positions: Indices, rng: np.random.Generator) -> Verdict:
    standard, points, (passed, shape, walls, clumps, leads), _ = found
    colouring = np.linalg.inv(shape.whitening)
    normals = np.array([wall.normal for wall in walls]).reshape(-1, rows.d)
    offsets = np.array([wall.offset for wall in walls]) - normals @ shape.centre
    normals = normals @ colouring
    is_leaky = offsets < LEAKY_DEVIATIONS * np.linalg.norm(normals, axis=1)
    basis = _orthonormal(np.r_[normals[is_leaky], leads @ colouring])
    centres, limits = _balls([shape.whiten(points[clump]) for clump in clumps], rows.d)

    def summary(_: Floats, whitened: Floats) -> list[Floats | Mask]:
        squared = np.einsum("kn,kn->n", whitened, whitened)
        is_behind = normals.astype(whitened.dtype) @ whitened > offsets[:, None]
        in_clump = (squared - 2 * centres.astype(whitened.dtype) @ whitened < limits[:, None]).any(axis=0)
        is_gone = in_clump | is_behind[~is_leaky].any(axis=0) | ~np.isfinite(squared)
        return [squared, is_gone, is_behind.any(axis=0), (basis.astype(whitened.dtype) @ whitened).astype(np.float32)]

    centre = standard.origin + standard.scales * shape.centre
    squared, is_gone, is_walled, coordinates = rows.measure(centre, shape.whitening / standard.scales, summary)
    squared, members = squared.astype(np.float64), positions[passed]
    kept = ~is_gone & ~is_walled
    is_gaussian = not standard.blur.any() and has_gaussian_tail(squared[members], shape.rank)
    distances = squared.copy()
    distances[members] = shape.left_out(squared[members])
    distances = np.sqrt(distances)

    # Ties leave gaps between distances, as they do in their columns.
    blur = float(np.linalg.norm(shape.whitening * standard.blur, axis=0).max())
    judged = distances[kept] + blur * rng.standard_normal(kept.sum()) if blur else distances[kept]
    limit = radial_limit(judged, shape, is_gaussian, kept.sum() // 2) if len(judged) else np.inf
    # A valley that was only just significant in the subsample may not be so again. Its cut then stands.
    farthest = max(distances[members].max(), shape.reach(rows.n))
    failed = distances[positions[~passed & kept[positions]]]
    if (beyond := failed[failed > farthest]).size:
        limit = min(limit, np.sqrt(farthest * beyond.min()))
    kept &= distances <= limit

    with np.errstate(over="ignore", invalid="ignore"):
        is_near_span = squared - np.einsum("kn,kn->n", coordinates, coordinates) <= shape.reach(rows.n) ** 2
    return Verdict(kept, basis, coordinates, kept | (~is_gone & is_near_span))


def _orthonormal(directions: Floats) -> Floats:
    """Gram and Schmidt's basis for the first `directions`, passing over any that add little."""
    basis = directions[:0]
    for direction in directions:
        rest = direction - basis @ direction @ basis
        if len(basis) < MAX_DIRECTIONS and np.linalg.norm(rest) > NEW_DIRECTION * np.linalg.norm(direction):
            basis = np.r_[basis, rest[None] / np.linalg.norm(rest)]
    return basis


def _balls(clumps: list[Floats], d: int) -> tuple[Floats, Floats]:
    """Each whitened clump's centre c, and the limit below which |x|^2 - 2 x.c puts a row x in it."""
    centres = np.array([clump.mean(axis=0) for clump in clumps]).reshape(-1, d)
    lengths = np.vecdot(centres, centres)
    radii = np.array([np.square(clump - clump.mean(axis=0)).sum(axis=1).max() for clump in clumps])
    # A fresh row is further from the mean of m rows than they are, by (m + 1) / (m - 1) in the square.
    fresh = np.array([(len(clump) + 1) / (len(clump) - 1) for clump in clumps])
    return centres, MOAT * fresh * radii + EXPANSION_ERROR * (1 + lengths / d) - lengths
