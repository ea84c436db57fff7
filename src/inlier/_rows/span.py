"""Wide rows as coordinates in their own span, found through the n x n Gram matrix over blocks of columns."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial, reduce

import numpy as np

from inlier._rows import kernels
from inlier._rows.passes import Rows
from inlier._rows.source import BlockSource
from inlier._types import Block, Floats

# Narrower rows cost little as they are, and keep their columns, whose units can then be weighed.
MIN_WIDE_COLUMNS = 4096
# Past this the Gram matrix's eigenvectors cost more than the passes that they save.
MAX_WIDE_ROWS = 2048


def is_wide(rows: Rows) -> bool:
    return rows.d >= max(MIN_WIDE_COLUMNS, 4 * rows.n) and rows.n <= MAX_WIDE_ROWS


@dataclass(frozen=True)
class Span:
    """`rows` has n columns and the same distances as the wide source. Rows holding NaN or inf become NaN."""

    rows: Rows
    _source: BlockSource
    _origin_row: int
    _to_weights: Floats

    def lift(self, points: Floats) -> Floats:
        """The points in the original columns that have the coordinates `points`, of shape (k, n)."""
        kernel = partial(kernels.column_combinations, origin_row=self._origin_row, weights=points @ self._to_weights)
        return np.concatenate(list(self._source.map_columns(_quietly(kernel))), axis=1)


def span_of(source: BlockSource, origin_row: int) -> Span:
    """Coordinates about `origin_row`, which must be finite and should be a good row."""
    extents = source.map_columns(_quietly(partial(kernels.column_extent, origin_row=origin_row)))
    lengths = reduce(np.maximum, extents).astype(np.float64)
    finite = np.isfinite(lengths)
    # Rows of equal length keep one at 1e300 from drowning the rest in the eigenvectors' rounding.
    lengths = np.where(finite & (lengths > 0), lengths, 1)
    parts = source.map_columns(_quietly(partial(kernels.column_gram, origin_row=origin_row, lengths=lengths)))
    gram = np.where(np.outer(finite, finite), reduce(np.add, parts), 0)
    values, vectors = np.linalg.eigh(gram)
    spanned = values > values[-1] * len(values) * np.finfo(np.float64).eps
    roots = np.sqrt(np.where(spanned, values, 1))
    basis = vectors * spanned / roots
    with np.errstate(over="ignore"):
        coordinates = np.where(finite[:, None], gram @ basis * lengths[:, None], np.nan)
    return Span(Rows.of(coordinates, source.shape[1]), source, origin_row, basis.T * finite / lengths)


def _quietly(kernel: Callable[[Block], Floats]) -> Callable[[Block], Floats]:
    return np.errstate(all="ignore")(kernel)
