"""The coordinate and geometric medians, which need no settings."""

import numpy as np

from benchmarks.means.problem import Contender, Problem

MAX_STEPS = 100
# In parts of the median distance: far below any sampling error here.
TOLERANCE = 1e-5


def coordinate_median(problem: Problem) -> np.ndarray:
    return np.median(problem.X, axis=0, keepdims=True)


def geometric_median(problem: Problem) -> np.ndarray:
    X, norms = problem.X, np.vecdot(problem.X, problem.X)
    centre = X.mean(axis=0)
    for _ in range(MAX_STEPS):
        distances = np.sqrt(np.maximum(norms - 2 * (X @ centre) + centre @ centre, 0))
        negligible = TOLERANCE * np.median(distances)
        weights = 1 / np.maximum(distances, negligible)
        previous, centre = centre, weights @ X / weights.sum()
        if np.linalg.norm(centre - previous) <= negligible:
            break
    return centre[None]


COORDINATE = Contender("median", "The median of each column", [coordinate_median])
GEOMETRIC = Contender("geometric", "The geometric median, by Weiszfeld's iteration", [geometric_median])
