"""Rows in a Dask array. Dask only schedules the block kernels: the rows stay where they are."""

import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from inlier._errors import InlierError, InputValueError
from inlier._progress import with_progress
from inlier._rows.blocks import Kernel, Partial, merged, namespace_of
from inlier._rows.passes import Rows
from inlier._rows.source import source_of, working_type
from inlier._rows.stream import StreamSource
from inlier._rows.threads import single_threaded_blas, spans_of
from inlier._types import Block, Floats, Indices

T = TypeVar("T")

# Chunks in one graph. It bounds the per-row arrays that are on their way at a time.
WAVE_CHUNKS = 2048
# With more chunks than this, their sums are added on the workers in groups of this many.
FAN_IN = 32
# For rows that were in memory, and so have no chunks of their own: 64 MB in float32.
CHUNK_VALUES = 2**24
CONNECT_SECONDS = 5


class DaskSource:
    """The array's chunks may be ragged, empty, of unknown size, or split by columns."""

    is_external = is_sequential = True

    def __init__(self, array: Any) -> None:
        self._array = array if np.isfinite(array.shape).all() else array.copy().compute_chunk_sizes()
        self.shape: tuple[int, int] = (int(self._array.shape[0]), int(self._array.shape[1]))
        self.dtype = working_type(array.dtype)

    def take(self, positions: Indices) -> Floats:
        return self._taken(positions, axis=0)

    def take_columns(self, positions: Indices) -> Floats:
        return self._taken(positions, axis=1)

    def map_rows(self, kernel: Kernel, per_row: Sequence[NDArray[Any]], most_rows: int) -> Iterator[Partial]:
        return with_progress(self._results(kernel, per_row, most_rows), self.shape[0])

    def map_columns(self, kernel: Callable[[Block], T]) -> Iterator[T]:
        from dask.delayed import delayed

        shared = delayed(kernel, traverse=False)
        for results in _computed([delayed(_on_columns)(chunks, shared) for _, chunks in self._strips(axis=1)]):
            yield from results

    def _results(
        self, kernel: Kernel, per_row: Sequence[NDArray[Any]], most_rows: int
    ) -> Iterator[tuple[int, Partial]]:
        from dask.delayed import delayed

        strips, shared = self._strips(axis=0), delayed(kernel, traverse=False)
        for wave in (strips[span] for span in spans_of(len(strips), WAVE_CHUNKS)):
            tasks = [
                delayed(_on_rows)(chunks, shared, most_rows, *(part[..., span] for part in per_row))
                for span, chunks in wave
            ]
            ends = [span.stop for span, _ in wave]
            if len(wave) > FAN_IN:
                groups = spans_of(len(wave), FAN_IN)
                ends = [wave[group.stop - 1][0].stop for group in groups]
                sizes = np.diff(ends, prepend=wave[0][0].start).tolist()
                tasks = [delayed(merged)(tasks[group], size) for group, size in zip(groups, sizes, strict=True)]
            yield from zip(ends, _computed(tasks), strict=True)

    def _taken(self, positions: Indices, axis: int) -> Floats:
        from dask.delayed import delayed

        order = np.argsort(positions)
        rising, tasks = positions[order], []
        for span, chunks in self._strips(axis):
            if len(wanted := rising[slice(*np.searchsorted(rising, [span.start, span.stop]))]):
                tasks.append(delayed(_take)(chunks, wanted - span.start, axis))
        if not tasks:
            return np.empty((0, self.shape[1]), self.dtype)
        return np.take(np.concatenate(_computed(tasks), axis=axis), np.argsort(order), axis=axis)

    def _strips(self, axis: int) -> list[tuple[slice, list[Any]]]:
        """Each run of rows or of columns that is not empty, with the chunks that make it up."""
        grid, ends = np.moveaxis(self._array.to_delayed(), axis, 0), np.cumsum(self._array.chunks[axis]).tolist()
        spans = map(slice, [0, *ends], ends)
        return [(span, list(chunks)) for span, chunks in zip(spans, grid, strict=False) if span.start < span.stop]


@contextmanager
def on_cluster(address: str, rows: Rows) -> Iterator[Rows]:
    """The same rows, on the cluster whose scheduler is at `address`. Its workers read any files themselves."""
    try:
        from distributed import Client
    except ImportError as error:
        raise InlierError('A cluster needs Dask. From the project\'s folder, run: pip install ".[dask]"') from error
    try:
        client = Client(address, timeout=CONNECT_SECONDS)  # type: ignore[no-untyped-call]
    except (OSError, ValueError) as error:
        raise InputValueError(f"No Dask scheduler answers at {address!r} ({error}). Check the address.") from error
    with client:
        if not client.nthreads():  # type: ignore[no-untyped-call]
            raise InputValueError(f"The Dask scheduler at {address!r} has no workers. Start some first.")
        yield replace(rows, source=DaskSource(_as_dask_array(rows)))


def _as_dask_array(rows: Rows) -> Any:
    import dask.array as da
    from dask.delayed import delayed

    dtype = rows.source.dtype
    if not isinstance(rows.source, StreamSource):
        return da.from_array(rows.to_array(), chunks=(CHUNK_VALUES // rows.d + 1, -1), name=False).persist()  # type: ignore[no-untyped-call]
    loads = [(delayed(_load)(load, dtype), size) for size, load in rows.source.parts]
    return da.concatenate([da.from_delayed(load, (size, rows.d), dtype) for load, size in loads])  # type: ignore[no-untyped-call]


def _computed(tasks: list[Any]) -> tuple[Any, ...]:
    from dask.base import compute

    with warnings.catch_warnings(), single_threaded_blas():
        # Per-row weights travel in the graph on purpose: scattered data would be lost with its worker.
        warnings.filterwarnings("ignore", "Sending large graph")
        return compute(*tasks)  # type: ignore[no-untyped-call]


def _load(load: Callable[[], NDArray[Any]], dtype: np.dtype[Any]) -> Floats:
    return load().astype(dtype, copy=False)


def _joined(chunks: list[Block], axis: int) -> Block:
    return chunks[0] if len(chunks) == 1 else namespace_of(chunks[0]).concat(chunks, axis=axis)


def _on_rows(chunks: list[Block], kernel: Kernel, most_rows: int, *per_row: NDArray[Any]) -> Partial:
    return source_of(_joined(chunks, axis=1)).run_here(kernel, per_row, most_rows)


def _on_columns(chunks: list[Block], kernel: Callable[[Block], T]) -> list[T]:
    return list(source_of(_joined(chunks, axis=0)).map_columns(kernel))


def _take(chunks: list[Block], positions: Indices, axis: int) -> Floats:
    sources = [source_of(chunk) for chunk in chunks]
    parts = [source.take_columns(positions) if axis else source.take(positions) for source in sources]
    return np.concatenate(parts, axis=1 - axis)
