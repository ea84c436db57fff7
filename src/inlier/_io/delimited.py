"""CSV, TSV and space-separated text.

The guesses come from a sample. Arrow then splits the rows or, if they are padded or ragged, the slower `csv` does.
"""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import islice
from typing import Final

import pyarrow.compute as pc

from inlier._errors import InputValueError
from inlier._io.arrow import TEXT
from inlier._io.bulk_csv import bulk_grid
from inlier._io.cells import Notation, find_notation
from inlier._io.choice import Choice, is_id_name
from inlier._io.decoding import as_utf8
from inlier._io.delimiter import sniff_delimiter
from inlier._io.grid import Grid, grid_of, to_table
from inlier._io.layout import Layout, Row, find_layout
from inlier._io.names import is_match
from inlier._io.table import Table, TextFormat

# Guesses are made from this many characters, and then this many lines, so that a wide file gives enough rows too.
_SAMPLE_CHARACTERS = 32_000
_SAMPLE_LINES = 10
_SAMPLE_FRACTIONS = 100
_LONGEST_CELL = 2**31 - 1  # A cell may hold a whole document.
_FRACTION = r"^\s*[+-]?\d[\d.,]*[.,]\d+\s*$"
_DECIMAL_COMMA = re.compile(r"[+-]?\d+(,\d+([eE][+-]?\d+)?)?")


def read_delimited(content: bytes, choice: Choice, given: TextFormat) -> Table:
    content, notes = as_utf8(content, given.encoding)
    skip = given.skip or 0
    file = _lines(content, skip)
    head = [*file.readlines(_SAMPLE_CHARACTERS), *islice(file, _SAMPLE_LINES)]
    telling = head if given.quotes else [line.replace('"', "") for line in head]
    delimiter = given.delimiter or sniff_delimiter(telling, given.decimal)
    split = partial(_split, delimiter=delimiter, skipped=skip, quotes=given.quotes)

    # The sample may end inside a quoted cell, so only the full pass is strict.
    sample = list(split(head, strict=False))
    if not sample:
        raise InputValueError(f"nothing is left after --skip {skip}." if skip else "the file is empty.")
    cells = (cell for row in sample for cell in row.cells)
    notation = Notation(given.decimal) if given.decimal else find_notation(cells, delimiter)
    if delimiter == "," and not (given.delimiter or given.decimal):
        _refuse_lone_decimal_commas(sample, notation)
    layout = find_layout(sample, notation, has_header=given.header, find_title=given.skip is None)

    grid = None
    if body := sample[layout.start :]:
        fractional = _fractional_columns(body, layout, notation, choice.by)
        grid = bulk_grid(content, delimiter, body[0].line, layout.width, notation, fractional, quotes=given.quotes)
    grid = grid or grid_of(split(_lines(content, skip), strict=True), layout, notation)
    if notation.decimal is None and any(mark != delimiter and mark.encode() in content for mark in ".,"):
        notation = find_notation(_first_fractions(grid), delimiter)
    del content, file  # The cells take as much memory again.
    return to_table(grid, layout, notation, choice, notes)


def _lines(content: bytes, skip: int) -> io.TextIOWrapper:
    file = io.TextIOWrapper(io.BytesIO(content), encoding="utf-8", newline="")
    for _ in islice(file, skip):
        pass
    return file


def _fractional_columns(body: Sequence[Row], layout: Layout, notation: Notation, by: str | None) -> set[int]:
    """The columns that hold only numbers, and some with a fraction, which are thus no ids to be carried as text."""
    found = set()
    for position, cells in enumerate(zip(*(row.cells for row in body if row.fits(layout.width)), strict=False)):
        numbers = list(map(notation.parse, cells))
        if None not in numbers and any(number % 1 > 0 for number in filter(None, numbers)):
            found.add(position)
    # Row names, ids and the values of `by` are carried whatever they hold.
    names = layout.header or list(map(str, range(layout.width)))
    return {
        position
        for position, name in enumerate(names)
        if position in found and name and not is_id_name(name) and (by is None or not is_match(name, by))
    }


def _first_fractions(grid: Grid) -> Iterator[str]:
    """Some cells that show the decimal mark, for a file whose sample had whole numbers alone."""
    if all(column.type == TEXT for column in grid.columns):
        for column in grid.columns:
            yield from column.filter(pc.match_substring_regex(column, _FRACTION))[:_SAMPLE_FRACTIONS].to_pylist()


def _split(lines: Iterable[str], delimiter: str, skipped: int, *, quotes: bool, strict: bool) -> Iterator[Row]:
    if delimiter == " ":
        lines = map(str.strip, lines)
    csv.field_size_limit(_LONGEST_CELL)
    quoting: Final = csv.QUOTE_MINIMAL if quotes else csv.QUOTE_NONE
    reader = csv.reader(lines, delimiter=delimiter, quoting=quoting, skipinitialspace=True, strict=strict)
    line = skipped + 1
    try:
        for cells in reader:
            if not (row := Row(line, cells)).is_blank():
                yield row
            line = skipped + reader.line_num + 1
    except csv.Error as error:
        raise InputValueError(
            f"line {line} cannot be split into cells ({error}). Check its quotation marks, or pass --no-quotes."
        ) from error


def _refuse_lone_decimal_commas(rows: Sequence[Row], notation: Notation) -> None:
    """Lines such as 1,5 are two whole numbers or one fraction, and only a header with two names says which."""
    data = [row for row in rows if all(map(notation.is_number, row.cells))]
    pairs = [row for row in data if len(row.cells) == 2]
    if not pairs or not all(_DECIMAL_COMMA.fullmatch(",".join(row.cells)) for row in data):
        return
    above = rows[: rows.index(data[0])]
    if not above or len(above[-1].cells) == 1:
        raise InputValueError(
            f"{','.join(pairs[0].cells)!r} on line {pairs[0].line} could be one number or two. "
            "Pass --decimal , for one, or --delimiter , for two."
        )
