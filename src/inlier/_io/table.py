"""What every reader returns."""

from dataclasses import dataclass, field
from typing import Any

from numpy.typing import NDArray


@dataclass(frozen=True, eq=False)
class Table:
    """The numbers in a file, with an account of what else it held.

    Attributes:
        values: The chosen columns, of shape (n, d). A missing or unreadable cell is NaN.
        names: Each chosen column's name or, where the file gives none, its position in the file from 0.
        left_out: The name of each column that is not a measurement, with the reason.
        notes: The guesses and omissions that a user should check, as plain sentences.
    """

    values: NDArray[Any]
    names: tuple[str, ...]
    left_out: dict[str, str] = field(default_factory=dict)
    notes: tuple[str, ...] = ()
