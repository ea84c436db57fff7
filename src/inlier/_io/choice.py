"""Which of a file's columns are measurements, and which are carried along to say which row is which."""

import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from inlier._errors import InputValueError
from inlier._io.names import find_columns
from inlier._io.table import Batches, Carried, Table, Values
from inlier._types import Floats

_ID_NAME = re.compile(r"(?i:(.*[\W_])?id)|.*[a-z]I[dD]")
# A column of such a name is a measurement if it holds fractions.
_CODE_NAME = re.compile(
    r"(?i)(.*[\W_])?(idx|(post|zip)?code|zip|phone)|index|row|no\.?|#|label|class|level_\d+|unnamed: \d+"
)
LONG_ID_DIGITS = 16  # A float cannot hold every whole number this long, and nothing is measured so finely.
_LEAST_COUNTER_ROWS = 5  # Fewer whole numbers than this may count up by chance.
_USABLE_ON_REQUEST = {None, "index", "id", "row number", "date", "true or false"}


@dataclass(frozen=True)
class Choice:
    """The columns that a user asked for, by name or wildcard pattern.

    Attributes:
        columns: The columns of values. None stands for all that hold measurements.
        aside: A column of numbers with a part of its own, such as responses, to be kept apart from the values.
        by: A column of any kind, whose values divide the rows into groups.
    """

    columns: Sequence[str] | None = None
    aside: str | None = None
    by: str | None = None


@dataclass(frozen=True)
class Column:
    """What is known of one column, or of one item of a column of lists.

    Attributes:
        name: What a user calls it.
        reason: Why it is no measurement, or None if it is one.
        may_be_code: Whether it holds whole numbers, which are carried along if they are not used.
        example: A cell of its text and where that is, for messages.
        in_list: The name of the column of lists that it is an item of.
        is_spare: Whether it has neither name nor values, as when each line ends in a delimiter.
    """

    name: str
    reason: str | None = None
    may_be_code: bool = False
    example: str = ""
    in_list: str | None = None
    is_spare: bool = False


def is_whole(values: Floats) -> bool:
    return np.array_equal(values, np.rint(values), equal_nan=True)


def is_id_name(name: str) -> bool:
    return bool(_ID_NAME.fullmatch(name))


def why_no_measurement(name: str, whole_numbers: Floats) -> str | None:
    """Why a column of whole numbers is used only on request."""
    if _CODE_NAME.fullmatch(name):
        return "id"
    numbers = whole_numbers[np.isfinite(whole_numbers)]
    if len(numbers) and _are_dates(numbers):
        return "date"
    if len(numbers) >= _LEAST_COUNTER_ROWS and np.all(numbers[1:] == numbers[:-1] + 1):
        return "row number"
    return None


def _are_dates(numbers: Floats) -> bool:
    """Whether all read as YYYYMMDD."""
    if numbers.min() < 1900_01_01 or numbers.max() > 2099_12_31:
        return False
    months, days = np.divmod(numbers % 1_00_00, 100)
    return bool(np.all((months >= 1) & (months <= 12) & (days >= 1) & (days <= 31)))


class Selection:
    """A choice applied to a file's columns. `values`, `aside`, `by` and `carried` are positions among them."""

    def __init__(self, columns: Sequence[Column], choice: Choice) -> None:
        self._columns = columns
        self._lists = defaultdict(list)
        for position, column in enumerate(columns):
            if column.in_list is not None:
                self._lists[column.in_list].append(position)

        self.aside = self._usable(self._find_one(choice.aside))
        self.by = self._find_one(choice.by)
        taken = {*self.aside, *self.by}
        self.left_out: dict[str, str] = {}
        if choice.columns is None:
            free = {position: column for position, column in enumerate(columns) if position not in taken}
            self.left_out = {
                column.name: column.reason for column in free.values() if column.reason and not column.is_spare
            }
            self.values = [position for position, column in free.items() if not column.reason]
        else:
            self.values = self._usable([position for position in self._find(choice.columns) if position not in taken])
        if not self.values:
            raise self._nothing_left(choice)

        self.names = tuple(columns[position].name for position in self.values)
        used = {*self.values, *self.aside}
        self.carried = [
            position
            for position, column in enumerate(columns)
            if position in self.by
            or (position not in used and column.reason != "empty" and (column.reason or column.may_be_code))
        ]

    def to_table(
        self, values: Values, aside: Values | None, notes: Sequence[str], read: Callable[[Sequence[int]], Batches]
    ) -> Table:
        """`read(positions)` gives those columns just as the file has them."""
        groups = {}
        if self.by:
            from inlier._io.arrow import rows_by_value

            groups = rows_by_value(read(self.by))
        carried = Carried(tuple(self._columns[position].name for position in self.carried), partial(read, self.carried))
        return Table(values, self.names, self.left_out, tuple(notes), aside, carried, groups)

    def _find(self, patterns: Sequence[str]) -> list[int]:
        return find_columns(patterns, [column.name for column in self._columns], self._lists)

    def _find_one(self, pattern: str | None) -> list[int]:
        positions = [] if pattern is None else self._find([pattern])
        if len(positions) > 1:
            raise InputValueError(f"{pattern!r} matches {len(positions):,} columns. Name one.")
        return positions

    def _usable(self, positions: list[int]) -> list[int]:
        for column in (self._columns[position] for position in positions):
            if column.reason not in _USABLE_ON_REQUEST:
                example = f", such as {column.example}" if column.example else ""
                raise InputValueError(f"column {column.name!r} is {column.reason}{example}. Choose columns of numbers.")
        return positions

    def _nothing_left(self, choice: Choice) -> InputValueError:
        if taken := " and ".join(repr(name) for name in (choice.aside, choice.by) if name is not None):
            return InputValueError(f"setting {taken} apart leaves no column of values. Name another with --columns.")
        found = ", ".join(sorted(set(self.left_out.values()))) or "no columns"
        return InputValueError(
            f"no column holds measurements (found only: {found}). "
            "Name the columns to use with --columns or, in a text file, pass --delimiter or --decimal."
        )
