"""One scale for unlike measures of suspicion."""

from typing import NamedTuple

import numpy as np

from inlier._types import Floats

# A Gaussian's quantile one deviation below its median. Junk lies above, so the spread is taken from this side alone.
LOWER_QUANTILE = 0.16
# The measures are logarithms of lengths. Lengths that differ by under a percent are within the rounding of the codes.
LEAST_SPREAD = 0.01


class Ruler(NamedTuple):
    """Gives a measure in deviations above its `usual` value."""

    usual: Floats
    spread: Floats

    @classmethod
    def of(cls, values: Floats) -> "Ruler":
        """For each measure in `values`, whose last axis counts rows."""
        low, usual = np.quantile(values, [LOWER_QUANTILE, 0.5], axis=-1, keepdims=True)
        return cls(usual, np.maximum(usual - low, LEAST_SPREAD))

    def __call__(self, values: Floats) -> Floats:
        return (values - self.usual) / self.spread


def log_length(squared: Floats) -> Floats:
    return np.log(squared) / 2
