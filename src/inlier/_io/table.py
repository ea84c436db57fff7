"""What every reader is told, and what it returns."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import accumulate, pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from inlier._io.names import Positions
from inlier._io.stamp import Stamp
from inlier._rows import Rows
from inlier._types import Floats, Indices, Names

Values = NDArray[Any] | Rows
Batches = Iterator[list[Any]]
"""Consecutive batches of rows, each as one Arrow array for each column."""

CARRIED_ROWS = 8192  # In one such batch. It is few, since a cell may hold a whole document.
_GATHERED_BYTES = 2**27


@dataclass(frozen=True)
class TextFormat:
    """What the user has said about a text file or a workbook. None leaves a matter to be guessed."""

    delimiter: str | None = None
    decimal: str | None = None
    encoding: str | None = None
    skip: int | None = None
    header: bool | None = None
    sheet: str | None = None
    quotes: bool = True


@dataclass(frozen=True)
class Carried:
    """The text and id columns, just as the file has them. They are not read until `batches` is called."""

    names: tuple[str, ...] = ()
    batches: Callable[[], Batches] = lambda: iter(())


@dataclass(frozen=True, eq=False)
class Table:
    """The numbers in a file, with an account of what else it held.

    Attributes:
        values: The chosen columns, of shape (n, d), in memory or streamed. A missing or unreadable cell is NaN.
        names: Each chosen column's name or, where the file gives none, its position in the file from 0.
        left_out: The name of each column that is not a measurement, with the reason.
        notes: The guesses and omissions that a user should check, as plain sentences.
        aside: The column that was set aside, if any: of shape (n,), or (n, 1) if it is streamed.
        carried: The columns that identify or describe each row.
        groups: The rows that hold each value of the grouping column, in order of first appearance.
        mapped: The file, if `values` is a memory map of it.
    """

    values: Values
    names: Sequence[str]
    left_out: dict[str, str] = field(default_factory=dict)
    notes: tuple[str, ...] = ()
    aside: Values | None = None
    carried: Carried = field(default_factory=Carried)
    groups: Mapping[str, Indices] = field(default_factory=dict)
    mapped: Stamp | None = None

    def __len__(self) -> int:
        return self.values.n if isinstance(self.values, Rows) else len(self.values)

    @property
    def given_names(self) -> Names:
        """The names, unless they are only the positions of all of an array's columns."""
        return None if isinstance(self.names, Positions) else tuple(self.names)

    def as_rows(self) -> Rows:
        return self.values if isinstance(self.values, Rows) else replace(Rows.of(self.values), columns=self.given_names)

    def take(self, positions: Indices) -> "Table":
        """The numbers in those rows."""
        aside = None if self.aside is None else _take(self.aside, positions).ravel()
        return Table(_take(self.values, positions), self.names, aside=aside)

    def split(self) -> Iterator["Table"]:
        """The numbers in each of `groups`. Many are gathered at once, since that may take a pass over a file."""
        most_rows = _GATHERED_BYTES // (len(self.names) * self.as_rows().source.dtype.itemsize)
        for batch in _batched(self.groups.values(), most_rows):
            gathered = self.take(np.concatenate(batch))
            for start, stop in pairwise(accumulate(map(len, batch), initial=0)):
                aside = None if gathered.aside is None else np.asarray(gathered.aside)[start:stop]
                yield Table(np.asarray(gathered.values)[start:stop], self.names, aside=aside)


def _batched(groups: Iterable[Indices], most_rows: int) -> Iterator[list[Indices]]:
    batch: list[Indices] = []
    rows = 0
    for positions in groups:
        if batch and rows + len(positions) > most_rows:
            yield batch
            batch, rows = [], 0
        batch.append(positions)
        rows += len(positions)
    yield batch


def _take(values: Values, positions: Indices) -> NDArray[Any]:
    return values.take(positions) if isinstance(values, Rows) else values[positions]


def note_missing(values: Floats, names: Sequence[str]) -> list[str]:
    missing = np.isnan(values)
    if not missing.any():
        return []
    count = np.count_nonzero(missing.any(axis=1))
    worst = names[int(missing.sum(axis=0).argmax())]
    return [f"Values are missing in {count:,} of the {len(values):,} rows, most often in column {worst!r}."]
