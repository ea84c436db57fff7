"""What `--json` prints."""

import dataclasses
import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from inlier._cli import per_row
from inlier._cli.command import Command
from inlier._cli.fitting import Fit
from inlier._io import Table
from inlier._rows import spans_of
from inlier._shifts.noise import LAWS, NoiseLaw

# The most that are Python objects at once. A wide answer has millions.
_PIECE_VALUES = 2**16


def as_json(command: Command, table: Table, fits: Sequence[Fit], by: str | None) -> Iterator[str]:
    """The answer, or that of each group, and an account of what was read, in pieces of text."""
    if by is None:
        answer = _answer(command, fits[0])
    else:
        answer = {"by": by, "groups": [{"group": fit.group, "rows": fit.rows} | _answer(command, fit) for fit in fits]}
    reading = {"rows": len(table), "columns": table.names, "left_out": table.left_out, "notes": table.notes}
    return _encoded(answer | reading)


def plain(value: Any) -> Any:
    """`value` in Python's own types, with None for NaN and infinity, which JSON lacks."""
    if isinstance(value, NoiseLaw):
        return next(name for name, law in LAWS.items() if type(law) is type(value))
    array = np.asarray(value)
    if array.dtype.kind == "f":
        array = np.where(np.isfinite(array), array.astype(object), np.array(None))
    return array.tolist()


def _answer(command: Command, fit: Fit) -> dict[str, Any]:
    if fit.error:
        return {"error": fit.error}
    public = [field.name for field in dataclasses.fields(fit.result) if not field.name.startswith("_")]
    names = [name for name in public if name not in per_row.HEADINGS and name != "columns"]
    answer = {name: getattr(fit.result, name) for name in [*names, *command.json_properties]}
    return answer | ({"picked": fit.picked} if fit.verdict else {})


def _encoded(value: Any) -> Iterator[str]:
    is_list = not isinstance(value, str) and (isinstance(value, Sequence) or getattr(value, "ndim", 0) > 0)
    if isinstance(value, Mapping):
        yield from _enclosed("{}", (_entry(key, item) for key, item in value.items()))
    elif not is_list:
        yield json.dumps(plain(value))
    elif len(value) and not np.isscalar(value[0]):
        yield from _enclosed("[]", map(_encoded, value))
    else:
        runs = (json.dumps(plain(value[span]))[1:-1] for span in spans_of(len(value), _PIECE_VALUES))
        yield from _enclosed("[]", ([run] for run in runs))


def _entry(key: str, value: Any) -> Iterator[str]:
    yield f"{json.dumps(key)}: "
    yield from _encoded(value)


def _enclosed(brackets: str, items: Iterable[Iterable[str]]) -> Iterator[str]:
    yield brackets[0]
    for position, pieces in enumerate(items):
        yield ", " if position else ""
        yield from pieces
    yield brackets[1]
