"""Columns of values with their standard errors: checked, and then sampled for a first look."""

from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from inlier._checks import as_numbers, as_rows
from inlier._errors import InputValueError
from inlier._rows import Partial, Rows, to_numpy
from inlier._shifts.layout import Layout, lay_out
from inlier._shifts.noise import NoiseLaw
from inlier._types import Block, Floats

# With fewer values than this there is no majority to speak of.
LEAST_VALUES = 3
# A placeholder that holds more than this share of the rows is worth a word.
NOTABLE_SPIKE = 0.2
# So is rounding that is coarser than the noise of this share of the rows, which then look moved.
FINE_SHARE = 0.02
# Rows for the first look. Many columns make do with fewer, to keep it within so many values.
SAMPLE_ROWS, LEAST_SAMPLE_ROWS, MOST_SAMPLED_VALUES = 20_000, 1000, 2**22
# Measured: the fastest block for work on single values.
CHUNK = 2**16


class Model(NamedTuple):
    """What the caller says of the rows: the noise's law, its scale if known, and the least share that is unmoved."""

    law: NoiseLaw
    scale: float | None
    min_share: float


class Sample(NamedTuple):
    """Finite rows (m, d) with their standard errors, and the share of the rows drawn that was finite."""

    values: Floats
    se: Floats | None
    finite_share: float


class Values(NamedTuple):
    rows: Rows
    se: NDArray[Any] | None = None

    def scan(self, kernel: Any, most_rows: int = CHUNK) -> Partial:
        """One pass of `kernel(block)`, or of `kernel(block, se)` if there are standard errors."""
        return self.rows.scan(kernel, *([] if self.se is None else [self.se]), most_rows=most_rows)

    def sample(self, rng: np.random.Generator) -> Sample:
        rows = self.rows
        size = int(np.clip(MOST_SAMPLED_VALUES / rows.d, LEAST_SAMPLE_ROWS, SAMPLE_ROWS))
        sample = self._finite_among(np.arange(rows.n) if rows.n <= size and not rows.visit else rows.draw(size, rng))
        if rows.n > size and sample.finite_share < 0.25:
            positions = rng.permutation(np.flatnonzero(~rows.non_finite()[0]))[:size]
            return self._finite_among(positions)._replace(finite_share=sample.finite_share)
        return sample

    def standardised(self, location: float, scale: float) -> Floats:
        """(y - location) / (scale se) for the one column."""
        return self.scan(partial(_standardised, location=location, scale=scale)).per_row[0]

    def _finite_among(self, positions: NDArray[np.intp]) -> Sample:
        values = self.rows.take(positions).astype(np.float64, copy=False)
        errors = None if self.se is None else self.se[positions].astype(np.float64)
        usable = np.isfinite(values).all(axis=1) & (True if errors is None else np.isfinite(errors))
        share = np.count_nonzero(usable) / max(len(values), 1)
        return Sample(values if share == 1 else values[usable], None if errors is None else errors[usable], share)


class Look(NamedTuple):
    """A column's layout, which is None if most values are equal; a few figures of its sample; and any doubts."""

    layout: Layout | None
    median: float
    median_share: float
    ends: tuple[float, float]
    doubts: tuple[str, ...]


def as_values(y: ArrayLike | Rows, se: ArrayLike | Rows | None) -> Values:
    rows = as_rows(y, "y", may_be_flat=True)
    if se is None:
        return Values(rows)
    errors = as_numbers(se, "se")
    if errors.size != rows.n and errors.ndim:
        raise InputValueError(f"se has shape {errors.shape}, but y has {rows.n} rows. Pass one standard error per row.")
    errors = np.broadcast_to(errors.reshape(-1), rows.n)
    if ((errors <= 0) | np.isinf(errors)).any():
        (is_wrong,) = rows.scan(_has_wrong_error, errors).per_row
        if is_wrong[row := is_wrong.argmax()]:
            raise InputValueError(
                f"se is {errors[row]:g} in row {row}, but must be positive and finite. Correct it, or set it to NaN to "
                "skip the row."
            )
    return Values(rows, errors)


def look_at(sample: Sample, column: int, model: Model) -> Look:
    values, errors = sample.values[:, column], sample.se
    if len(values) < LEAST_VALUES:
        raise InputValueError(f"y has {len(values)} finite values, and the least is {LEAST_VALUES}. Pass more.")
    if errors is None:
        values = np.sort(values)
    else:
        order = np.argsort(values)
        values, errors = values[order], errors[order]
    layout, doubts = lay_out(values, errors, *model), []
    for spike in layout.spikes if layout else ():
        if (share := float(np.mean(values == spike))) > NOTABLE_SPIKE:
            doubts.append(f"About {share:.0%} of the values are exactly {spike:g}. They were left out of the fit.")
    if layout and errors is not None and layout.dither > layout.unit / layout.se_unit * np.quantile(errors, FINE_SHARE):
        doubts.append(f"The values are rounded to {layout.dither:.3g}, which is more than the noise of some rows.")
    median = float(values[len(values) // 2])
    share = float(np.count_nonzero(values == median) / len(values))
    return Look(layout, median, share, (float(values[0]), float(values[-1])), tuple(doubts))


def _has_wrong_error(block: Block, se: Floats) -> Partial:
    return Partial(per_row=[((se <= 0) | np.isinf(se)) & ~np.isnan(to_numpy(block)).all(axis=1)])


def _standardised(block: Block, se: Floats | None = None, *, location: float, scale: float) -> Partial:
    z = np.subtract(to_numpy(block[:, 0]), location, dtype=np.float64)
    if not scale:
        return Partial(per_row=[np.where(z == 0, 0, z * np.inf)])
    z /= scale if se is None else scale * se
    return Partial(per_row=[z])
