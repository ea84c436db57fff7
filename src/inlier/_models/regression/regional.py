"""Checks whether a plane's residuals depend on X, and if so whether a mixture of experts explains why."""

import numpy as np

from inlier._models.design import Design
from inlier._models.normal_equations import block_rows
from inlier._models.regression.experts import Fit, Kind, Problem, covariance_of, evaluate, improve
from inlier._models.regression.indices import strongest_dependence
from inlier._models.regression.plane import Plane, gram, refit, restraint
from inlier._models.regression.search import best_experts, regional_starts
from inlier._models.regression.tables import gaussian_width, law_weights
from inlier._rows import for_spans
from inlier._shifts.column import SHARE_TOLERANCE
from inlier._shifts.fit import is_about_as_large
from inlier._shifts.noise import NoiseLaw
from inlier._shifts.values import Model
from inlier._types import Floats, Mask

# Rows for the check and the search: at least these, and a share of many, since more rows are harmed by less.
LEAST_SAMPLE, ROWS_PER_PARAMETER, SAMPLED_SHARE, MOST_SAMPLED = 3000, 40, 1 / 32, 50_000
# Three experts have five planes' worth of parameters.
LEAST_ROWS_PER_PARAMETER = 15
# EM on all rows takes no more than this many times the work of a step on the sample, or these steps.
FINAL_WORK, LEAST_FINAL_STEPS = 60, 6
# In scales. Experts nearer than this to the largest describe its noise, such as a spread that varies with X.
LEAST_SHIFT = 0.7
# A row that follows no plane has about this density over its residual's size, which prefers no scale.
STRAY_DENSITY = 0.15
# A gate can step from one level to another within about a third of a deviation.
STEP_SHARPNESS = 6.0
# In squared standard errors for each parameter: a plane further than this from the experts' is biased.
DISAGREEMENT = 2.0


def regional_fit(design: Design, plane: Plane, tightest: Floats, model: Model, rng: np.random.Generator) -> Plane:
    """The experts' plane if it is better founded, and otherwise `plane`. `tightest` is another start."""
    p, m = design.Z.shape
    if p == 1 or m < LEAST_ROWS_PER_PARAMETER * p:
        return plane
    size = min(m, int(max(LEAST_SAMPLE, ROWS_PER_PARAMETER * p, min(SAMPLED_SHARE * m, MOST_SAMPLED))))
    chosen = rng.choice(m, size, replace=False)
    Z, y = np.take(design.Z, chosen, axis=1), design.y[chosen]
    restraints = restraint(Z)
    offsets = ((y - plane.theta @ Z) / (plane.scale * gaussian_width(model.law))).clip(-8, 8)
    nearness = np.exp(-np.square(offsets) / 8)
    signals = np.array([offsets * nearness, nearness, offsets * (nearness - 2 * np.square(np.square(nearness)))])
    if (index := strongest_dependence(design, Z, restraints, plane.theta, signals)) is None:
        return plane

    tilt = refit(Z, np.zeros((1, p)), index - np.median(index), restraints[None])[0]
    tilt /= np.sqrt(np.average(np.square(tilt @ Z), weights=restraints)) + 1e-30
    sample = _problem(Z, y, plane, model.law, tilt)
    least_share = model.min_share * len(design.usable) / m
    starts = [tightest, *regional_starts(sample, plane.theta, index, restraints)]
    fit = best_experts(sample, plane, starts, tilt, least_share)
    is_uneven = fit.experts.kind is Kind.CONCENTRIC
    if not (is_uneven or _is_credible(design, sample, restraints, fit, least_share)):
        return plane
    whole = _problem(design.Z, design.y, plane, model.law, tilt)
    fit = improve(whole, fit.experts, max(FINAL_WORK * size // m, LEAST_FINAL_STEPS))
    on_sample = evaluate(sample, fit.experts)._replace(masses=fit.masses * size / m)
    theta, is_own = fit.experts.thetas[fit.largest], _is_own(on_sample)
    covariance = covariance_of(sample, on_sample) * size / m
    if is_uneven:
        return plane._replace(theta=theta, covariance=covariance)
    spread, change = gram(Z, restraints), theta - plane.theta
    is_sharper = np.sum(covariance * spread) < np.sum(plane.covariance * spread)
    if not is_sharper and change @ np.linalg.solve(covariance, change) < DISAGREEMENT * (p + 3):
        return plane
    weights, scale = is_own.astype(float) @ fit.weights, float(fit.experts.scales[fit.largest])
    is_rival = ~is_own & is_about_as_large(fit.masses / m, weights.mean(), m)
    return Plane(theta, scale, weights, covariance, fit.experts.thetas[is_rival])


def _problem(Z: Floats, y: Floats, plane: Plane, law: NoiseLaw, tilt: Floats) -> Problem:
    """Gates see the predictors, the distance from their middle, and the size and sign of their `tilt`."""
    p, m = Z.shape
    features, stray_densities = np.empty((p + 3, m)), np.empty(m)

    def fill(span: slice) -> None:
        block = Z[:, span]
        lengths, along = np.sqrt(np.einsum("ij,ij->j", block, block)), tilt @ block
        features[:, span] = np.vstack([block, lengths - np.sqrt(p), np.abs(along) - 1, np.tanh(STEP_SHARPNESS * along)])
        features[1:, span] /= np.maximum(lengths / (3 * np.sqrt(p)), 1)
        stray_densities[span] = STRAY_DENSITY / np.sqrt(np.square(y[span] - plane.theta @ block) + 25 * plane.scale**2)

    for_spans(fill, m, block_rows(p))
    return Problem(Z, y, features, stray_densities, law, law_weights(law), plane.scale)


def _is_own(fit: Fit) -> Mask:
    """Which experts are the largest, or lie so near it that they only describe its noise."""
    shifts = np.vecdot(np.square(fit.residuals - fit.residuals[fit.largest]), fit.weights)
    return shifts <= (LEAST_SHIFT * fit.experts.scales[fit.largest]) ** 2 * fit.masses


def _is_credible(design: Design, sample: Problem, restraints: Floats, fit: Fit, least_share: float) -> bool:
    """Whether the largest expert holds enough rows and fits them everywhere, and another lies apart from it."""
    is_own = _is_own(fit)
    weights = fit.weights[is_own].sum(axis=0)
    if is_own.all() or weights.mean() < least_share - SHARE_TOLERANCE:
        return False
    signal = weights * fit.residuals[fit.largest]
    return (
        strongest_dependence(design, sample.Z, restraints, fit.experts.thetas[fit.largest], signal[None], strictness=2)
        is None
    )
