"""The same matrix in every kind of storage."""

import numpy as np
import pytest

from inlier._rows import Rows, StreamSource

STORAGES = [
    "array",
    "fortran",
    "memory map",
    "strict",
    "stream",
    "dask",
    pytest.param("torch", marks=pytest.mark.slow),
    pytest.param("torch on a GPU", marks=pytest.mark.slow),
    pytest.param("cupy", marks=pytest.mark.slow),
]


class Reader:
    """Yields the rows in uneven pieces, and counts how often it was asked to."""

    def __init__(self, X):
        self.X, self.reads = X, 0

    def __call__(self, rows):
        self.reads += 1
        return iter(np.split(self.X, [1, 1, *range(len(self.X) // 3, len(self.X), rows)]))

    def rows(self):
        return Rows(StreamSource(self.X.shape, self.X.dtype, self), self.X.shape[1])


def ragged(X):
    """A Dask array with uneven, empty and column-split chunks."""
    import dask.array as da

    n, d = X.shape
    return da.from_array(X, chunks=((1, 0, n // 3, n - n // 3 - 1), (d // 2, d - d // 2)))


def stored(X, storage, folder):
    if storage == "memory map":
        np.save(path := folder / f"{len(list(folder.iterdir()))}.npy", X)
        return np.load(path, mmap_mode="r")
    if storage == "strict":
        import array_api_strict

        # NumPy cannot read this device, so a block that left it by any but the standard's way would fail.
        return array_api_strict.asarray(X, device=array_api_strict.Device("device1"))
    if storage.startswith("torch"):
        torch = pytest.importorskip("torch")
        if "GPU" in storage and not torch.cuda.is_available():
            pytest.skip("there is no GPU")
        return torch.tensor(X, device="cuda" if "GPU" in storage else "cpu", requires_grad=True)
    if storage == "cupy":
        cupy = pytest.importorskip("cupy")
        if not cupy.cuda.is_available():
            pytest.skip("there is no GPU")
        return cupy.asarray(X)
    return {"array": np.asarray, "fortran": np.asfortranarray, "stream": lambda X: Reader(X).rows(), "dask": ragged}[
        storage
    ](X)
