"""What each pass does to one block, in the array API so that the block can live anywhere.

Small arguments arrive as NumPy arrays and results leave as NumPy arrays. Every block is centred before it is
multiplied: with float32 rows offset by 1,000, centring afterwards errs by 2.3 on a unit covariance.
"""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from inlier._types import Block, Floats, Indices


class Partial(NamedTuple):
    """One block's results: `totals` are added over blocks, and `per_row` are joined along their last axis."""

    totals: Sequence[NDArray[Any]] = ()
    per_row: Sequence[NDArray[Any]] = ()


class Frame(NamedTuple):
    """The centres at `members`, written as `offsets` from an `origin` near enough to lose no digits."""

    origin: Floats
    members: Indices
    offsets: Floats


Summary = Callable[[Floats, Floats], Sequence[NDArray[Any]]]
"""Per-row results from a block's squared radii (b,) and projections (k, b)."""

Rule = Callable[[Floats], tuple[Floats, Partial]]
"""Each centre's weight on each row (k, b), and any other results, from the squared distances (k, b)."""


def weighted_sums(block: Block, weights: Floats, *, origin: Floats) -> Partial:
    centred, kept = _weighted_rows(block, weights, origin)
    return Partial([_to_numpy(_like(block, kept) @ centred)])


def second_moments(block: Block, weights: Floats, *, origin: Floats, vectors: Floats | None) -> Partial:
    centred, kept = _weighted_rows(block, weights, origin)
    centred *= _like(block, np.sqrt(kept)[:, None])
    return Partial([_to_numpy(centred.T @ (centred if vectors is None else centred @ _like(block, vectors.T)))])


def sums_and_squares(block: Block, weights: Floats, *, origin: Floats) -> Partial:
    """In float64, since a covariance that is to be inverted needs twice the digits of its rows."""
    xp = block.__array_namespace__()
    centred, kept = _weighted_rows(xp.astype(block, xp.float64, copy=False), weights, origin)
    sums = _like(centred, kept) @ centred
    centred *= _like(centred, np.sqrt(kept[0])[:, None])
    return Partial([_to_numpy(sums), _to_numpy(centred.T @ centred)])


def measurements(block: Block, *, origin: Floats, vectors: Floats, summary: Summary) -> Partial:
    return Partial(per_row=summary(*_radii_and_projections(block - _like(block, origin), vectors)))


def comparisons(block: Block, *, frames: Sequence[Frame], summary: Callable[[Floats], Floats]) -> Partial:
    return Partial(per_row=[summary(_squared_distances(block, frames)[0])])


def assigned_sums(block: Block, *, frames: Sequence[Frame], rule: Rule) -> Partial:
    squared, centred = _squared_distances(block, frames)
    weights, results = rule(squared)
    sums = np.empty((len(weights), block.shape[1]))
    for frame, rows in zip(frames, centred, strict=True):
        part = _to_numpy(_like(block, weights[frame.members]) @ rows)
        if not np.isfinite(part).all():
            rows, kept = _weighted_rows(block, weights[frame.members], frame.origin)
            part = _to_numpy(_like(block, kept) @ rows)
        sums[frame.members] = part
    return Partial([sums, weights.sum(axis=1, dtype=np.float64), *results.totals], results.per_row)


def non_finite_cells(block: Block) -> Partial:
    xp = block.__array_namespace__()
    broken = ~xp.isfinite(block)
    return Partial([_to_numpy(xp.sum(xp.astype(broken, xp.int64), axis=0))], [_to_numpy(xp.any(broken, axis=1))])


def column_gram(block: Block, *, origin_row: int, lengths: Floats) -> Floats:
    """Inner products of a block of columns, about one of its rows, with each row divided by its length."""
    xp = block.__array_namespace__()
    centred = xp.astype(block, xp.float64) - block[origin_row, :]
    centred /= _like(centred, lengths[:, None])
    return _to_numpy(centred @ centred.T)


def column_extent(block: Block, *, origin_row: int) -> Floats:
    """Each row's largest difference from one of the rows, within a block of columns."""
    xp = block.__array_namespace__()
    return _to_numpy(xp.max(xp.abs(block - block[origin_row, :]), axis=1))


def column_combinations(block: Block, *, origin_row: int, weights: Floats) -> Floats:
    centred, kept = _weighted_rows(block, weights, _to_numpy(block[origin_row, :]))
    return _to_numpy(_like(block, kept) @ centred).astype(np.float64) + _to_numpy(block[origin_row, :])


def rescaled(block: Block, factors: Floats) -> Block:
    return block * _like(block, factors)


def _weighted_rows(block: Block, weights: Floats, origin: Floats) -> tuple[Block, Floats]:
    """Centred rows without those of zero weight, since zero times inf is NaN."""
    used = np.atleast_2d(weights).any(axis=0)
    if used.all():
        return block - _like(block, origin), weights
    xp = block.__array_namespace__()
    centred = block[xp.asarray(used, device=block.device)]
    centred -= _like(block, origin)
    return centred, weights[..., used]


def _radii_and_projections(centred: Block, vectors: Floats) -> tuple[Floats, Floats]:
    xp = centred.__array_namespace__()
    return _to_numpy(xp.vecdot(centred, centred)), _to_numpy(_like(centred, vectors) @ centred.T)


def _squared_distances(block: Block, frames: Sequence[Frame]) -> tuple[Floats, list[Block]]:
    centred = [block - _like(block, frame.origin) for frame in frames]
    parts = []
    for frame, rows in zip(frames, centred, strict=True):
        radii, part = _radii_and_projections(rows, -2 * frame.offsets)
        part += radii
        part += np.vecdot(frame.offsets, frame.offsets).astype(part.dtype)[:, None]
        part[:, ~np.isfinite(radii)] = np.inf
        parts.append(np.maximum(part, 0, out=part))
    if len(frames) == 1:
        return parts[0], centred
    return np.concatenate(parts)[np.argsort(np.concatenate([frame.members for frame in frames]))], centred


def _like(block: Block, values: Floats) -> Block:
    return block.__array_namespace__().asarray(values, dtype=block.dtype, device=block.device)


def _to_numpy(block: Block) -> Floats:
    return np.asarray(block if isinstance(block, np.ndarray) else np.from_dlpack(block, device="cpu"))
