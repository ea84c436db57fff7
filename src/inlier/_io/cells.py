"""What one cell of text holds: a number, a missing value, or text."""

import math
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from inlier._errors import InputValueError

_MISSING = {"", "-", "--", ".", "?", "na", "n/a", "n.a.", "<na>", "#n/a", "\\n", "null", "none", "missing"}
_GROUPED = re.compile(r"[+-]?[1-9]\d{0,2}([,'\s])\d{3}(\1\d{3})*(\.\d*)?")
_SWAP_MARKS = str.maketrans(",.", ".,")


@dataclass(frozen=True)
class Notation:
    """How a file writes numbers. While the `decimal` mark is unknown, only Python's own notation is read."""

    decimal: str | None = None

    def parse(self, cell: str) -> float | None:
        """The cell's number, NaN if it is missing, or None if it is text."""
        cell = cell.strip().replace("\N{MINUS SIGN}", "-")
        if cell.lower() in _MISSING:
            return math.nan
        if self.decimal == ",":
            cell = cell.translate(_SWAP_MARKS)
        if self.decimal and (grouped := _GROUPED.fullmatch(cell)):
            cell = cell.replace(grouped[1], "")
        numbers = _parse_plain([cell])
        return numbers[0] if numbers else None

    def parse_clean(self, cells: Sequence[str]) -> list[float] | None:
        """The numbers in `cells`, many times faster than by `parse`, or None if any cell needs its care."""
        if self.decimal == ",":
            cells = "\0".join(cells).translate(_SWAP_MARKS).split("\0", len(cells) - 1)
        return _parse_plain(cells)

    def is_number(self, cell: str) -> bool:
        number = self.parse(cell)
        return number is not None and not math.isnan(number)

    def is_text(self, cell: str) -> bool:
        return self.parse(cell) is None


def _parse_plain(cells: Sequence[str]) -> list[float] | None:
    if "_" in "".join(cells):  # float() would read the label 10_1 as 101.
        return None
    try:
        return list(map(float, cells))
    except ValueError:
        return None


def find_notation(cells: Iterable[str], delimiter: str) -> Notation:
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
