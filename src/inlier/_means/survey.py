"""The first look at the rows: a shuffled subsample, and the units to measure it in."""

from dataclasses import dataclass, replace

import numpy as np

from inlier._errors import InputValueError
from inlier._numerics.columns import PROBE_ROWS, Columns, safe_unit, weigh_columns
from inlier._numerics.spectrum import top_deviation
from inlier._rows import Rows, is_usable
from inlier._types import Floats, Indices, Mask

# A subsample may grow with the rows up to this share of them, since larger samples see fainter directions.
MAX_SAMPLED_SHARE = 1 / 64
# It stops growing at this many values, which keeps memory bounded.
MAX_SAMPLED_VALUES = 2**24
# A sample this large shows a direction with 15% more variance than the rest, and any group of a thousandth.
AMPLE_ROWS, AMPLE_PER_COLUMN = 20_000, 200
# Enough rows to know a deviation within a few percent.
MAX_DEVIATION_ROWS = 4000


@dataclass(frozen=True)
class Survey:
    """`rows` and `sample` are in `units`. The sample is shuffled and holds only usable rows.

    Attributes:
        positions: Where each row of the sample came from.
        drawn: How many rows were drawn, the unusable included.
        blur: For each column, the spread below which gaps and clumps come from ties.
    """

    rows: Rows
    sample: Floats
    positions: Indices
    drawn: int
    units: Floats
    blur: Floats

    def reweighed(self, good: Mask, max_unit_ratio: float) -> "Survey":
        """The same survey, which must be in equal units, with units and blur taken from the `good` rows alone."""
        units, blur = _weigh(self.rows, self.sample[np.flatnonzero(good)[:PROBE_ROWS]], 0.5, max_unit_ratio)
        if not np.ptp(units):
            return replace(self, blur=blur * units)
        sample = self.rows.stored(self.positions)
        seen = _in_units(self.rows, sample, self.positions, Columns(units * self.units, blur))
        # In a column that spans dozens of orders of magnitude, a small unit can make the good rows too large to square.
        return replace(seen, drawn=self.drawn) if 2 * len(seen.sample) > np.count_nonzero(good) else self

    def deviation(self, chosen: Mask, rng: np.random.Generator) -> float:
        """The top standard deviation of the `chosen` rows of the sample, in the caller's units."""
        members, largest = self.sample[np.flatnonzero(chosen)[:MAX_DEVIATION_ROWS]], self.units.max()
        if self.units.min() < largest:
            members *= (self.units / largest).astype(members.dtype)
        return largest * top_deviation(members, self.rows.dimension, rng) if len(members) else 0.0


def ample_rows(d: int) -> int:
    return max(AMPLE_ROWS, AMPLE_PER_COLUMN * d)


def sample_size(rows: Rows, least: float, most: float) -> int:
    """At least `least` rows, and up to `most` where the data are so many that this costs little."""
    affordable = min(MAX_SAMPLED_SHARE * rows.n, MAX_SAMPLED_VALUES / rows.d)
    # Very wide rows give up some of their least sample, to keep memory in bounds.
    least = np.clip(4 * MAX_SAMPLED_VALUES / rows.d, least / 8, least)
    return int(min(rows.n, max(least, min(most, affordable))))


def survey(rows: Rows, positions: Indices, share: float, max_unit_ratio: float) -> Survey:
    """Read the rows at the shuffled `positions`, `share` of them good. Units differ only past `max_unit_ratio`."""
    sample = rows.take(positions)
    leading = sample[: int(2 * PROBE_ROWS / share)]
    leading = leading[np.isfinite(leading).all(axis=1)]
    if len(leading):
        seen = _in_units(rows, sample, positions, _weigh(rows, leading, min(share, 0.5), max_unit_ratio))
        if len(seen.sample):
            return seen
    raise InputValueError(
        f"Every row of X holds a value too large to square in {sample.dtype}. Remove placeholders such as 1e300."
    )


def _weigh(rows: Rows, probe: Floats, share: float, max_unit_ratio: float) -> Columns:
    if rows.dimension == rows.d:
        return weigh_columns(probe, share, max_unit_ratio)
    # Coordinates in a span are not columns: they share one unit, and one blur.
    size = float(np.quantile(np.abs(probe).max(axis=1), share, method="higher"))
    unit = safe_unit(size) if size else 1.0
    return Columns(np.full(rows.d, unit), np.full(rows.d, rows.grain / (unit if rows.units is None else rows.units[0])))


def _in_units(rows: Rows, sample: Floats, positions: Indices, columns: Columns) -> Survey:
    scaled = rows.in_units(columns.units)
    sample = scaled.rescale(sample)
    usable = is_usable(sample)
    return Survey(scaled, sample if usable.all() else sample[usable], positions[usable], len(positions), *columns)
