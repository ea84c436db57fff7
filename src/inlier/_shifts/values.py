"""One column of values with their standard errors: checked, and then binned."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from inlier._checks import as_numbers
from inlier._errors import InputValueError
from inlier._rows import map_in_threads
from inlier._shifts.histogram import CHUNK
from inlier._shifts.layout import Layout, lay_out, sample_of
from inlier._shifts.noise import NoiseLaw
from inlier._types import Floats

# With fewer values than this there is no majority to speak of.
LEAST_VALUES = 3
# A placeholder that holds more than this share of the rows is worth a word.
NOTABLE_SPIKE = 0.2


class Model(NamedTuple):
    """What the caller says of the rows: the noise's law, its scale if known, and the least share that is unmoved."""

    law: NoiseLaw
    scale: float | None
    min_share: float


class Look(NamedTuple):
    """The layout, which is None if most values are equal; a sorted sample of them; and any doubts so far."""

    layout: Layout | None
    sample: Floats
    doubts: list[str]


def as_values(y: ArrayLike) -> NDArray[Any]:
    """`y` as (n,), or as (n, d) with d above 1."""
    values = as_numbers(y, "y")
    if values.ndim not in (1, 2) or not values.size:
        problem = "has no rows or no columns" if values.ndim in (1, 2) else "must be 1-D or 2-D"
        raise InputValueError(f"y {problem}: its shape is {values.shape}. Pass one value, or one row, per observation.")
    return values[:, 0] if values.shape[1:] == (1,) else values


def as_errors(se: ArrayLike | None, y: NDArray[Any]) -> NDArray[Any] | None:
    if se is None:
        return None
    errors = as_numbers(se, "se")
    if errors.size != len(y) and errors.ndim:
        raise InputValueError(f"se has shape {errors.shape}, but y has {len(y)} rows. Pass one standard error per row.")
    errors = np.broadcast_to(errors.reshape(-1), len(y))
    for start in range(0, len(y), CHUNK):
        span = slice(start, start + CHUNK)
        is_present = ~np.isnan(y[span]).reshape(len(y[span]), -1).all(axis=1)
        if len(wrong := np.flatnonzero(((errors[span] <= 0) | np.isinf(errors[span])) & is_present)):
            row = start + wrong[0]
            raise InputValueError(
                f"se is {errors[row]:g} in row {row}, but must be positive and finite. Correct it, or set it to NaN to "
                "skip the row."
            )
    return errors


def look_at(y: Floats, se: Floats | None, model: Model, rng: np.random.Generator) -> Look:
    values, errors = sample_of(y, se, rng)
    if len(values) < LEAST_VALUES:
        raise InputValueError(f"y has {len(values)} finite values, and the least is {LEAST_VALUES}. Pass more.")
    layout, doubts = lay_out(values, errors, *model), []
    for spike in layout.spikes if layout else ():
        if (share := np.mean(values == spike)) > NOTABLE_SPIKE:
            doubts.append(f"About {share:.0%} of the values are exactly {spike:g}. They were left out of the fit.")
    return Look(layout, values, doubts)


def standardised(y: Floats, se: Floats | None, location: float, scale: float) -> Floats:
    """(y - location) / (scale se), with no temporary of that size."""
    z = np.empty(len(y))

    def fill(start: int) -> None:
        span = slice(start, start + CHUNK)
        with np.errstate(all="ignore"):
            np.subtract(y[span], location, out=z[span], dtype=np.float64)
            if scale:
                z[span] /= scale if se is None else scale * se[span]
            else:
                z[span] = np.where(z[span] == 0, 0, z[span] * np.inf)

    list(map_in_threads(fill, range(0, len(y), CHUNK)))
    return z
