"""What every result has in common."""

from dataclasses import dataclass

from inlier._sketch import Sketch
from inlier._types import Names


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class Result:
    """`columns` holds the names of the input's columns, or None if it had none. `plot` draws from the sketch."""

    columns: Names = None
    _sketch: Sketch | None = None
