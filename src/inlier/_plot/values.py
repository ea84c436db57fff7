"""The picture of one column of measurements: the fitted null over their histogram, with a QQ plot."""

from typing import NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import PercentFormatter

from inlier._plot.fonts import families_for, legible_name
from inlier._plot.frame import FARTHEST, widened, with_width
from inlier._plot.lettering import NAME_LETTERS, add_legend, add_tags, label
from inlier._plot.style import BLUE, INK, PALE, SMALL_PRINT, VERMILION, size_in_points, zoom
from inlier._plot.words import capitalised, number, percent, share_of_rows, tally
from inlier._result import Result
from inlier._shifts.noise import NoiseLaw
from inlier._shifts.results import ListLocationsResult, LocateResult
from inlier._sketch import ValueSketch
from inlier._types import Floats

# The histogram spans each location's noise up to this quantile, and other values up to REACH times as wide again.
SPANNED, REACH = 0.995, 2
FEWEST_BARS, MOST_BARS = 12, 140
# A bar is marked if it exceeds the fit by this many standard errors, and by this part of it.
EXCESS_ERRORS, EXCESS_SHARE = 3, 0.5
CURVE_POINTS, QQ_POINTS = 600, 120
# The standard errors are stood for by this many of their quantiles.
ERROR_LEVELS = 32
# The inset's left, bottom, width and height, and the corner that it takes up with its labels, as shares of the axes.
INSET, INSET_CORNER = (0.73, 0.62, 0.26, 0.32), (0.6, 0.46)
# Axes smaller than this, in points, have no room for it.
LEAST_SIZE_FOR_INSET = 150, 110


class Null(NamedTuple):
    """What the unmoved rows should look like: `shares` of all the rows at `locations`, with any of the `scales`."""

    law: NoiseLaw
    locations: Floats
    shares: Floats
    scales: Floats

    @np.errstate(all="ignore")
    def share_between(self, low: Floats, high: Floats) -> Floats:
        def below(ends: Floats) -> Floats:
            offsets = (ends[:, None] - self.locations)[..., None]
            chances = self.law.cdf(offsets / self.scales) if self.scales.all() else offsets > 0
            return chances.mean(axis=2) @ self.shares

        return below(high) - below(low)


def draw_values(ax: Axes, result: Result, sketch: ValueSketch) -> str:
    assert isinstance(result, LocateResult | ListLocationsResult)
    name = legible_name(0, result.columns, NAME_LETTERS) if result.columns else "Value"
    if isinstance(result, LocateResult):
        locations, shares, rivals = np.array([result.location]), np.array([result.share]), result.alternatives
        title = capitalised(f"{share_of_rows(result.share)} centre on {number(result.location, result.scale)}")
    else:
        locations, shares, rivals = result.locations, result.shares, np.empty(0)
        title = tally(len(locations), "shared value")

    errors = np.ones(1) if sketch.se is None else np.quantile(sketch.se, (np.arange(ERROR_LEVELS) + 0.5) / ERROR_LEVELS)
    values, null = sketch.values, Null(result.noise, locations, shares, result.scale * errors)
    z = _z_of(result, sketch, locations) if result.scale and len(locations) else None
    if z is not None and isinstance(result, LocateResult):
        if sketch.se is None:
            values = _unstandardised(z, result) if len(z) > len(values) else values
        else:
            # Each row has its own noise, so only in its own units can it be seen to stand out.
            values, null, rivals = z, Null(result.noise, np.zeros(1), shares, np.ones(1)), np.empty(0)
            name = f"z: ({name} less the location) / (scale \N{MULTIPLICATION SIGN} se)"

    has_inset = z is not None and bool(np.greater(size_in_points(ax), LEAST_SIZE_FOR_INSET).all())
    _draw_histogram(ax, values, null, np.ravel(rivals), isinstance(result, ListLocationsResult), has_inset)
    label(ax, f"{title} (scale {result.scale:.3g})", name, "Share of the rows", result.doubts)
    if not len(locations):
        return "The bars count the rows."
    reading = "The bars count the rows, and the blue curve is what the unmoved rows alone should give."
    if z is None or not has_inset:
        return reading
    _draw_quantiles(ax.inset_axes(INSET), z, result.noise, zoom(ax))
    return (
        f"{reading} Bars that rise above it hold moved rows. In the small QQ plot, pure noise would follow the "
        "diagonal, and moved rows bend away from it."
    )


@np.errstate(all="ignore")
def _z_of(result: LocateResult | ListLocationsResult, sketch: ValueSketch, locations: Floats) -> Floats:
    """Each value's offset from the nearest location, in its own noise scale."""
    # A sample misses the rarest rows, so all are used unless that would mean reading a huge file again.
    if isinstance(result, LocateResult) and not callable(result._z):
        return np.asarray(result.z[~np.isnan(result.z)], float).clip(-FARTHEST, FARTHEST)
    nearest = locations[np.abs(sketch.values[:, None] - locations).argmin(axis=1)]
    scales = result.scale * (1 if sketch.se is None else sketch.se)
    return ((sketch.values - nearest) / scales).clip(-FARTHEST, FARTHEST)


@np.errstate(all="ignore")
def _unstandardised(z: Floats, result: LocateResult) -> Floats:
    return result.location + result.scale * z


