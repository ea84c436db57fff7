"""Rows that stand apart by Mahalanobis distance: scattered junk, wide clouds, and rows off a subspace."""

import numpy as np

from inlier._models.scatter.ellipsoid import Ellipsoid
from inlier._models.scatter.normality import departure
from inlier._numerics.valleys import upper_cuts
from inlier._types import Floats, Mask

# Concentration stops when a step replaces less than this part of the core. Growth repairs what is left.
SETTLED_SHARE = 0.04
# Growth stops when a step adds less than this part of the rows, which no longer changes the shape.
NEGLIGIBLE_SHARE = 0.002
# The reach of so few rows holds 99.5% of a Gaussian: its bulk.
BULK_ROWS = 5
# Measured on exponential and lognormal samples of 100 rows: how many more may lie beyond the reach than before it.
TAIL_RATIO = 2
# So few rows beyond the reach may be chance.
STRAYS = 2
# Between the edge of the bulk and the reach, which spaces them by about a twentieth of a deviation.
LIMITS_TRIED = 32
MAX_STEPS = 12
# In standard errors of skewness or kurtosis. Gaussian rows exceed it about one time in fifteen.
TOLERANCE = 2.0


def within_reach(points: Floats, start: Floats, least: int, rounding: Floats) -> Mask:
    """Which points belong with the tightest `least` of them. `start` is any first guess at their distances.

    The core is concentrated as in Rousseeuw and Van Driessen's MCD. It then takes back every point that a Gaussian
    of its shape could have given, until none is left. The rest go only if the core is Gaussian, or a valley parts them.
    """
    if least >= len(points):
        return np.ones(len(points), bool)
    core = _nearest(start, least)
    for _ in range(MAX_STEPS):
        previous, core = core, _nearest(Ellipsoid.around(points[core], rounding).squared_distances(points), least)
        if np.count_nonzero(core & ~previous) <= SETTLED_SHARE * least:
            break

    # Growing straight to the reach of all the rows would let in the nearest of a bad group, and they the next.
    core, shape, squared = _grow(points, core, BULK_ROWS, rounding)
    is_far = squared > shape.reach(len(points)) ** 2
    if not is_far.any():
        return ~is_far
    # A tail thins out, so it holds fewer rows beyond the reach than on the way there.
    is_tail = is_far.sum() <= max(TAIL_RATIO * np.count_nonzero(~core & ~is_far), STRAYS)
    if not is_tail and has_gaussian_tail(shape.spanned(points[core])):
        distances = np.sqrt(squared)
        return core | (distances <= _gaussian_limit(distances, shape))

    core, shape, squared = _grow(points, core | ~is_far, len(points), rounding)
    distances = np.sqrt(np.where(core, shape.left_out(squared), squared))
    return core | (distances <= radial_limit(distances, shape, has_gaussian_tail(shape.spanned(points[core])), least))


def _grow(points: Floats, core: Mask, rows: int, rounding: Floats) -> tuple[Mask, Ellipsoid, Floats]:
    """The `core` with every point that comes within the reach of so many `rows`; its shape; and squared distances."""
    for _ in range(MAX_STEPS):
        shape = Ellipsoid.around(points[core], rounding)
        squared = shape.squared_distances(points)
        joining = ~core & (squared <= shape.reach(rows) ** 2)
        core = core | joining
        if joining.sum() <= NEGLIGIBLE_SHARE * len(points):
            break
    return core, shape, squared


def radial_limit(distances: Floats, shape: Ellipsoid, is_gaussian: bool, least: int) -> float:
    """The distance past which rows are bad: a Gaussian's reach if the rows are Gaussian, and otherwise a valley."""
    reach = shape.reach(len(distances))
    if distances.max(initial=0) <= reach:
        return reach
    if is_gaussian:
        return _gaussian_limit(distances, shape)
    rank = max(shape.rank, 1)
    # A row further out than this outweighs all the others together, which no law with a variance goes on doing.
    overwhelming = np.sqrt(rank * len(distances))
    return max(min(innermost_cut(distances, least, rank), overwhelming), reach)


def _gaussian_limit(distances: Floats, shape: Ellipsoid) -> float:
    """The reach; or, if rows crowd just beyond it, where they begin to outnumber those of the Gaussian."""
    reach = shape.reach(len(distances))
    if np.count_nonzero((distances > reach) & (distances < 2 * reach)) <= STRAYS:
        return reach
    limits = np.linspace(reach, min(shape.reach(BULK_ROWS), reach), LIMITS_TRIED)
    beyond = len(distances) - np.searchsorted(np.sort(distances), limits)
    good_beyond = (len(distances) - beyond[0]) * shape.chance_beyond(limits)
    # Asking for two standard errors more keeps chance from cutting into a clean tail.
    return float(limits[np.argmax(beyond - 2 * good_beyond - 2 * np.sqrt(good_beyond + 1))])


def innermost_cut(values: Floats, least: int, dimension: float = np.inf) -> float:
    """The lowest valley or gap that leaves `least` of the values below it, or inf."""
    cuts = upper_cuts(values, dimension=dimension)
    return min((cut for cut in cuts if np.count_nonzero(values <= cut) >= least), default=np.inf)


def has_gaussian_tail(whitened: Floats) -> bool:
    """Whether the `whitened` rows (n, k) are neither skewed nor heavier in the tail than a Gaussian."""
    return max(departure(whitened.T, np.ones(len(whitened)))) < TOLERANCE


def _nearest(distances: Floats, count: int) -> Mask:
    return distances <= np.partition(distances, count - 1)[count - 1]
