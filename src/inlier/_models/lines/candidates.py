"""Lines that may run through a set of rows: many starts, climbed side by side in float32.

Each start climbs the likelihood of one line over a reference density of the responses alone, while its scale is made
to shrink. The reference explains what can be explained without the line, so a climb is not drawn to where y is dense.
"""

from collections.abc import Callable
from typing import TypeAlias

import numpy as np

from inlier._models.lines.background import centre_and_spread
from inlier._models.lines.fitting import Lines, Sums
from inlier._models.lines.starts import flat_lines, starting_lines
from inlier._types import Floats

Reference: TypeAlias = Callable[[Floats], Floats]
"""Takes standardised responses to their density if there were no line."""

# In spreads of y: the largest scale allowed at each step. Left to itself a wide line stays wide, as the likelihood is
# nearly level there. Measured: a lone line of 20% in Gaussian junk at d = 20 is mostly missed without them.
WIDE_CEILINGS, NARROW_CEILINGS = np.geomspace(0.7, 0.4, 10), np.geomspace(0.37, 0.15, 10)
NO_CEILINGS = np.full(4, np.inf)
# EM creeps while a line is wide, so each step carries on this part of the last move.
MOMENTUM = 0.6
# In scales: of two climbs whose predictions are nearer than this, only the better goes on.
SAME_CLIMB = 0.5
# The field is halved after each stage, but not to fewer than this: such climbs cost next to nothing.
LEAST_FIELD = 6
# In spreads of y: well above float32's rounding. The joint fit, in float64, takes the scale further down.
LEAST_SCALE = 1e-4
# Standardised responses are clipped here, and densities at its square, so that all that follows fits in float32.
FARTHEST = 1e9
# In typical squared lengths. Longer rows of Z count for less in a climb, since a few of them could pin its slopes.
LONGEST_ROW = 4.0
# The most products of two rows of Z that are stored, so that one matrix product gives every climb's normal equations.
MOST_PRODUCTS = 2**23


def candidates_for(
    Z: Floats, y: Floats, reference: Reference, least_share: float, starts: int, rng: np.random.Generator
) -> Lines:
    """Lines through about `least_share` of these rows or more, from `starts` climbs of each kind."""
    ordered = np.sort(y)
    centre, spread = centre_and_spread(ordered)
    flat = flat_lines(ordered, len(Z), least_share)
    if not spread:
        return flat
    y = (y - centre).clip(-FARTHEST * spread, FARTHEST * spread) / spread
    # A line of more than half of the rows is found as easily at the share of a half.
    field = starting_lines(Z, y, np.geomspace(min(least_share, 0.5), 0.5, starts), rng)
    thetas, scales, shares = _Climb(Z, y, reference(y)).best_of(field)
    thetas = thetas * spread
    thetas[:, 0] += centre
    return Lines.joined([Lines(thetas, scales * spread, shares), flat])


class _Climb:
    """EM for many models of one line each, at a fixed share, over the same `reference` density."""

    def __init__(self, Z: Floats, y: Floats, reference: Floats) -> None:
        p, n = Z.shape
        squared = np.square(Z).sum(axis=0)
        excess = np.maximum(squared / (LONGEST_ROW * np.median(squared)), 1)
        self.Z, self.y = Z.astype(np.float32), y.astype(np.float32)
        self.reference = (reference * excess**2).clip(FARTHEST**-2, FARTHEST**2).astype(np.float32)
        upper = np.triu_indices(p)
        self.places = np.empty((p, p), np.intp)
        self.places[upper] = self.places.T[upper] = np.arange(len(upper[0]))
        is_affordable = n * len(upper[0]) <= MOST_PRODUCTS
        self.products = np.vstack([self.Z[i] * self.Z[i:] for i in range(p)]) if is_affordable else None

    def best_of(self, field: Lines) -> Lines:
        """The best climbs, each let go to find its own scale. A true line may be wide, so both stages take part."""
        wide = self._better_half(self._climbed(field, WIDE_CEILINGS))
        narrow = self._better_half(self._climbed(wide, NARROW_CEILINGS))
        finalists = Lines.joined([wide.take(slice(len(narrow.scales))), narrow])
        return self._better_half(self._climbed(finalists, NO_CEILINGS))

    def _climbed(self, lines: Lines, ceilings: Floats) -> Lines:
        moves = np.zeros_like(lines.thetas)
        for ceiling in ceilings:
            lines = lines._replace(scales=np.maximum(np.minimum(lines.scales, ceiling), LEAST_SCALE))
            steps, scales = self._sums(lines).solve()
            # Momentum that points against the step has overshot, and is dropped.
            moves = steps + MOMENTUM * moves * (np.vecdot(steps, moves) > 0)[:, None]
            lines = Lines(lines.thetas + moves, np.maximum(scales, LEAST_SCALE), lines.shares)
        return lines

    def _better_half(self, lines: Lines) -> Lines:
        gains = np.log1p(self._odds(lines, lines.residuals(self.Z, self.y))).mean(axis=1) + np.log1p(-lines.shares)
        lines = lines.take(np.argsort(-gains))
        is_twin = lines.distances_to(lines) < SAME_CLIMB * np.minimum.outer(lines.scales, lines.scales)
        return lines.take(np.flatnonzero(~np.tril(is_twin, -1).any(axis=1))[: max(len(gains) // 2, LEAST_FIELD)])

    def _odds(self, lines: Lines, residuals: Floats) -> Floats:
        odds = lines.densities(residuals, lines.shares / (1 - lines.shares))
        odds /= self.reference
        return odds

    def _sums(self, lines: Lines) -> Sums:
        residuals = lines.residuals(self.Z, self.y)
        weights = self._odds(lines, residuals)
        weights /= weights + 1
        grams = None if self.products is None else (weights @ self.products.T)[:, self.places]
        return Sums.of(self.Z, residuals, weights, grams)
