"""Validation of arguments, done once at the door."""

import math
import numbers
from collections.abc import Collection
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from inlier._errors import InlierError, InputTypeError, InputValueError, NonFiniteError
from inlier._frames import column_label, in_fitted_order, labelled
from inlier._rows import ArraySource, DaskSource, DeviceSource, Rows, has_adapter, namespace_of
from inlier._types import Indices, Mask, Names, Seed

MAX_COLUMNS_NAMED = 8
# Rows are seldom missing at random, so leaving out more than this share may itself move the answer.
NOTABLE_SHARE = 0.05


def as_rows(X: ArrayLike | Rows, name: str = "X", fitted: Names = None, *, may_be_flat: bool = False) -> Rows:
    """`X` behind the passes that the algorithms use. Given the `fitted` columns, those of a frame are put in order."""
    if isinstance(X, Rows):
        return X.for_one_call()
    given = labelled(X, name)
    values = in_fitted_order(given, fitted, name)
    array = _checked_in_place(values, name) if _is_elsewhere(values) else as_numbers(values, name)
    array = array[:, None] if may_be_flat and array.ndim == 1 else array
    if may_be_flat and array.ndim != 2:
        raise InputValueError(f"{name} must be 1-D or 2-D, but has shape {array.shape}. Pass one row per observation.")
    _check_shape(tuple(array.shape), name)
    kind = ArraySource if isinstance(array, np.ndarray) else DaskSource if _is_dask(array) else DeviceSource
    source = kind(array)
    _check_shape(source.shape, name)
    return Rows(source, source.shape[1], columns=fitted or given.columns).for_one_call()


def as_matrix(X: ArrayLike, name: str) -> NDArray[Any]:
    array = as_numbers(X, name)
    _check_shape(array.shape, name)
    return array


def as_numbers(values: ArrayLike | Rows, name: str) -> NDArray[Any]:
    """A real-valued array, with no copy of one that is in memory already."""
    values = labelled(values, name).values
    if isinstance(values, Rows) or _is_elsewhere(values):
        array = as_rows(values, name, may_be_flat=True).to_array(name)
        return array[:, 0] if getattr(values, "ndim", 2) == 1 else array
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
    _check_type(array.dtype, name)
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


def count_broken(rows: Rows, min_share: float, name: str = "X") -> tuple[Mask, list[str]]:
    """Which rows hold NaN or inf, by one pass, and a doubt if they are many. Too many are an error."""
    broken, counts = rows.non_finite()
    if np.count_nonzero(~broken) < min_share * rows.n:
        raise too_few_finite(broken, counts, min_share, name, rows.columns)
    if broken.mean() > NOTABLE_SHARE and broken.sum() > 1:
        return broken, [f"{describe_non_finite(broken, counts, name, rows.columns)}. They were counted as bad."]
    return broken, []


def describe_non_finite(broken: Mask, counts: Indices, name: str = "X", labels: Names = None) -> str:
    """Says how many rows are `broken`, and in which columns, given the `counts` of such cells."""
    columns = _worst_columns(counts)
    named = ", ".join(f"{column_label(j, labels)} ({counts[j]} rows)" for j in columns[:MAX_COLUMNS_NAMED])
    others = f" and {len(columns) - MAX_COLUMNS_NAMED} more" if len(columns) > MAX_COLUMNS_NAMED else ""
    plural = "s" if len(columns) > 1 else ""
    return f"{broken.sum()} of the {len(broken)} rows of {name} hold NaN or inf, in column{plural} {named}{others}"


def too_few_finite(
    broken: Mask, counts: Indices, min_share: float, name: str = "X", labels: Names = None
) -> NonFiniteError:
    return NonFiniteError(
        f"{describe_non_finite(broken, counts, name, labels)}, so min_share={min_share:g} cannot be met. Drop or fill "
        "those columns.",
        _worst_columns(counts),
    )


def _is_dask(values: Any) -> bool:
    return hasattr(values, "to_delayed") and hasattr(values, "chunks")


def _is_elsewhere(values: Any) -> bool:
    """Whether `values` is an array of another library, which is used where it is."""
    is_foreign = hasattr(values, "__dlpack__") and hasattr(values, "device") and not isinstance(values, np.ndarray)
    if is_foreign and not has_adapter() and not hasattr(values, "__array_namespace__"):
        if "cpu" in str(values.device).lower():
            return False
        raise InlierError('An array on a GPU needs an adapter. From the project\'s folder, run: pip install ".[gpu]"')
    return _is_dask(values) or (is_foreign and values.ndim > 0)


def _checked_in_place(array: Any, name: str) -> Any:
    if _is_dask(array):
        _check_type(array.dtype, name)
        return array
    if getattr(array, "is_sparse", False) or getattr(array, "is_sparse_csr", False):
        raise InputTypeError(f"{name} is a sparse tensor, which is not supported. Pass {name}.to_dense().")
    if namespace_of(array).isdtype(array.dtype, "complex floating"):
        _check_type(np.dtype(complex), name)
    # PyTorch would otherwise record every pass for differentiation.
    return array.detach() if getattr(array, "requires_grad", False) else array


def _check_shape(shape: tuple[int, ...], name: str) -> None:
    if len(shape) != 2:
        remedy = f"Pass {name}.reshape(-1, 1) for one column." if len(shape) == 1 else "Pass one row per observation."
        raise InputValueError(f"{name} must be 2-D, but has shape {shape}. {remedy}")
    if 0 in shape:
        missing = "columns" if shape[0] else "rows"
        raise InputValueError(f"{name} has no {missing}: its shape is {shape}. Pass at least one row and column.")


def _check_type(dtype: np.dtype[Any], name: str) -> None:
    if dtype.kind == "c":
        raise InputTypeError(f"{name} holds complex numbers. Pass the real and imaginary parts as separate columns.")
    if dtype.kind not in "biuf":
        kind = "text" if dtype.kind in "SUT" else "values that are not numbers"
        raise InputTypeError(f"{name} holds {kind} (dtype {dtype}). Pass real numbers only.")


def _worst_columns(counts: Indices) -> tuple[int, ...]:
    return tuple(np.argsort(-counts, kind="stable")[: np.count_nonzero(counts)].tolist())


def _as_float(value: object, name: str) -> float:
    if not isinstance(value, numbers.Real):
        raise InputTypeError(f"{name} is {value!r:.40}, but must be a single number.")
    return float(value)
