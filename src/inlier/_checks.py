"""Validation of arguments, done once at the door."""

import math
import numbers
from collections.abc import Collection
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from inlier._errors import InputTypeError, InputValueError, NonFiniteError
from inlier._rows import Rows
from inlier._types import Seed

MAX_COLUMNS_NAMED = 8


def as_rows(X: ArrayLike | Rows, name: str = "X") -> Rows:
    if isinstance(X, Rows):
        return X
    array = as_numbers(X, name)
    if array.ndim != 2:
        remedy = f"Pass {name}.reshape(-1, 1) for one column." if array.ndim == 1 else "Pass one row per observation."
        raise InputValueError(f"{name} must be 2-D, but has shape {array.shape}. {remedy}")
    if not array.size:
        missing = "columns" if len(array) else "rows"
        raise InputValueError(f"{name} has no {missing}: its shape is {array.shape}. Pass at least one row and column.")
    return Rows.of(array)


def as_numbers(values: ArrayLike, name: str) -> NDArray[Any]:
    """A real-valued array, with no copy of one that is an array already."""
    if hasattr(values, "nnz"):
        raise InputTypeError(f"{name} is a sparse matrix, which is not supported. Pass {name}.toarray().")
    if isinstance(values, np.ma.MaskedArray):
        values = np.where(np.ma.getmaskarray(values), np.nan, as_numbers(values.data, name))
    try:
        array = np.asarray(values)
    except ValueError as error:
        raise InputValueError(f"{name} has rows of different lengths. Pass a rectangular array.") from error
    if array.dtype.kind == "O":
        for value in array.flat:
            if not isinstance(value, numbers.Real | np.bool_ | None):
                kind = "text" if isinstance(value, str | bytes) else f"a {type(value).__name__}"
                raise InputTypeError(f"{name} holds {kind} ({value!r:.40}). Pass real numbers only.")
        return array.astype(np.float64)
    if array.dtype.kind == "c":
        raise InputTypeError(f"{name} holds complex numbers. Pass the real and imaginary parts as separate columns.")
    if array.dtype.kind not in "biuf":
        kind = "text" if array.dtype.kind in "SUT" else "values that are not numbers"
        raise InputTypeError(f"{name} holds {kind} (dtype {array.dtype}). Pass real numbers only.")
    return array


def as_share(value: float, name: str = "min_share") -> float:
    share = _as_float(value, name)
    if not 0 < share <= 1:
        raise InputValueError(f"{name} is {value}, but must lie in (0, 1]. Pass a fraction, such as 0.1 for 10%.")
    return share


def as_optional_scale(value: float | None, name: str) -> float | None:
    if value is None:
        return None
    scale = _as_float(value, name)
    if not 0 < scale < math.inf:
        raise InputValueError(f"{name} is {value}, but must be positive and finite. Leave it out to have it estimated.")
    return scale


def check_choice(value: str, name: str, choices: Collection[str]) -> None:
    if not isinstance(value, str) or value not in choices:
        raise InputValueError(f"{name} is {value!r}. Pass one of {', '.join(map(repr, choices))}.")


def as_generator(rng: Seed) -> np.random.Generator:
    try:
        return np.random.default_rng(rng)
    except (TypeError, ValueError) as error:
        raise InputValueError(f"rng is {rng!r}. Pass a non-negative integer or a numpy.random.Generator.") from error


def too_few_finite(rows: Rows, min_share: float) -> InputValueError:
    """The error for rows of which under `min_share` can be used."""
    broken, counts = rows.non_finite()
    if not broken.any():
        return InputValueError(
            f"Under min_share={min_share:g} of the rows of X are small enough to square in {rows.source.dtype}. "
            "Remove placeholder values such as 1e300, or pass float64."
        )
    columns = np.argsort(-counts, kind="stable")[: np.count_nonzero(counts)].tolist()
    named = ", ".join(f"{column} ({counts[column]} rows)" for column in columns[:MAX_COLUMNS_NAMED])
    others = f" and {len(columns) - MAX_COLUMNS_NAMED} more" if len(columns) > MAX_COLUMNS_NAMED else ""
    return NonFiniteError(
        f"{broken.sum()} of the {rows.n} rows of X hold NaN or inf, so min_share={min_share:g} cannot be met. "
        f"Drop or fill column{'s' * (len(columns) > 1)} {named}{others}.",
        tuple(columns),
    )


def _as_float(value: object, name: str) -> float:
    if not isinstance(value, numbers.Real):
        raise InputTypeError(f"{name} is {value!r:.40}, but must be a single number.")
    return float(value)
