"""The contract between the cases and the contenders."""

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np


class Problem(NamedTuple):
    """All that a contender may be told: the rows, the true good share and sigma, and a seed."""

    X: np.ndarray
    share: float
    sigma: float
    seed: int

    @property
    def groups(self) -> int:
        """How many groups it takes to cover the rows, if none is larger than the good one."""
        return math.ceil(1 / self.share)


class Trial(NamedTuple):
    """A problem, and the judge of a stack of estimates, who alone knows the truth."""

    problem: Problem
    error: Callable[[np.ndarray], float]


# Returns estimates of shape (m, d), that of the largest group first.
Fit = Callable[[Problem], np.ndarray]


class Contender(NamedTuple):
    """A method, and the settings to try it at. The first is its usual one, which is the one that is timed."""

    name: str
    description: str
    settings: Sequence[Fit]
