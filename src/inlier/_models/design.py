"""What every regression does first: check X and y, set aside broken rows, and whiten the predictors."""

from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from inlier._checks import NOTABLE_SHARE, as_matrix, as_numbers, describe_non_finite, too_few_finite
from inlier._errors import InputValueError
from inlier._frames import column_label, in_fitted_order, labelled
from inlier._models.normal_equations import block_rows
from inlier._rows import for_spans, require_memory, sum_over_spans
from inlier._sketch import Sketch, sketch_of_regression
from inlier._text import brief_list
from inlier._types import Floats, Mask, Names

# Enough rows for a centre and a unit, which only have to be of the right size.
CENTRING_ROWS = 255
# In units of a column. A predictor further out than this is a placeholder, such as 1e30, and not a measurement.
FARTHEST_PREDICTOR = 1e9
# Responses are clipped to this many units, so that their squares are finite. Such rows fit no model anyway.
FARTHEST_RESPONSE = 1e30
# In typical squared lengths: longer rows are shortened to this for whitening, so that no few of them decide it.
LONGEST_ROW = 9.0
# A predictor is redundant if the earlier ones leave less than this part of its variance, or only its rounding.
REDUNDANT, ROUNDING_STEPS = 1e-13, 4
# The normal equations take d^2 memory and n d^2 time.
MAX_PREDICTORS = 5000
# A fit holds the table in float64, and at times as much again.
COPIES = 2


@dataclass(frozen=True)
class Design:
    """A regression in standard units, in which a model is a vector `theta` that predicts `theta @ Z`.

    Attributes:
        Z: Of shape (p, m): a row of ones, then the whitened predictors that are not redundant, for the usable rows.
        y: Their responses, less `y_centre` and over `y_unit`.
        usable: Which of the caller's n rows those m are. The others hold NaN, inf or a placeholder, and count as bad.
        rounding: The least noise that can be told from none, in the units of `y`.
    """

    Z: Floats
    y: Floats
    usable: Mask
    x_centre: Floats
    x_units: Floats
    whitening: Floats
    y_centre: float
    y_unit: float
    rounding: float
    doubts: tuple[str, ...]

    @property
    def to_caller(self) -> Floats:
        """The matrix that takes `theta` to the caller's intercept (less `y_centre`), then coefficients."""
        matrix = np.zeros((len(self.x_centre) + 1, len(self.Z)))
        matrix[0, 0], matrix[0, 1:], matrix[1:, 1:] = 1, -self.whitening @ self.x_centre, self.whitening.T
        return self.y_unit * matrix

    def in_caller_units(self, thetas: Floats) -> tuple[Floats, Floats]:
        """The coefficients (k, d) and intercepts (k,) of the models `thetas` (k, p)."""
        models = thetas @ self.to_caller.T
        return models[:, 1:], models[:, 0] + self.y_centre

    def without(self, is_bad: Mask) -> "Design":
        """The same design with more of its rows set aside."""
        if not is_bad.any():
            return self
        Z, usable = np.compress(~is_bad, self.Z, axis=1), self.for_all_rows(~is_bad, False)
        return replace(self, Z=Z, y=self.y[~is_bad], usable=usable)

    def for_all_rows(self, values: NDArray[Any], fill: float) -> NDArray[Any]:
        """Per-row `values` of the usable rows, with `fill` for the others."""
        if len(values) == len(self.usable):
            return values
        whole = np.full(len(self.usable), fill, values.dtype)
        whole[self.usable] = values
        return whole


class Observations(NamedTuple):
    """The caller's predictors (n, d) and responses (n,), checked and not copied, with any names that they had."""

    X: NDArray[Any]
    y: NDArray[Any]
    columns: Names
    target: str

    def sketch(self, coefs: Floats, intercepts: Floats, rng: np.random.Generator) -> Sketch:
        return sketch_of_regression(self.X, self.y, coefs, intercepts, rng)


def observations(X: ArrayLike, y: ArrayLike) -> Observations:
    predictors, responses = labelled(X, "X"), labelled(y, "y")
    matrix, vector = as_predictors(predictors.values), _as_response(responses.values)
    if len(vector) != len(matrix):
        raise InputValueError(f"X has {len(matrix)} rows, but y has {len(vector)}. Pass one response for each row.")
    return Observations(matrix, vector, predictors.columns, (responses.columns or ("y",))[0])


