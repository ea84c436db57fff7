"""Laying out numbers, lists and tables for a terminal."""

import math
from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import ArrayLike

GAP = "..."
# So many columns of figures fit across a terminal.
COLUMNS_ACROSS = 7

Figure = Callable[[int], str]
"""Gives the cell for the column at a position. Few of a wide file's columns are shown, so few cells are made."""

_LEAST_DIGITS = 6
_MOST_DIGITS = 15  # Further digits of a float64 show its rounding.
_DIGITS_OF_SPREAD = 3


def coordinate(value: float, spread: float) -> str:
    """`value` with enough digits to resolve `spread`, so that groups far from 0 do not print alike."""
    ratio = abs(float(value)) / float(spread) if spread > 0 else math.inf
    needed = math.log10(ratio) + _DIGITS_OF_SPREAD if ratio > 0 else 0
    return f"{value:.{math.ceil(min(max(needed, _LEAST_DIGITS), _MOST_DIGITS))}g}"


def coordinates(point: ArrayLike, spread: float) -> Figure:
    return lambda column: coordinate(np.ravel(point)[column], spread)


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def ends(length: int, limit: int) -> list[int | None]:
    """All positions below `length` or, if they exceed `limit`, a few from each end with None for the gap."""
    if length <= limit:
        return list(range(length))
    each = limit // 3
    return [*range(each), None, *range(length - each, length)]


def grid(rows: Sequence[Sequence[str]]) -> str:
    """`rows` in aligned columns: the first to the left, the rest to the right."""
    first, *rest = (max(map(len, column)) for column in zip(*rows, strict=True))
    return "\n".join("  ".join([row[0].ljust(first), *map(str.rjust, row[1:], rest)]).rstrip() for row in rows)
