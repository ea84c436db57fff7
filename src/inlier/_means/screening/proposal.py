"""Screens a subsample: cuts at every valley that it can find, then takes back the cuts that do not matter."""

from dataclasses import dataclass
from itertools import compress

import numpy as np

from inlier._means.screening.blur import blur_along, blur_of_distances, blur_of_radii, blurred
from inlier._means.screening.clumps import Clump, find_clumps
from inlier._means.screening.core import MEDIAN_ROWS, Core, Cut
from inlier._numerics.separation import even_cuts
from inlier._numerics.valleys import overwhelming_cuts, upper_cuts
from inlier._rows import LARGEST_VALUE, Rows
from inlier._types import Floats, Indices, Mask

# Every round that finds something removes whole groups, so few are ever needed.
MAX_ROUNDS = 12
# In median radii.
FAR = 2.0
# Real data have valleys between their own classes, so a group is foreign only if it is far off: in the good rows' top
# deviations, in their deviations along its own direction, or in the geometric mean of the two. Handwritten digits, the
# colours of a photograph and a health survey reach 2.3, 7.7 and 3.3.
FOREIGN_SIGMAS, FOREIGN_DEVIATIONS, FOREIGN_BETWEEN = 3.0, 10.0, 4.0
# A group nearer than this many deviations leaves a share of over 1 in 4,000 on the wrong side of any cut.
LEAKY_DEVIATIONS = 7.0


@dataclass(frozen=True)
class Proposal:
    """What the subsample suggests, in the units of the rows.

    Attributes:
        kept: The rows of the sample that seem good, which make up `core`.
        pardoned: Those of them that lie beyond a valley, but too near to be foreign.
        directions: Where foreign rows stood out, each pointing towards them, in the order found.
        is_leaky: Whether some foreign rows overlap the good ones.
        has_majority: False if the rows fall into groups none of which holds half.
    """

    core: Core
    kept: Mask
    pardoned: Mask
    directions: Floats
    clumps: list[Clump]
    is_leaky: bool
    has_majority: bool


def propose(sample: Floats, least_kept: float, dimension: int, blur: Floats, rng: np.random.Generator) -> Proposal:
    """Screen a shuffled `sample`, of which at least `least_kept` rows are good."""
    screen = _Screen(sample, least_kept, dimension, blur, rng)
    screen.search()
    screen.pardon()
    if screen.pardoned.any():
        # Cuts that did not matter may have hidden far rows or used up the allowance. Make only those that do matter.
        screen.search(screen.core.sigma)
        # With no majority, groups about as far off as the one that could not be removed are all equally good.
        screen.pardon(2 * screen.core.offset(screen.refused)[0] if screen.refused else 0)
    core, cuts = screen.core, screen.cuts
    directions = {id(cut.direction): cut.direction for cut in cuts if cut.direction is not None}
    return Proposal(
        core,
        screen.kept,
        screen.pardoned & screen.kept,
        np.array(list(directions.values())).reshape(-1, sample.shape[1]),
        screen.clumps,
        is_leaky=any(offset < LEAKY_DEVIATIONS * deviation for offset, deviation in map(core.offset, cuts)),
        has_majority=not screen.refused,
    )


def _is_foreign(offset: float, deviation: float, sigma: float) -> bool:
    between = np.sqrt(sigma * deviation)
    return offset >= min(FOREIGN_SIGMAS * sigma, FOREIGN_DEVIATIONS * deviation, FOREIGN_BETWEEN * between)