def design_of(given: Observations, min_share: float, rng: np.random.Generator) -> Design:
    """At least `min_share` of the rows must be finite."""
    predictors, response, columns, target = given
    n, d = predictors.shape
    if d > MAX_PREDICTORS:
        raise InputValueError(f"X has {d} columns, and the limit is {MAX_PREDICTORS}. Pass fewer predictors.")
    require_memory(COPIES * 8 * n * (d + 1), f"A regression on {n:,} x {d:,}", "Pass fewer rows or predictors.")
    whole, usable = _transposed(predictors, response)
    doubts = []
    if not usable.all():
        counts = n - np.count_nonzero(np.isfinite(whole[1:]), axis=1)
        labels = (*(columns or map(str, range(d))), target)
        if np.count_nonzero(usable) < min_share * n:
            raise too_few_finite(~usable, counts, min_share, "X and y", labels)
        if np.count_nonzero(~usable) > max(NOTABLE_SHARE * n, 1):
            doubts.append(f"{describe_non_finite(~usable, counts, 'X and y', labels)}. They were counted as bad.")
        whole = np.compress(usable, whole, axis=1)

    centres, units = _standardise(whole[1:], rng)
    if max(whole[:-1].max(), -whole[:-1].min()) >= FARTHEST_PREDICTOR:
        usable[usable] = is_near = np.maximum(whole[:-1].max(axis=0), -whole[:-1].min(axis=0)) < FARTHEST_PREDICTOR
        whole = np.compress(is_near, whole, axis=1)
    table = whole[1:]
    if table.shape[1] < d + 2:
        raise InputValueError(
            f"X and y have {table.shape[1]} usable rows, and the least is {d + 2}: two more than there are predictors. "
            "Pass more rows or fewer columns."
        )
    sizes = np.abs(centres) / units + 1
    steps = np.array([_precision(predictors)] * d + [_precision(response)]) * sizes
    whitening, is_used = _whitening(table[:d], ROUNDING_STEPS * steps[:d])
    if not is_used.all():
        names = brief_list([column_label(int(column), columns) for column in np.flatnonzero(~is_used)])
        doubts.append(
            f"Constant or collinear with earlier columns, and so given the coefficient 0: column {names}. Predictions "
            "are not affected."
        )
    Z = whole[: len(whitening) + 1]
    for_spans(lambda span: np.copyto(Z[1:, span], np.dot(whitening, table[:d, span])), Z.shape[1], block_rows(d))
    responses = table[d].clip(-FARTHEST_RESPONSE, FARTHEST_RESPONSE, out=table[d])
    # The input's own rounding adds up at random. That of the arithmetic here need not.
    used = np.append(is_used, True)
    rounding = max(float(np.linalg.norm(steps[used])), ROUNDING_STEPS * _precision(table) * float(sizes[used].sum()))
    return Design(
        Z,
        responses,
        usable,
        centres[:d],
        units[:d],
        whitening / units[:d],
        float(centres[d]),
        float(units[d]),
        rounding,
        tuple(doubts),
    )


def as_predictors(X: ArrayLike, d: int | None = None, fitted: Names = None) -> NDArray[Any]:
    """`X` as (n, d), where a flat array is one predictor. A frame's columns are matched to the `fitted` by name."""
    array = as_numbers(in_fitted_order(labelled(X, "X"), fitted, "X"), "X")
    matrix = as_matrix(array[:, None] if array.ndim == 1 else array, "X")
    if d not in (None, matrix.shape[1]):
        raise InputValueError(f"X has shape {array.shape}, but the model has {d} predictors. Pass (n, {d}).")
    return matrix


def _as_response(y: ArrayLike) -> NDArray[Any]:
    response = as_numbers(y, "y")
    if response.ndim != 1 and response.shape[1:] != (1,):
        raise InputValueError(f"y must be 1-D, but has shape {response.shape}. Pass one response for each row.")
    return response.reshape(-1)


def _transposed(predictors: NDArray[Any], response: NDArray[Any]) -> tuple[Floats, Mask]:
    """A row of ones, the columns as contiguous rows, and y; and which observations are finite."""
    n, d = predictors.shape
    table, is_finite = np.empty((d + 2, n)), np.empty(n, bool)

    def copy(span: slice) -> None:
        table[0, span], table[1:-1, span], table[-1, span] = 1, predictors[span].T, response[span]
        is_finite[span] = np.isfinite(table[1:, span]).all(axis=0)

    for_spans(copy, n, block_rows(d))
    return table, is_finite


def _standardise(table: Floats, rng: np.random.Generator) -> tuple[Floats, Floats]:
    """Move each row of `table` to its median and divide it by a robust unit, in place. Both are returned."""
    m = table.shape[1]
    sample = np.sort(table[:, rng.choice(m, min(m, CENTRING_ROWS), replace=False)], axis=1)
    centres = sample[:, sample.shape[1] // 2]
    with np.errstate(over="ignore"):
        table -= centres[:, None]
        units = 1.48 * np.sort(np.abs(sample - centres[:, None]), axis=1)[:, sample.shape[1] // 2]
        # A dummy column is mostly one value, so its unit is its usual step from that value.
        for column in np.flatnonzero(units == 0):
            steps = np.abs(table[column][table[column] != 0])
            units[column] = np.quantile(steps, 0.25, method="lower") if len(steps) else 1
        table /= units[:, None]
    return centres, units


def _whitening(predictors: Floats, steps: Floats) -> tuple[Floats, Mask]:
    """Gram-Schmidt on the covariance, in column order: the rows that whiten, and which columns have one."""
    d, covariance = len(predictors), _restrained_covariance(predictors)
    whitening, images, is_used, rank = np.zeros((d, d)), np.zeros((d, d)), np.zeros(d, bool), 0
    for column in range(d):
        vector = -images[:rank, column] @ whitening[:rank]
        vector[column] = 1
        image = covariance @ vector
        noise = np.square(vector) @ (REDUNDANT * covariance.diagonal() + np.square(steps))
        if (variance := vector @ image) > noise:
            whitening[rank], images[rank] = vector / np.sqrt(variance), image / np.sqrt(variance)
            is_used[column], rank = True, rank + 1
    return whitening[:rank], is_used


def _restrained_covariance(predictors: Floats) -> Floats:
    d, m = predictors.shape
    spaced = predictors[:, :: m // 1000 + 1]
    longest = LONGEST_ROW * max(float(np.median(np.einsum("ij,ij->j", spaced, spaced))), d)

    def moments(span: slice) -> list[Floats]:
        block = predictors[:, span]
        roots = np.sqrt(longest / np.maximum(np.einsum("ij,ij->j", block, block), longest))
        shortened = block * roots
        return [roots @ roots, shortened @ roots, shortened @ shortened.T]

    mass, sums, squares = sum_over_spans(moments, m, block_rows(d))
    return squares / mass - np.outer(sums, sums) / mass**2


def _precision(values: NDArray[Any]) -> float:
    return float(np.finfo(values.dtype if values.dtype.kind == "f" else np.float64).eps)