def _draw_histogram(ax: Axes, values: Floats, null: Null, rivals: Floats, numbered: bool, has_inset: bool) -> None:
    n, edges = len(values), _edges(values[np.abs(values) < FARTHEST], null)
    heights, expected = np.histogram(values, edges)[0] / n, null.share_between(edges[:-1], edges[1:])
    ax.stairs(heights, edges, fill=True, color=PALE, label="All rows")
    is_excess = heights - expected > np.maximum(EXCESS_ERRORS * np.sqrt(expected.clip(0) / n), EXCESS_SHARE * expected)
    if len(null.locations) and is_excess.any():
        floor = np.where(is_excess, expected, heights)
        ax.stairs(heights, edges, baseline=floor, fill=True, color=VERMILION, lw=0, label="More than the null")

    # The curve is the share expected in a bar centred on each point, so it matches bars of any width.
    half = (edges[1] - edges[0]) / 2
    locations = null.locations.clip(edges[0], edges[-1])
    grid = np.union1d(np.linspace(edges[0], edges[-1], CURVE_POINTS), locations)
    curve = null.share_between(grid - half, grid + half)
    if len(null.locations):
        ax.plot(grid, curve, color=BLUE, linewidth=2 * zoom(ax), label="Fitted null")
    peaks = np.interp(locations, grid, curve)
    ax.vlines(locations, 0, peaks, color=BLUE, linewidth=1, linestyle=":")
    tallest = max(heights.max(), curve.max())
    if len(rivals):
        ax.vlines(rivals, 0, tallest, color=INK, linewidth=1, linestyle="--", label="Alternative")
    _note_beyond(ax, float(np.mean(values < edges[0])), float(np.mean(values > edges[-1])))

    ax.set(xlim=(edges[0], edges[-1]), ylim=(0, tallest * (1.12 if numbered else 1)))
    ax.yaxis.set_major_formatter(PercentFormatter(1))
    left, bottom = INSET_CORNER
    add_legend(ax, most_columns=1, width=left if has_inset else 1)
    under_inset = max(heights[int(left * len(heights)) :].max(), curve[int(left * len(curve)) :].max())
    if has_inset:
        ax.set_ylim(0, max(ax.get_ylim()[1], (under_inset + 0.1 * numbered * tallest) / bottom))
    if numbered:
        add_tags(ax, dict(enumerate(np.c_[locations, peaks + 0.07 * tallest])))


def _edges(values: Floats, null: Null) -> Floats:
    scale = float(np.median(null.scales))
    if len(locations := null.locations.clip(-FARTHEST, FARTHEST)):
        half = scale * _quantiles(null.law, np.array(SPANNED))
        core = float(locations.min() - half), float(locations.max() + half)
    else:
        core = tuple(np.quantile(values, [0.05, 0.95]))
    low, high = widened(*with_width(*core, values), values, REACH)
    # Scott's rule, for the noise alone.
    wanted = 3.5 * scale / np.cbrt(len(values))
    width = float(np.clip(wanted, (high - low) / MOST_BARS, (high - low) / FEWEST_BARS))
    # Rounded values would fall unevenly into bars that are not a whole number of their steps wide.
    levels = np.unique(values[(low <= values) & (values <= high)])
    if scale and len(levels) > 2 and (step := np.diff(levels).min()) > width / 10:
        width = step * max(round(width / step), 1)
        low = levels[0] - step / 2 - width * np.ceil((levels[0] - low) / width)
    return low + width * np.arange(-1, np.ceil((high - low) / width) + 2)


def _note_beyond(ax: Axes, below: float, above: float) -> None:
    for share, x, side, wording in (
        (below, 0.01, "left", "← {}\nfarther out"),
        (above, 0.99, "right", "{} →\nfarther out"),
    ):
        if share:
            text = wording.format(percent(share))
            size, families = SMALL_PRINT * zoom(ax), families_for(text)
            ax.text(x, 0.2, text, transform=ax.transAxes, ha=side, size=size, color=VERMILION, family=families)


def _draw_quantiles(inset: Axes, z: Floats, law: NoiseLaw, scale: float) -> None:
    n = len(z)
    # Evenly along the axis, which keeps the rows of the tails and thins out the middle.
    ends = _quantiles(law, np.array([0.5, n - 0.5]) / n)
    ranks = np.unique((n * law.cdf(np.linspace(ends[0], ends[1], QQ_POINTS))).astype(int).clip(0, n - 1))
    x, y = _quantiles(law, (ranks + 0.5) / n), np.sort(z)[ranks]
    low, high = widened(*with_width(x[0], x[-1], y), y, reach=1)
    is_inside = (low <= y) & (y <= high)
    inset.plot(x[[0, -1]], x[[0, -1]], color=BLUE, linewidth=1.2)
    inset.plot(x[is_inside], y[is_inside], ".", color=INK, markersize=2.5 * scale)
    for arrowhead, beyond in ("v", y < low), ("^", y > high):
        inset.plot(x[beyond], y[beyond].clip(low, high), arrowhead, color=VERMILION, markersize=2.5 * scale)
    small = (SMALL_PRINT - 1) * scale
    inset.set_title("QQ plot", size=SMALL_PRINT * scale, pad=2)
    inset.set_xlabel("Expected z", size=small, labelpad=1)
    inset.set_ylabel("Observed z", size=small, labelpad=1)
    inset.tick_params(labelsize=small, length=2, pad=1)
    inset.locator_params(nbins=4, integer=True)


def _quantiles(law: NoiseLaw, chances: Floats) -> Floats:
    """A law need only give its distribution function, so that is inverted on a grid that is finest near 0."""
    grid = np.sinh(np.linspace(-12, 12, 2001))
    with np.errstate(all="ignore"):
        return np.interp(chances, law.cdf(grid), grid)