class _Screen:
    """The cuts made so far. `core` holds the rows that they leave."""

    def __init__(
        self, sample: Floats, least_kept: float, dimension: int, blur: Floats, rng: np.random.Generator
    ) -> None:
        self.least_kept, self.dimension, self.blur, self.rng = least_kept, dimension, blur, rng
        self.kept, self.pardoned = np.ones(len(sample), bool), np.zeros(len(sample), bool)
        self.cuts: list[Cut] = []
        self.refused: Cut | None = None
        self.sigma = 0.0
        # Far rows must go before a mean is taken. Nearer ones wait, since a clump is cut more exactly by its moat.
        median = np.median(sample[:MEDIAN_ROWS], axis=0)
        radii = Rows.of(sample).radii(median)
        self.kept &= radii < max(LARGEST_VALUE[np.dtype(np.float32)], float(radii.min()) * 2)
        self._cut(np.arange(len(sample)), radii, blur_of_radii(radii, blur), None, FAR * float(np.median(radii)))
        self.core = Core(sample, self.kept, median, dimension, blur, rng)
        self.clumps = self._cut_clumps()

    def search(self, sigma: float = 0) -> None:
        """Cut until no valley is left, or until one more cut would leave too few rows.

        With `sigma` at 0 every valley counts, since other bad rows may still be inflating the deviation.
        """
        self.sigma, self.refused = sigma, None
        for _ in range(MAX_ROUNDS):
            count, core = len(self.cuts), self.core
            radii = np.sqrt(core.squared)
            self._cut(core.positions, radii, blur_of_radii(radii, self.blur))
            if len(self.cuts) == count:
                for direction, values in core.telling_projections():
                    for sign in (1, -1):
                        self._cut(core.positions, sign * values, blur_along(direction, self.blur), sign * direction)
            if len(self.cuts) == count:
                self._cut(core.positions, core.distances(), blur_of_distances(self.blur))
            if len(self.cuts) > count:
                self.core = core.of(self.kept)
            if len(self.cuts) == count or self.refused:
                return

    def pardon(self, nearest: float = 0) -> None:
        """Take back the cuts that are near the good rows, again and again, since each pardon widens those."""
        while True:
            offsets = [self.core.offset(cut) for cut in self.cuts]
            stands = [pair[0] >= nearest and _is_foreign(*pair, self.core.sigma) for pair in offsets]
            if all(stands):
                return
            for cut, is_standing in zip(self.cuts, stands, strict=True):
                self.pardoned[cut.rows] = self.kept[cut.rows] = not is_standing
            self.cuts = list(compress(self.cuts, stands))
            self.core = self.core.of(self.kept)

    def _cut(
        self, positions: Indices, values: Floats, blur: float, direction: Floats | None = None, beyond: float = -np.inf
    ) -> None:
        """Remove the rows past each valley of `values`, which belong to the rows at `positions`."""
        values, positions = values[self.kept[positions]], positions[self.kept[positions]]
        min_count, dimension = (1, self.dimension) if direction is None else (self.least_across, np.inf)
        smooth = blurred(values, blur, self.rng)
        limits = list(upper_cuts(smooth, min_count, dimension, beyond))
        if not limits:
            others = overwhelming_cuts(smooth) if direction is None else even_cuts(smooth)
            limits = [limit for limit in others if values.max() > limit > beyond]
        for limit in limits:
            outside, inside = (values > limit) & self.kept[positions], values[values <= limit]
            if not outside.any() or not len(inside):
                continue
            cut, middle = Cut(positions[outside], direction), float(np.median(values[outside]))
            is_foreign = _is_foreign(middle - inside.mean(), np.hypot(inside.std(), blur), self.sigma)
            if is_foreign and self.kept.sum() - len(cut.rows) >= self.least_kept:
                self.kept[cut.rows] = False
                self.cuts.append(cut)
                continue
            self.refused = self.refused or (cut if is_foreign else None)
            self.pardoned[cut.rows] = True
            # The group stays, but rows far beyond it must not stay with it.
            if middle > beyond:
                self._cut(positions, values, blur, direction, middle)
            return

    def _cut_clumps(self) -> list[Clump]:
        core = self.core
        # A direction can be bent towards any few rows, so a cut along one must hold as many as a clump.
        clumps, self.least_across = find_clumps(core.centred, float(self.blur.max()))
        # If most rows are in clumps, then clumps are what good rows look like.
        if not clumps or len(core.positions) - sum(len(clump.rows) for clump in clumps) < self.least_kept:
            return []
        for clump in clumps:
            self.kept[core.positions[clump.rows]] = False
        self.core = core.of(self.kept)
        return [Clump(core.centre + centre, radius, core.positions[rows]) for centre, radius, rows in clumps]
