"""Parquet files. A column of lists of numbers is as many columns, named `name[0]`, `name[1]` and so on."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from itertools import groupby
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from inlier._errors import InputValueError
from inlier._io.arrow import as_numpy
from inlier._io.choice import Choice, Column, Selection, is_whole, why_no_measurement
from inlier._io.failures import blaming, changed_while_read
from inlier._io.names import tidy
from inlier._io.shards import Matrix, working_dtype
from inlier._io.table import Batches, Table, note_missing
from inlier._rows import Rows
from inlier._rows.stream import Part
from inlier._text import brief_list
from inlier._types import Floats, Indices

# Without a buffer, Arrow reads all of a column's row group at once, and that may be the whole file.
_BUFFER_BYTES = 2**20
# A column is judged by this many of its first values.
_SAMPLE_ROWS = 1024
_BATCH_ROWS = 8192


def read_parquet(paths: Sequence[Path], choice: Choice, stream_above: int | None) -> Table:
    files = [_File.at(path) for path in paths]
    files = [file for file in files if file.rows]  # An empty shard may not know its columns' types.
    if not files:
        raise InputValueError("the table has no rows. Save at least one.")
    for file in files[1:]:
        _check_alike(file, files[0])
    described = [each for field in files[0].schema for each in _describe(field.name, files)]
    selection = Selection([column for column, _ in described], choice)

    def matrix(positions: Sequence[int]) -> Matrix:
        places = [described[position][1] for position in positions]
        fields = {place.field for place in places}
        dtype = working_dtype([_stored_dtype(file.schema.field(field).type) for file in files for field in fields])
        runs = _runs(places)
        return Matrix([_Shard(file.path, file.group_rows, runs, dtype) for file in files], len(places), dtype)

    def read_cells(positions: Sequence[int]) -> Batches:
        fields = [described[position][1].field for position in positions]
        for file in files:
            for batch in _batches(file.path, file.group_rows, fields, _BATCH_ROWS):
                yield [_plain(batch.column(field)) for field in fields]

    if any(described[position][1].width for position in selection.by):
        raise InputValueError(f"{choice.by!r} is part of a list. Group by a column of single values.")
    chosen = matrix(selection.values)
    streamed = chosen.is_larger_than(stream_above)
    values = chosen.as_values(selection.names, streamed=streamed)
    aside = matrix(selection.aside).as_column(streamed=streamed) if selection.aside else None
    notes = _note_mixture([described[position][0] for position in selection.values]) if not choice.columns else []
    notes += [] if isinstance(values, Rows) else note_missing(values, selection.names)
    return selection.to_table(values, aside, notes, read_cells)


@contextmanager
def _opened(path: Path) -> Iterator[pq.ParquetFile]:
    with blaming(path):
        path.open("rb").close()  # Says plainly what is wrong with a path, as Arrow does not.
        try:
            with pq.ParquetFile(path, pre_buffer=False, buffer_size=_BUFFER_BYTES) as file:
                yield file
        except (pa.ArrowInvalid, pa.ArrowNotImplementedError, OSError) as error:
            cause = str(error).partition("\n")[0].rstrip(". ")
            raise InputValueError(f"this is not a whole Parquet file ({cause}). Copy or save it again.") from error


def _batches(
    path: Path, group_rows: Sequence[int], fields: Sequence[str], size: int, group: int | None = None
) -> Iterator[pa.RecordBatch]:
    """Those `fields` of one row `group`, or of all, from a file whose groups should still hold `group_rows`."""
    with _opened(path) as file:
        if _group_rows(file) != group_rows or not set(fields) <= set(file.schema_arrow.names):
            raise changed_while_read()
        for each in range(len(group_rows)) if group is None else [group]:
            yield from file.iter_batches(size, [each], list(dict.fromkeys(fields)), use_threads=len(fields) > 1)


def _group_rows(file: pq.ParquetFile) -> tuple[int, ...]:
    return tuple(file.metadata.row_group(group).num_rows for group in range(file.num_row_groups))


class _File(NamedTuple):
    path: Path
    schema: pa.Schema
    group_rows: tuple[int, ...]

    @classmethod
    def at(cls, path: Path) -> "_File":
        with _opened(path) as file:
            names = file.schema_arrow.names
            if len(set(names)) < len(names):
                raise InputValueError("several columns have one name. Give each its own.")
            return cls(path.absolute(), file.schema_arrow, _group_rows(file))

    @property
    def rows(self) -> int:
        return sum(self.group_rows)


def _check_alike(file: _File, first: _File) -> None:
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


def _describe(field: str, files: Sequence[_File]) -> list[tuple[Column, _Place]]:
    """The columns in a field."""
    schema, name = files[0].schema, tidy(field)
    kind = schema.field(field).type

    def one(reason: str | None, *, may_be_code: bool = False) -> list[tuple[Column, _Place]]:
        return [(Column(name, reason, may_be_code), _Place(field))]

    if not _is_number(_item_type(kind)):
        return one("empty" if pa.types.is_null(kind) else "text")
    if pa.types.is_boolean(kind):
        return one("true or false")
    if field in (schema.pandas_metadata or {}).get("index_columns", ()):
        return one("index")
    if (sample := _first_values(field, files)) is None:
        return one("empty")
    if not _is_list(kind):
        numbers = _numbers(sample, np.dtype(np.float64))
        return one(why_no_measurement(name, numbers), may_be_code=True) if is_whole(numbers) else one(None)
    width, *others = np.unique(_lengths(sample)[_lengths(sample) > 0]).tolist()
    if others:
        return one("lists of different lengths")
    return [(Column(f"{name}[{item}]", in_list=name), _Place(field, width, item)) for item in range(width)]


def _first_values(field: str, files: Sequence[_File]) -> pa.Array | None:
    """The field's first batch that holds any value."""
    for file in files:
        for batch in _batches(file.path, file.group_rows, [field], _SAMPLE_ROWS):
            cells = batch.column(0)
            if _lengths(cells).any() if _is_list(cells.type) else cells.null_count < len(cells):
                return cells
    return None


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
    path: Path
    group_rows: tuple[int, ...]
    runs: list[_Run]
    dtype: np.dtype[Any]

    def __len__(self) -> int:
        return sum(self.group_rows)

    def blocks(self, block_rows: int, group: int | None = None) -> Iterator[Floats]:
        for batch in _batches(self.path, self.group_rows, [run.field for run in self.runs], block_rows, group):
            with blaming(self.path):
                pieces = [self._piece(batch.column(run.field), run) for run in self.runs]
            yield pieces[0] if len(pieces) == 1 else np.concatenate(pieces, axis=1)

    def parts(self) -> list[Part]:
        return [(rows, partial(self.row_group, group)) for group, rows in enumerate(self.group_rows) if rows]

    def row_group(self, group: int) -> Floats:
        return np.concatenate(list(self.blocks(_BATCH_ROWS, group)))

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
