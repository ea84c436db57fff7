"""`locate` for rows of several columns, each of which is one point."""

from dataclasses import dataclass

import numpy as np

from inlier._checks import too_few_finite
from inlier._frames import column_label
from inlier._rows import Rows
from inlier._shifts.column import SHARE_TOLERANCE, Estimate, estimate_column
from inlier._shifts.noise import GaussianNoise, NoiseLaw
from inlier._shifts.results import LocateResult
from inlier._shifts.subspace import locate_in_subspace
from inlier._shifts.values import Model
from inlier._types import Floats, Names


@dataclass(frozen=True)
class _Evidence:
    axes: list[Estimate]
    location: Floats
    share: float
    squares: Floats
    posterior: Floats | None

    def interval(self) -> tuple[Floats, Floats]:
        low, high = np.array([axis.interval() for axis in self.axes]).T
        return np.minimum(low, self.location), np.maximum(high, self.location)

    def pvalues(self, z: Floats) -> Floats:
        from scipy.special import chdtrc

        return chdtrc(len(self.axes), self.squares)

    def lfdr(self, z: Floats) -> Floats:
        """With no joint fit, the share over the falling density of the p-values (Grenander's estimate)."""
        if self.posterior is not None:
            return self.posterior
        from scipy.optimize import isotonic_regression

        pvalues, lfdr = self.pvalues(z), np.empty(len(z))
        order = np.argsort(pvalues)
        lfdr[order] = self.share * len(z) * isotonic_regression(np.diff(pvalues[order], prepend=0)).x
        return np.minimum(lfdr, 1)


def locate_points(
    Y: Floats, se: Floats | None, columns: Names, model: Model, method: str, rng: np.random.Generator
) -> LocateResult:
    """Every axis is solved by itself. For Gaussian noise, "auto" then solves the shifted directions jointly."""
    (law, scale, min_share), rows = model, Rows.of(Y)
    broken, counts = rows.non_finite()
    if np.count_nonzero(~broken) < min_share * rows.n:
        raise too_few_finite(broken, counts, min_share, "y", columns)

    axes = [estimate_column(column, se, model, method, rng) for column in Y.T]
    location, stderr = np.array([(axis.location, axis.stderr) for axis in axes]).T
    common = scale or float(np.median([axis.scale for axis in axes]))
    share, posterior = min(axis.share for axis in axes), None
    doubts = [f"Column {column_label(j, columns)}: {doubt}" for j, axis in enumerate(axes) for doubt in axis.doubts][:3]
    if method == "auto" and isinstance(law, GaussianNoise) and common:
        joint = locate_in_subspace(rows, se, location, common, scale is not None, rng)
        location, common, share, stderr, posterior = joint
        doubts = [f"Only {share:.0%} of the rows share one point."] if share < min_share - SHARE_TOLERANCE else []

    lengths, squares = _lengths(Y, se, location, common, law)
    evidence = _Evidence(axes, location, share, squares, posterior)
    return LocateResult(location, common, share, stderr, lengths, tuple(doubts), np.empty((0, rows.d)), evidence)


def _lengths(Y: Floats, se: Floats | None, location: Floats, scale: float, law: NoiseLaw) -> tuple[Floats, Floats]:
    """Each row's distance in scales, and the sum of its coordinates' squared normal scores."""
    from scipy.special import ndtri

    squared, scores = np.zeros((2, len(Y)))
    is_gaussian = isinstance(law, GaussianNoise)
    with np.errstate(all="ignore"):
        for column, centre in zip(Y.T, location, strict=True):
            z = np.where(column == centre, 0, np.abs(column - centre) / (scale if se is None else scale * se))
            z[np.isnan(z)] = np.inf
            squared += np.square(z)
            scores += 0 if is_gaussian else np.square(ndtri(law.cdf(-z)))
    return np.sqrt(squared), squared if is_gaussian else scores
