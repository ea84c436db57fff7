"""Blocks of any array library: moving small things to and from their device, and joining what is found in them."""

from collections.abc import Callable, Iterable, Sequence
from functools import cache
from importlib.util import find_spec
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from inlier._types import Block, Indices

# Measured: a loop along a row this short costs more to start than to run, so such blocks are worked on by columns.
NARROW_COLUMNS = 8


class Partial(NamedTuple):
    """One block's results: `totals` are added over blocks, and `per_row` are joined along their last axis."""

    totals: Sequence[NDArray[Any]] = ()
    per_row: Sequence[NDArray[Any]] = ()


Kernel = Callable[..., Partial]
"""Takes a block of rows, and then that block's part of each per-row array."""


def merged(partials: Iterable[Partial], n: int) -> Partial:
    """The results for n rows, from those of their blocks in order. Totals are added in float64."""
    totals: list[NDArray[Any]] = []
    joined: list[NDArray[Any]] = []
    done = 0
    for result in partials:
        totals = totals or [np.zeros(total.shape) for total in result.totals]
        for total, part in zip(totals, result.totals, strict=True):
            total += part
        size = result.per_row[0].shape[-1] if result.per_row else 0
        if size == n:
            joined = list(result.per_row)
            continue
        joined = joined or [np.empty((*part.shape[:-1], n), part.dtype) for part in result.per_row]
        for whole, part in zip(joined, result.per_row, strict=True):
            whole[..., done : done + size] = part
        done += size
    return Partial(totals, joined)


@cache
def has_adapter() -> bool:
    """Whether array-api-compat is installed, which PyTorch and CuPy need in order to follow the array API."""
    return find_spec("array_api_compat") is not None


def namespace_of(block: Block) -> Any:
    """The array API functions for `block`."""
    if isinstance(block, np.ndarray) or not has_adapter():
        return block.__array_namespace__()
    from array_api_compat import array_namespace

    return array_namespace(block)


def like(block: Block, values: NDArray[Any], dtype: Any = None) -> Block:
    """`values` on the device of `block`, in its type unless another is given."""
    if isinstance(block, np.ndarray):
        return np.asarray(values, dtype or block.dtype)
    # PyTorch takes neither negative strides nor read-only memory.
    return namespace_of(block).asarray(values.copy(), dtype=dtype or block.dtype, device=block.device)


def to_numpy(block: Block) -> NDArray[Any]:
    if isinstance(block, np.ndarray | np.generic):
        return np.asarray(block)
    if has_adapter():
        from array_api_compat import is_cupy_array, is_torch_array, to_device

        if is_torch_array(block) or is_cupy_array(block):
            return np.asarray(to_device(block, "cpu"))
    return np.from_dlpack(block, device="cpu")


def counts_of(indices: Block, size: int) -> Indices:
    """How often each number below `size` occurs. The array API has no `bincount`."""
    if isinstance(indices, np.ndarray):
        return np.bincount(indices.ravel("K"), minlength=size)
    values, counts = map(to_numpy, namespace_of(indices).unique_counts(indices))
    return np.bincount(values, counts, size).astype(np.intp)
