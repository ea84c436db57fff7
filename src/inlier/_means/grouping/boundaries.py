"""What lies between two parts of a subsample: a gulf, a step down in density, or nothing at all."""

from typing import NamedTuple

import numpy as np

from inlier._numerics.separation import GULF, VALLEY, separation
from inlier._numerics.valleys import upper_cuts
from inlier._types import Floats, Mask

# A part this many times smaller than its neighbour may be just that one's tail, which looks far off in deviations.
TAIL_RATIO = 10
# A part this many times denser than a neighbour that is not its tail stands out from it, even with no dip between.
STEP = 3.0
# Densities are compared as if in at most this many dimensions, since real data fill few of theirs.
STEP_DIMENSIONS = 3
# A neighbour whose radius is this many times larger lies beyond a cliff.
CLIFF = 3.0
# The least ratio of outer to inner radius for a slice of scatter. Gaussian radii vary less from 30 dimensions up.
SHELL_DEPTH = 1.4


class Part(NamedTuple):
    """Which rows are in a part, every row's squared distance from its centre, and its own rows' mean of that."""

    holds: Mask
    squared: Floats
    spread: float


class Boundary(NamedTuple):
    """What lies between an inner part, which is the tighter, and an outer one.

    Attributes:
        across: Their separation along the line that joins their centres.
        around: Their separation in distance from the inner centre.
        is_gulf: Whether they are plainly separate.
        is_cliff: Whether the outer one is far wider. It may then be junk around the inner, or its heavy tail.
        has_step: Whether the inner one is a dense core with a thinner surround.
        has_tail: Whether the smaller is no further out than the larger one's own tail could be.
    """

    across: float
    around: float
    is_gulf: bool
    is_cliff: bool
    has_step: bool
    has_tail: bool


def radial_separation(inner: Part, outer: Part) -> float:
    floor = 1e-6 * inner.spread
    return separation(*(np.log(np.maximum(inner.squared[part.holds], floor)) for part in (inner, outer)))


def boundary_between(inner: Part, outer: Part, across: float, around: float, dimension: int) -> Boundary:
    sizes = inner.holds.sum(), outer.holds.sum()
    is_gulf, is_cliff = max(across, around) > GULF, outer.spread > CLIFF**2 * inner.spread
    if is_gulf or is_cliff:
        large, small = (inner, outer) if sizes[0] > sizes[1] else (outer, inner)
        has_tail = TAIL_RATIO * min(sizes) < max(sizes) and _is_tail(small, large, dimension)
        return Boundary(across, around, is_gulf, is_cliff, has_step=False, has_tail=has_tail)
    contrast = sizes[0] / sizes[1] * (outer.spread / inner.spread) ** (min(dimension, STEP_DIMENSIONS) / 2)
    has_step = TAIL_RATIO / 2 * sizes[1] > sizes[0] and outer.spread > 2 * inner.spread and contrast > STEP
    has_step = has_step or around > max(across, VALLEY)
    return Boundary(across, around, is_gulf, is_cliff, has_step=bool(has_step), has_tail=False)


def _is_tail(small: Part, large: Part, dimension: int) -> bool:
    both = small.holds | large.holds
    along = large.squared[both] - small.squared[both]
    cuts = [*upper_cuts(along - np.median(along)), *upper_cuts(np.sqrt(large.squared[both]), dimension=dimension)]
    return not cuts


def is_shell(part: Part, concentric: Mask) -> bool:
    """Whether `concentric` rows carry on inwards from the part's inner edge, as they do for a slice of scatter."""
    inner, outer = np.quantile(part.squared[part.holds], [0.1, 0.9])
    if outer <= SHELL_DEPTH**2 * inner:
        return False
    just_inside = (part.squared < inner) & (part.squared > inner * np.sqrt(inner / outer)) & concentric & ~part.holds
    # A flat slice has 0.3 of its own count there.
    return bool(np.count_nonzero(just_inside) > 0.15 * part.holds.sum())
