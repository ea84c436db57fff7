"""CSV, TSV and space-separated text.

The guesses come from a sample. Arrow then splits the rows or, if they are padded or ragged, the slower `csv` does.
"""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

from inlier._errors import InputValueError
from inlier._io.bulk_csv import bulk_grid
from inlier._io.cells import Notation, find_notation
from inlier._io.choice import Choice
from inlier._io.decoding import as_utf8
from inlier._io.delimiter import sniff_delimiter
from inlier._io.grid import grid_of, to_table
from inlier._io.layout import Layout, Row, find_layout
from inlier._io.names import is_match
from inlier._io.table import Table, TextFormat

# Guesses are made from this many characters, and then this many lines, so that a wide file gives enough rows too.
_SAMPLE_CHARACTERS = 32_000
_SAMPLE_LINES = 10
_DECIMAL_COMMA = re.compile(r"[+-]?\d+(,\d+([eE][+-]?\d+)?)?")


def read_delimited(content: bytes, choice: Choice, given: TextFormat) -> Table:
    content, notes = as_utf8(content, given.encoding)
    skip = given.skip or 0
    file = _lines(content, skip)
    head = [*file.readlines(_SAMPLE_CHARACTERS), *islice(file, _SAMPLE_LINES)]
    delimiter = given.delimiter or sniff_delimiter(head, given.decimal)

    # The sample may end inside a quoted cell, so only the full pass is strict.
    sample = list(_split(head, delimiter, skip, strict=False))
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
        grid = bulk_grid(content, delimiter, body[0].line, layout.width, notation, fractional)
    grid = grid or grid_of(_split(_lines(content, skip), delimiter, skip, strict=True), layout, notation)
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
    # Row names and the values of `by` are carried whatever they hold.
    names = layout.header or list(map(str, range(layout.width)))
    return {
        position
        for position, name in enumerate(names)
        if position in found and name and (by is None or not is_match(name, by))
    }


def _split(lines: Iterable[str], delimiter: str, skipped: int, *, strict: bool) -> Iterator[Row]:
    if delimiter == " ":
        lines = map(str.strip, lines)
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=strict)
    line = skipped + 1
    try:
        for cells in reader:
            if not (row := Row(line, cells)).is_blank():
                yield row
            line = skipped + reader.line_num + 1
    except csv.Error as error:
        raise InputValueError(
            f"line {line} cannot be split into cells ({error}). Check its quotation marks."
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
