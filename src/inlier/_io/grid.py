"""From cells of text, whether of a text file or of a sheet, to a table."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from inlier._errors import InputValueError
from inlier._io.arrow import TEXT
from inlier._io.cells import Notation
from inlier._io.choice import LONG_ID_DIGITS, Choice, Column, Selection, is_id_name, is_whole, why_no_measurement
from inlier._io.footer import find_footer, note_unlabelled_total
from inlier._io.layout import Layout, Row
from inlier._io.table import Table, note_missing
from inlier._rows import spans_of
from inlier._types import Floats, Indices

_BLOCK_CELLS = 200_000  # The most that are held as Python strings at once.
_QUOTED_CHARACTERS = 30
_LEADING_ZERO = r"^\s*0\d+\s*$"
_LONG_ID = rf"^\s*-?\d{{{LONG_ID_DIGITS},}}\s*$"
_LEDGER_NEGATIVE = r"^\s*(\(\d[\d.,]*\)|\d[\d.,]*-)\s*$"
# So many cells stay in cache while columns are turned into rows.
_STACKED_CELLS, _LEAST_STACKED_ROWS = 2**16, 256


@dataclass(frozen=True)
class Grid:
    """The cells below the header, with each row's line in the file and notes on what was skipped.

    A column holds text or, if it is known to be a measurement, perhaps numbers already.
    """

    columns: list[pa.ChunkedArray]
    lines: Indices
    notes: tuple[str, ...] = ()


def grid_of(rows: Iterable[Row], layout: Layout, notation: Notation) -> Grid:
    """The grid in `rows`, which run from the top of the file."""
    remarks: list[int] = []
    data = _fitting_rows(islice(rows, layout.start, None), layout.width, notation, remarks)
    lines: list[int] = []
    pieces: list[list[pa.Array]] = [[] for _ in range(layout.width)]
    while block := list(islice(data, 1 + _BLOCK_CELLS // layout.width)):
        lines += (row.line for row in block)
        # Not strict, since a row may end in spare blank cells.
        for column, cells in zip(pieces, zip(*(row.cells for row in block), strict=False), strict=False):
            column.append(pa.array(cells, TEXT))
    columns = [pa.chunked_array(column, TEXT) for column in pieces]
    return Grid(columns, np.array(lines, dtype=np.intp), note_remarks(remarks))


def note_remarks(lines: Sequence[int]) -> tuple[str, ...]:
    others = f", and {len(lines) - 1:,} more like it" if len(lines) > 1 else ""
    return (f"Skipped line {lines[0]}, which is a remark and not a row{others}.",) if lines else ()


def to_table(grid: Grid, layout: Layout, notation: Notation, choice: Choice, notes: Sequence[str] = ()) -> Table:
    end, footer_notes = find_footer(grid.columns, grid.lines, notation)
    grid = Grid([column[:end] for column in grid.columns], grid.lines[:end], (*grid.notes, *footer_notes))
    if not len(grid.lines):
        raise InputValueError("found a header, but no rows below it. If it is data, pass --no-header.")
    headings: Sequence[str | None] = layout.header or [None] * layout.width
    parsed = [
        _parse(cells.combine_chunks(), grid.lines, position, heading, notation)
        for position, (cells, heading) in enumerate(zip(grid.columns, headings, strict=True))
    ]
    selection = Selection([each.column for each in parsed], choice)
    values = _side_by_side([parsed[position].numbers for position in selection.values])
    aside = parsed[selection.aside[0]].numbers if selection.aside else None
    used = [parsed[position] for position in selection.values + selection.aside]
    for each in used:
        _refuse_ledger_negatives(each)
    notes = [
        *notes,
        *layout.notes,
        *grid.notes,
        *note_unlabelled_total(values, grid.lines),
        *_note_text(used),
        *note_missing(values, selection.names),
    ]
    kept = {position: grid.columns[position].combine_chunks() for position in selection.carried}
    return selection.to_table(values, aside, notes, lambda positions: iter([[kept[each] for each in positions]]))


class _Parsed(NamedTuple):
    column: Column
    numbers: Floats
    text_count: int
    ledger_negatives: int


def _parse(cells: pa.Array, lines: Indices, position: int, heading: str | None, notation: Notation) -> _Parsed:
    """`heading` is None if the file has no header."""
    # A blank heading cannot take its bare position, which pandas may have given to another column.
    name = str(position) if heading is None else heading or f"unnamed_{position}"
    numbers, is_text = notation.parse_column(cells)
    text_count, count = int(np.count_nonzero(is_text)), np.count_nonzero(~np.isnan(numbers))
    whole = cells.type == TEXT and is_whole(numbers)

    reason = None
    if text_count > count:
        reason = "text"
    elif not count:
        reason = "empty"
    elif position == 0 and heading == "":  # As pandas and R write row names.
        reason = "index"
    elif is_id_name(name):
        reason = "id"
    elif whole:
        is_code = _count(cells, _LEADING_ZERO) > 0 or 2 * _count(cells, _LONG_ID) > count
        reason = "id" if is_code else why_no_measurement(name, numbers)

    first = int(is_text.argmax())
    example = f"{cells[first].as_py().strip()[:_QUOTED_CHARACTERS]!r} on line {lines[first]}" if text_count else ""
    column = Column(name, reason, may_be_code=whole, example=example, is_spare=reason == "empty" and not heading)
    return _Parsed(column, numbers, text_count, _count(cells, _LEDGER_NEGATIVE) if text_count and count else 0)


def _count(cells: pa.Array, pattern: str) -> int:
    return pc.match_substring_regex(cells, pattern).true_count


def _side_by_side(columns: Sequence[Floats]) -> Floats:
    values = np.empty((len(columns[0]), len(columns)))
    for span in spans_of(len(values), max(_STACKED_CELLS // len(columns), _LEAST_STACKED_ROWS)):
        values[span] = np.array([column[span] for column in columns]).T
    return values


def _refuse_ledger_negatives(parsed: _Parsed) -> None:
    """One such cell is a stray, but to take many as missing would drop just the negative values."""
    if parsed.ledger_negatives > 1:
        raise InputValueError(
            f"column {parsed.column.name!r} has {parsed.ledger_negatives:,} cells written like (1.5) or 1.5-, which "
            "may be negative numbers. Write them with a leading minus sign."
        )


def _fitting_rows(rows: Iterable[Row], width: int, notation: Notation, remarks: list[int]) -> Iterator[Row]:
    """`rows` without the remarks, whose lines are added to `remarks`."""
    for row in rows:
        if row.fits(width):
            yield row
        elif row.is_remark(notation):
            remarks.append(row.line)
        else:
            raise InputValueError(
                f"most rows have {width} cells, but line {row.line} has {len(row.cells)}. "
                "Mend that line, or pass --delimiter or --decimal if the rows were split wrongly."
            )


def _note_text(parsed: Sequence[_Parsed]) -> list[str]:
    spoilt = [each.column for each in parsed if each.text_count]
    if not spoilt:
        return []
    count = sum(each.text_count for each in parsed)
    what = "1 cell of text as missing:" if count == 1 else f"{count:,} cells of text as missing, such as"
    return [f"Read {what} {spoilt[0].example}, in column {spoilt[0].name!r}."]
