"""What a cell of text holds: a number, a missing value, or text."""

import math
import re
from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from inlier._errors import InputValueError
from inlier._io.arrow import as_numpy
from inlier._types import Floats, Mask

_MISSING = {"", "-", "--", ".", "?", "na", "n/a", "n.a.", "<na>", "#n/a", "\\n", "null", "none", "missing"}
_GROUPED = re.compile(r"[+-]?[1-9]\d{0,2}([,'\s])\d{3}(\1\d{3})*(\.\d*)?")
_PLAIN_NUMBER = r"^-?\d+([{mark}]\d+)?([eE][+-]?\d+)?$"
_PLAIN_TEXT = r"(?i)\d.*[a-df-z:/_]|[a-df-z:/_].*\d"  # Such as ids and times, which seldom repeat.
_ASCII_SIGNS = str.maketrans("\N{MINUS SIGN}\N{FULLWIDTH HYPHEN-MINUS}\N{FULLWIDTH FULL STOP}", "--.")
_SWAP_MARKS = str.maketrans(",.", ".,")


@dataclass(frozen=True)
class Notation:
    """How a file writes numbers. While the `decimal` mark is unknown, only Python's own notation is read."""

    decimal: str | None = None

    def parse(self, cell: str) -> float | None:
        """The cell's number, NaN if it is missing, or None if it is text."""
        cell = cell.strip().translate(_ASCII_SIGNS)
        if cell.lower() in _MISSING:
            return math.nan
        if self.decimal == ",":
            cell = cell.translate(_SWAP_MARKS)
        if self.decimal and (grouped := _GROUPED.fullmatch(cell)):
            cell = cell.replace(grouped[1], "")
        try:
            return None if "_" in cell else float(cell)  # float() would read the label 10_1 as 101.
        except ValueError:
            return None

    def parse_column(self, cells: pa.Array) -> tuple[Floats, Mask]:
        """What `parse` gives for each of `cells`, with NaN for text, and which of them are text.

        Arrow reads the plain numbers and rules out the plain text. Only each distinct other cell needs `parse`.
        """
        is_text = np.zeros(len(cells), dtype=bool)
        if pa.types.is_floating(cells.type):
            return as_numpy(cells), is_text
        if self.decimal != "," or not pc.any(pc.match_substring(cells, ".")).as_py():
            with suppress(pa.ArrowInvalid):
                self._cast(cells[:1])  # A cast tries every cell before it fails, and a failure is slow.
                return self._cast(cells), is_text

        cells = pc.ascii_trim_whitespace(cells)
        numbers = np.full(len(cells), np.nan)
        is_plain = pc.match_substring_regex(cells, _PLAIN_NUMBER.format(mark=self.decimal or "."))
        numbers[as_numpy(is_plain)] = self._cast(cells.filter(is_plain))
        is_odd = pc.invert(pc.or_(is_plain, pc.match_substring_regex(cells, _PLAIN_TEXT)))
        odd = cells.filter(is_odd).dictionary_encode()
        parsed = [self.parse(cell) for cell in odd.dictionary.to_pylist()]
        places, kinds = as_numpy(is_odd), as_numpy(odd.indices)
        numbers[places] = np.array(parsed, dtype=float)[kinds]
        is_text = ~as_numpy(is_plain)
        is_text[places] = np.array([number is None for number in parsed], dtype=bool)[kinds]
        return numbers, is_text

    def _cast(self, cells: pa.Array) -> Floats:
        return as_numpy((pc.replace_substring(cells, ",", ".") if self.decimal == "," else cells).cast(pa.float64()))

    def is_number(self, cell: str) -> bool:
        number = self.parse(cell)
        return number is not None and not math.isnan(number)

    def is_text(self, cell: str) -> bool:
        return self.parse(cell) is None


def find_notation(cells: Iterable[str], delimiter: str | None = None) -> Notation:
    """The notation that reads the most of `cells`, or an error if nothing settles what a cell like 1,234 means."""
    point, comma = Notation("."), Notation(",")
    votes: Counter[Notation] = Counter()
    ambiguous = None
    for cell in cells:
        readers = [notation for notation in (point, comma) if notation.is_number(cell)]
        if len(readers) == 1:
            votes.update(readers)
        # 1.234 is taken at face value, unless semicolons suggest a locale that groups thousands with points.
        elif readers and ("," in cell or ("." in cell and delimiter == ";")):
            ambiguous = ambiguous or cell
    if votes:
        return max((point, comma), key=votes.__getitem__)
    if ambiguous:
        raise InputValueError(
            f"{ambiguous!r} could be {point.parse(ambiguous):g} or {comma.parse(ambiguous):g}. "
            "Pass --decimal . or --decimal , to say which."
        )
    return Notation()
