"""Arrow arrays as NumPy arrays, as text and as groups of rows."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from inlier._io.table import Batches
from inlier._types import Indices

TEXT = pa.large_string()  # A column of plain strings is limited to 2 GB.


def as_numpy(array: pa.Array) -> NDArray[Any]:
    """Numbers or truth values, with NaN for null, and with no copy if there is none."""
    if pa.types.is_boolean(array.type):
        return as_numpy(array.cast(pa.uint8())).view(bool)
    if array.null_count:
        return array.to_numpy(zero_copy_only=False)
    # Arrow's own conversion imports pandas if it can, which takes longer than a small fit.
    return np.from_dlpack(array)


def as_text(array: pa.Array) -> pa.Array:
    """Any column as strings. A null stays null."""
    try:
        return array.cast(TEXT)
    except (pa.ArrowNotImplementedError, pa.ArrowInvalid):  # Lists, structs and raw bytes.
        return pa.array([None if value is None else str(value) for value in array.to_pylist()], TEXT)


def text_columns(batches: Batches, characters: int | None = None) -> list[pa.ChunkedArray]:
    """Whole columns as strings, with up to so many `characters` of each cell. A null is empty."""

    def text_of(cells: pa.Array) -> pa.Array:
        text = as_text(cells) if characters is None else pc.utf8_slice_codeunits(as_text(cells), 0, characters)
        return text.fill_null("") if text.null_count else text

    columns = zip(*([text_of(cells) for cells in batch] for batch in batches), strict=True)
    return [pa.chunked_array(pieces, TEXT) for pieces in columns]


class Excerpts(Sequence[str]):
    """The cells of a column at some `positions`, or all of them. Only those that are looked at become Python's."""

    def __init__(self, cells: pa.ChunkedArray, positions: Indices | None) -> None:
        self._cells, self._positions = cells, range(len(cells)) if positions is None else positions

    def __len__(self) -> int:
        return len(self._positions)

    def __getitem__(self, row: Any) -> Any:
        return self._cells[int(self._positions[row])].as_py()


def rows_by_value(batches: Batches) -> dict[str, Indices]:
    """The positions of the rows that hold each value of a single column, in order of first appearance."""
    (column,) = text_columns(batches)
    encoded = pc.utf8_trim_whitespace(column.combine_chunks()).dictionary_encode()
    codes = as_numpy(encoded.indices)
    groups = np.split(np.argsort(codes, kind="stable"), np.cumsum(np.bincount(codes))[:-1])
    return dict(zip(encoded.dictionary.to_pylist(), groups, strict=True))
