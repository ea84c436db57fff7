"""The coordinate and geometric medians, which need no settings."""

import numpy as np

from benchmarks.means.problem import Contender, Problem
from benchmarks.speed import peers


def coordinate_median(problem: Problem) -> np.ndarray:
    return np.median(problem.X, axis=0, keepdims=True)


def geometric_median(problem: Problem) -> np.ndarray:
    return peers.geometric_median(problem.X)


COORDINATE = Contender("median", "The median of each column", [coordinate_median])
GEOMETRIC = Contender("geometric", "The geometric median, by Weiszfeld's iteration", [geometric_median])
