"""`locate` for rows of several columns, each of which is one point."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np

from inlier._checks import NOTABLE_SHARE, count_broken
from inlier._frames import column_label
from inlier._rows import Partial, like, namespace_of, to_numpy
from inlier._shifts.column import SHARE_TOLERANCE, estimate_columns, first_bins
from inlier._shifts.estimate import Estimate
from inlier._shifts.noise import GaussianNoise, NoiseLaw
from inlier._shifts.results import LocateResult
from inlier._shifts.subspace import JOINT_PASSES, locate_in_subspace
from inlier._shifts.values import Model, Values, look_at
from inlier._sketch import sketch_of_rows
from inlier._types import Block, Floats

# The joint fit needs the axes only for the scale, which this many give. The rest are solved when `interval` is used.
SCALE_AXES = 16


@dataclass(frozen=True)
class _Evidence:
    axes: list[Estimate]
    other_axes: Callable[[], list[Estimate]]
    location: Floats
    share: float
    squares: Floats
    posterior: Floats | None

    def interval(self) -> tuple[Floats, Floats]:
        low, high = np.array([axis.interval() for axis in self.axes + self.other_axes()]).T
        return np.minimum(low, self.location), np.maximum(high, self.location)

    def pvalues(self, z: Floats) -> Floats:
        from scipy.special import chdtrc

        return chdtrc(len(self.location), self.squares)

    def lfdr(self, z: Floats) -> Floats:
        """With no joint fit, the share over the falling density of the p-values (Grenander's estimate)."""
        if self.posterior is not None:
            return self.posterior
        from scipy.optimize import isotonic_regression

        pvalues, lfdr = self.pvalues(z), np.empty(len(z))
        order = np.argsort(pvalues)
        lfdr[order] = self.share * len(z) * isotonic_regression(np.diff(pvalues[order], prepend=0)).x
        return np.minimum(lfdr, 1)


def locate_points(values: Values, model: Model, method: str, rng: np.random.Generator) -> LocateResult:
    """Every axis is solved by itself. For Gaussian noise, "auto" solves the shifted directions jointly instead."""
    (law, scale, min_share), rows, sample = model, values.rows, values.sample(rng)
    if sample.finite_share < min_share + NOTABLE_SHARE:
        count_broken(rows, min_share, "y")
    looks = {column: look_at(sample, column, model) for column in range(rows.d)}
    start = np.array([look.layout.centres[0] if look.layout else look.median for look in looks.values()])
    unit = float(np.median([look.layout.unit / look.layout.se_unit if look.layout else 0 for look in looks.values()]))
    is_joint = method == "auto" and isinstance(law, GaussianNoise) and unit > 0
    histograms, radii = first_bins(values, looks, partial(_radii, centre=start, unit=unit) if is_joint else None)
    postponed = {column: looks.pop(column) for column in range(SCALE_AXES, rows.d)} if is_joint else {}
    may_rebin = not is_joint or rows.passes_left > JOINT_PASSES + 1
    axes = estimate_columns(values if may_rebin else None, looks, histograms, model, method, rng)

    location, stderr = np.array([(axis.location, axis.stderr) for axis in axes]).T
    common = scale or float(np.median([axis.scale for axis in axes])) or unit
    share, posterior = min(axis.share for axis in axes), None
    doubts = [
        f"Column {column_label(j, rows.columns)}: {doubt}" for j, axis in enumerate(axes) for doubt in axis.doubts
    ]
    if radii is not None:
        radii *= unit / common
        joint = locate_in_subspace(values, start, radii, common, scale is not None, rng)
        location, common, share, stderr, posterior = joint
        doubts = [f"Only {share:.0%} of the rows share one point."] if share < min_share - SHARE_TOLERANCE else []

    lengths, squares = values.scan(partial(_lengths, location=location, scale=common, law=law)).per_row
    other_axes = partial(estimate_columns, None, postponed, histograms, model, method, rng.spawn(1)[0])
    is_moved = lengths > np.sqrt(rows.d) + 3 if posterior is None else posterior < 0.5
    return LocateResult(
        location=location,
        scale=common,
        share=share,
        stderr=stderr,
        noise=law,
        doubts=tuple(doubts[:3]),
        alternatives=np.empty((0, rows.d)),
        columns=rows.columns,
        _z=lengths,
        _evidence=_Evidence(axes, other_axes, location, share, squares, posterior),
        _sketch=sketch_of_rows(rows, -is_moved.astype(np.int8), location[None], rng),
    )


def _radii(block: Block, *, centre: Floats, unit: float) -> Floats:
    """Each row's distance from `centre` in this `unit`, which is infinite for a row that holds NaN."""
    offsets = block - like(block, centre)
    offsets /= unit
    radii = np.sqrt(to_numpy(namespace_of(block).vecdot(offsets, offsets)), dtype=np.float64)
    return np.where(np.isnan(radii), np.inf, radii)


def _lengths(block: Block, se: Floats | None = None, *, location: Floats, scale: float, law: NoiseLaw) -> Partial:
    """Each row's distance in scales, and the sum of its coordinates' squared normal scores."""
    errors = np.ones(1) if se is None else se
    if scale and isinstance(law, GaussianNoise):
        lengths = np.nan_to_num(_radii(block, centre=location, unit=scale) / errors, nan=np.inf, posinf=np.inf)
        return Partial(per_row=[lengths, np.square(lengths)])
    from scipy.special import ndtri

    offsets = np.abs(to_numpy(block) - location)
    z = np.where(offsets == 0, 0, offsets / (scale * errors[:, None]))
    z[np.isnan(z)] = np.inf
    return Partial(per_row=[np.sqrt(np.vecdot(z, z)), np.square(ndtri(law.cdf(-z))).sum(axis=1)])
