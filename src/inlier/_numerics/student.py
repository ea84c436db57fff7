"""The spherical Student law, fitted from two quantiles of the radius.

Its density is proportional to (1 + r^2 / width)^(-(d + dof) / 2). That one family spans a Gaussian ball (many degrees
of freedom) and a heavy-tailed or elongated group (a few).
"""

from functools import lru_cache
from typing import NamedTuple, Self

import numpy as np

from inlier._types import Floats, Mask

UPPER_QUANTILE = 0.9
# A group has a variance, and so more than 2 degrees of freedom. This leaves room for the error of the estimate.
HEAVIEST_GROUP_DOF = 1.5
# Fitted laws are no heavier than this, or one could pass for a group together with the scatter around it.
LEAST_DOF = 4.0


class Student(NamedTuple):
    """One law for each of k centres. `log_peak` omits a constant that depends only on the dimension."""

    width: Floats
    power: Floats
    log_peak: Floats

    @classmethod
    def from_quantiles(cls, median: Floats, upper: Floats, dimension: int) -> Self:
        """The laws whose squared radius has this `median`, and `upper` as its UPPER_QUANTILE."""
        dofs, log_medians, log_ratios, log_volumes = _table(dimension)
        nearest = np.abs(np.log(upper / median)[:, None] - log_ratios).argmin(axis=1).clip(min=1)
        log_width = np.log(median) - log_medians[nearest]
        log_peak = -log_volumes[nearest] - dimension / 2 * log_width
        return cls(np.exp(log_width), (dimension + dofs[nearest]) / 2, log_peak)

    def log_density(self, squared: Floats, log_weights: Floats) -> Floats:
        """The weighted log-density at the squared distances (k, n), in their precision and up to a constant."""
        offsets = self.log_peak + log_weights
        with np.errstate(over="ignore"):
            density = squared / self.width.astype(squared.dtype)[:, None]
        np.log1p(density, out=density)
        density *= -self.power.astype(squared.dtype)[:, None]
        density += (offsets - np.median(offsets)).astype(squared.dtype)[:, None]
        return density


def is_scatter(median: Floats, upper: Floats, dimension: int) -> Mask:
    """Whether squared radii with this `median` and UPPER_QUANTILE span too many scales to have a variance."""
    return upper > median * np.exp(_table(dimension)[2][0])


@lru_cache(maxsize=16)
def _table(dimension: int) -> tuple[Floats, Floats, Floats, Floats]:
    """Quantiles and the normalising integral of y = log(r^2 / width), by quadrature over a grid of laws."""
    dofs = np.append(HEAVIEST_GROUP_DOF, np.geomspace(LEAST_DOF, 100 * (dimension + 10), 48))[:, None]
    half_range = 6 * np.sqrt(2 / dimension + 2 / dofs) + 16 / np.minimum(dimension, dofs)
    y = np.log(dimension / dofs) + half_range * np.linspace(-1, 1, 401)
    step = y[:, 1] - y[:, 0]
    log_density = dimension / 2 * y - (dimension + dofs) / 2 * np.logaddexp(0, y)
    peak = log_density.max(axis=1)
    mass = np.exp(log_density - peak[:, None])
    below = (mass.cumsum(axis=1) - mass / 2) / mass.sum(axis=1, keepdims=True)
    medians, uppers = np.array([np.interp([0.5, UPPER_QUANTILE], *pair) for pair in zip(below, y, strict=True)]).T
    return dofs[:, 0], medians, uppers - medians, peak + np.log(mass.sum(axis=1) * step)
