"""`regress`: the plane that most rows follow, when the other responses were moved before the noise."""

import numpy as np
from numpy.typing import ArrayLike

from inlier._checks import as_generator, as_optional_scale, as_share
from inlier._errors import warn_of
from inlier._models.design import Design, Observations, design_of, observations
from inlier._models.normal_equations import block_rows
from inlier._models.regression.gross import gross_fit
from inlier._models.regression.plane import Plane
from inlier._models.regression.regional import regional_fit
from inlier._models.regression.results import RegressResult
from inlier._models.regression.tables import gaussian_width
from inlier._models.regression.unbiased import unbiased_fit
from inlier._rows import for_spans, threads_suited_to
from inlier._shifts.column import SHARE_TOLERANCE
from inlier._shifts.noise import NoiseLaw, as_noise_law
from inlier._shifts.values import Model
from inlier._types import Seed

# With fewer rows, the residuals show the fit's own errors more than the law of the shifts.
LEAST_ROWS, LEAST_ROWS_PER_PARAMETER = 100, 10


def regress(
    X: ArrayLike,
    y: ArrayLike,
    *,
    noise: str | NoiseLaw = "gaussian",
    scale: float | None = None,
    min_share: float = 0.5,
    rng: Seed = 0,
) -> RegressResult:
    """Estimate the plane in y_i = intercept + coef . x_i + shift_i + scale * noise_i, where most shifts are 0.

    The shifts may depend on X in any way. A minority of the rows may also be replaced outright, X and y alike.

    Args:
        X: The predictors, of shape (n, d) or (n,). Rows holding NaN or inf count as bad.
        y: The responses, of shape (n,).
        noise: "gaussian", "laplace", or a `NoiseLaw`.
        scale: The noise law's scale parameter, as in scipy.stats. Without it, it is estimated.
        min_share: The least share of rows that was not moved. Below a half the answer may not be unique: see
            `list_regressions`.
        rng: The seed or generator for subsampling.

    Raises:
        ValueError: If an argument is out of range, or if fewer than d + 2 rows, or than `min_share`, are finite.
        TypeError: If `X` or `y` does not hold real numbers.
    """
    model = Model(as_noise_law(noise), as_optional_scale(scale, "scale"), as_share(min_share))
    given, generator = observations(X, y), as_generator(rng)
    with threads_suited_to(given.X.size):
        design = design_of(given, model.min_share, generator)
        design, plane = _fit(design, model._replace(scale=model.scale and model.scale / design.y_unit), generator)
        result = _result(given, design, plane, model, generator)
    warn_of(result.doubts)
    return result


def _fit(design: Design, model: Model, rng: np.random.Generator) -> tuple[Design, Plane]:
    """The plane, and the design without the rows that were set aside on the way. `model` is in the design's units."""
    width, least_rows = gaussian_width(model.law), model.min_share * len(design.usable)
    design, plane, tightest = gross_fit(design, least_rows, model.scale and model.scale * width, rng)
    is_exact, plane = plane.scale <= design.rounding, plane._replace(scale=model.scale or plane.scale / width)
    if is_exact or model.min_share == 1:
        return design, plane
    if len(design.y) >= max(LEAST_ROWS, LEAST_ROWS_PER_PARAMETER * len(design.Z)):
        plane = unbiased_fit(design, plane, model, rng)
    return design, regional_fit(design, plane, tightest, model, rng)


def _result(given: Observations, design: Design, plane: Plane, model: Model, rng: np.random.Generator) -> RegressResult:
    coefs, intercepts = design.in_caller_units(np.vstack([plane.theta, plane.rivals]))
    mapping = design.to_caller / design.y_unit
    sizes = np.abs(mapping).max(axis=1) + np.finfo(np.float64).tiny
    mapping /= sizes[:, None]
    errors = design.y_unit * sizes * np.sqrt(np.vecdot(mapping @ plane.covariance, mapping).clip(0))
    weights = design.for_all_rows(plane.weights, 0).astype(np.float64, copy=False)
    fitted = np.empty(len(weights))
    with np.errstate(all="ignore"):
        for_spans(
            lambda span: np.add(np.dot(given.X[span], coefs[0]), intercepts[0], out=fitted[span]),
            len(fitted),
            block_rows(len(mapping)),
        )
        residuals = given.y - fitted
    share, doubts = float(weights.mean()), list(design.doubts)
    if len(plane.rivals):
        doubts.append("The answer is ambiguous: about as many rows follow another plane. See alternatives.")
    elif share < model.min_share - SHARE_TOLERANCE - 1 / np.sqrt(len(weights)):
        remedy = f"Is scale={model.scale:g} too small?" if model.scale else "Use list_regressions to see each."
        doubts.append(f"Only {share:.0%} of the rows follow one plane, below min_share={model.min_share:g}. {remedy}")
    if share < 1 and plane.scale <= design.rounding and np.abs(plane.theta[1:]).max(initial=0) <= design.rounding:
        doubts.append(f"Most responses are exactly {intercepts[0]:g}. If that is a placeholder, drop those rows.")
    return RegressResult(
        coef=coefs[0],
        intercept=float(intercepts[0]),
        stderr=errors[1:],
        intercept_stderr=float(errors[0]),
        scale=model.scale or plane.scale * design.y_unit,
        share=share,
        fitted=fitted,
        residuals=residuals,
        weights=weights,
        outliers=weights < 0.5,
        doubts=tuple(doubts),
        alternatives=np.c_[coefs, intercepts][1:],
        columns=given.columns,
        _sketch=given.sketch(coefs, intercepts, rng),
    )
