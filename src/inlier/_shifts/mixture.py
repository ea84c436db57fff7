"""The likelihood of binned values: a few components, each a law of shifts convolved with the noise.

A component is an *atom* (one shift), a *slab* (shifts spread evenly over an interval) or a *cloud* (the noise law,
widened). One formula covers all three, so many candidate mixtures can be fitted at once as one array, by damped Fisher
scoring. The counts are treated as Poisson, which leaves rows outside the bins free to be anywhere.
"""

from typing import NamedTuple

import numpy as np

from inlier._shifts.histogram import Histogram
from inlier._shifts.noise import NoiseLaw
from inlier._types import Floats, Indices, Mask

ATOM, SLAB, CLOUD = range(3)

# In log-likelihood, where 0.5 is one standard error of one parameter.
CONVERGED = 0.05
# A candidate is dropped if this many more steps at its pace would leave it further than this behind the best.
PATIENCE, CONTENTION = 6, 6.0
# In standard errors of `misfit`: no other mixture could do much better than one that is within this.
GOOD_FIT = 1.0
# Keeps the system solvable when two components coincide.
LEAST_DAMPING = 1e-10
# Many rows make the likelihood's valleys long and narrow, and repay finding their very bottom.
STEPS, THOROUGH_STEPS, THOROUGH_ROWS = 20, 32, 100_000
# The most that one step may change any parameter: a location in scales, or a logarithm.
LONGEST_STEP = 1.0


class Mixtures(NamedTuple):
    """b candidates of j components each.

    Attributes:
        kinds: Of shape (b, j). The first component is always an atom.
        values: Of shape (b, 2 + 3 j): the logarithms of the scale and of a flat background's share, then each
            component's log share, then each one's centre, then the logarithm of each one's extra width.
    """

    kinds: Indices
    values: Floats

    @property
    def scales(self) -> Floats:
        return np.exp(self.values[:, 0])

    @property
    def shares(self) -> Floats:
        return np.exp(self.values[:, 2 : 2 + self.kinds.shape[1]])

    @property
    def centres(self) -> Floats:
        return self.values[:, 2 + self.kinds.shape[1] : 2 + 2 * self.kinds.shape[1]]

    @property
    def widths(self) -> Floats:
        return np.exp(self.values[:, 2 + 2 * self.kinds.shape[1] :])

    def select(self, chosen: Indices | Mask | list[int]) -> "Mixtures":
        return Mixtures(self.kinds[chosen], self.values[chosen])

    def free(self, scale_is_free: bool) -> Mask:
        """Which of `values` are fitted."""
        free = np.ones(self.values.shape, bool)
        free[:, 0], free[:, 2 + 2 * self.kinds.shape[1] :] = scale_is_free, self.kinds != ATOM
        return free


class Fitted(NamedTuple):
    """Mixtures with their objective, their expected counts (b, bins) and their Fisher information."""

    mixtures: Mixtures
    objective: Floats
    expected: Floats
    information: Floats


def misfit(counts: Floats, expected: Floats, parameters: int) -> float:
    """By how many standard errors Pearson's statistic exceeds a true model's."""
    full = expected > 2
    freedom = max(int(full.sum()) - parameters, 1)
    statistic = np.sum(np.square(counts - expected)[full] / expected[full]) - freedom
    strays = (counts[~full].sum() - expected[~full].sum()) / np.sqrt(expected[~full].sum() + 1)
    return float(max(statistic / np.sqrt(2 * freedom), strays - 2))


