"""Where the climbs start. Each kind of start reaches lines that the others seldom do."""

import numpy as np

from inlier._models.lines.fitting import Lines, Sums, least_squares
from inlier._types import Floats

# In spreads of y: the deviation of a start's predictions. The climb's first ceiling leaves it the rest of the variance.
TILT = 0.5
# In spreads of y. Further responses weigh no more than this, or a few outliers would choose the spectral direction.
SPECTRAL_CLIP = 2.0
# A local fit has at least this many rows for each coefficient.
LOCAL_ROWS = 3
# Exact fits are ranked on a few rows. Past this p, fewer than one in ten sets of them has one from a line of 50%.
EXACT_FITS, RANKING_ROWS, MOST_EXACT_COEFFICIENTS = 256, 200, 11


def starting_lines(Z: Floats, y: Floats, shares: Floats, rng: np.random.Generator) -> Lines:
    """A few starts at each of `shares`, which rise, for the standardised responses `y`."""
    kinds = (kind(Z, y, shares, rng) for kind in (_tilted_lines, _local_lines, _exact_fits))
    return Lines.joined([spectral_lines(Z, y, shares[len(shares) // 2]), *kinds])


def flat_lines(ordered: Floats, p: int, least_share: float) -> Lines:
    """The shortest intervals that hold a half of the sorted responses, a quarter, and so on. No climb finds these."""
    shares = 0.5 ** np.arange(1, max(2 - np.log2(least_share), 2))
    thetas, scales = np.zeros((len(shares), p)), np.empty(len(shares))
    for i, count in enumerate(np.ceil(shares * (len(ordered) - 1)).astype(np.intp)):
        widths = ordered[count:] - ordered[:-count]
        first = widths.argmin()
        thetas[i, 0], scales[i] = ordered[first + count // 2], widths[first] / 2
    return Lines(thetas, scales, shares)


def _tilted_lines(Z: Floats, y: Floats, shares: Floats, rng: np.random.Generator) -> Lines:
    """Wide lines in random directions: for each share, one through the middle of y and one through a quantile."""
    k = len(shares)
    thetas = rng.standard_normal((2 * k, len(Z)))
    thetas *= TILT / np.linalg.norm(thetas, axis=1, keepdims=True)
    thetas[k:, 0] = np.sort(y)[(2 * rng.permutation(k) + 1) * len(y) // (2 * k)]
    return Lines(thetas, np.ones(2 * k), np.tile(shares, 2))


def spectral_lines(Z: Floats, y: Floats, share: float) -> Lines:
    """The two tilts along the direction of X in which y^2 grows most, which is where crossing lines part."""
    directions = Z / np.linalg.norm(Z, axis=0)
    squares = y.clip(-SPECTRAL_CLIP, SPECTRAL_CLIP) ** 2
    top = np.linalg.eigh((directions * (squares - squares.mean())) @ directions.T)[1][:, -1]
    return Lines(TILT * np.array([top, -top]), np.ones(2), np.full(2, share))


def _local_lines(Z: Floats, y: Floats, shares: Floats, rng: np.random.Generator) -> Lines:
    """Fits to the neighbours of random rows, for lines that have a region of X or a range of y to themselves."""
    p, n = Z.shape
    points = np.vstack([Z, y])
    distances = np.square(points).sum(axis=0) - 2 * points[:, rng.integers(n, size=len(shares))].T @ points
    count = min(max(int(shares[0] * n), LOCAL_ROWS * p), n)
    neighbours = distances.argpartition(count - 1)[:, :count]
    return Lines.joined(least_squares(Z[:, rows], y[rows]) for rows in neighbours)._replace(shares=shares)


def _exact_fits(Z: Floats, y: Floats, shares: Floats, rng: np.random.Generator) -> Lines:
    """Of many lines through p random rows, those with the narrowest band that holds each of `shares`, as in RANSAC."""
    p, n = Z.shape
    if p > MOST_EXACT_COEFFICIENTS:
        return Lines.none(p)
    drawn = rng.integers(n, size=(EXACT_FITS, p))
    rows = Z.T[drawn]
    thetas, _ = Sums(rows.mT @ rows, (y[drawn][:, None] @ rows)[:, 0], np.zeros(EXACT_FITS)).solve()
    judges = rng.choice(n, min(n, RANKING_ROWS), replace=False)
    # The rows that made a fit may be among the judges, and say nothing for it.
    ranks = p + (shares * (len(judges) - p)).astype(np.intp)
    bands = np.sort(np.abs(y[judges] - thetas @ Z[:, judges]), axis=1)[:, ranks]
    return Lines(thetas[bands.argmin(axis=0)], bands.min(axis=0), shares)
