"""What `--json` prints."""

import dataclasses
import json
from collections.abc import Sequence
from typing import Any

import numpy as np

from inlier._cli import per_row
from inlier._cli.command import Command
from inlier._cli.fitting import Fit
from inlier._io import Table
from inlier._shifts.noise import LAWS, NoiseLaw


def as_json(command: Command, table: Table, fits: Sequence[Fit], by: str | None) -> str:
    """The answer, or that of each group, and an account of what was read."""
    if by is None:
        answer = _answer(command, fits[0])
    else:
        answer = {"by": by, "groups": [{"group": fit.group, "rows": fit.rows} | _answer(command, fit) for fit in fits]}
    reading = {"rows": len(table), "columns": table.names, "left_out": table.left_out, "notes": table.notes}
    return json.dumps(answer | reading, allow_nan=False)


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
    answer = {name: plain(getattr(fit.result, name)) for name in [*names, *command.json_properties]}
    return answer | ({"picked": fit.picked} if fit.verdict else {})
