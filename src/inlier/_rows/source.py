"""Where rows come from: the protocol that every kind of storage implements, and the source for arrays."""

from collections.abc import Callable, Iterator
from typing import Any, Protocol, TypeVar

import numpy as np
from numpy.typing import NDArray

from inlier._progress import report_progress
from inlier._rows.threads import map_in_threads
from inlier._types import Block, Floats, Indices

T = TypeVar("T")

# A centred block should still be in cache when it is multiplied. Measured: 2 to 8 MB is fastest.
BLOCK_VALUES = 2**19
# Kernels hold a few numbers per row and centre, which outgrow a narrow block itself.
MAX_BLOCK_ROWS = 2**14


class BlockSource(Protocol):
    """A matrix that can run a function on each of its blocks, wherever they are stored."""

    @property
    def shape(self) -> tuple[int, int]: ...

    @property
    def dtype(self) -> np.dtype[Any]:
        """float32 or float64: the type of every block, whatever is stored."""

    def take(self, positions: Indices) -> Floats:
        """The rows at `positions`, in that order, as a new NumPy array."""

    def take_columns(self, positions: Indices) -> Floats:
        """The columns at `positions`, as a new NumPy array."""

    def map_rows(self, kernel: Callable[..., T], *per_row: NDArray[Any]) -> Iterator[T]:
        """`kernel(block, *its part of per_row)` for each block of rows, in order. The last axis counts rows."""

    def map_columns(self, kernel: Callable[[Block], T]) -> Iterator[T]:
        """`kernel(block)` for each block of columns, in order."""


class ArraySource:
    """A NumPy array or memory map, converted one block at a time and never written to."""

    def __init__(self, array: NDArray[Any]) -> None:
        self._array = array
        self.shape: tuple[int, int] = (array.shape[0], array.shape[1])
        exact_in_single = np.can_cast(array.dtype, np.float32) and array.dtype.kind == "f"
        self.dtype: np.dtype[Any] = np.dtype(np.float32 if exact_in_single else np.float64)

    def take(self, positions: Indices) -> Floats:
        return np.ascontiguousarray(self._array[positions], dtype=self.dtype)

    def take_columns(self, positions: Indices) -> Floats:
        return np.ascontiguousarray(self._array[:, positions], dtype=self.dtype)

    def map_rows(self, kernel: Callable[..., T], *per_row: NDArray[Any]) -> Iterator[T]:
        def run(span: slice) -> T:
            return kernel(self._array[span].astype(self.dtype, copy=False), *(part[..., span] for part in per_row))

        n, d = self.shape
        spans = _spans(n, min(BLOCK_VALUES // d, MAX_BLOCK_ROWS))
        report_progress(0, n)
        for span, result in zip(spans, map_in_threads(run, spans), strict=True):
            report_progress(min(span.stop, n), n)
            yield result

    def map_columns(self, kernel: Callable[[Block], T]) -> Iterator[T]:
        def run(span: slice) -> T:
            return kernel(self._array[:, span].astype(self.dtype, copy=False))

        n, d = self.shape
        return map_in_threads(run, _spans(d, max(BLOCK_VALUES // n, n)))


def _spans(length: int, step: int) -> list[slice]:
    step = max(step, 1)
    return [slice(start, start + step) for start in range(0, length, step)]
