"""The rows of a text file, split by Arrow with no Python for each cell."""

import csv
from collections.abc import Callable, Collection
from contextlib import suppress

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from inlier._io.arrow import TEXT, as_numpy
from inlier._io.cells import Notation
from inlier._io.grid import Grid, note_remarks
from inlier._io.layout import Row
from inlier._types import Indices, Mask

_BLOCK_BYTES = 2**22  # It must exceed the longest row.


def bulk_grid(
    content: bytes,
    delimiter: str,
    first_line: int,
    width: int,
    notation: Notation,
    fractional: Collection[int],
    *,
    quotes: bool,
) -> Grid | None:
    """The rows from `first_line` on, or None if they are padded, ragged or wrongly quoted.

    The `fractional` columns come as numbers if all their cells are plain, since nobody needs their text.
    """
    has_quotes = quotes and b'"' in content
    if not delimiter.isascii() or (has_quotes and not _is_well_quoted(content, delimiter)):
        return None
    names = list(map(str, range(width)))

    def read(numeric: Collection[int], on_misfit: Callable[[pyarrow.csv.InvalidRow], str] | None) -> pa.Table:
        return pyarrow.csv.read_csv(
            pa.BufferReader(content),
            # Arrow knows a misfit's number only when it reads on one thread.
            pyarrow.csv.ReadOptions(
                use_threads=not on_misfit, block_size=_BLOCK_BYTES, skip_rows=first_line - 1, column_names=names
            ),
            pyarrow.csv.ParseOptions(
                delimiter=delimiter,
                quote_char='"' if quotes else False,
                newlines_in_values=has_quotes,
                ignore_empty_lines=False,
                invalid_row_handler=on_misfit,
            ),
            pyarrow.csv.ConvertOptions(
                check_utf8=False,
                column_types={name: pa.float64() if int(name) in numeric else TEXT for name in names},
                decimal_point=notation.decimal or ".",
            ),
        )

    remarks: list[int] = []
    gaps: list[int] = []

    def skip_remark(misfit: pyarrow.csv.InvalidRow) -> str:
        row = Row(misfit.number, next(csv.reader([misfit.text], delimiter=delimiter, skipinitialspace=True)))
        if row.fits(width) or "\n" in misfit.text or not (row.is_blank() or row.is_remark(notation)):
            return "error"
        (gaps if row.is_blank() else remarks).append(misfit.number - first_line)
        return "skip"

    with suppress(pa.ArrowInvalid):
        table = read(fractional, None)
        if _filled_rows(table).all():  # Among numbers, a blank row cannot be told from a row of NA.
            return Grid(table.columns, first_line + _line_offsets(table, np.ones(len(table), dtype=bool), has_quotes))
    try:
        table = read((), skip_remark)
    except pa.ArrowInvalid:
        return None
    is_kept = np.ones(len(table) + len(remarks) + len(gaps), dtype=bool)
    is_kept[remarks + gaps] = False
    lines = first_line + _line_offsets(table, is_kept, has_quotes)
    is_filled = _filled_rows(table)
    columns = (table if is_filled.all() else table.filter(is_filled)).columns
    return Grid(columns, lines[is_kept][is_filled], note_remarks(lines[remarks].tolist()))


def _line_offsets(table: pa.Table, is_kept: Mask, has_quotes: bool) -> Indices:
    """How many lines lie above each row that was met, of which the `table` holds those that were kept."""
    heights = np.ones(len(is_kept), dtype=np.intp)
    for column in table.columns:
        if has_quotes and column.type == TEXT:
            heights[is_kept] += as_numpy(pc.count_substring(column, "\n").combine_chunks())
    return np.cumsum(heights) - heights


def _is_well_quoted(content: bytes, delimiter: str) -> bool:
    """Arrow forgives a quotation mark that is never closed, and would swallow the rows below it."""
    ends = rf"\x{ord(delimiter):02x}\r\n"
    cell = rf'(?:"(?:[^"]|"")*"| *(?:[^" {ends}][^{ends}]*)?)'
    offsets = np.array([0, len(content)], dtype=np.int64)
    whole = pa.Array.from_buffers(pa.large_binary(), 1, [None, pa.py_buffer(offsets), pa.py_buffer(content)])
    return pc.match_substring_regex(whole, rf"\A(?:{cell}[{ends}])*{cell}\z")[0].as_py()


def _filled_rows(table: pa.Table) -> Mask:
    is_filled = np.zeros(len(table), dtype=bool)
    for column in table.columns:
        is_filled |= as_numpy(_is_filled(column).combine_chunks())
        if is_filled.all():
            break
    return is_filled


def _is_filled(cells: pa.ChunkedArray) -> pa.ChunkedArray:
    return pc.binary_length(pc.utf8_trim_whitespace(cells)).cast(pa.bool_()) if cells.type == TEXT else cells.is_valid()
