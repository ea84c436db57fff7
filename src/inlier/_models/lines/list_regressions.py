"""`list_regressions`: every linear model that explains enough of the rows."""

import numpy as np
from numpy.typing import ArrayLike

from inlier._checks import as_generator, as_share
from inlier._errors import InputValueError, warn_of
from inlier._models.design import Design, design_of, observations
from inlier._models.lines.listing import list_lines
from inlier._models.lines.mixture import SPARE_ROWS
from inlier._models.lines.results import ListRegressionsResult
from inlier._rows import threads_suited_to
from inlier._types import Indices, Seed

# The subsample and the number of lines both grow as 1 / min_share, and the rounds of the search with them.
LEAST_MIN_SHARE = 0.02
# The subsample grows with the predictors too, so the search costs their cube.
MOST_PREDICTORS = 200
# Measured among 70% junk: a line with this many rows a coefficient is found 8 times in 10, and with 3 under half.
RELIABLE_ROWS = 5


def list_regressions(X: ArrayLike, y: ArrayLike, min_share: float = 0.1, *, rng: Seed = 0) -> ListRegressionsResult:
    """List each model y = X @ coef + intercept + scale * noise that at least `min_share` of the rows follow.

    The other rows may be anything, and each model has its own unknown scale. The search is a heuristic: it has no
    proof of finding every model.

    Args:
        X: Predictors of shape (n, d), or (n,) for one. An intercept is always fitted. It is never changed.
        y: Responses of shape (n,). Rows that hold NaN or inf belong to no model.
        min_share: The least share of rows that a listed model explains, from 0.02 to 1.
        rng: The seed or generator for subsampling and for the starts of the search.

    Raises:
        ValueError: If an argument is out of range, or if there are fewer than d + 2 usable rows.
        TypeError: If `X` or `y` does not hold real numbers.
    """
    min_share, generator = as_share(min_share), as_generator(rng)
    if min_share < LEAST_MIN_SHARE:
        raise InputValueError(f"min_share is {min_share}, below the limit of {LEAST_MIN_SHARE}. Raise it.")
    given = observations(X, y)
    if (d := given.X.shape[1]) > MOST_PREDICTORS:
        raise InputValueError(f"X has {d} columns, and the limit is {MOST_PREDICTORS}. Pass fewer predictors.")
    with threads_suited_to(given.X.size):
        design = design_of(given, min_share, generator)
        usable_share = len(design.y) / len(design.usable)
        lines, labels = list_lines(design.Z, design.y, min_share / usable_share, design.rounding, generator)

    coefs, intercepts = design.in_caller_units(lines.thetas)
    result = ListRegressionsResult(
        coefs,
        intercepts,
        lines.scales * design.y_unit,
        lines.shares * usable_share,
        design.for_all_rows(labels, -1),
        design.doubts + _doubts(design, labels, min_share),
        columns=given.columns,
        _sketch=given.sketch(coefs, intercepts, generator),
    )
    warn_of(result.doubts)
    return result


def _doubts(design: Design, labels: Indices, min_share: float) -> tuple[str, ...]:
    p, least_rows, unexplained = len(design.Z), min_share * len(design.usable), np.count_nonzero(labels < 0)
    doubts = []
    if unexplained == len(labels):
        doubts.append(f"No linear model was found that explains min_share={min_share:g} of the rows.")
    if least_rows < RELIABLE_ROWS * p and unexplained >= max(least_rows, p + SPARE_ROWS):
        doubts.append(
            f"The {unexplained} unexplained rows may hide a model: one with {p} coefficients needs about "
            f"{RELIABLE_ROWS * p} rows to be found, and min_share={min_share:g} is {least_rows:.0f}."
        )
    return tuple(doubts)