class Likelihood(NamedTuple):
    """`reward` times the log of the first component's share is added, so that a null is never split without cause."""

    bins: Histogram
    law: NoiseLaw
    scale_is_free: bool
    reward: float

    def densities(self, mixtures: Mixtures, places: Floats, half_widths: Floats, se: Floats) -> tuple[Floats, Floats]:
        """Each component's density (b, j, places) times its share, and the sum's derivatives (b, values, places)."""
        j = mixtures.kinds.shape[1]
        widths = np.square(mixtures.widths)[:, :, None]
        slab, cloud = ((mixtures.kinds == kind)[:, :, None] * widths for kind in (SLAB, CLOUD))
        # A bin is itself a slab, so this is exact for an atom and has the right variance for the others.
        half = np.sqrt(slab + np.square(half_widths))
        variance = np.square(mixtures.scales[:, None, None] * se) + cloud
        spread = np.sqrt(variance)
        offsets = places - mixtures.centres[:, :, None]
        # The lower tail is used on both sides, since the upper rounds to 1.
        ends = (np.array([half, -half]) - np.abs(offsets)) / spread
        height = mixtures.shares[:, :, None] / (2 * half)
        below, rates = self.law.cdf(ends), self.law.pdf(ends) * height
        parts = (below[0] - below[1]) * height

        by_spread = rates[1] * ends[1] - rates[0] * ends[0]
        by_half = (rates[0] + rates[1]) * half / spread - parts
        slopes = np.empty((*mixtures.values.shape, len(places)))
        slopes[:, 0] = (by_spread * (1 - cloud / variance)).sum(axis=1)
        slopes[:, 1] = np.exp(mixtures.values[:, 1:2]) / self.background_width
        slopes[:, 2 : 2 + j] = parts
        slopes[:, 2 + j : 2 + 2 * j] = (rates[0] - rates[1]) * np.sign(offsets) / spread
        slopes[:, 2 + 2 * j :] = by_spread * cloud / variance + by_half * slab / np.square(half)
        return parts, slopes

    @property
    def background_width(self) -> float:
        return float(2 * (self.bins.half_widths @ self.bins.exposure) / self.bins.n)

    def fit(self, starts: Mixtures, steps: int = 0) -> Fitted:
        """Levenberg-Marquardt on every candidate at once, for `steps` or for as many as the rows call for."""
        free, identity = starts.free(self.scale_is_free), np.eye(starts.values.shape[1])
        values, damping = starts.values.copy(), np.full(len(free), 1e-3)
        objective, expected, gradient, information = self._evaluate(starts, free)
        active, is_won = np.arange(len(free)), False
        is_thorough = self.bins.n >= THOROUGH_ROWS
        for _ in range(steps or (THOROUGH_STEPS if is_thorough else STEPS)):
            ridge = damping[active, None] * (np.diagonal(information[active], axis1=1, axis2=2) + 1) + 1e-9
            step = np.linalg.solve(information[active] + ridge[:, :, None] * identity, gradient[active, :, None])[
                :, :, 0
            ]
            promise = np.vecdot(step, gradient[active])
            leader = objective.argmax()
            is_won = is_won or (
                leader not in active and misfit(self.bins.counts, expected[leader], len(identity)) < GOOD_FIT
            )
            hope = objective[active] + (0 if is_won and not is_thorough else PATIENCE * promise)
            going = (promise > CONVERGED) & (hope > objective[leader] - CONTENTION)
            if not going.any():
                break
            active, step = active[going], step[going]
            # The background's share hardly bears on the rest, so a long step in it need not shorten theirs.
            step[:, 1] = step[:, 1].clip(-LONGEST_STEP, LONGEST_STEP)
            trial = values[active] + step / np.maximum(np.abs(step).max(axis=1, keepdims=True) / LONGEST_STEP, 1)
            outcome = self._evaluate(Mixtures(starts.kinds[active], trial), free[active])
            better = outcome[0] > objective[active]
            for state, new in zip((values, objective, expected, gradient, information), (trial, *outcome), strict=True):
                state[active[better]] = new[better]
            damping[active] = np.maximum(damping[active] * np.where(better, 0.1, 20), LEAST_DAMPING)
        return Fitted(Mixtures(starts.kinds, values), objective, expected, information)

    def _evaluate(self, mixtures: Mixtures, free: Mask) -> tuple[Floats, Floats, Floats, Floats]:
        bins, j = self.bins, mixtures.kinds.shape[1]
        parts, slopes = self.densities(mixtures, bins.places, bins.half_widths, bins.se)
        rows = 2 * bins.half_widths * bins.exposure
        # One stray row may be anywhere, at a cost that does not depend on how far off it is.
        expected = (parts.sum(axis=1) + slopes[:, 1]) * rows + 0.1 / len(rows)
        slopes *= free[:, :, None] * rows
        objective = np.log(expected) @ bins.counts - expected.sum(axis=1)
        gradient = np.vecdot(slopes, (bins.counts / expected - 1)[:, None, :])
        information = (slopes / expected[:, None, :]) @ slopes.mT

        masses = np.exp(mixtures.values[:, 1 : 2 + j])
        portions = masses / masses.sum(axis=1, keepdims=True)
        objective += self.reward * np.log(portions[:, 1])
        gradient[:, 1 : 2 + j] -= self.reward * portions
        gradient[:, 2] += self.reward
        diagonal = np.arange(1, 2 + j)
        information[:, diagonal, diagonal] += self.reward * portions * (1 - portions)
        return objective, expected, gradient, information
