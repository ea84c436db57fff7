"""CSV, TSV and space-separated text.

chardet finds the encoding, CleverCSV the delimiter, and Arrow splits the rows. A file with ragged or
multi-line rows goes through `csv` instead, which is slower but knows each row's line.
"""

import csv
import gzip
import io
import re
import zlib
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

import chardet
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from inlier._errors import InputValueError
from inlier._io.arrow import TEXT, as_numpy
from inlier._io.cells import Notation, find_notation
from inlier._io.choice import Choice
from inlier._io.grid import Grid, grid_of, to_table
from inlier._io.layout import Layout, Row, find_layout
from inlier._io.table import Table, TextFormat

_GZIP_MAGIC = b"\x1f\x8b"
# What Excel, Windows and everything else write. A table has too few words to tell rarer code pages apart.
_ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"]
_ARROW_BLOCK_BYTES = 2**24  # It must exceed the longest line.
_DELIMITERS = ",;\t| "
# Guesses are made from this many characters, and then this many lines, so that a wide file gives enough rows too.
_SAMPLE_CHARACTERS = 32_000
_SAMPLE_LINES = 10
# CleverCSV refuses NUL, and takes the padding of aligned columns for empty cells.
_NOISE = re.compile(r"\0|^ +| +$|(?<=[ ,;\t|]) +", re.MULTILINE)
_QUOTED = re.compile(r'"[^"]*"')
_DECIMAL_COMMA = re.compile(r"[+-]?\d+(,\d+([eE][+-]?\d+)?)?")


def read_delimited(content: bytes, choice: Choice, given: TextFormat) -> Table:
    content, notes = _as_utf8(_unzipped(content), given.encoding)
    skip = given.skip or 0
    file = _lines(content, skip)
    head = [*file.readlines(_SAMPLE_CHARACTERS), *islice(file, _SAMPLE_LINES)]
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

    grid = _regular_grid(content, delimiter, layout, sample) or grid_of(
        _split(_lines(content, skip), delimiter, skip, strict=True), layout, notation
    )
    del content, file  # The cells take as much memory again.
    return to_table(grid, layout, notation, choice, notes)


def _unzipped(content: bytes) -> bytes:
    try:
        return gzip.decompress(content) if content.startswith(_GZIP_MAGIC) else content
    except (EOFError, zlib.error, gzip.BadGzipFile) as error:
        raise InputValueError(f"this is not a whole gzip file ({error}). Copy or download it again.") from error


def _as_utf8(content: bytes, encoding: str | None) -> tuple[bytes, list[str]]:
    """The same text in UTF-8, with a note if its encoding is a guess that could garble names."""
    remedy = "If it is a table in text, name its encoding, such as --encoding cp1252 or --encoding shift_jis."
    notes = []
    if encoding is None:
        encoding = chardet.detect(content, max_bytes=len(content) + 1, include_encodings=_ENCODINGS)["encoding"]
        if encoding is None:
            raise InputValueError(f"this is not text in a common encoding. {remedy}")
        if encoding.endswith("1252") and not content.isascii():
            notes.append("Read the text as cp1252. If names look wrong, pass --encoding.")
    try:
        return content.decode(encoding).removeprefix("\N{BYTE ORDER MARK}").encode(), notes
    except UnicodeError as error:
        raise InputValueError(f"this is not {encoding} text. {remedy}") from error


def _lines(content: bytes, skip: int) -> io.TextIOWrapper:
    file = io.TextIOWrapper(io.BytesIO(content), encoding="utf-8", newline="")
    for _ in islice(file, skip):
        pass
    return file


def _regular_grid(content: bytes, delimiter: str, layout: Layout, sample: Sequence[Row]) -> Grid | None:
    """The grid, if each line below the header is empty or is one whole row."""
    has_quotes = b'"' in content
    if layout.start >= len(sample) or not delimiter.isascii() or (has_quotes and f'{delimiter} "'.encode() in content):
        return None
    first_line = sample[layout.start].line
    names = list(map(str, range(layout.width)))
    try:
        table = pyarrow.csv.read_csv(
            pa.BufferReader(content),
            pyarrow.csv.ReadOptions(skip_rows=first_line - 1, column_names=names, block_size=_ARROW_BLOCK_BYTES),
            pyarrow.csv.ParseOptions(delimiter=delimiter, ignore_empty_lines=False, newlines_in_values=has_quotes),
            pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, TEXT), check_utf8=False),
        )
    except pa.ArrowInvalid:
        return None
    lines = np.arange(first_line, first_line + len(table))
    if has_quotes and lines[-1] != content.count(b"\n") + (not content.endswith(b"\n")):
        return None
    # An unclosed quotation mark on the last line leaves the count of lines as it was.
    if table.columns[-1][-1].as_py().endswith("\n"):
        return None

    is_filled = _is_filled(table.columns[0])
    for column in table.columns[1:]:
        if pc.all(is_filled).as_py():
            break
        is_filled = pc.or_(is_filled, _is_filled(column))
    if not pc.all(is_filled).as_py():
        table, lines = table.filter(is_filled), lines[as_numpy(is_filled.combine_chunks())]
    return Grid(table.columns, lines)


def _is_filled(cells: pa.ChunkedArray) -> pa.ChunkedArray:
    return pc.binary_length(pc.utf8_trim_whitespace(cells)).cast(pa.bool_())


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
    bare = _NOISE.sub("", _QUOTED.sub("0", "\n".join(line.rstrip("\r\n") for line in lines)))
    with_digits = [line for line in bare.split("\n") if re.search(r"\d", line)]
    return with_digits[len(with_digits) // 3 :]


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
