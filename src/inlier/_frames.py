"""Dataframes and series of any library, through narwhals, and the names of their columns."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from inlier._errors import InputTypeError, InputValueError
from inlier._rows import Rows
from inlier._text import brief_list
from inlier._types import Names


class Labelled(NamedTuple):
    """An array, or whatever else the caller passed, with the names of its columns if it has any."""

    values: Any
    columns: Names


def labelled(X: Any, name: str) -> Labelled:
    """A frame as an array, in which a column of lists is several columns. Anything else is left as it is."""
    if isinstance(X, Labelled):
        return X
    if isinstance(X, Rows):
        return Labelled(X, X.columns)
    if not any(hasattr(type(X), attribute) for attribute in ("columns", "to_frame")):
        return Labelled(X, None)
    import narwhals.stable.v2 as nw
    from narwhals.exceptions import DuplicateError

    try:
        frame = nw.from_native(X, allow_series=True, pass_through=True)
    except DuplicateError as error:
        raise InputValueError(f"{name} has several columns of one name. Give each its own.") from error
    if isinstance(frame, nw.LazyFrame):
        raise InputTypeError(f"{name} is a lazy frame. Collect it first, or pass its file to open_rows.")
    if isinstance(frame, nw.Series):
        values = _column(frame, name)
        return Labelled(values, None if frame.name in (None, "") else _names(str(frame.name), values))
    return _from_frame(frame, name) if isinstance(frame, nw.DataFrame) else Labelled(X, None)


def in_fitted_order(given: Labelled, fitted: Names, name: str) -> Any:
    """The values of the `fitted` columns: by name where both sides have names, and otherwise as they are."""
    if given.columns is None or fitted is None or given.columns == fitted or np.ndim(given.values) != 2:
        return given.values
    positions = {column: position for position, column in enumerate(given.columns)}
    if missing := [repr(column) for column in fitted if column not in positions]:
        raise InputValueError(f"{name} lacks the column {brief_list(missing)}. Pass the columns that were fitted.")
    return given.values[:, [positions[column] for column in fitted]]


def column_label(position: int, columns: Sequence[str] | None) -> str:
    """How a message refers to a column."""
    return str(position) if columns is None or columns[position] == str(position) else repr(columns[position])


def _from_frame(frame: Any, name: str) -> Labelled:
    schema = frame.schema
    if not schema:
        return Labelled(np.empty((len(frame), 0)), ())
    # Plain numbers convert at once, and with no copy if the library holds them as one block.
    if all(kind.is_float() or kind.is_integer() for kind in schema.values()):
        values = frame.to_numpy()
        if values.dtype.kind != "O":
            return Labelled(values, tuple(map(str, schema)))
    parts = {str(column): _column(frame.get_column(column), name) for column in schema}
    columns = tuple(label for column, part in parts.items() for label in _names(column, part))
    return Labelled(np.column_stack(list(parts.values())), columns)


def _column(series: Any, name: str) -> NDArray[Any]:
    import narwhals.stable.v2 as nw

    kind = series.dtype
    if kind.is_numeric() or kind == nw.Boolean:
        return (series if kind == nw.Float32 else series.cast(nw.Float64)).to_numpy()
    problem = f"{name} holds {kind} values, not numbers, in column {series.name!r}. Leave it out, or convert it."
    if kind not in (nw.List, nw.Array, nw.Object):
        raise InputTypeError(problem)
    cells = series.to_numpy()
    if cells.dtype.kind == "O":
        # A missing list is a row of NaN.
        shape = next((np.shape(cell) for cell in cells if np.ndim(cell)), ())
        missing = np.full(shape, np.nan, np.float32)
        try:
            cells = np.array([missing if cell is None or np.ndim(cell) < len(shape) else cell for cell in cells])
        except ValueError as error:
            raise InputValueError(f"{name} holds lists of different lengths in column {series.name!r}.") from error
    if cells.dtype.kind not in "biuf" or cells.ndim > 2:
        raise InputTypeError(problem)
    return cells


def _names(column: str, values: NDArray[Any]) -> tuple[str, ...]:
    return (column,) if values.ndim == 1 else tuple(f"{column}[{position}]" for position in range(values.shape[1]))
