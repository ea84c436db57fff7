"""Which of a few candidates is best for each row."""

import numpy as np
from numpy.typing import NDArray

from inlier._types import Floats


def position_of_largest(values: Floats) -> NDArray[np.int16]:
    """`values.argmax(axis=0)` for (k, n) values without NaN. NumPy's own takes ten times as long as its `max`."""
    countdown = np.arange(len(values) - 1, -1, -1, dtype=np.int16)[:, None]
    return countdown[0] - ((values == values.max(axis=0)) * countdown).max(axis=0)
