"""The sketch of one column of measurements."""

from typing import NamedTuple

import numpy as np

from inlier._types import Floats

# The tallest of a hundred bars is then within about 4% of its true height.
SORTED_VALUES = 20_000
# Keeping only so many, at even steps in rank, moves no bar by more than one of them.
KEPT_VALUES = 4000


class ValueSketch(NamedTuple):
    """Finite values that are distributed as the column's are, with their standard errors if they have any."""

    values: Floats
    se: Floats | None


def sketch_of_values(values: Floats, se: Floats | None, rng: np.random.Generator) -> ValueSketch:
    """`values` is a fair sample of the finite values, in any order. It is copied."""
    n = len(values)
    chosen = np.arange(n) if n <= SORTED_VALUES else rng.choice(n, SORTED_VALUES, replace=False)
    if n > KEPT_VALUES:
        ranks = (2 * np.arange(KEPT_VALUES) + 1) * len(chosen) // (2 * KEPT_VALUES)
        chosen = chosen[np.argsort(values[chosen])[ranks]]
    return ValueSketch(np.asarray(values[chosen], float), None if se is None else np.asarray(se[chosen], float))
