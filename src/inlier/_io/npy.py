"""NumPy's .npy files."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.lib.format import open_memmap

from inlier._errors import InputValueError
from inlier._io.names import find_columns
from inlier._io.table import Table


def read_npy(path: Path, wanted: Sequence[str] | None) -> Table:
    """Map the file into memory. Unlike `np.load`, `open_memmap` has no way to unpickle."""
    try:
        values = open_memmap(path, mode="r")
    except ValueError as error:
        raise InputValueError(
            f"this is not a whole .npy file of numbers ({error}). Save a numeric array with numpy.save."
        ) from error
    if values.dtype.kind not in "biuf":
        raise InputValueError(f"the array holds {values.dtype}, not real numbers. Save a float or integer array.")
    if values.ndim not in (1, 2):
        raise InputValueError(f"the array has shape {values.shape}. Save it with shape (rows, columns).")

    rows = values[:, np.newaxis] if values.ndim == 1 else values
    names = tuple(map(str, range(rows.shape[1])))
    if wanted is None:
        return Table(rows, names)
    chosen = find_columns(wanted, names)
    return Table(rows[:, chosen], tuple(names[position] for position in chosen))
