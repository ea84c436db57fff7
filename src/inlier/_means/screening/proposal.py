"""Screens a subsample: cuts at every valley that it can find, then takes back the cuts that do not matter."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from inlier._means.screening.clumps import Clump, find_clumps
from inlier._means.screening.pursuit import telling_directions
from inlier._means.screening.shape import Shape, both_ends, fit_shape
from inlier._numerics.spectrum import population_variance
from inlier._numerics.valleys import upper_cuts
from inlier._types import Floats, Indices, Mask

# Every round that finds something removes whole groups, so few are ever needed.
MAX_ROUNDS = 12
MEDIAN_ROWS = 129
# A direction can be bent towards one or two rows. Those are left to the cuts by distance.
MIN_ROWS_ACROSS = 3
# Real data have valleys between their own classes. A group is foreign if it is further than this many of the good
# rows' top deviations (digits' classes reach 2.5), or than this many of their deviations in its direction (they reach 7).
FOREIGN_SIGMAS = 3.0
FOREIGN_DEVIATIONS = 10.0
# A group nearer than this many deviations leaves a share of over 1 in 4,000 on the wrong side of any cut.
LEAKY_DEVIATIONS = 7.0


class Cut(NamedTuple):
    """The `rows` of the sample that stood apart along `direction`, or by distance if there is none."""

    rows: Indices
    direction: Floats | None = None


@dataclass(frozen=True)
class Proposal:
    """What the subsample suggests, in the units of the rows.

    Attributes:
        kept: The rows of the sample that seem good.
        pardoned: Those of them that lie beyond a valley, but too near to be foreign.
        directions: Where foreign rows stood out, each pointing towards them, in the order found.
        is_leaky: Whether some foreign rows overlap the good ones.
        has_majority: False if the rows fall into groups none of which holds half.
    """

    centre: Floats
    shape: Shape
    kept: Mask
    pardoned: Mask
    directions: Floats
    clumps: list[Clump]
    is_leaky: bool
    has_majority: bool


def blurred(values: Floats, blur: float, rng: np.random.Generator) -> Floats:
    """`values` with enough noise to fill the gaps of a lattice."""
    return values + blur * rng.standard_normal(len(values), np.float32) if blur else values


def blur_along(direction: Floats, blur: Floats) -> float:
    return float(np.linalg.norm(direction * blur))


def propose(sample: Floats, least_kept: float, dimension: int, blur: Floats, rng: np.random.Generator) -> Proposal:
    screen = _Screen(sample, least_kept, dimension, blur, rng)
    for _ in range(MAX_ROUNDS):
        if not (screen.cut_by_radius() or screen.cut_across() or screen.cut_clumps()) or screen.refused:
            break
    return screen.review()


class _Screen:
    def __init__(self, sample: Floats, least_kept: float, dimension: int, blur: Floats, rng: np.random.Generator):
        self.sample, self.least_kept, self.dimension, self.blur, self.rng = sample, least_kept, dimension, blur, rng
        self.kept = np.ones(len(sample), bool)
        self.cuts: list[Cut] = []
        self.refused: list[Cut] = []
        self.clumps: list[Clump] | None = None
        # Far rows must go before a mean or a covariance is taken.
        self.centre = np.median(sample[:MEDIAN_ROWS], axis=0).astype(np.float64)
        self.positions, self.centred = np.arange(len(sample)), sample - self.centre.astype(sample.dtype)
        self.norms = np.vecdot(self.centred, self.centred)
        self._cut(np.sqrt(self.norms), float(blur.max()))
        self._recentre()

    def cut_by_radius(self) -> bool:
        return self._recentre_if(self._cut(np.sqrt(self.norms), float(self.blur.max())))

    def cut_across(self) -> bool:
        self.spectrum = both_ends(self.centred, self.rng)
        shape = self._shape()
        variances, axes = self.spectrum
        deviations = np.sqrt(variances + 1e-6 * variances[0] + np.square(axes) @ np.square(self.blur) + 1e-30)
        whitening = axes / deviations[:, None]
        whitened = whitening.astype(np.float32) @ self.centred.T
        found = False
        for mixture in telling_directions(whitened):
            direction = mixture @ whitening
            length = np.linalg.norm(direction)
            values, blur = mixture @ whitened / length, blur_along(direction / length, self.blur)
            for sign in (1, -1):
                found |= self._cut(sign * values, blur, sign * direction / length)
        if not found:
            projections = shape.directions.astype(np.float32) @ self.centred.T
            found = self._cut(shape.distances(self.norms, projections), 0.5 * self.blur.any())
        return self._recentre_if(found)

    def cut_clumps(self) -> bool:
        if self.clumps is not None:
            return False
        clumps = find_clumps(self.centred, float(self.blur.max()))
        # If most rows are in clumps, then clumps are what good rows look like.
        if len(self.positions) - sum(len(clump.rows) for clump in clumps) < self.least_kept:
            clumps = []
        self.clumps = [Clump(self.centre + centre, radius, self.positions[rows]) for centre, radius, rows in clumps]
        for clump in self.clumps:
            self.kept[clump.rows] = False
        return self._recentre_if(bool(clumps))

    def review(self) -> Proposal:
        """Pardon the cuts that are near the good rows, again and again, since each pardon widens those."""
        pardoned = np.zeros_like(self.kept)
        cuts = self.cuts
        # With no majority, groups about as far off as the one that could not be removed are all equally good.
        peers = 2 * max((self._offset(cut)[0] for cut in self.refused), default=0)
        while True:
            if self.spectrum is None:
                self.spectrum = both_ends(self.centred, self.rng)
            n, average = len(self.centred), float(self.norms.mean()) / self.dimension
            sigma = np.sqrt(population_variance(self.spectrum.variances[0], average, n, self.dimension))
            offsets, deviations = np.array([self._offset(cut) for cut in cuts]).reshape(-1, 2).T
            near = offsets < np.maximum(np.minimum(FOREIGN_SIGMAS * sigma, FOREIGN_DEVIATIONS * deviations), peers)
            if not near.any():
                break
            for cut, is_near in zip(cuts, near, strict=True):
                pardoned[cut.rows] |= is_near
            cuts = [cut for cut, is_near in zip(cuts, near, strict=True) if not is_near]
            self.kept |= pardoned
            self._recentre()
        for cut in self.refused:
            pardoned[cut.rows] = self.kept[cut.rows]
        directions = {id(cut.direction): cut.direction for cut in cuts if cut.direction is not None}
        return Proposal(
            self.centre,
            self._shape(),
            self.kept,
            pardoned,
            np.array(list(directions.values())).reshape(-1, len(self.centre)),
            self.clumps or [],
            is_leaky=bool((offsets < LEAKY_DEVIATIONS * deviations).any()),
            has_majority=not self.refused,
        )

    def _cut(self, values: Floats, blur: float, direction: Floats | None = None) -> bool:
        """Remove the rows beyond each valley of `values`, which belong to `self.positions`."""
        still_kept = self.kept[self.positions]
        values, positions = values[still_kept], self.positions[still_kept]
        count = len(self.cuts)
        for limit in upper_cuts(blurred(values, blur, self.rng), 1 if direction is None else MIN_ROWS_ACROSS):
            cut = Cut(positions[(values > limit) & self.kept[positions]], direction)
            if self.kept.sum() - len(cut.rows) < self.least_kept:
                self.refused.append(cut)
                break
            if len(cut.rows):
                self.kept[cut.rows] = False
                self.cuts.append(cut)
        return len(self.cuts) > count

    def _offset(self, cut: Cut) -> tuple[float, float]:
        """How far a cut's rows typically are from the kept ones, and the deviation of the kept ones that way."""
        offsets = self.sample[cut.rows[:MEDIAN_ROWS]] - self.centre
        if cut.direction is None:
            shape = self._shape()
            excess = np.median(np.vecdot(offsets, offsets)) - np.median(self.norms)
            whitened = np.median(shape.distances(np.vecdot(offsets, offsets), shape.directions @ offsets.T))
            distance = float(np.sqrt(max(excess, np.finfo(np.float32).tiny)))
            return distance, distance / np.sqrt(max(whitened**2 - self.dimension, 1))
        deviation = np.std(self.centred @ cut.direction.astype(np.float32))
        return float(np.median(offsets @ cut.direction)), float(np.hypot(deviation, blur_along(cut.direction, self.blur)))

    def _shape(self) -> Shape:
        if self.spectrum is None:
            self.spectrum = both_ends(self.centred, self.rng)
        return fit_shape(self.spectrum, float(self.norms.mean()), len(self.norms), self.dimension, self.blur)

    def _recentre_if(self, changed: bool) -> bool:
        if changed:
            self._recentre()
        return changed

    def _recentre(self) -> None:
        self.positions = np.flatnonzero(self.kept)
        origin = self.centre.astype(self.sample.dtype)
        rows = self.sample[self.positions]
        rows -= origin
        self.centred = rows.astype(np.float32, copy=False)
        shift = np.full(len(rows), 1 / len(rows), np.float32) @ self.centred
        self.centred -= shift
        self.centre = origin + shift.astype(np.float64)
        self.norms = np.vecdot(self.centred, self.centred)
        self.spectrum = None
