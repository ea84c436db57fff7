"""Workbooks, with the titles, totals and spare sheets that people give them."""

import datetime

import numpy as np
import openpyxl
import pytest
from numpy.testing import assert_array_equal

from inlier import InlierError
from inlier._io import TextFormat, read_table

VALUES = [[1.5, -2.25], [0.1, 1234.5], [3, 1e-20]]
CLEAN = [["x", "y"], *VALUES]


@pytest.fixture
def read(tmp_path):
    def read(sheets, **text_format):
        book = openpyxl.Workbook(write_only=True)
        for name, rows in sheets.items():
            sheet = book.create_sheet(name)
            for row in rows:
                sheet.append(row)
        book.save(tmp_path / "book.xlsx")
        return read_table(tmp_path / "book.xlsx", text_format=TextFormat(**text_format))

    return read


SAME_SHEET = {
    "clean": CLEAN,
    "title": [["Survey of May"], [], *CLEAN],
    "moved from the corner": [[], [], *([None, None, *row] for row in CLEAN)],
    "blank rows": [CLEAN[0], [], CLEAN[1], [], *CLEAN[2:]],
    "typed as text": [CLEAN[0], ["1,5", "-2,25"], *CLEAN[2:]],
    "total": [*([key, *row] for key, row in zip("kabc", CLEAN, strict=True)), ["Total", 4.6, 1232.25]],
    "footnote": [*CLEAN, [], ["Source: our own"]],
}


@pytest.mark.parametrize("rows", SAME_SHEET.values(), ids=SAME_SHEET)
def test_layouts_of_one_sheet(read, rows):
    table = read({"Data": rows})
    assert table.names == ("x", "y")
    assert_array_equal(table.values, VALUES)


def test_messages_count_rows_as_the_sheet_does(read):
    table = read({"Data": [[], [], *CLEAN, ["oops", 5.5]]})
    assert "'oops' on line 7" in table.notes[0]
    assert_array_equal(table.values[-1], [np.nan, 5.5])


def test_dates_and_ids_are_carried_and_not_used(read):
    rows = [["code", "day", "ok", "x"], *(["007", datetime.date(2024, 1, 5), True, x] for x in (1.5, 2.5))]
    table = read({"Data": rows})
    assert table.names == ("x",)
    assert [cells[0].as_py() for cells in next(table.carried.batches())] == ["007", "2024-01-05", "TRUE"]


def test_the_sheet_is_the_first_with_numbers_or_the_one_named(read):
    sheets = {"About": [["Our survey"]], "May": CLEAN, "June": [["z"], [7.5], [8.5]]}
    assert read(sheets).notes == ("Read sheet 'May' of 'About', 'May', 'June'. To choose another, pass --sheet.",)
    assert read(sheets, sheet="June").names == ("z",)
    with pytest.raises(InlierError, match="no sheet is named 'July'"):
        read(sheets, sheet="July")


def test_a_broken_workbook_is_refused(read, tmp_path):
    read({"Data": CLEAN})
    path = tmp_path / "book.xlsx"
    path.write_bytes(path.read_bytes()[:-100])
    with pytest.raises(InlierError, match="cannot be opened"):
        read_table(path)
