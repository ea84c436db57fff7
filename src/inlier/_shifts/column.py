"""`locate` for columns of values that are each solved by themselves."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np

from inlier._rows import Rows
from inlier._shifts.estimate import ColumnEvidence, Estimate
from inlier._shifts.fit import Null, fit_null
from inlier._shifts.fourier import fourier_estimate
from inlier._shifts.histogram import Binned, Histogram, bin_columns
from inlier._shifts.layout import Layout
from inlier._shifts.mixture import THOROUGH_ROWS
from inlier._shifts.results import LocateResult
from inlier._shifts.values import Look, Model, Values, look_at
from inlier._sketch import sketch_of_values
from inlier._types import Block, Floats

# Per scale. Eight lose 0.1% of a Gaussian's information, but more of a Laplace law's, whose peak is sharp; so bins
# are finer where there is time. The Fourier search needs finer ones still for its highest times.
LIKELIHOOD_BINS, THOROUGH_BINS, FOURIER_BINS = 8, 12, 40
# Values are binned again if the first guess at the scale was off by more than this ratio.
REBIN_RATIO = 2.5
# In standard errors, and in total variation: a misfit must be both certain and large to be worth a doubt.
MISFIT, MISFIT_SHARE = 6.0, 0.03
# Shifts near zero trade rows with the null, so its share is known no better than this.
SHARE_TOLERANCE = 0.05
# For more rows than this in a file or on a cluster, `z` is read from there when it is first used.
MOST_EAGER_ROWS = 2**24


def locate_column(values: Values, model: Model, method: str, rng: np.random.Generator) -> LocateResult:
    sample = values.sample(rng)
    found = _estimate(values, look_at(sample, 0, model), model, method, rng)
    read_z = partial(values.standardised, found.location, found.scale)
    z = None if values.rows.source.is_external and values.rows.n > MOST_EAGER_ROWS else read_z()
    if found.null is None and z is not None:
        found = replace(found, share=float(np.count_nonzero(z == 0) / np.count_nonzero(~np.isnan(z))))
    return LocateResult(
        location=found.location,
        scale=found.scale,
        share=found.share,
        stderr=found.stderr,
        noise=model.law,
        doubts=found.doubts,
        alternatives=found.alternatives,
        columns=values.rows.columns,
        _z=read_z if z is None else z,
        _evidence=ColumnEvidence(found, model.law, None if values.se is None else values.se.astype(np.float64)),
        _sketch=sketch_of_values(sample.values[:, 0], sample.se, rng),
    )


def estimate_column(y: Floats, model: Model, rng: np.random.Generator) -> Estimate:
    """The estimate for an array of values, with nothing computed for each row."""
    values = Values(Rows.of(y[:, None]))
    return _estimate(values, look_at(values.sample(rng), 0, model), model, "auto", rng)


def first_bins(values: Values, looks: dict[int, Look], also: Callable[[Block], Floats] | None = None) -> Binned:
    layouts = {column: look.layout for column, look in looks.items() if look.layout}
    return bin_columns(values, layouts, _bins_per_scale(values), also)


def estimate_columns(
    values: Values | None,
    looks: dict[int, Look],
    histograms: dict[int, Histogram],
    model: Model,
    method: str,
    rng: np.random.Generator,
) -> list[Estimate]:
    """An estimate for each of `looks`. Given the `values`, a histogram that proves off target is made again."""
    layouts = {column: look.layout for column, look in looks.items() if look.layout}

    def fitted(bins: dict[int, Histogram]) -> dict[int, Null]:
        return {j: fit_null(bins[j], model.law, model.scale is not None, rng) for j in layouts if j in bins}

    nulls, finer = fitted(histograms), {}
    if values is not None:
        refocused = {
            column: layouts[column].refocused(null.location, null.scale)
            for column, null in nulls.items()
            if _is_off_target(null, layouts[column], values.se is not None)
        }
        layouts |= refocused
        nulls |= fitted(bin_columns(values, refocused, _bins_per_scale(values)).histograms)
        finer = bin_columns(values, layouts, FOURIER_BINS).histograms if method == "fourier" else {}
    return [
        _in_caller_units(look._replace(layout=layouts.get(column)), nulls.get(column), finer.get(column), model, rng)
        for column, look in looks.items()
    ]


def _estimate(values: Values, look: Look, model: Model, method: str, rng: np.random.Generator) -> Estimate:
    return estimate_columns(values, {0: look}, first_bins(values, {0: look}).histograms, model, method, rng)[0]


def _bins_per_scale(values: Values) -> int:
    return THOROUGH_BINS if values.rows.n >= THOROUGH_ROWS and values.se is None else LIKELIHOOD_BINS


def _in_caller_units(
    look: Look, null: Null | None, finer: Histogram | None, model: Model, rng: np.random.Generator
) -> Estimate:
    """With a `finer` histogram, the answer is the Fourier estimate from that."""
    layout, (law, scale, min_share) = look.layout, model
    if layout is None or null is None:
        return Estimate(look.median, 0.0, look.median_share, 0.0, np.empty(0), look.doubts, None, min_share)
    location, share, stderr = null.location, null.share, null.stderr
    if finer is not None:
        location, share, stderr, _ = fourier_estimate(finer, law, null.scale, rng)
    origin, unit = float(layout.centres[0]), float(layout.unit)
    alternatives = origin + unit * null.rivals
    doubts = (*look.doubts, *_doubts(null, alternatives, min_share, scale))
    scale = scale or unit * null.scale / layout.se_unit
    # A handful of rows, many of them tied, can leave the fit adrift beyond them all.
    location = float(np.clip(origin + unit * location, *look.ends))
    return Estimate(location, scale, share, unit * stderr, alternatives, doubts, null, min_share)


def _is_off_target(null: Null, layout: Layout, has_errors: bool) -> bool:
    """Whether the bins are too coarse for the fitted scale, or centred too far off for the most precise rows."""
    is_coarse = null.scale * REBIN_RATIO < 1 and layout.bin_width(LIKELIHOOD_BINS) > layout.step / layout.unit
    return is_coarse or (has_errors and abs(null.location) > null.scale * null.likelihood.bins.se.min())


def _doubts(null: Null, alternatives: Floats, min_share: float, scale: float | None) -> list[str]:
    bins, doubts = null.likelihood.bins, []
    if len(alternatives):
        others = ", ".join(f"{value:.4g}" for value in alternatives)
        doubts.append(f"The answer is ambiguous: about as many rows share the value {others}. See alternatives.")
    elif null.share < min_share - SHARE_TOLERANCE - 1 / np.sqrt(bins.n):
        remedy = f" Is scale={scale:g} too small?" if scale else ""
        doubts.append(f"Only {null.share:.0%} of the rows share one value, less than min_share={min_share:g}.{remedy}")
    # The moved rows and the sampling noise can turn the Fourier signal's phase by at most a quarter turn.
    elif (
        null.fourier.share > null.share and abs(null.location - null.fourier.location) > np.pi / 2 / null.fourier.cutoff
    ):
        doubts.append("The likelihood and Fourier estimates disagree, so the noise may not have the stated law.")
    expected = null.density(bins.places, bins.se) * 2 * bins.half_widths * bins.exposure
    if null.misfit > MISFIT and np.abs(bins.counts - expected).sum() > 2 * MISFIT_SHARE * bins.n:
        remedy = f" Is scale={scale:g} too large?" if scale else ""
        doubts.append(f"The values do not look like shifts plus noise of the stated law.{remedy}")
    return doubts
