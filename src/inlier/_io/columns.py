"""Columns of text turned into numbers, and the choice of those that are measurements."""

import math
import re
from array import array
from collections.abc import Sequence

import numpy as np

from inlier._errors import InputValueError
from inlier._io.cells import Notation
from inlier._io.names import find_columns
from inlier._io.table import Table
from inlier._types import Floats

_ID_NAME = re.compile(r"(?i:(.*[\W_])?(id|idx)|index|row|no\.?|#|label|class|level_\d+|unnamed: \d+)|.*[a-z]I[dD]")
_LEAST_COUNTER_ROWS = 5  # Fewer whole numbers than this may count up by chance.
_QUOTED_CHARACTERS = 30


class Column:
    """One column's numbers, gathered block by block, with a tally of the cells that were text.

    `heading` is None if the file has no header.
    """

    def __init__(self, position: int, heading: str | None) -> None:
        # A blank heading cannot take its bare position, which pandas may have given to another column.
        self.name = str(position) if heading is None else heading or f"unnamed_{position}"
        self.is_unnamed = not heading
        self.is_index = position == 0 and heading == ""  # As pandas and R write row names.
        self.text_count = 0
        self.first_text = ""
        self._numbers = array("d")

    def extend(self, cells: Sequence[str], lines: Sequence[int], notation: Notation) -> None:
        if numbers := notation.parse_clean(cells):
            self._numbers.fromlist(numbers)
            return
        for cell, line in zip(cells, lines, strict=True):
            number = notation.parse(cell)
            if number is None:
                self.text_count += 1
                self.first_text = self.first_text or f"{cell[:_QUOTED_CHARACTERS]!r} on line {line}"
            self._numbers.append(math.nan if number is None else number)

    @property
    def values(self) -> Floats:
        return np.frombuffer(self._numbers)

    def why_unusable(self) -> str | None:
        """Why the column cannot be used even on request."""
        count = np.count_nonzero(~np.isnan(self.values))
        if self.text_count > count:
            return "text"
        return None if count else "empty"

    def why_no_measurement(self) -> str | None:
        """Why a column of numbers is used only on request."""
        if self.is_index:
            return "index"
        numbers = self.values[np.isfinite(self.values)]
        if np.any(numbers != np.rint(numbers)):
            return None
        if _ID_NAME.fullmatch(self.name):
            return "id"
        if len(numbers) >= _LEAST_COUNTER_ROWS and np.all(numbers[1:] == numbers[:-1] + 1):
            return "row number"
        return None


def to_table(columns: Sequence[Column], wanted: Sequence[str] | None, notes: Sequence[str]) -> Table:
    """The `wanted` columns or, by default, the measurements."""
    chosen, left_out = _measurements(columns) if wanted is None else (_requested(columns, wanted), {})
    values = np.stack([column.values for column in chosen], axis=1)
    names = tuple(column.name for column in chosen)
    return Table(values, names, left_out, (*notes, *_report_text(chosen), *_report_missing(values, names)))


def _measurements(columns: Sequence[Column]) -> tuple[list[Column], dict[str, str]]:
    chosen, left_out = [], {}
    for column in columns:
        reason = column.why_unusable() or column.why_no_measurement()
        if reason is None:
            chosen.append(column)
        elif not (reason == "empty" and column.is_unnamed):  # That is only a spare delimiter.
            left_out[column.name] = reason
    if not chosen:
        found = ", ".join(sorted(set(left_out.values())))
        raise InputValueError(
            f"no column holds measurements (found only: {found}). "
            "Name the columns to use with --columns, or pass --delimiter or --decimal."
        )
    return chosen, left_out


def _requested(columns: Sequence[Column], wanted: Sequence[str]) -> list[Column]:
    chosen = [columns[position] for position in find_columns(wanted, [column.name for column in columns])]
    for column in chosen:
        if reason := column.why_unusable():
            example = f", such as {column.first_text}" if column.first_text else ""
            raise InputValueError(f"column {column.name!r} is {reason}{example}. Choose columns of numbers.")
    return chosen


def _report_text(columns: Sequence[Column]) -> list[str]:
    spoilt = [column for column in columns if column.text_count]
    if not spoilt:
        return []
    count = sum(column.text_count for column in spoilt)
    what = "1 cell of text as missing:" if count == 1 else f"{count:,} cells of text as missing, such as"
    return [f"Read {what} {spoilt[0].first_text}, in column {spoilt[0].name!r}."]


def _report_missing(values: Floats, names: Sequence[str]) -> list[str]:
    missing = np.isnan(values)
    if not (count := np.count_nonzero(missing.any(axis=1))):
        return []
    worst = names[int(missing.sum(axis=0).argmax())]
    return [f"Values are missing in {count:,} of the {len(values):,} rows, most often in column {worst!r}."]
