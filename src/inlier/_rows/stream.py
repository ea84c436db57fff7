"""Rows that are read from files, a piece at a time."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from inlier._errors import InputValueError
from inlier._progress import with_progress
from inlier._rows.blocks import Kernel, Partial
from inlier._rows.source import ArraySource, working_type
from inlier._rows.threads import map_in_threads
from inlier._types import Floats, Indices

# Large enough to make a read's own cost small, and small enough to be still in cache when it is used.
PIECE_VALUES = 2**21

Part = tuple[int, Callable[[], NDArray[Any]]]
"""A number of rows, and a picklable function that loads them on any machine that sees the same files."""


class StreamSource:
    """`read(rows)` yields all the rows, about so many at a time, and `gather(positions)` reads chosen ones directly."""

    is_external = True

    def __init__(
        self,
        shape: tuple[int, int],
        dtype: DTypeLike,
        read: Callable[[int], Iterator[NDArray[Any]]],
        gather: Callable[[Indices], NDArray[Any]] | None = None,
        *,
        parts: Sequence[Part] = (),
    ) -> None:
        self.shape, self.dtype, self.parts = shape, working_type(np.dtype(dtype)), parts
        self.is_sequential = gather is None
        self._read, self._gather = read, gather

    def take(self, positions: Indices) -> Floats:
        if self._gather is not None:
            return np.ascontiguousarray(self._gather(positions), dtype=self.dtype)
        order, taken = np.argsort(positions), np.empty((len(positions), self.shape[1]), self.dtype)
        rising = positions[order]
        for span, piece in with_progress(((item[0].stop, item) for item in self._pieces()), self.shape[0]):
            first, last = np.searchsorted(rising, [span.start, span.stop])
            taken[order[first:last]] = piece[rising[first:last] - span.start]
        return taken

    def map_rows(self, kernel: Kernel, per_row: Sequence[NDArray[Any]], most_rows: int) -> Iterator[Partial]:
        def run(item: tuple[slice, NDArray[Any]]) -> tuple[int, Partial]:
            span, piece = item
            source = ArraySource(piece.astype(self.dtype, copy=False))
            return span.stop, source.run_here(kernel, [part[..., span] for part in per_row], most_rows)

        n, d = self.shape
        return with_progress(map_in_threads(run, self._pieces(), 4 * n * d // PIECE_VALUES), n)

    def _pieces(self) -> Iterator[tuple[slice, NDArray[Any]]]:
        (n, d), done = self.shape, 0
        for piece in self._read(max(PIECE_VALUES // d, 1)):
            start, done = done, done + len(piece)
            if start < done <= n:
                yield slice(start, done), piece
        if done != n:
            raise InputValueError(f"The file had {n:,} rows when it was opened, and now has {done:,}. Open it again.")
