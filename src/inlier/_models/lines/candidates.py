"""Lines that may run through a set of rows: many starts, climbed side by side in float32.

Each start climbs the likelihood of one line over the histogram of the responses. That histogram explains all that can
be explained without X, so a climb gains only by finding a dependence on X, and is not drawn to where y is dense.
"""

import numpy as np

from inlier._models.lines.background import centre_and_spread, marginal_density
from inlier._models.lines.fitting import Lines, Sums, least_squares
from inlier._types import Floats

# Measured: steps before each halving of the field. A climb towards a true line stands out after the first dozen.
STAGES = (8, 8, 10)
# EM creeps while a line is wide. Carrying on this part of the last move reaches it in about a third of the steps.
MOMENTUM = 0.6
# In spreads of y: well above float32's rounding. The joint fit, in float64, takes the scale further down.
LEAST_SCALE = 1e-4
# In spreads of y. Responses are clipped here, so that their squares fit in float32.
FARTHEST = 1e9
# Exact fits through p rows are drawn and ranked on a few rows. Past this p, hardly any is drawn from a single line.
EXACT_FITS, RANKING_ROWS, MOST_EXACT_COEFFICIENTS = 256, 200, 12
# In typical squared lengths. Longer rows of Z count for less in a climb, since a few of them could pin its slopes.
LONGEST_ROW = 4.0
# The most products of two rows of Z that are stored, so that one matrix product gives every climb's normal equations.
MOST_PRODUCTS = 2**23


def candidates_for(Z: Floats, y: Floats, least_share: float, starts: int, rng: np.random.Generator) -> Lines:
    """Lines through at least `least_share` of these rows. There are `starts` climbs of each kind."""
    ordered = np.sort(y)
    centre, spread = centre_and_spread(ordered, 0)
    flat = _flat_lines(ordered, len(Z), least_share)
    if not spread:
        return flat
    y, ordered = (((values - centre) / spread).clip(-FARTHEST, FARTHEST) for values in (y, ordered))
    shares = np.geomspace(min(least_share, 0.5), 0.5, starts)
    field = Lines.joined(
        [
            _tilted_lines(len(Z), np.tile(shares, 2), rng),
            _local_lines(Z, y, shares, rng),
            _exact_fits(Z, y, shares, rng),
        ]
    )
    thetas, scales, shares = _Climb(Z, y, marginal_density(y, ordered, LEAST_SCALE)).best_of(field)
    thetas = thetas * spread
    thetas[:, 0] += centre
    return Lines.joined([Lines(thetas, scales * spread, shares), flat])


def _flat_lines(ordered: Floats, p: int, least_share: float) -> Lines:
    """The shortest intervals that hold a half of the responses, a quarter, and so on. The histogram hides these."""
    shares = 0.5 ** np.arange(1, max(2 - np.log2(least_share), 2))
    thetas, scales = np.zeros((len(shares), p)), np.empty(len(shares))
    for i, count in enumerate(np.ceil(shares * (len(ordered) - 1)).astype(np.intp)):
        widths = ordered[count:] - ordered[:-count]
        first = widths.argmin()
        thetas[i, 0], scales[i] = ordered[first + count // 2], widths[first] / 2
    return Lines(thetas, scales, shares)


def _tilted_lines(p: int, shares: Floats, rng: np.random.Generator) -> Lines:
    """Wide lines in random directions, each of which has about the spread of the standardised responses."""
    thetas = rng.standard_normal((len(shares), p))
    thetas *= 0.5 / np.linalg.norm(thetas, axis=1, keepdims=True)
    return Lines(thetas, np.full(len(shares), 0.7), shares)


def _local_lines(Z: Floats, y: Floats, shares: Floats, rng: np.random.Generator) -> Lines:
    """Fits to the neighbours of random rows, for lines that have a region of X or a range of y to themselves."""
    p, n = Z.shape
    points = np.vstack([Z, y])
    distances = np.vecdot(points, points, axis=0) - 2 * points[:, rng.integers(n, size=len(shares))].T @ points
    count = min(max(int(shares[0] * n), 3 * p), n)
    fits = [
        least_squares(Z[:, near], y[near], np.ones((1, count))) for near in distances.argpartition(count - 1)[:, :count]
    ]
    return Lines.joined(fits)._replace(shares=shares)


def _exact_fits(Z: Floats, y: Floats, shares: Floats, rng: np.random.Generator) -> Lines:
    """Of many lines through p random rows, those with the narrowest band that holds each of `shares`, as in RANSAC."""
    p, n = Z.shape
    if p > MOST_EXACT_COEFFICIENTS:
        return Lines.none(p)
    drawn = rng.integers(n, size=(EXACT_FITS, p))
    rows = Z.T[drawn]
    thetas, _ = Sums(rows.mT @ rows, (y[drawn][:, None] @ rows)[:, 0], np.zeros(EXACT_FITS)).solve()
    judges = rng.choice(n, min(n, RANKING_ROWS), replace=False)
    ranks = np.minimum(p + (shares * (len(judges) - p)).astype(np.intp) + 1, len(judges) - 1)
    bands = np.sort(np.abs(y[judges] - thetas @ Z[:, judges]), axis=1)[:, ranks]
    best = bands.argmin(axis=0)
    return Lines(thetas[best], bands.min(axis=0), shares)


class _Climb:
    """EM for many models of one line each, at a fixed share, over the same `reference` density."""

    def __init__(self, Z: Floats, y: Floats, reference: Floats) -> None:
        squared = np.vecdot(Z, Z, axis=0)
        excess = np.maximum(squared / (LONGEST_ROW * np.median(squared)), 1)
        self.Z, self.y = np.ascontiguousarray(Z, np.float32), y.astype(np.float32)
        self.reference = (reference * excess**2).clip(max=1e30).astype(np.float32)
        p, n = Z.shape
        self.products = None
        if n * p * (p + 1) // 2 <= MOST_PRODUCTS:
            self.products = np.vstack([self.Z[i] * self.Z[i:] for i in range(p)])
            self.places = np.empty((p, p), np.intp)
            upper = np.triu_indices(p)
            self.places[upper] = self.places.T[upper] = np.arange(len(self.products))

    def best_of(self, lines: Lines) -> Lines:
        lines = lines._replace(scales=np.maximum(lines.scales, LEAST_SCALE))
        for steps in STAGES:
            moves = np.zeros_like(lines.thetas)
            for _ in range(steps):
                lines, moves = self._step(lines, moves)
            gains = np.log1p(self._odds(lines, lines.residuals(self.Z, self.y))).mean(axis=1) + np.log1p(-lines.shares)
            lines = lines.take(np.argsort(-gains)[: (len(gains) + 1) // 2])
        return lines

    def _odds(self, lines: Lines, residuals: Floats) -> Floats:
        odds = lines.densities(residuals)
        odds *= (lines.shares / (1 - lines.shares)).astype(np.float32)[:, None]
        odds /= self.reference
        return odds

    def _step(self, lines: Lines, moves: Floats) -> tuple[Lines, Floats]:
        residuals = lines.residuals(self.Z, self.y)
        weights = self._odds(lines, residuals)
        weights /= weights + 1
        grams = None if self.products is None else (weights @ self.products.T)[:, self.places]
        steps, scales = Sums.of(self.Z, residuals, weights, grams).solve()
        # Momentum that points against the step has overshot, and is dropped.
        moves = steps + MOMENTUM * moves * (np.vecdot(steps, moves) > 0)[:, None]
        return Lines(lines.thetas + moves, np.maximum(scales, LEAST_SCALE), lines.shares), moves
