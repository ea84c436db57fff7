"""A first look at the values: where the dense regions are, how wide the noise is, and which ties are artefacts."""

from dataclasses import dataclass, replace

import numpy as np

from inlier._shifts.noise import NoiseLaw, central_width
from inlier._types import Floats

# In scales: how far bins reach beyond a dense region. Rows further off are plainly not part of it.
REACH = 9.0
MAX_REACH = 150.0
# In median distances.
WILD = 50
# A scale fitted to coarse bins may be far too small. Zooming no more than this keeps some rows in view.
MOST_ZOOM = 8.0
# A region is dense if it holds its rows in no more than this many times the width that the densest needs.
DENSE = 4.0
# A value is a spike if it holds this share of the rows, and this many times as many as the values beside it.
SPIKE_SHARE, SPIKE_HEIGHT = 0.002, 1.5
# Standard errors are classed in steps of this ratio, which moves a shifted row by at most a tenth of its shift.
SE_RATIO, MAX_SE_CLASSES = 1.25, 16


@dataclass(frozen=True)
class Layout:
    """Where to put bins.

    Attributes:
        centres: The middle of each dense region, densest first.
        reaches: How far its bins go to each side, in units.
        unit: A first guess at the noise's scale, for a row whose standard error is `se_unit`.
        spikes: Values that are repeated far more than chance allows, such as a placeholder 0. They are left out.
        step: The spacing of the lattice that the values were rounded to, or 0.
        dither: That spacing, if bins cannot follow the lattice since each row has its own error; and `step` is then 0.
    """

    centres: Floats
    reaches: Floats
    unit: float
    se_unit: float
    se_edges: Floats
    spikes: Floats
    step: float
    dither: float = 0.0

    def bin_width(self, bins_per_scale: int) -> float:
        """In units. On a lattice it is an odd number of steps, so that every edge falls between two of its points."""
        step = self.step / self.unit
        return step * (2 * round((1 / bins_per_scale / step - 1) / 2) + 1) if step else 1 / bins_per_scale

    def classed(self, se: Floats) -> Floats:
        """Each standard error, replaced by the middle of its class."""
        if len(self.se_edges) < 2:
            return se
        half_step = np.sqrt(self.se_edges[1] / self.se_edges[0])
        middles = np.append(self.se_edges / half_step, self.se_edges[-1] * half_step)
        return np.where(np.isnan(se), np.nan, middles[np.searchsorted(self.se_edges, se)])

    def refocused(self, location: float, scale: float) -> "Layout":
        """The layout with its first region centred on `location` and its unit set to `scale`, both in present units."""
        shift, scale = location * self.unit, max(scale, 1 / MOST_ZOOM)
        centre = self.centres[0] + (self.step * round(shift / self.step) if self.step else shift)
        reaches = np.minimum((self.reaches - REACH) / scale, MAX_REACH) + REACH
        reaches[0] += abs(location) / scale if self.reaches[0] > REACH + 1 else 0
        return replace(self, centres=np.append(centre, self.centres[1:]), reaches=reaches, unit=self.unit * scale)


