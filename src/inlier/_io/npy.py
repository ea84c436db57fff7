"""NumPy's .npy files. A stream uses reads, since a memory map would crash the process if the file were cut short."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from io import BufferedReader
from pathlib import Path
from typing import Any, cast

import numpy as np
from numpy.lib.format import open_memmap
from numpy.typing import NDArray

from inlier._errors import InputValueError
from inlier._io.choice import Choice, Column, Selection
from inlier._io.failures import blaming
from inlier._io.names import Positions
from inlier._io.shards import Matrix, working_dtype
from inlier._io.stamp import CHANGED, Stamp
from inlier._io.table import CARRIED_ROWS, Batches, Table
from inlier._rows.stream import Part
from inlier._types import Floats, Indices

_PART_BYTES = 2**26
_LARGEST_READ_BYTES = 2**24
# Reading this much costs about as much as starting another read.
_SMALLEST_READ_BYTES = 2**14


def read_npy(paths: Sequence[Path], choice: Choice, stream_above: int | None) -> Table:
    files = [_File.at(path) for path in paths]
    first, width = files[0], files[0].shape[1]
    for file in files:
        if file.shape[1] != width:
            raise InputValueError(
                f"{file.stamp.path.name} has {file.shape[1]:,} columns, but {first.stamp.path.name} has {width:,}. "
                "Keep only shards of one table in the folder."
            )
    dtype = working_dtype([file.dtype for file in files])

    def matrix(positions: Sequence[int] | None) -> Matrix:
        shards = [_Shard(file, positions, dtype) for file in files]
        return Matrix(shards, shards[0].width, dtype, partial(_gather, shards))

    names = Positions(width)
    if not (width and len(matrix(None))):
        raise InputValueError("the array is empty. Save at least one row and one column.")
    if choice == Choice():
        streamed = matrix(None).is_streamed(stream_above)
        if len(files) == 1 and not streamed:
            return Table(_mapped(first.stamp.path), names, mapped=first.stamp)
        return Table(matrix(None).as_values(None, streamed=streamed), names)

    candidates = _candidates(choice, width)

    def chosen(positions: Sequence[int]) -> Matrix:
        return matrix([candidates[position] for position in positions])

    def read_cells(positions: Sequence[int]) -> Batches:
        import pyarrow as pa

        return ([pa.array(column) for column in block.T] for block in chosen(positions).blocks(CARRIED_ROWS))

    selection = Selection([Column(str(column)) for column in candidates], choice)
    streamed = chosen(selection.values).is_streamed(stream_above)
    values = chosen(selection.values).as_values(selection.names, streamed=streamed)
    aside = chosen(selection.aside).as_column(streamed=streamed) if selection.aside else None
    return selection.to_table(values, aside, (), read_cells)


def _candidates(choice: Choice, width: int) -> Sequence[int]:
    """The columns that the choice could mean, which are few if it names each by its position."""
    named = [name for name in (*(choice.columns or ["*"]), choice.aside, choice.by) if name is not None]
    is_exact = all(name.isdecimal() and int(name) < width for name in named)
    return sorted(set(map(int, named))) if is_exact else range(width)


def _mapped(path: Path) -> np.memmap[Any, Any]:
    """The file as a matrix. Unlike `np.load`, `open_memmap` has no way to unpickle."""
    try:
        values = open_memmap(path, mode="r")
    except (ValueError, EOFError) as error:
        raise InputValueError(
            f"this is not a whole .npy file of numbers ({error}). Save a numeric array with numpy.save."
        ) from error
    if values.dtype.kind not in "biuf":
        raise InputValueError(f"the array holds {values.dtype}, not real numbers. Save a float or integer array.")
    if values.ndim not in (1, 2):
        raise InputValueError(f"the array has shape {values.shape}. Save it with shape (rows, columns).")
    return cast("np.memmap[Any, Any]", values.reshape(-1, 1)) if values.ndim == 1 else values


@dataclass(frozen=True)
class _File:
    """Where a file's values lie. Fortran order stores them `by_column`."""

    stamp: Stamp
    shape: tuple[int, int]
    dtype: np.dtype[Any]
    offset: int
    by_column: bool

    @classmethod
    def at(cls, path: Path) -> "_File":
        with blaming(path):
            stamp, array = Stamp.of(path), _mapped(path)
        n, d = array.shape
        return cls(stamp, (n, d), array.dtype, array.offset, not array.flags.c_contiguous)

    @property
    def row_stride(self) -> int:
        """The bytes from a value to the one below it."""
        return self.dtype.itemsize * (1 if self.by_column else self.shape[1])

    def rows_in(self, size: int) -> int:
        return max(size // (self.dtype.itemsize * self.shape[1]), 1)

    @contextmanager
    def opened(self) -> Iterator[BufferedReader]:
        with blaming(self.stamp.path), self.stamp.path.open("rb") as handle:
            yield handle
        self.stamp.confirm()

    def read(self, handle: BufferedReader, start: int, stop: int, columns: Sequence[int] | None) -> NDArray[Any]:
        n, d = self.shape
        if not self.by_column:
            rows = self._fill(np.empty((stop - start, d), self.dtype), handle, start * d)
            return rows if columns is None else rows[:, columns]
        columns = range(d) if columns is None else columns
        transposed = np.empty((len(columns), stop - start), self.dtype)
        for column, target in zip(columns, transposed, strict=True):
            self._fill(target, handle, column * n + start)
        return transposed.T

    def _fill(self, target: NDArray[Any], handle: BufferedReader, first_value: int) -> NDArray[Any]:
        handle.seek(self.offset + first_value * self.dtype.itemsize)
        if handle.readinto(target.view(np.uint8).data) != target.nbytes:
            raise InputValueError(CHANGED)
        return target


@dataclass(frozen=True)
class _Shard:
    """The `columns` of a file, or all of them."""

    file: _File
    columns: Sequence[int] | None
    dtype: np.dtype[Any]

    def __len__(self) -> int:
        return self.file.shape[0]

    @property
    def width(self) -> int:
        return self.file.shape[1] if self.columns is None else len(self.columns)

    def blocks(self, block_rows: int) -> Iterator[Floats]:
        # By column, one block is too little to read at a time.
        step = block_rows * max(_SMALLEST_READ_BYTES // (self.file.row_stride * block_rows), 1)
        for start, stop in _spans(0, len(self), step):
            rows = self.rows(start, stop)
            yield from (rows[first:last] for first, last in _spans(0, len(rows), block_rows))

    def parts(self) -> list[Part]:
        spans = _spans(0, len(self), self.file.rows_in(_PART_BYTES))
        return [(stop - start, partial(self.rows, start, stop)) for start, stop in spans]

    def rows(self, start: int, stop: int) -> Floats:
        with self.file.opened() as handle:
            spans = _spans(start, stop, self.file.rows_in(_LARGEST_READ_BYTES))
            pieces = [self.file.read(handle, *span, self.columns) for span in spans]
        return np.ascontiguousarray(pieces[0] if len(pieces) == 1 else np.concatenate(pieces), self.dtype)

    def fill(self, target: Floats, places: Indices, positions: Indices) -> None:
        """Copy the rows at the rising `positions` to those `places` in `target`. Rows that lie close share a read."""
        is_far = np.diff(positions) * self.file.row_stride > _SMALLEST_READ_BYTES
        is_full = np.diff(positions // self.file.rows_in(_LARGEST_READ_BYTES)) > 0
        breaks = np.flatnonzero(is_far | is_full) + 1
        with self.file.opened() as handle:
            for run, where in zip(np.split(positions, breaks), np.split(places, breaks), strict=True):
                target[where] = self.file.read(handle, int(run[0]), int(run[-1]) + 1, self.columns)[run - run[0]]


def _gather(shards: Sequence[_Shard], positions: Indices) -> Floats:
    rows = np.empty((len(positions), shards[0].width), shards[0].dtype)
    order = np.argsort(positions)
    rising, start = positions[order], 0
    for shard in shards:
        inside = slice(*np.searchsorted(rising, [start, start + len(shard)]))
        if inside.stop > inside.start:
            shard.fill(rows, order[inside], rising[inside] - start)
        start += len(shard)
    return rows


def _spans(start: int, stop: int, step: int) -> list[tuple[int, int]]:
    return [(first, min(first + step, stop)) for first in range(start, stop, step)]
