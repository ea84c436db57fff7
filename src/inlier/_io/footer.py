"""What a spreadsheet leaves below its data: rows of totals, and footnotes padded to the full width."""

import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from inlier._io.cells import Notation
from inlier._types import Floats, Indices

_TOTAL = re.compile(r"\s*((grand )?totals?|sum|mean|average):?\s*", re.IGNORECASE)
# These could as well be names, so they count only below a total.
_STATISTIC = re.compile(r"\s*(median|min(imum)?|max(imum)?|s\.?[de]\.?|std?\.? ?(dev)?|count|n):?\s*", re.IGNORECASE)
_LEAST_SUMMED_ROWS = 4  # Fewer may add up by chance.


def find_footer(columns: list[pa.ChunkedArray], lines: Indices, notation: Notation) -> tuple[int, list[str]]:
    """The number of rows above the footer, and a note on each row in it."""
    end = len(lines)
    while end > 1 and _is_footnote(columns, lines, end - 1, notation):
        end -= 1

    top = end
    for row in reversed(range(end)):
        if _has_label(columns, row, _TOTAL):
            top = row
        elif not _has_label(columns, row, _STATISTIC):
            break
    totals = [f"Skipped line {line}, which is labelled as a total or a statistic." for line in lines[top:end]]
    return top, totals + [f"Skipped line {line}, which is a remark and not a row." for line in lines[end:]]


def note_unlabelled_total(values: Floats, lines: Indices) -> list[str]:
    last = values[-1]
    if len(values) > _LEAST_SUMMED_ROWS and last.any() and np.isfinite(last).all():
        with np.errstate(all="ignore"):
            if np.allclose(values[:-1].sum(axis=0), last, rtol=1e-9, atol=0):
                return [f"Line {lines[-1]} is the sum of the rows above it. If it is a total, delete it."]
    return []


def _is_footnote(columns: list[pa.ChunkedArray], lines: Indices, row: int, notation: Notation) -> bool:
    first, *others = (_text_at(column, row) for column in columns)
    is_prose = bool(others) and " " in first.strip() and notation.is_text(first) and not "".join(others).strip()
    follows_gap = lines[row] > lines[row - 1] + 1
    return is_prose and (follows_gap or notation.is_number(_text_at(columns[0], 0)))


def _has_label(columns: list[pa.ChunkedArray], row: int, label: re.Pattern[str]) -> bool:
    """A word that recurs in its column is a category, such as a kind of pooling, and no label."""
    return any(
        label.fullmatch(_text_at(column, row)) and pc.sum(pc.equal(column, column[row])).as_py() == 1
        for column in columns
    )


def _text_at(column: pa.ChunkedArray, row: int) -> str:
    cell = column[row].as_py()
    return "" if cell is None else str(cell)
