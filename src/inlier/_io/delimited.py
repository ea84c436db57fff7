"""CSV, TSV and space-separated text. CleverCSV finds the delimiter, and `csv` splits the rows."""

import csv
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path
from typing import TextIO

from inlier._errors import InputValueError
from inlier._io.cells import Notation, find_notation
from inlier._io.grid import read_grid
from inlier._io.layout import Row, find_layout
from inlier._io.table import Table

_DELIMITERS = ",;\t| "
# Guesses are made from this many characters, and then this many lines, so that a wide file gives enough rows too.
_SAMPLE_CHARACTERS = 32_000
_SAMPLE_LINES = 10
# CleverCSV refuses NUL, and takes the padding of aligned columns for empty cells.
_NOISE = re.compile(r"\0|^ +| +$|(?<=[ ,;\t|]) +", re.MULTILINE)
_QUOTED = re.compile(r'"[^"]*"')
_DECIMAL_COMMA = re.compile(r"[+-]?\d+(,\d+([eE][+-]?\d+)?)?")


@dataclass(frozen=True)
class TextFormat:
    """What the user has said about a text file. None leaves a matter to be guessed."""

    delimiter: str | None = None
    decimal: str | None = None
    encoding: str = "utf-8"
    skip: int | None = None
    header: bool | None = None


def read_delimited(path: Path, wanted: Sequence[str] | None, text_format: TextFormat) -> Table:
    try:
        with path.open(encoding=text_format.encoding) as file:
            return _read(file, wanted, text_format)
    except UnicodeError as error:
        raise InputValueError(
            f"this is not {text_format.encoding} text. Name its encoding, "
            "such as --encoding cp1252 (Excel's CSV) or --encoding utf-16 (its Unicode text)."
        ) from error


def _read(file: TextIO, wanted: Sequence[str] | None, given: TextFormat) -> Table:
    skip = given.skip or 0
    for _ in islice(file, skip):
        pass
    head = [line.removeprefix("\N{BYTE ORDER MARK}") for line in file.readlines(_SAMPLE_CHARACTERS)]
    head += islice(file, _SAMPLE_LINES)
    delimiter = given.delimiter or _sniff_delimiter(head, given.decimal)

    # The sample may end inside a quoted cell, so only the full pass is strict.
    sample = list(_split(head, delimiter, skip, strict=False))
    if not sample:
        raise InputValueError(f"nothing is left after --skip {skip}." if skip else "the file is empty.")
    cells = (cell for row in sample for cell in row.cells)
    notation = Notation(given.decimal) if given.decimal else find_notation(cells, delimiter)
    if delimiter == "," and not (given.delimiter or given.decimal):
        _refuse_lone_decimal_commas(sample, notation)
    layout = find_layout(sample, notation, has_header=given.header, find_title=given.skip is None)
    return read_grid(_split(chain(head, file), delimiter, skip, strict=True), layout, notation, wanted)


def _sniff_delimiter(lines: list[str], decimal: str | None) -> str:
    from clevercsv import Detector

    candidates = [delimiter for delimiter in _DELIMITERS if delimiter != decimal]
    telling = _telling_lines(lines)
    dialect = Detector().detect("\n".join(telling), delimiters=candidates)
    delimiter = dialect.delimiter if dialect else None
    is_stray_space = delimiter == " " and 2 * sum(" " in line for line in telling) < len(telling)
    # A single column has no delimiter, and a tab does it no harm.
    return delimiter if delimiter and not is_stray_space else "\t"


def _telling_lines(lines: list[str]) -> list[str]:
    """The later lines with digits, less quoted text: the prose of titles and cells would vote for the space."""
    bare = _NOISE.sub("", _QUOTED.sub("0", "".join(lines)))
    with_digits = [line for line in bare.split("\n") if re.search(r"\d", line)]
    return with_digits[len(with_digits) // 3 :]


def _split(lines: Iterable[str], delimiter: str, skipped: int, *, strict: bool) -> Iterator[Row]:
    if delimiter == " ":
        lines = map(str.strip, lines)
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=strict)
    line = skipped + 1
    try:
        for cells in reader:
            if any(map(str.strip, cells)):
                yield Row(line, cells)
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
