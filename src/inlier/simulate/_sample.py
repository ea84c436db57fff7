"""Simulated rows together with their truth."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from inlier._errors import InputValueError
from inlier._types import Floats, Mask
from inlier.simulate._checks import as_floats


@dataclass(frozen=True, eq=False, repr=False)
class Sample:
    """Contaminated rows, in random order, and what an estimator should find in them.

    Attributes:
        X: The rows, of shape (n, d), or (n,) from `before_noise` without d.
        mean: The good law's mean, shaped like one row.
        good: Whether each row is good.
        sigma: The good law's standard deviation in its widest direction.
    """

    X: Floats
    mean: Floats
    good: Mask
    sigma: float

    @property
    def oracle(self) -> Floats:
        """The good rows' own mean: the estimate of someone who is told which rows are good."""
        if not self.good.any():
            raise InputValueError(f"None of the {len(self.X)} rows is good, so there is no oracle; raise n or share.")
        return self.X[self.good].mean(axis=0)

    @property
    def oracle_error(self) -> float:
        """The distance from the oracle to the truth."""
        return self.error(self.oracle)

    def error(self, estimates: ArrayLike) -> float:
        """Return the Euclidean distance from the truth to one estimate, or to the nearest of a stack of them.

        An estimate that holds NaN is infinitely far off, and so is an empty stack.
        """
        points = as_floats("estimates", estimates)
        if points.size == 0:
            return math.inf
        if self.mean.shape not in (points.shape, points.shape[1:]):
            raise InputValueError(
                f"estimates has shape {points.shape}; pass one estimate of shape {self.mean.shape}, or a stack of them."
            )
        distances = np.linalg.norm(np.reshape(points - self.mean, (-1, self.mean.size)), axis=1)
        return float(np.fmin.reduce(distances, initial=math.inf))

    def __repr__(self) -> str:
        return f"Sample(shape={self.X.shape}, good={np.count_nonzero(self.good)}, sigma={self.sigma:.3g})"
