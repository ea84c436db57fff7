"""The sketch of one column of measurements."""

from typing import NamedTuple

import numpy as np

from inlier._types import Floats

# The tallest of a hundred bars is then within about 4% of its true height.
MOST_VALUES = 20_000


class ValueSketch(NamedTuple):
    """A fair sample of the finite values, with their standard errors if they have any."""

    values: Floats
    se: Floats | None


def sketch_of_values(values: Floats, se: Floats | None, rng: np.random.Generator) -> ValueSketch:
    """`values` is a fair sample of the finite values, in any order. It is copied."""
    n = len(values)
    chosen = np.arange(n) if n <= MOST_VALUES else rng.choice(n, MOST_VALUES, replace=False)
    return ValueSketch(np.asarray(values[chosen], float), None if se is None else np.asarray(se[chosen], float))
