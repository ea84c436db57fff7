"""Binary files, one or many, as a single matrix that is streamed or loaded."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain
from pathlib import Path
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from inlier._errors import InputValueError
from inlier._io.table import Values
from inlier._rows import Rows, StreamSource, has_wide_shape, require_memory
from inlier._rows.source import working_type
from inlier._rows.stream import Part
from inlier._types import Floats, Indices, Names

NPY_SUFFIXES = (".npy",)
PARQUET_SUFFIXES = (".parquet", ".pq", ".parq")

_LOADED_BLOCK_VALUES = 2**20


class Shard(Protocol):
    """The chosen columns of one file. It is picklable, and holds no open file."""

    def __len__(self) -> int: ...

    def blocks(self, block_rows: int) -> Iterator[Floats]: ...

    def parts(self) -> list[Part]: ...


def find_shards(folder: Path) -> list[Path]:
    """The Parquet or .npy files in `folder` and below, with part-2 before part-10."""
    files = [
        path
        for path in folder.rglob("*")
        # Spark and others keep their bookkeeping under such names.
        if path.is_file() and not any(part.startswith(("_", ".")) for part in path.relative_to(folder).parts)
    ]
    npy, parquet = (
        [path for path in files if path.suffix.lower() in kind] for kind in (NPY_SUFFIXES, PARQUET_SUFFIXES)
    )
    if npy and parquet:
        raise InputValueError("the folder holds both Parquet and .npy files. Keep shards of one kind in it.")
    if not (npy or parquet):
        raise InputValueError("the folder holds no Parquet or .npy files. Name a file, or a folder of such shards.")
    return sorted(npy or parquet, key=_natural_order)


def working_dtype(stored: Sequence[np.dtype[Any]]) -> np.dtype[Any]:
    """float32 if that suits every one of the `stored` types, and otherwise float64."""
    return np.result_type(*set(map(working_type, stored)))


@dataclass(frozen=True)
class Matrix:
    """Shards stacked in order. `gather(positions)` reads chosen rows without a pass, where the format can."""

    shards: Sequence[Shard]
    width: int
    dtype: np.dtype[Any]
    gather: Callable[[Indices], Floats] | None = None

    def __len__(self) -> int:
        return sum(map(len, self.shards))

    def is_streamed(self, above: int | None) -> bool:
        """Whether it takes more bytes than `above`. Wide rows never are: they are read by column, as no stream can."""
        size = len(self) * self.width * self.dtype.itemsize
        return above is not None and size > above and not has_wide_shape(len(self), self.width)

    def blocks(self, block_rows: int) -> Iterator[Floats]:
        return chain.from_iterable(shard.blocks(block_rows) for shard in self.shards)

    def as_values(self, names: Names, *, streamed: bool) -> Values:
        return self._stream(names) if streamed else self._load()

    def as_column(self, *, streamed: bool) -> Values:
        return self._stream(None) if streamed else self._load()[:, 0]

    def _stream(self, names: Names) -> Rows:
        parts = [part for shard in self.shards for part in shard.parts()]
        source = StreamSource((len(self), self.width), self.dtype, self.blocks, self.gather, parts=parts)
        return replace(Rows(source, self.width), columns=names)

    def _load(self) -> NDArray[Any]:
        size = len(self) * self.width * self.dtype.itemsize
        require_memory(size, "loading the table", "Choose fewer columns, or save fewer rows.")
        values = np.empty((len(self), self.width), self.dtype)
        start = 0
        for block in self.blocks(1 + _LOADED_BLOCK_VALUES // self.width):
            values[start : start + len(block)] = block
            start += len(block)
        return values


def _natural_order(path: Path) -> list[str | int]:
    return [int(piece) if place % 2 else piece for place, piece in enumerate(re.split(r"(\d+)", path.as_posix()))]
