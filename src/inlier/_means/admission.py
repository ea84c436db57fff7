"""What both functions do to their rows first: count the broken ones, and narrow the wide ones."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from inlier._checks import NOTABLE_SHARE, count_broken
from inlier._numerics.columns import safe_unit, weigh_columns
from inlier._rows import ColumnSource, Rows, Span, span_of, wide_source
from inlier._types import Floats, Mask

# Rows looked at for NaN before all are. They miss a share of NOTABLE_SHARE two times in a million.
PROBE_ROWS = 256
# Columns read to choose a central row of wide data, and to see its ties.
PROBE_COLUMNS = 256


class Admitted(NamedTuple):
    """The rows to work on, the span in which they are coordinates if they were wide, and any doubts so far."""

    rows: Rows
    span: Span | None
    doubts: list[str]


def admit(rows: Rows, min_share: float, rng: np.random.Generator) -> Admitted:
    if (source := wide_source(rows)) is not None:
        return _admit_wide(rows, source, min_share, rng)
    if min_share <= 1 - NOTABLE_SHARE and np.isfinite(rows.take(rows.draw(PROBE_ROWS, rng))).all():
        return Admitted(rows, None, [])
    return Admitted(rows, None, count_broken(rows, min_share)[1])


def _admit_wide(rows: Rows, source: ColumnSource, min_share: float, rng: np.random.Generator) -> Admitted:
    """The Gram matrix shows which rows are broken, so they are counted by column only if they are many."""
    probe = source.take_columns(np.sort(rng.choice(rows.d, PROBE_COLUMNS, replace=False)))
    finite, doubts = np.logical_and.reduce(np.isfinite(probe), axis=1), list[str]()
    span = _span_about(source, probe, finite, min_share) if finite.any() else None
    if span is None or (lost := span.rows.non_finite()[0]).mean() > min(NOTABLE_SHARE, 1 - min_share):
        broken, doubts = count_broken(rows, min_share)
        finite = ~broken
        if span is None or lost.all():
            span = _span_about(source, probe, finite, min_share)
    units, blur = weigh_columns(rng.permutation(probe[finite]), 0.5, np.inf)
    return Admitted(replace(span.rows, grain=float(np.median(units * blur))), span, doubts)


def _span_about(source: ColumnSource, probe: Floats, finite: Mask, min_share: float) -> Span:
    origin = int(np.flatnonzero(finite)[_central_row(probe[finite], min_share)])
    with np.errstate(over="ignore"):
        sizes = np.abs(probe[finite] - probe[origin]).max(axis=1)
    sizes = sizes[(sizes > 0) & np.isfinite(sizes)]
    size = np.quantile(sizes, min_share / 2, method="lower") if len(sizes) else np.abs(probe[origin]).max() or 1
    return span_of(source, origin, safe_unit(float(size)))


def _central_row(probe: Floats, min_share: float) -> int:
    """The row whose neighbours are nearest. A Gram matrix is most exact around its origin."""
    with np.errstate(over="ignore"):
        reach = [np.quantile(np.abs(probe - row).max(axis=1), min_share / 2, method="higher") for row in probe]
    return int(np.argmin(reach))
