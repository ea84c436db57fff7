"""Where rows come from: the protocol that every kind of storage implements, and the sources for arrays."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any, Protocol, TypeVar

import numpy as np
from numpy.typing import NDArray

from inlier._progress import with_progress
from inlier._rows.blocks import NARROW_COLUMNS, Kernel, Partial, like, merged, namespace_of, to_numpy
from inlier._rows.threads import map_in_threads, spans_of
from inlier._types import Block, Floats, Indices

T = TypeVar("T")

# A centred block should still be in cache when it is multiplied. Measured: 2 to 8 MB is fastest.
BLOCK_VALUES = 2**19
# Most kernels hold a few numbers per row and centre, which outgrow a narrow block itself.
MAX_BLOCK_ROWS = 2**14
# On a GPU a block must be large enough to hide the cost of starting its kernels and of waiting for their results.
DEVICE_BLOCK_FACTOR = 128


class BlockSource(Protocol):
    """A matrix that can run a function on each of its blocks, wherever they are stored.

    Attributes:
        dtype: float32 or float64: the type of every block, whatever is stored.
        is_external: Whether the rows are in files or on a cluster, so that every pass counts.
        is_sequential: Whether `take` costs as much as a pass.
    """

    shape: tuple[int, int]
    dtype: np.dtype[Any]
    is_external: bool
    is_sequential: bool

    def take(self, positions: Indices) -> Floats:
        """The rows at `positions`, in that order, as a new NumPy array."""

    def map_rows(self, kernel: Kernel, per_row: Sequence[NDArray[Any]], most_rows: int) -> Iterator[Partial]:
        """The results for consecutive runs of blocks, in order. The last axis of each of `per_row` counts rows."""


class ColumnSource(BlockSource, Protocol):
    """A source that can also be read by columns, as wide data must be."""

    def take_columns(self, positions: Indices) -> Floats:
        """The columns at `positions`, as a new NumPy array."""

    def map_columns(self, kernel: Callable[[Block], T]) -> Iterator[T]:
        """`kernel(block)` for each block of columns, in order."""


def working_type(stored: np.dtype[Any]) -> np.dtype[Any]:
    return np.dtype(np.float32 if stored.kind == "f" and stored.itemsize <= 4 else np.float64)


class ArraySource:
    """A NumPy array or memory map, converted one block at a time and never written to."""

    is_external = is_sequential = False
    _block_factor = 1

    def __init__(self, array: Block) -> None:
        self._array = array
        self.shape: tuple[int, int] = (array.shape[0], array.shape[1])
        self.dtype = self._working_type()

    def take(self, positions: Indices) -> Floats:
        return np.ascontiguousarray(self._array[positions], dtype=self.dtype)

    def take_columns(self, positions: Indices) -> Floats:
        return np.ascontiguousarray(self._array[:, positions], dtype=self.dtype)

    def map_rows(self, kernel: Kernel, per_row: Sequence[NDArray[Any]], most_rows: int) -> Iterator[Partial]:
        spans = self._row_spans(most_rows)
        results = self._map(lambda span: self._on_rows(kernel, per_row, span), spans)
        return with_progress(zip((span.stop for span in spans), results, strict=True), self.shape[0])

    def run_here(self, kernel: Kernel, per_row: Sequence[NDArray[Any]], most_rows: int) -> Partial:
        """All of `map_rows` on this thread, for an array that is one piece of a file or of a cluster's rows."""
        return merged((self._on_rows(kernel, per_row, span) for span in self._row_spans(most_rows)), self.shape[0])

    def map_columns(self, kernel: Callable[[Block], T]) -> Iterator[T]:
        n, d = self.shape
        spans = spans_of(d, max(self._block_factor * BLOCK_VALUES // n, n))
        return self._map(lambda span: kernel(self._converted(self._array[:, span])), spans)

    def _row_spans(self, most_rows: int) -> list[slice]:
        return spans_of(self.shape[0], self._block_factor * min(BLOCK_VALUES // self.shape[1], most_rows))

    def _on_rows(self, kernel: Kernel, per_row: Sequence[NDArray[Any]], span: slice) -> Partial:
        return kernel(self._converted(self._array[span, :]), *(part[..., span] for part in per_row))

    def _working_type(self) -> np.dtype[Any]:
        return working_type(self._array.dtype)

    def _converted(self, block: Block) -> Block:
        return block.astype(self.dtype, "F" if block.shape[1] <= NARROW_COLUMNS else "K", copy=False)

    def _map(self, work: Callable[[slice], T], spans: list[slice]) -> Iterator[T]:
        return map_in_threads(work, spans, len(spans))


class DeviceSource(ArraySource):
    """An array of PyTorch, CuPy or any other library of the array API. Its blocks stay on its device."""

    def __init__(self, array: Block) -> None:
        self._xp = namespace_of(array)
        self._block_factor = 1 if "cpu" in str(array.device).lower() else DEVICE_BLOCK_FACTOR
        super().__init__(array)

    def take(self, positions: Indices) -> Floats:
        return self._taken(positions, axis=0)

    def take_columns(self, positions: Indices) -> Floats:
        return self._taken(positions, axis=1)

    def _taken(self, positions: Indices, axis: int) -> Floats:
        chosen = self._xp.take(self._array, like(self._array, positions, self._xp.int64), axis=axis)
        return np.array(to_numpy(self._converted(chosen)), order="C")

    def _working_type(self) -> np.dtype[Any]:
        is_single = self._xp.isdtype(self._array.dtype, "real floating") and self._array.dtype != self._xp.float64
        return np.dtype(np.float32 if is_single else np.float64)

    def _converted(self, block: Block) -> Block:
        return self._xp.astype(block, getattr(self._xp, self.dtype.name), copy=False)

    def _map(self, work: Callable[[slice], T], spans: list[slice]) -> Iterator[T]:
        """The library has its own threads, and a GPU's current device and stream belong to the calling thread."""
        return map(work, spans)


def source_of(array: Block) -> ArraySource:
    return ArraySource(array) if isinstance(array, np.ndarray) else DeviceSource(array)
