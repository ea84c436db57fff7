"""Lines that may run through a set of rows: many starts, climbed side by side in float32.

Each start climbs the likelihood of one line over a reference density of the responses alone, while its scale is made
to shrink. The reference explains what can be explained without the line, so a climb is not drawn to where y is dense.
"""

from collections.abc import Callable

import numpy as np

from inlier._models.lines.background import centre_and_spread
from inlier._models.lines.fitting import Lines, Sums, least_squares
from inlier._types import Floats

# In spreads of y: the largest scale allowed at each step. Left to itself, a wide line stays wide, as the likelihood is
# nearly level there. The field is halved after each stage, and the last lets each line find its own scale.
WIDE_CEILINGS, NARROW_CEILINGS, NO_CEILINGS = (
    np.geomspace(0.7, 0.4, 10),
    np.geomspace(0.37, 0.15, 10),
    np.full(4, np.inf),
)
# In spreads of y: the deviation of a start's predictions.
TILT = 0.5
# In scales: of two climbs whose predictions are nearer than this, only the better goes on.
SAME_CLIMB = 0.5
LEAST_FIELD = 6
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


def candidates_for(
    Z: Floats,
    y: Floats,
    reference: Callable[[Floats], Floats],
    least_share: float,
    starts: int,
    rng: np.random.Generator,
) -> Lines:
    """Lines through at least `least_share` of these rows, from `starts` climbs of each kind.

    `reference` takes standardised responses to their density if there were no line.
    """
    ordered = np.sort(y)
    centre, spread = centre_and_spread(ordered, 0)
    flat = _flat_lines(ordered, len(Z), least_share)
    if not spread:
        return flat
    y = ((y - centre) / spread).clip(-FARTHEST, FARTHEST)
    shares = np.geomspace(min(least_share, 0.5), 0.5, starts)
    field = Lines.joined(
        [
            _tilted_lines(len(Z), y, shares, rng),
            _spectral_lines(Z, y, shares[len(shares) // 2]),
            _local_lines(Z, y, shares, rng),
            _exact_fits(Z, y, shares, rng),
        ]
    )
    thetas, scales, shares = _Climb(Z, y, reference(y)).best_of(field)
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


def _tilted_lines(p: int, y: Floats, shares: Floats, rng: np.random.Generator) -> Lines:
    """Wide lines in random directions: for each share, one through the middle of y and one through a random value."""
    thetas = rng.standard_normal((2 * len(shares), p))
    thetas *= TILT / np.linalg.norm(thetas, axis=1, keepdims=True)
    thetas[len(shares) :, 0] = np.quantile(y, (rng.permutation(len(shares)) + 0.5) / len(shares))
    return Lines(thetas, np.ones(len(thetas)), np.tile(shares, 2))


def _spectral_lines(Z: Floats, y: Floats, share: float) -> Lines:
    """Lines that cross part most along the top direction of X weighted by y^2. Here are its two tilts."""
    weights = np.minimum(y**2, 4) / np.vecdot(Z, Z, axis=0)
    unweighted = weights.mean() / np.mean(1 / np.vecdot(Z, Z, axis=0)) / np.vecdot(Z, Z, axis=0)
    direction = np.linalg.eigh((Z * (weights - unweighted)) @ Z.T)[1][:, -1]
    return Lines(TILT * np.array([direction, -direction]), np.ones(2), np.full(2, share))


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
        self.reference = (reference * excess**2).clip(1e-20, 1e20).astype(np.float32)
        p, n = Z.shape
        self.products = None
        if n * p * (p + 1) // 2 <= MOST_PRODUCTS:
            self.products = np.vstack([self.Z[i] * self.Z[i:] for i in range(p)])
            self.places = np.empty((p, p), np.intp)
            upper = np.triu_indices(p)
            self.places[upper] = self.places.T[upper] = np.arange(len(self.products))

    def best_of(self, lines: Lines) -> Lines:
        lines = lines._replace(scales=np.maximum(lines.scales, LEAST_SCALE))
        wide = self._better_half(self._climbed(lines, WIDE_CEILINGS))
        narrow = self._better_half(self._climbed(wide, NARROW_CEILINGS))
        return self._better_half(
            self._climbed(
                Lines.joined([wide.take(np.arange(len(narrow.scales))[: len(wide.scales)]), narrow]), NO_CEILINGS
            )
        )

    def _climbed(self, lines: Lines, ceilings: Floats) -> Lines:
        moves = np.zeros_like(lines.thetas)
        for ceiling in ceilings:
            lines, moves = self._step(lines._replace(scales=np.minimum(lines.scales, ceiling)), moves)
        return lines

    def _better_half(self, lines: Lines) -> Lines:
        gains = np.log1p(self._odds(lines, lines.residuals(self.Z, self.y))).mean(axis=1) + np.log1p(-lines.shares)
        lines = lines.take(np.argsort(-gains))
        # Z is white, so the distance between two thetas is that between their predictions.
        distances = np.linalg.norm(lines.thetas[:, None] - lines.thetas, axis=2)
        is_twin = distances < SAME_CLIMB * np.minimum.outer(lines.scales, lines.scales)
        return lines.take(np.flatnonzero(~np.tril(is_twin, -1).any(axis=1))[: max(len(gains) // 2, LEAST_FIELD)])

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
