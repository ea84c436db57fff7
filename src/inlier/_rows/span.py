"""Wide rows as coordinates in their own span, found through the n x n Gram matrix over blocks of columns."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial, reduce
from typing import cast

import numpy as np

from inlier._rows import kernels
from inlier._rows.passes import Rows
from inlier._rows.source import ColumnSource
from inlier._types import Block, Floats

# Narrower rows cost little as they are, and keep their columns, whose units can then be weighed.
MIN_WIDE_COLUMNS = 4096
# Past this the Gram matrix's eigenvectors cost more than the passes that they save.
MAX_WIDE_ROWS = 2048
# Above this many values, float32 rows are multiplied in float32. That is twice as fast, and blurs the distance between
# two rows by about 0.0003 of their distance from the origin.
MOST_PROMOTED_VALUES = 2**24


def has_wide_shape(n: int, d: int) -> bool:
    return d >= max(MIN_WIDE_COLUMNS, 4 * n) and n <= MAX_WIDE_ROWS


def wide_source(rows: Rows) -> ColumnSource | None:
    """The source of `rows`, if they are best read by columns and can be."""
    is_wide = has_wide_shape(rows.n, rows.d) and hasattr(rows.source, "map_columns")
    return cast(ColumnSource, rows.source) if is_wide else None


@dataclass(frozen=True)
class Span:
    """`rows` has n columns and the same distances as the wide source. Rows too large to square become NaN."""

    rows: Rows
    _source: ColumnSource
    _origin_row: int
    _to_weights: Floats

    @cached_property
    def origin(self) -> Floats:
        return self._source.take(np.array([self._origin_row]))[0]

    def offsets(self, points: Floats) -> Floats:
        """From the `origin` to each of `points` (k, n), in the original columns and their precision."""
        kernel = partial(kernels.column_combinations, origin_row=self._origin_row, weights=points @ self._to_weights)
        offsets, done = np.empty((len(points), self._source.shape[1]), self._source.dtype), 0
        for part in self._source.map_columns(partial(_quietly, kernel)):
            offsets[:, done : (done := done + part.shape[1])] = part
        return offsets

    def lift(self, points: Floats) -> Floats:
        """The points in the original columns that have the coordinates `points`."""
        return np.add(self.origin, self.offsets(points), dtype=np.float64)


def span_of(source: ColumnSource, origin_row: int, unit: float = 1.0) -> Span:
    """Coordinates about `origin_row`, which should be a good row. A `unit` other than 1 keeps the squares in range."""
    n, d = source.shape
    kernel = partial(kernels.column_gram, origin_row=origin_row, unit=unit, is_promoted=n * d <= MOST_PROMOTED_VALUES)
    with np.errstate(all="ignore"):
        gram = reduce(np.add, source.map_columns(partial(_quietly, kernel)), np.zeros((n, n)))
        finite = np.isfinite(gram.diagonal())
        # Rows of equal length keep a far one from drowning the rest in the eigenvectors' rounding.
        lengths = np.sqrt(np.where(finite & (gram.diagonal() > 0), gram.diagonal(), 1))
        gram = np.where(np.outer(finite, finite), gram / lengths / lengths[:, None], 0)
    values, vectors = np.linalg.eigh(gram)
    precision = np.finfo(np.float64 if n * d <= MOST_PROMOTED_VALUES else source.dtype).eps
    spanned = values > values[-1] * max(n * np.finfo(np.float64).eps, precision)
    basis, lengths = vectors * spanned / np.sqrt(np.where(spanned, values, 1)), lengths * unit
    coordinates = np.where(finite[:, None], gram @ basis * lengths[:, None], np.nan)
    return Span(Rows.of(coordinates, d), source, origin_row, basis.T * finite / lengths)


def _quietly(kernel: Callable[[Block], Floats], block: Block) -> Floats:
    with np.errstate(all="ignore"):
        return kernel(block)
