"""Parquet files. A column of lists of numbers is as many columns, named `name[0]`, `name[1]` and so on."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import groupby
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from inlier._errors import InputValueError
from inlier._io.arrow import as_numpy
from inlier._io.choice import LONG_ID_DIGITS, Choice, Column, Selection, is_id_name, is_whole, why_no_measurement
from inlier._io.failures import blaming
from inlier._io.names import tidy
from inlier._io.parquet_file import MOST_OPEN_FIELDS, ParquetFile
from inlier._io.shards import Matrix, working_dtype
from inlier._io.table import CARRIED_ROWS, Batches, Table, note_missing
from inlier._rows import Rows, spans_of
from inlier._rows.stream import Part
from inlier._text import brief_list
from inlier._types import Floats, Indices

# A column is judged by this many of its first values.
_SAMPLE_ROWS = 1024
_PART_BLOCK_ROWS = 8192


def read_parquet(paths: Sequence[Path], choice: Choice, stream_above: int | None) -> Table:
    files = [ParquetFile.at(path) for path in paths]
    files = [file for file in files if file.rows]  # An empty shard may not know its columns' types.
    if not files:
        raise InputValueError("the table has no rows. Save at least one.")
    for file in files[1:]:
        _check_alike(file, files[0])
    schema = files[0].schema
    samples = _first_values([field.name for field in schema if _is_number(_item_type(field.type))], files)
    indexes = (schema.pandas_metadata or {}).get("index_columns", ())
    described = [each for field in schema for each in _describe(field, samples.get(field.name), field.name in indexes)]
    selection = Selection([column for column, _ in described], choice)

    def matrix(positions: Sequence[int]) -> Matrix:
        places = [described[position][1] for position in positions]
        fields = {place.field for place in places}
        dtype = working_dtype([_stored_dtype(file.schema.field(field).type) for file in files for field in fields])
        runs = _runs(places)
        return Matrix([_Shard(file, runs, dtype) for file in files], len(places), dtype)

    def read_cells(positions: Sequence[int]) -> Batches:
        fields = [described[position][1].field for position in positions]
        for file in files:
            for batch in file.batches(fields, CARRIED_ROWS):
                yield [_plain(batch.column(field)) for field in fields]

    if any(described[position][1].width for position in selection.by):
        raise InputValueError(f"{choice.by!r} is part of a list. Group by a column of single values.")
    chosen = matrix(selection.values)
    streamed = chosen.is_streamed(stream_above)
    values = chosen.as_values(selection.names, streamed=streamed)
    aside = matrix(selection.aside).as_column(streamed=streamed) if selection.aside else None
    notes = _note_mixture([described[position][0] for position in selection.values]) if not choice.columns else []
    notes += [] if isinstance(values, Rows) else note_missing(values, selection.names)
    return selection.to_table(values, aside, notes, read_cells)


def _check_alike(file: ParquetFile, first: ParquetFile) -> None:
    def kinds(schema: pa.Schema) -> set[tuple[str, bool, bool]]:
        return {(field.name, _is_list(field.type), _is_number(_item_type(field.type))) for field in schema}

    if differing := sorted({repr(name) for name, *_ in kinds(file.schema) ^ kinds(first.schema)}):
        raise InputValueError(
            f"{file.path.name} and {first.path.name} differ in the column {brief_list(differing)}. "
            "Keep only shards of one table in the folder."
        )


class _Place(NamedTuple):
    """Where a column is stored: in a field or, if that holds lists of some `width`, as one `item` of each."""

    field: str
    width: int | None = None
    item: int = 0


def _describe(field: pa.Field, sample: pa.Array | None, is_index: bool) -> list[tuple[Column, _Place]]:
    """The columns in a field, given a `sample` of its numbers if it has any."""
    name, kind = tidy(field.name), field.type

    def one(reason: str | None, *, may_be_code: bool = False) -> list[tuple[Column, _Place]]:
        return [(Column(name, reason, may_be_code), _Place(field.name))]

    if not _is_number(_item_type(kind)):
        return one("empty" if pa.types.is_null(kind) else "text")
    if pa.types.is_boolean(kind):
        return one("true or false")
    if is_index:
        return one("index")
    if sample is None:
        return one("empty")
    if _is_list(kind):
        width, *others = np.unique(_lengths(sample)[_lengths(sample) > 0]).tolist()
        if others:
            return one("lists of different lengths")
        return [(Column(f"{name}[{item}]", in_list=name), _Place(field.name, width, item)) for item in range(width)]
    if is_id_name(name):
        return one("id")
    numbers = _numbers(sample, np.dtype(np.float64))
    if not is_whole(numbers):
        return one(None)
    is_long = not pa.types.is_floating(kind) and np.nanmedian(np.abs(numbers)) >= 10 ** (LONG_ID_DIGITS - 1)
    return one("id" if is_long else why_no_measurement(name, numbers), may_be_code=True)


def _first_values(fields: Sequence[str], files: Sequence[ParquetFile]) -> dict[str, pa.Array]:
    """For each field, its first batch that holds any value."""
    found: dict[str, pa.Array] = {}
    for span in spans_of(len(fields), MOST_OPEN_FIELDS):
        waiting = fields[span]
        for batch in (batch for file in files for batch in file.batches(waiting, _SAMPLE_ROWS)):
            found |= {field: batch.column(field) for field in waiting if _holds_values(batch.column(field))}
            if not (waiting := [field for field in waiting if field not in found]):
                break
    return found


def _holds_values(cells: pa.Array) -> bool:
    return bool(_lengths(cells).any()) if _is_list(cells.type) else cells.null_count < len(cells)


def _note_mixture(columns: Sequence[Column]) -> list[str]:
    fields = list(dict.fromkeys(column.in_list or column.name for column in columns))
    listed = next((column.in_list for column in columns if column.in_list), None)
    if listed is None or len(fields) == 1:
        return []
    others = brief_list([field for field in fields if field != listed])
    return [f"Used the lists in {listed!r} together with {others}. To use them alone, pass --columns {listed}."]


class _Run(NamedTuple):
    """Neighbouring chosen columns that come from one field. `items` is None for all of them, in order."""

    field: str
    width: int | None
    items: list[int] | None


def _runs(places: Sequence[_Place]) -> list[_Run]:
    runs = []
    for (field, width), run in groupby(places, key=lambda place: (place.field, place.width)):
        items = [place.item for place in run]
        runs.append(_Run(field, width, None if items == list(range(width or 1)) else items))
    return runs


@dataclass(frozen=True)
class _Shard:
    file: ParquetFile
    runs: list[_Run]
    dtype: np.dtype[Any]

    def __len__(self) -> int:
        return self.file.rows

    def blocks(self, block_rows: int, group: int | None = None) -> Iterator[Floats]:
        for batch in self.file.batches([run.field for run in self.runs], block_rows, group):
            with blaming(self.file.path):
                pieces = [self._piece(batch.column(run.field), run) for run in self.runs]
            yield pieces[0] if len(pieces) == 1 else np.concatenate(pieces, axis=1)

    def parts(self) -> list[Part]:
        return [(rows, partial(self.row_group, group)) for group, rows in enumerate(self.file.group_rows) if rows]

    def row_group(self, group: int) -> Floats:
        return np.concatenate(list(self.blocks(_PART_BLOCK_ROWS, group)))

    def _piece(self, cells: pa.Array, run: _Run) -> Floats:
        if run.width is None:
            return _numbers(cells, self.dtype)[:, np.newaxis]
        lengths = _lengths(cells)
        if len(odd := lengths[(lengths != run.width) & (lengths > 0)]):
            raise InputValueError(
                f"column {run.field!r} holds lists of {odd[0]:,} values as well as lists of {run.width:,}. "
                "Give them all one length, or choose other columns."
            )
        rows = _numbers(cells.flatten(), self.dtype).reshape(-1, run.width)
        if len(rows) < len(cells):
            present, rows = rows, np.full((len(cells), run.width), np.nan, self.dtype)
            rows[lengths > 0] = present
        return rows if run.items is None else rows[:, run.items]


def _numbers(cells: pa.Array, dtype: np.dtype[Any]) -> Floats:
    return as_numpy(cells.cast(pa.from_numpy_dtype(dtype), safe=False))


def _lengths(lists: pa.Array) -> Indices:
    """Each list's length, which is 0 if it is null."""
    return np.nan_to_num(as_numpy(pc.list_value_length(lists))).astype(np.intp)


def _plain(cells: pa.Array) -> pa.Array:
    """Categories as their values, since each batch may number them differently."""
    return cells.dictionary_decode() if pa.types.is_dictionary(cells.type) else cells


def _is_list(kind: pa.DataType) -> bool:
    return pa.types.is_list(kind) or pa.types.is_large_list(kind) or pa.types.is_fixed_size_list(kind)


def _item_type(kind: pa.DataType) -> pa.DataType:
    return kind.value_type if _is_list(kind) else kind


def _is_number(kind: pa.DataType) -> bool:
    return any(
        test(kind) for test in (pa.types.is_floating, pa.types.is_integer, pa.types.is_decimal, pa.types.is_boolean)
    )


def _stored_dtype(kind: pa.DataType) -> np.dtype[Any]:
    item = _item_type(kind)
    return np.dtype(f"f{item.byte_width}" if pa.types.is_floating(item) else np.float64)
