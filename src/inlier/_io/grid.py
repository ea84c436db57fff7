"""From rows of text cells, whatever file they came from, to a table."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

from inlier._errors import InputValueError
from inlier._io.cells import Notation
from inlier._io.columns import Column, to_table
from inlier._io.layout import Layout, Row
from inlier._io.table import Table

_BLOCK_CELLS = 30_000  # Few enough strings to stay in cache while a block is transposed.
_TOTAL = re.compile(r"\s*((grand )?totals?|sum|mean|average):?\s*", re.IGNORECASE)


def read_grid(rows: Iterable[Row], layout: Layout, notation: Notation, wanted: Sequence[str] | None) -> Table:
    """The table in `rows`, which run from the top of the file. Only one block of them is held as text."""
    notes = list(layout.notes)
    headings: Sequence[str | None] = layout.header or [None] * layout.width
    columns = [Column(position, heading) for position, heading in enumerate(headings)]
    data = _data_rows(islice(rows, layout.start, None), layout.width, notation, notes)
    while block := list(islice(data, 1 + _BLOCK_CELLS // layout.width)):
        lines, cells = zip(*block, strict=True)
        # Not strict, since a row may end in spare blank cells.
        for column, column_cells in zip(columns, zip(*cells, strict=False), strict=False):
            column.extend(column_cells, lines, notation)
    if not len(columns[0].values):
        raise InputValueError("found a header, but no rows below it. If it is data, pass --no-header.")
    return to_table(columns, wanted, notes)


def _data_rows(rows: Iterable[Row], width: int, notation: Notation, notes: list[str]) -> Iterator[Row]:
    """`rows` without remarks or a closing total, which are reported in `notes`."""
    remarks = []
    last = None
    for row in rows:
        if row.fits(width):
            if last:
                yield last
            last = row
        elif row.is_comment() or not any(map(notation.is_number, row.cells)):
            remarks.append(row.line)
        else:
            raise InputValueError(
                f"most rows have {width} cells, but line {row.line} has {len(row.cells)}. "
                "Mend that line, or pass --delimiter or --decimal if the rows were split wrongly."
            )
    if last and any(map(_TOTAL.fullmatch, last.cells)):
        notes.append(f"Skipped line {last.line}, which is labelled as a total or an average.")
    elif last:
        yield last
    if remarks:
        others = f", and {len(remarks) - 1:,} more like it" if len(remarks) > 1 else ""
        notes.append(f"Skipped line {remarks[0]}, which is a remark and not a row{others}.")
