"""`max_affine` and `max_linear`: regression on the maximum of a few linear models."""

import math
import numbers
from collections.abc import Iterator

import numpy as np
from numpy.typing import ArrayLike

from inlier._checks import NOTABLE_SHARE, as_generator
from inlier._errors import InputTypeError, InputValueError, warn_of
from inlier._models.design import design_of, observations
from inlier._models.maxima.climb import undetermined
from inlier._models.maxima.likelihoods import Likelihood, MaximumThenNoise, NoiseThenMaximum
from inlier._models.maxima.problem import Problem, spread_of
from inlier._models.maxima.results import MaximumResult
from inlier._models.maxima.stages import fit_in_stages
from inlier._rows import threads_suited_to
from inlier._text import brief_list
from inlier._types import Indices, Mask, Seed

# The search takes time that grows with the cube of the number of pieces. More than this is a curve, not a few models.
MAX_PIECES = 32
# The least share of the rows that must be finite.
MIN_FINITE_SHARE = 0.5
# As a part of the responses' spread: less noise than this is lost in the solver's own rounding.
LEAST_SCALE = 1e-12


def max_affine(X: ArrayLike, y: ArrayLike, pieces: int | None = None, *, rng: Seed = 0) -> MaximumResult:
    """Fit y = max_j (coef_j . x + intercept_j) + noise: a convex, piecewise linear surface under Gaussian noise.

    Args:
        X: Predictors of shape (n, d), or (n,) for one. It is never changed.
        y: Responses of shape (n,). Rows that are not finite, and a few wild ones, are set aside and labelled -1.
        pieces: How many linear models there are, from 1 to 32. Any that the rows give no sign of are dropped, with a
            doubt. Without it, the number is chosen by the Bayesian information criterion.
        rng: The seed or generator for subsampling.

    Raises:
        ValueError: If an argument is out of range, or if fewer than d + 2 rows, or than half of them, are finite.
        TypeError: If `X` or `y` does not hold real numbers, or if `pieces` is not an integer.
    """
    result = _fit(MaximumThenNoise(), X, y, pieces, rng)
    warn_of(result.doubts)
    return result


def max_linear(X: ArrayLike, y: ArrayLike, pieces: int | None = None, *, rng: Seed = 0) -> MaximumResult:
    """Fit y = max_j (coef_j . x + intercept_j + noise_j): self-selection, in which only the best outcome is seen.

    The noises are independent and Gaussian, with one scale. The arguments and errors are those of `max_affine`.
    """
    result = _fit(NoiseThenMaximum(), X, y, pieces, rng)
    warn_of(result.doubts)
    return result


def _fit(likelihood: Likelihood, X: ArrayLike, y: ArrayLike, pieces: int | None, rng: Seed) -> MaximumResult:
    asked, generator = _as_pieces(pieces), as_generator(rng)
    given = observations(X, y)
    with threads_suited_to(given.X.size):
        design = design_of(given, MIN_FINITE_SHARE, generator)
        least_scale = max(design.rounding, LEAST_SCALE * max(spread_of(design.y), 1))
        problem = Problem.of(likelihood, design.Z, design.y, least_scale)
        fit = fit_in_stages(problem, asked or MAX_PIECES, asked is not None, generator)
        order = np.argsort(-fit.counts, kind="stable")
        found = fit.pieces._replace(thetas=fit.pieces.thetas[order])
        labels = problem.labels(found)
    # The likelihood's own scale is too small by the degrees of freedom that the pieces used up.
    good = float(fit.counts.sum())
    scale = found.scale * math.sqrt(max(good, 1) / max(good - found.thetas.size, 1))
    coefs, intercepts = design.in_caller_units(found.thetas)
    return MaximumResult(
        coefs,
        intercepts,
        scale=float(scale * design.y_unit),
        shares=fit.counts[order] / len(design.usable),
        labels=design.for_all_rows(labels, -1),
        doubts=(*design.doubts, *_doubts(asked, labels, undetermined(problem, fit)[order])),
        _likelihood=likelihood,
        columns=given.columns,
        _sketch=given.sketch(coefs, intercepts, generator),
    )


def _as_pieces(pieces: object) -> int | None:
    if pieces is None:
        return None
    remedy = f"Pass an integer from 1 to {MAX_PIECES}, or leave it out to have the number chosen."
    if isinstance(pieces, bool) or not isinstance(pieces, numbers.Integral):
        raise InputTypeError(f"pieces is {pieces!r:.40}, which is not an integer. {remedy}")
    if not 1 <= int(pieces) <= MAX_PIECES:
        raise InputValueError(f"pieces is {pieces}. {remedy}")
    return int(pieces)


def _doubts(asked: int | None, labels: Indices, is_undetermined: Mask) -> Iterator[str]:
    found = len(is_undetermined)
    if asked is not None and found < asked:
        yield (
            f"pieces={asked} was asked for, but the rows support only {found}. The others were unused or fitted only "
            "noise, and were dropped."
        )
    if asked is None and found == MAX_PIECES:
        yield f"The search stopped at its limit of {MAX_PIECES} pieces. The surface may be curved."
    if is_undetermined.any():
        names = brief_list([str(piece) for piece in np.flatnonzero(is_undetermined)])
        yield (
            f"The rows of piece {names} hardly vary in some direction, as when a dummy is constant on them. Other "
            "coefficients would fit those rows as well."
        )
    if (bad := np.count_nonzero(labels < 0)) > max(NOTABLE_SHARE * len(labels), 1):
        yield (
            f"{bad} of the {len(labels)} usable rows lie far from the fitted maximum, and were counted as bad. With so "
            "many, the model may not suit the data."
        )
