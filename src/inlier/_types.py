"""Names for the array types that recur."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.floating[Any]]
Indices: TypeAlias = NDArray[np.intp]
Mask: TypeAlias = NDArray[np.bool_]
Names: TypeAlias = tuple[str, ...] | None
"""The names of the columns, if the input gave any."""
Seed: TypeAlias = "int | np.random.Generator | None"

Block: TypeAlias = Any
"""An array of any library that follows the array API standard, which defines no static type."""
