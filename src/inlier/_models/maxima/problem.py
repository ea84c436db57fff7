"""Rows, a likelihood, and what the two say of a set of pieces.

Each response comes from the model, or with a tiny prior chance from a broad law that ignores X. A wild response then
costs a bounded amount and pulls on nothing, while the other rows keep their full weight.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, Self

import numpy as np

from inlier._models.maxima.likelihoods import FARTHEST_RESIDUAL, Likelihood, MaximumThenNoise, Terms
from inlier._models.normal_equations import block_rows
from inlier._numerics.largest import position_of_largest
from inlier._rows import for_spans, sum_over_spans
from inlier._types import Floats, Indices

# The prior number of bad rows in the whole table. It puts the cut near 4.5 scales for 100 rows and 6.2 for a million,
# which about one table of Gaussian noise in a thousand passes.
PRIOR_BAD_ROWS = 0.01
# The spread of the responses is this quantile of their distance from the median. For a Gaussian that is the deviation.
SPREAD_QUANTILE, SPREAD_ROWS = 0.683, 100_000
# Measured: a piece's per-row terms weigh on the cache as much as this many more predictors.
TERMS_PER_PIECE = 2


class Pieces(NamedTuple):
    """Piece j has the mean `thetas[j] @ Z`."""

    thetas: Floats
    scale: float


class Block(NamedTuple):
    """Some rows under some pieces. `weights` are their chances of being good."""

    Z: Floats
    residuals: Floats
    terms: Terms
    weights: Floats
    log_likelihood: float


@dataclass(frozen=True)
class Problem:
    """A regression in the standard units of a `Design`.

    Attributes:
        background: For each row, the prior chance of being bad times the broad law's density at its response.
        least_scale: The scale of an exact fit, whose likelihood would otherwise be infinite.
    """

    likelihood: Likelihood
    Z: Floats
    y: Floats
    background: Floats
    least_scale: float

    @classmethod
    def of(cls, likelihood: Likelihood, Z: Floats, y: Floats, least_scale: float) -> Self:
        """The broad law is Cauchy's, centred on 0 and as wide as the responses."""
        width = max(spread_of(y), 1)
        background = PRIOR_BAD_ROWS / len(y) / (math.pi * width) / (1 + np.square(y / width))
        return cls(likelihood, Z, y, background, least_scale)

    def subset(self, rows: Indices) -> Self:
        return replace(self, Z=self.Z.take(rows, axis=1), y=self.y[rows], background=self.background[rows])

    def trusting(self, rows: Indices) -> Self:
        """Plain least squares on `rows`, none of which can be bad. With little noise, that stands for both models."""
        never = np.full(len(rows), np.finfo(np.float64).tiny)
        return replace(self.subset(rows), likelihood=MaximumThenNoise(), background=never)

    def block(self, pieces: Pieces, rows: slice = slice(None)) -> Block:
        Z = self.Z[:, rows]
        residuals = (self.y[rows] - pieces.thetas @ Z) / pieces.scale
        residuals.clip(-FARTHEST_RESIDUAL, FARTHEST_RESIDUAL, out=residuals)
        terms = self.likelihood.terms(residuals)
        good = terms.density / pieces.scale
        either = good + self.background[rows]
        return Block(Z, residuals, terms, good / either, float(np.log(either).sum()))

    def total(self, pieces: Pieces, sums: Callable[[Block], Sequence[Any]]) -> Sequence[Any]:
        """The total over the blocks of each of their `sums`."""
        return sum_over_spans(lambda rows: sums(self.block(pieces, rows)), len(self.y), self._block_rows(pieces))

    def log_likelihood(self, pieces: Pieces) -> float:
        return self.total(pieces, lambda block: [block.log_likelihood])[0]

    def heights(self, pieces: Pieces) -> Floats:
        """How far each response is above the highest piece."""
        return self.y - (pieces.thetas @ self.Z).max(axis=0)

    def is_exact(self, pieces: Pieces) -> bool:
        """Whether only rounding is left to explain."""
        return math.isclose(pieces.scale, self.least_scale)

    def labels(self, pieces: Pieces) -> Indices:
        """Each row's likeliest piece, which in both models is the one with the highest mean; -1 for a bad row."""
        labels = np.empty(len(self.y), np.intp)

        def label(rows: slice) -> None:
            block = self.block(pieces, rows)
            labels[rows] = np.where(block.weights > 0.5, position_of_largest(-block.residuals), -1)

        for_spans(label, len(labels), self._block_rows(pieces))
        return labels

    def _block_rows(self, pieces: Pieces) -> int:
        return block_rows(len(self.Z) + TERMS_PER_PIECE * len(pieces.thetas))


def spread_of(values: Floats) -> float:
    spaced = values[:: len(values) // SPREAD_ROWS + 1]
    return float(np.quantile(np.abs(spaced), SPREAD_QUANTILE, method="lower"))
