"""`locate` for one column of values."""

from dataclasses import dataclass

import numpy as np

from inlier._shifts.fit import Null, fit_null
from inlier._shifts.fourier import fourier_estimate
from inlier._shifts.histogram import CHUNK, histogram
from inlier._shifts.interval import honest_interval
from inlier._shifts.layout import Layout
from inlier._shifts.mixture import THOROUGH_ROWS
from inlier._shifts.noise import NoiseLaw
from inlier._shifts.results import LocateResult
from inlier._shifts.values import Model, look_at, standardised
from inlier._types import Floats

# Per scale. Eight lose 0.1% of a Gaussian's information, but more of a Laplace law's, whose peak is sharp; so bins
# are finer where there is time. The Fourier search needs finer ones still for its highest times.
LIKELIHOOD_BINS, THOROUGH_BINS, FOURIER_BINS = 8, 12, 40
# Values are binned again if the first guess at the scale was off by more than this ratio.
REBIN_RATIO = 2.5
# In standard errors, and in total variation: a misfit must be both certain and large to be worth a doubt.
MISFIT, MISFIT_SHARE = 6.0, 0.03
# Shifts near zero trade rows with the null, so its share is known no better than this.
SHARE_TOLERANCE = 0.05


@dataclass(frozen=True)
class Estimate:
    """One column's answer in the caller's units, with the fit behind it; which is None if the values have no spread."""

    location: float
    scale: float
    share: float
    stderr: float
    alternatives: Floats
    doubts: tuple[str, ...]
    null: Null | None
    min_share: float

    def interval(self) -> tuple[float, float]:
        if self.null is None:
            return self.location, self.location
        bins = self.null.likelihood.bins
        low, high = (bins.origin + bins.unit * end for end in honest_interval(self.null, self.min_share))
        return min(low, self.location), max(high, self.location)


@dataclass(frozen=True)
class _Evidence:
    estimate: Estimate
    law: NoiseLaw
    se: Floats | None

    def interval(self) -> tuple[float, float]:
        return self.estimate.interval()

    def pvalues(self, z: Floats) -> Floats:
        with np.errstate(over="ignore"):
            return 2 * self.law.cdf(-np.abs(z))

    def lfdr(self, z: Floats) -> Floats:
        estimate, null = self.estimate, self.estimate.null
        if null is None:
            return np.where(np.isnan(z), np.nan, z == 0)
        bins, lfdr = null.likelihood.bins, np.empty(len(z))
        centre = (estimate.location - bins.origin) / bins.unit
        for start in range(0, len(z), CHUNK):
            span = slice(start, start + CHUNK)
            offsets = z[span].clip(-1e3, 1e3)
            spreads = np.full(len(offsets), estimate.scale / bins.unit) * (1 if self.se is None else self.se[span])
            unmoved = estimate.share * self.law.pdf(offsets) / spreads
            lfdr[span] = unmoved / (null.density(centre + offsets * spreads, spreads / null.scale) + 1e-300)
        return np.minimum(lfdr, 1, out=lfdr)


def locate_column(y: Floats, se: Floats | None, model: Model, method: str, rng: np.random.Generator) -> LocateResult:
    found = estimate_column(y, se, model, method, rng)
    z = standardised(y, se, found.location, found.scale)
    evidence = _Evidence(found, model.law, None if se is None else se.astype(np.float64))
    return LocateResult(
        found.location, found.scale, found.share, found.stderr, z, found.doubts, found.alternatives, evidence
    )


def estimate_column(y: Floats, se: Floats | None, model: Model, method: str, rng: np.random.Generator) -> Estimate:
    law, scale, min_share = model
    layout, sample, doubts = look_at(y, se, model, rng)
    if layout is None:
        median = float(sample[len(sample) // 2])
        share = float(np.count_nonzero(y == median) / np.count_nonzero(~np.isnan(y)))
        return Estimate(median, 0.0, share, 0.0, np.empty(0), tuple(doubts), None, min_share)
    bins = THOROUGH_BINS if len(y) >= THOROUGH_ROWS and se is None else LIKELIHOOD_BINS
    null = fit_null(histogram(y, se, layout, bins), law, scale is not None, rng)
    if _is_off_target(null, layout, se is not None):
        layout = layout.refocused(null.location, null.scale)
        null = fit_null(histogram(y, se, layout, bins), law, scale is not None, rng)

    location, share, stderr = null.location, null.share, null.stderr
    if method == "fourier":
        location, share, stderr, _ = fourier_estimate(histogram(y, se, layout, FOURIER_BINS), law, null.scale, rng)
    origin, unit = float(layout.centres[0]), float(layout.unit)
    alternatives = origin + unit * null.rivals
    doubts += _doubts(null, alternatives, min_share, scale)
    scale = scale or unit * null.scale / layout.se_unit
    # A handful of rows, many of them tied, can leave the fit adrift beyond them all.
    location = float(np.clip(origin + unit * location, sample[0], sample[-1]))
    return Estimate(location, scale, share, unit * stderr, alternatives, tuple(doubts), null, min_share)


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
