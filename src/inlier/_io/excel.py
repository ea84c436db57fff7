"""Workbooks, through calamine. A sheet is then a grid of text like any other, with its titles and totals."""

from collections.abc import Iterator
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from inlier._errors import InputValueError
from inlier._io.cells import Notation, find_notation
from inlier._io.choice import Choice
from inlier._io.grid import grid_of, to_table
from inlier._io.layout import Row, find_layout
from inlier._io.table import Table, TextFormat
from inlier._text import brief_list

_SAMPLE_ROWS = 200


def read_excel(path: Path, choice: Choice, given: TextFormat) -> Table:
    try:
        with path.open("rb") as file:
            sheet, notes = _choose_sheet(CalamineWorkbook.from_filelike(file), given.sheet)
    except CalamineError as error:
        raise InputValueError(f"this workbook cannot be opened ({error}). Save it again, with no password.") from error

    first_line = 1 + (sheet.start or (0, 0))[0]
    rows = [(line, cells) for line, cells in enumerate(sheet.to_python(), first_line) if line > (given.skip or 0)]
    # Only numbers that were typed as text have a notation.
    typed = (cell for _, cells in rows[:_SAMPLE_ROWS] for cell in cells if isinstance(cell, str))
    notation = Notation(given.decimal) if given.decimal else find_notation(typed)

    def as_text() -> Iterator[Row]:
        texts = (Row(line, [_text_of(cell, notation) for cell in cells]) for line, cells in rows)
        return (row for row in texts if not row.is_blank())

    if not (sample := list(islice(as_text(), _SAMPLE_ROWS))):
        raise InputValueError(f"sheet {sheet.name!r} has no rows to read. Choose another with --sheet.")
    layout = find_layout(sample, notation, has_header=given.header, find_title=given.skip is None)
    return to_table(grid_of(as_text(), layout, notation), layout, notation, choice, notes)


def _choose_sheet(book: CalamineWorkbook, wanted: str | None) -> tuple[CalamineSheet, list[str]]:
    """The `wanted` sheet or else the first that shows numbers in several rows, with a note if there are others."""
    load = partial(book.get_sheet_by_name, load_merged_cells=False)
    sheets = [sheet for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
    listed = brief_list([repr(sheet.name) for sheet in sheets])
    if wanted is not None:
        if wanted not in (sheet.name for sheet in sheets):
            raise InputValueError(f"no sheet is named {wanted!r}. The sheets are {listed}.")
        return load(wanted), []
    shown = [sheet.name for sheet in sheets if sheet.visible == SheetVisibleEnum.Visible]
    if not shown:
        raise InputValueError("the workbook shows no sheet of cells. Name one with --sheet.")
    chosen = next(filter(_holds_numbers, map(load, shown)), None) or load(shown[0])
    notes = [f"Read sheet {chosen.name!r} of {listed}. To choose another, pass --sheet."]
    return chosen, notes if len(sheets) > 1 else []


def _holds_numbers(sheet: CalamineSheet) -> bool:
    return sum(any(type(cell) in (int, float) for cell in row) for row in sheet.to_python(nrows=_SAMPLE_ROWS)) > 1


def _text_of(cell: Any, notation: Notation) -> str:
    if isinstance(cell, float):
        return repr(cell).removesuffix(".0").replace(".", notation.decimal or ".")
    return str(cell).upper() if isinstance(cell, bool) else str(cell)
