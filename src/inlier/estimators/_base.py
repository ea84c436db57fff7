"""What every estimator shares: scikit-learn's conventions for input and seeds, met without copying or loading rows."""

import numbers
from typing import Any, ClassVar, TypeAlias

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_array, check_is_fitted, check_random_state, column_or_1d, validate_data

from inlier._checks import as_numbers, as_rows
from inlier._errors import InputTypeError, InputValueError
from inlier._frames import Labelled, labelled
from inlier._rows import Rows
from inlier._types import Names

Table: TypeAlias = ArrayLike | Rows
RandomState: TypeAlias = int | np.random.RandomState | None


class Estimator(BaseEstimator):
    """Input is checked here, and is then typed `Any`: it is `Rows`, or an array with the names of its columns."""

    random_state: RandomState
    _streams: ClassVar[bool] = False
    """Whether the function reads rows in blocks, and so takes those that are not in memory."""

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "result_")

    def _seed(self) -> int:
        """An integer is passed on as it is, so that the estimator and its function give the same answer."""
        if isinstance(self.random_state, numbers.Integral) and self.random_state >= 0:
            return int(self.random_state)
        return int(check_random_state(self.random_state).randint(np.iinfo(np.int32).max))

    def _checked(self, X: Table, *, reset: bool = False) -> Any:
        """`X`, with its width and names recorded if `reset`, and otherwise compared with those recorded."""
        if not reset:
            check_is_fitted(self)
        given = labelled(X, "X")
        if _is_stored_elsewhere(X):
            if not self._streams:
                raise InputTypeError(f"X is not in memory, as {type(self).__name__} needs. Load it into an array.")
            rows = as_rows(X)
            self._match_columns(rows.d, rows.columns, reset)
            return X if isinstance(X, Rows) else given
        values = self._array(given.values, "X", ensure_min_samples=2 if reset else 1)
        if given.columns is None or _is_plain_pandas(X, values.shape[1]):
            validate_data(self, X if given.columns else values, reset=reset, skip_check_array=True)
        else:
            self._match_columns(values.shape[1], given.columns, reset)
        return Labelled(values, given.columns)

    def _checked_target(self, y: ArrayLike | None) -> Any:
        if y is None:
            raise InputValueError(f"{type(self).__name__} requires y to be passed, but the target y is None.")
        values, columns = labelled(y, "y")
        return Labelled(column_or_1d(self._array(values, "y", ensure_2d=False), warn=True), columns)

    def _array(self, values: Any, name: str, **requirements: Any) -> Any:
        # check_array would drop the mask, and use the values under it.
        values = as_numbers(values, name) if np.ma.isMaskedArray(values) else values
        return check_array(values, ensure_all_finite=False, estimator=self, input_name=name, **requirements)

    def _match_columns(self, width: int, columns: Names, reset: bool) -> None:
        """`validate_data` for what it cannot read: stored rows, columns of lists and, in version 1.6, polars 2."""
        if reset:
            self.n_features_in_ = width
            if columns:
                self.feature_names_in_ = np.array(columns, object)
            elif hasattr(self, "feature_names_in_"):
                del self.feature_names_in_
        elif width != self.n_features_in_:
            raise InputValueError(
                f"X has {width} features, but {type(self).__name__} is expecting {self.n_features_in_}. Pass the "
                "columns that were fitted."
            )
        elif columns and columns != tuple(getattr(self, "feature_names_in_", columns)):
            raise InputValueError("X has other columns than were fitted. Pass the same ones, in the same order.")


def _is_plain_pandas(X: Any, width: int) -> bool:
    """Whether `X` is a pandas frame with one column for each feature."""
    return hasattr(X, "iloc") and X.shape[1:] == (width,)


def _is_stored_elsewhere(X: object) -> bool:
    """Whether making a NumPy array of `X` would load it: from a file, from Dask or from a GPU."""
    return isinstance(X, Rows) or hasattr(X, "__dask_graph__") or hasattr(X, "__cuda_array_interface__")
