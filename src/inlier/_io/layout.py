"""Where the table lies among a file's first rows: its width, its header, and any title above."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

from inlier._errors import InputValueError
from inlier._io.cells import Notation
from inlier._io.names import tidy


class Row(NamedTuple):
    """The cells of a row, and its line in the file."""

    line: int
    cells: list[str]

    def fits(self, width: int) -> bool:
        """Whether the row has `width` cells, not counting blank ones beyond them."""
        return len(self.cells) >= width and not "".join(self.cells[width:]).strip()

    def is_blank(self) -> bool:
        return not any(map(str.strip, self.cells))

    def is_comment(self) -> bool:
        return self.cells[0].partition(" ")[0].rstrip() in ("#", "##")

    def is_remark(self, notation: Notation) -> bool:
        """Whether the row, which does not fit the table, can be skipped without the loss of any numbers."""
        return self.is_comment() or not any(map(notation.is_number, self.cells))


@dataclass(frozen=True)
class Layout:
    """`header` is None if the file has none. The data are the rows from `start` on."""

    width: int
    header: list[str] | None
    start: int
    notes: list[str]


def find_layout(rows: Sequence[Row], notation: Notation, *, has_header: bool | None, find_title: bool) -> Layout:
    """The layout of a file that begins with `rows`. `has_header` is None to guess."""
    body = _Body(rows, notation)
    top = body.find_top(rows) if find_title else 0
    first = rows[top]
    header = body.as_names(first)
    notes = [f"Skipped the text above line {first.line}. If it is part of the table, pass --skip."] if top else []

    if has_header is None:
        has_header = body.is_header(first)
        if not has_header:
            _refuse_misfit_header(rows[:top], body)
            notes.append(f"Found no header, so line {first.line} is data. If it names the columns, pass --header.")
        elif header and not body.count_text(header):
            notes.append(f"Took the numbers on line {first.line} as column names. If they are data, pass --no-header.")
    if not has_header:
        return Layout(body.width, None, top, notes)
    if header is None:
        raise _misfit(first, body.width)
    start = top + 1
    if start < len(rows) and body.is_units(rows[start]):
        notes.append(f"Skipped line {rows[start].line}, which has text under the column names, as units do.")
        start += 1
    return Layout(body.width, [tidy(name) for name in header], start, notes)


class _Body:
    """What the data look like, learnt from the later half of a sample, which lies below any title or header."""

    def __init__(self, rows: Sequence[Row], notation: Notation) -> None:
        self.notation = notation
        with_numbers = [row.cells for row in rows if any(map(notation.is_number, row.cells))]
        if not with_numbers:
            raise InputValueError(
                "found no rows of numbers. If there are some, pass --delimiter, --decimal, --encoding, --skip or "
                "--no-quotes. If each cell holds a list, save the table as Parquet."
            )
        later = with_numbers[len(with_numbers) // 2 :]
        widths = Counter(map(len, with_numbers))
        self.width = max(map(len, later), key=widths.__getitem__)
        self.columns = list(zip(*(cells for cells in later if len(cells) == self.width), strict=True))
        self.numeric = [position for position, column in enumerate(self.columns) if self._is_numeric(column)]

    def find_top(self, rows: Sequence[Row]) -> int:
        """The position of the header or, if none stands out, of the first row of data."""
        candidates = []
        for position, row in enumerate(rows):
            names = self.as_names(row)
            if names is None or self._is_title(names):
                continue
            if text := self.count_text(names):
                # A header names the most columns. Among equals it is no comment, it follows a blank line, and it
                # stands above a row of units; but in a single column it stands below a title.
                order = position if self.width == 1 else -position
                rank = (text, sum(map(bool, names)), not row.is_comment(), row.line - position, order)
                candidates.append((rank, position))
            else:
                candidates.append(((0, 0, False, 0, -position), position))
                if 2 * len(self._numbers(names)) > len(self.numeric):
                    break
        return max(candidates)[1] if candidates else 0

    def as_names(self, row: Row) -> list[str] | None:
        """The row as one name for each column, or None if it cannot be lined up with them."""
        names = [cell.strip() for cell in row.cells]
        if row.is_comment() and not (names[0] == "#" and row.fits(self.width)):  # numpy.savetxt's header
            uncommented = names[0].lstrip("# ")
            names = [uncommented, *names[1:]] if uncommented else names[1:]
        if Row(row.line, names).fits(self.width):
            return names[: self.width]
        if len(names) == self.width - 1 and not any(map(self.notation.is_number, names)):
            if not any(self.columns[-1]):  # Only the data end in a delimiter.
                return [*names, ""]
            if 0 not in self.numeric or self._counts_up(self.columns[0]):  # R gives its row names no header.
                return ["", *names]
        return None

    def is_header(self, row: Row) -> bool:
        """Whether the row names the columns, or an error if it could as well be data."""
        names = self.as_names(row)
        if names is None:
            return not any(map(self.notation.is_number, row.cells))
        text, numbers = self.count_text(names), self._numbers(names)
        if text > len(numbers):
            return True
        if not numbers:
            return False
        stands_out = all(map(str.isdecimal, numbers)) and self._has_fractions(names)
        if numbers == [str(position) for position in range(len(numbers))]:  # pandas' default names
            if text or stands_out or not names[0]:
                return True
        elif not text and not (stands_out and len(numbers) > 1 and all(a < b for a, b in pairwise(map(int, numbers)))):
            return False  # Rising whole numbers above fractions, by contrast, may be years or doses.
        raise InputValueError(f"line {row.line} could be column names or data. Pass --header or --no-header.")

    def is_units(self, row: Row) -> bool:
        return row.fits(self.width) and self.count_text(row.cells) > 0 and not self._numbers(row.cells)

    def count_text(self, cells: list[str]) -> int:
        """How many of `cells` hold text where the data hold numbers."""
        return sum(self.notation.is_text(cells[position]) for position in self.numeric)

    def _numbers(self, cells: list[str]) -> list[str]:
        return [cells[position] for position in self.numeric if self.notation.is_number(cells[position])]

    def _is_numeric(self, column: Sequence[str]) -> bool:
        return sum(map(self.notation.is_number, column)) >= max(1, sum(map(self.notation.is_text, column)))

    def _is_title(self, cells: list[str]) -> bool:
        return any(map(any, self.columns[1:])) and self.notation.is_text(cells[0]) and not any(cells[1:])

    def _has_fractions(self, names: list[str]) -> bool:
        """Whether most numbers below the numbers among `names` are written with a fraction."""
        below = (cell for p in self.numeric if self.notation.is_number(names[p]) for cell in self.columns[p])
        whole = [cell.strip(" +-").isdecimal() for cell in below if self.notation.is_number(cell)]
        return 2 * sum(whole) < len(whole)

    @staticmethod
    def _counts_up(column: Sequence[str]) -> bool:
        return all(map(str.isdecimal, column)) and all(b - a == 1 for a, b in pairwise(map(int, column)))


def _refuse_misfit_header(above: Sequence[Row], body: _Body) -> None:
    """Several cells just above the data are more likely a header, and the data split wrongly, than a title."""
    if above and not above[-1].is_comment() and sum(map(bool, above[-1].cells)) > 1:
        raise _misfit(above[-1], body.width)


def _misfit(row: Row, width: int) -> InputValueError:
    return InputValueError(
        f"line {row.line} does not have as many cells as the rows below ({len(row.cells)} against {width}). "
        f"If it is a title, pass --skip {row.line}; otherwise mend it, or pass --delimiter."
    )
