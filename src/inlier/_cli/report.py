"""What every command prints around its answer, as text or as JSON."""

import dataclasses
import json
from argparse import ArgumentParser
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from inlier._cli.options import in_flag_terms
from inlier._cli.text import GAP, coordinates, count, ends, grid
from inlier._io import Table
from inlier._text import brief_list

SEE_JSON = "To see every column, pass --json."

_SHOWN_COLUMNS = 20
_PER_ROW_FIELDS = {"distances", "fitted", "labels", "outliers", "residuals", "scores", "weights", "z"}


def add_output(parser: ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print one JSON object, with every digit and column")


def as_text(table: Table, answer: Sequence[str], doubts: Sequence[str]) -> str:
    """What was read, then the paragraphs of `answer`, then the doubts, where the eye comes to rest."""
    rows, columns = table.values.shape
    reading = [f"Read {count(rows, 'row')} of {count(columns, 'column')}."]
    if table.left_out:
        left_out = brief_list([f"{name} ({reason})" for name, reason in table.left_out.items()])
        reading.append(f"Left out: {left_out}. To choose the columns, pass --columns.")
    warnings = "\n".join(f"Doubt: {in_flag_terms(doubt)}" for doubt in doubts)
    return "\n\n".join(filter(None, ["\n".join([*reading, *table.notes]), *answer, warnings]))


def by_column(names: Sequence[str], figures: Mapping[str, Sequence[str]]) -> Iterator[str]:
    """A table with a line for each of the file's columns, under the headings of `figures`."""
    lines = list(zip(names, *figures.values(), strict=True))
    gap = [GAP] * len(lines[0])
    shown = (gap if column is None else lines[column] for column in ends(len(names), _SHOWN_COLUMNS))
    yield grid([["column", *figures], *shown])
    if len(names) > _SHOWN_COLUMNS:
        yield SEE_JSON


def alternatives(points: Iterable[Any], spread: float) -> dict[str, list[str]]:
    """The figures of the answers that the data could not rule out, for `by_column`."""
    return {f"alternative {number}": coordinates(point, spread) for number, point in enumerate(points, 1)}


def as_json(table: Table, result: Any, *, properties: Sequence[str] = ()) -> str:
    """The public fields of `result`, less the per-row ones, then `properties` and an account of what was read."""
    public = [field.name for field in dataclasses.fields(result) if not field.name.startswith("_")]
    fields = {name: _plain(getattr(result, name)) for name in [*public, *properties] if name not in _PER_ROW_FIELDS}
    reading = {"rows": len(table.values), "columns": table.names, "left_out": table.left_out, "notes": table.notes}
    return json.dumps(fields | reading, allow_nan=False)


def _plain(value: Any) -> Any:
    """`value` in Python's own types, with None for NaN and infinity, which JSON lacks."""
    array = np.asarray(value)
    if array.dtype.kind == "f":
        array = np.where(np.isfinite(array), array.astype(object), np.array(None))
    return array.tolist()