def lay_out(values: Floats, se: Floats | None, law: NoiseLaw, scale: float | None, min_share: float) -> Layout | None:
    """The layout for sorted `values`; or None if most are equal and no `scale` is given."""
    spikes, step = ties_among(values)
    if len(spikes):
        kept = ~np.isin(values, spikes)
        values, se = values[kept], None if se is None else se[kept]
    if not (scale or step) and 2 * np.count_nonzero(values == values[len(values) // 2]) > len(values):
        return None
    window = min(max(round(min_share / 2 * len(values)), 5), len(values) - 1)
    with np.errstate(over="ignore"):
        widths = values[window:] - values[: len(values) - window] + step
    middles = values[window // 2 :][: len(widths)]
    densest, se_unit, se_edges = float(middles[widths.argmin()]), 1.0, np.empty(0)

    if se is None:
        unit = scale or _scale_near(np.abs(values - densest), law, min_share, step)
        if not unit:
            return None
        centres, reaches = _regions(middles[widths / DENSE <= max(widths.min(), unit / 10)], densest, unit)
        if step:
            centres = densest + step * np.round((centres - densest) / step)
        return Layout(centres, reaches, unit, se_unit, se_edges, spikes, step)

    se_unit, (least, most) = float(np.median(se)), np.quantile(se, [0.001, 0.999])
    se_edges = np.geomspace(least, most, min(int(np.log(most / least) / np.log(SE_RATIO)), MAX_SE_CLASSES) + 1)[1:-1]
    # The precise rows say where the centre is, and each row's own error how far off it is.
    precise = values[se <= np.quantile(se, min(max(0.25, 20 / len(se)), 1))]
    half = max(round(min_share * (len(precise) - 1)), min(1, len(precise) - 1))
    densest = float(precise[half // 2 + np.argmin(precise[half:] - precise[: len(precise) - half])])
    unit = se_unit * (scale or _scale_near(np.abs(values - densest) / se, law, min_share, step / se_unit))
    if not unit:
        return None
    centres, reaches = np.array([densest]), np.array([2 * REACH])
    if min_share < 0.5:
        centres, reaches = _regions(middles[widths / DENSE <= max(widths.min(), unit / 10)], densest, unit)
        # Precise rows are binned finely, so their bins must be many to span the same region.
        reaches = np.minimum(REACH + (reaches - REACH) * se_unit / least, MAX_REACH)
    return Layout(centres, reaches, unit, se_unit, se_edges, spikes, 0, step)


def _scale_near(distances: Floats, law: NoiseLaw, min_share: float, step: float) -> float:
    """The scale if all the rows were good. Otherwise it is too large, by at most 1 / min_share."""
    share = max(0.8 * min_share, min(6 / len(distances), 0.8))
    rank = min(int(share * len(distances)), len(distances) - 1)
    distance, median = np.partition(distances, ranks := [rank, len(distances) // 2])[ranks]
    # A handful of rows is measured past its median, where the wild ones may begin.
    return (2 * float(distance if not median or distance / WILD < median else median) + step) / central_width(
        law, share
    )


def _regions(dense: Floats, densest: float, unit: float) -> tuple[Floats, Floats]:
    """Centres and reaches that cover the sorted `dense` points, the one nearest `densest` first."""
    breaks = np.flatnonzero(np.diff(dense) > 2 * REACH * unit)
    lows, highs = dense[np.append(0, breaks + 1)], dense[np.append(breaks, -1)]
    order = np.argsort(np.maximum(lows - densest, densest - highs))
    centres, halves = (lows + (highs - lows) / 2)[order], ((highs - lows) / 2 / unit)[order]
    return np.where(halves > MAX_REACH, densest, centres), np.minimum(halves, MAX_REACH) + REACH


def ties_among(values: Floats) -> tuple[Floats, float]:
    """The spikes among sorted values, and the spacing of their lattice."""
    starts = np.flatnonzero(np.append(True, values[1:] != values[:-1]))
    if len(starts) in (1, len(values)):
        return np.empty(0), 0.0
    distinct, counts = values[starts], np.diff(starts, append=len(values))
    beside = np.maximum(np.append(counts[1:], 1), np.append(1, counts[:-1]))
    is_spike = (counts > SPIKE_HEIGHT * beside + 4 * np.sqrt(counts)) & (counts > SPIKE_SHARE * len(values))
    is_spike &= len(starts) >= 12
    repeated = distinct[(counts > 1) & ~is_spike]
    step = 0.0
    if len(repeated) >= 3 and counts[(counts > 1) & ~is_spike].sum() > 0.3 * counts[~is_spike].sum():
        gaps = np.diff(repeated)
        ratios = np.minimum(gaps, 1e6 * gaps.min()) / gaps.min()
        multiples = np.round(ratios)
        if np.mean(np.abs(ratios - multiples) < 0.02) > 0.9:
            near = multiples <= 4
            step = float(gaps[near].sum() / multiples[near].sum())
    return distinct[is_spike], step
