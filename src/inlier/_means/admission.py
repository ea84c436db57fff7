"""What both functions do to their rows first: count the broken ones, and narrow the wide ones."""

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from inlier._checks import NOTABLE_SHARE, describe_non_finite, too_few_finite
from inlier._numerics.columns import weigh_columns
from inlier._rows import Rows, is_wide, span_of
from inlier._types import Floats

# Rows looked at for NaN before all are. They miss a share of NOTABLE_SHARE two times in a million.
PROBE_ROWS = 256
# Columns read to choose a central row of wide data, and to see its ties.
PROBE_COLUMNS = 256


class Admitted(NamedTuple):
    """The rows to work on, the map that takes points back to the caller's columns, and any doubts so far."""

    rows: Rows
    lift: Callable[[Floats], Floats]
    doubts: list[str]


def admit(rows: Rows, min_share: float, rng: np.random.Generator) -> Admitted:
    may_skip_pass = not is_wide(rows) and min_share <= 1 - NOTABLE_SHARE
    if may_skip_pass and np.isfinite(rows.take(rows.draw(PROBE_ROWS, rng))).all():
        return Admitted(rows, np.asarray, [])
    broken, counts = rows.non_finite()
    if np.count_nonzero(~broken) < min_share * rows.n:
        raise too_few_finite(broken, counts, min_share, "X", rows.columns)
    doubts = []
    if broken.mean() > NOTABLE_SHARE and broken.sum() > 1:
        doubts.append(f"{describe_non_finite(broken, counts, 'X', rows.columns)}. They were counted as bad.")
    if not is_wide(rows):
        return Admitted(rows, np.asarray, doubts)
    finite = np.flatnonzero(~broken)
    probe = rows.source.take_columns(np.sort(rng.choice(rows.d, PROBE_COLUMNS, replace=False)))[finite]
    span = span_of(rows.source, int(finite[_central_row(probe, min_share)]))
    units, blur = weigh_columns(rng.permutation(probe), 0.5, np.inf)
    return Admitted(replace(span.rows, grain=float(np.median(units * blur))), span.lift, doubts)


def _central_row(probe: Floats, min_share: float) -> int:
    """The row whose neighbours are nearest. A Gram matrix is most exact around its origin."""
    with np.errstate(over="ignore"):
        reach = [np.quantile(np.abs(probe - row).max(axis=1), min_share / 2, method="higher") for row in probe]
    return int(np.argmin(reach))
