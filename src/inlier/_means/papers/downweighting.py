"""The loop that the filter and SIFT share: score rows along the top directions, lower their weights, repeat.

The lecture multiplies each weight by 1 - score / (largest score), which may remove one row a round. Here a round
multiplies by exp(-t score). If the good rows' mean score is at most B, they keep at least exp(-t B) of their weight
(Jensen), so t can be as large as the invariant allows. A round then removes a fixed part of the weight or of the
scored variance, and the number of rounds is logarithmic in the range of the data.
"""

from collections import deque
from collections.abc import Iterator
from typing import NamedTuple, Protocol

import numpy as np

from inlier._numerics.spectrum import OVERSAMPLING, Spectrum, top_by_iteration, top_of_matrix
from inlier._rows import Rows
from inlier._types import Floats

# Measured: with more columns than this, a few thin passes cost less than one d x d covariance.
MAX_COVARIANCE_COLUMNS = 512
STEP_BISECTIONS = 12


class Column(Protocol):
    """One column of the lecture's Table 1."""

    @property
    def rank(self) -> int:
        """How many top directions are scored. The mean score of all rows is exactly this."""

    @property
    def least_weight(self) -> float:
        """The invariant keeps the total weight above this, unless sigma is too small."""

    def threshold(self, weight: float) -> float:
        """The loop stops when the last of the top variances is at most this."""

    def good_score(self, weight: float, variances: Floats) -> float:
        """A bound B on the good rows' scores, under half of `rank` until the loop stops."""

    def most_left(self, exponent: float) -> float:
        """The largest part of all weight that may remain, for the invariant to hold, after a step with t B given."""


class Round(NamedTuple):
    """The state before a step. The last round has no step, and so no scores."""

    weights: Floats
    mean: Floats
    spectrum: Spectrum
    scores: Floats | None


def rounds(rows: Rows, weights: Floats, near: Floats, column: Column, rng: np.random.Generator) -> Iterator[Round]:
    """Every round from `weights`, which sum to at most 1 and lie on rows around the point `near`."""
    mean, directions = near, None
    while True:
        total = float(weights.sum())
        mean = rows.mean(weights, mean)
        variances, directions = spectrum = top_spectrum(rows, weights, mean, column.rank, rng, directions)
        if column.rank > rows.d or variances[-1] <= column.threshold(total) or total < column.least_weight:
            yield Round(weights, mean, spectrum, None)
            return
        whitening = directions / np.sqrt(variances)[:, None]
        (scores,) = rows.measure(mean, whitening, lambda _, whitened: [np.square(whitened).sum(axis=0)])
        scores = np.where(weights > 0, scores, 0).astype(np.float64)
        yield Round(weights, mean, spectrum, scores)
        step = _longest_step(weights, scores, column.good_score(total, variances), column)
        weights = weights * np.exp(-step * scores)


def last_round(rows: Rows, weights: Floats, near: Floats, column: Column, rng: np.random.Generator) -> Round:
    return deque(rounds(rows, weights, near, column, rng), maxlen=1)[0]


def top_spectrum(
    rows: Rows, weights: Floats, mean: Floats, k: int, rng: np.random.Generator, guess: Floats | None = None
) -> Spectrum:
    """The top k eigenpairs of the weighted covariance, with no d x d matrix when d is large."""
    if rows.d <= max(MAX_COVARIANCE_COLUMNS, 2 * k):
        return top_of_matrix(rows.covariance(weights, mean), k)
    start = rng.standard_normal((k + OVERSAMPLING, rows.d))
    if guess is not None:
        start[: len(guess)] = guess
    # O(log d) steps bring every variance within a constant factor, which is all that the proofs use.
    steps = int(np.ceil(np.log(rows.d)))
    return top_by_iteration(lambda vectors: rows.covariance(weights, mean, vectors), start, k, steps)


def _longest_step(weights: Floats, scores: Floats, good_score: float, column: Column) -> float:
    held = weights > 0
    shares, scores = weights[held] / weights.sum(), scores[held]
    # From a step like the lecture's own up to one that could halve the good rows' weight.
    low, high = 0.1 / scores.max(), np.log(2) / good_score
    for _ in range(STEP_BISECTIONS):
        step = np.sqrt(low * high)
        if shares @ np.exp(-step * scores) <= column.most_left(step * good_score):
            low = step
        else:
            high = step
    return float(low)
