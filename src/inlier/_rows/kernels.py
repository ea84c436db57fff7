"""What each pass does to one block, in the array API so that the block can live anywhere.

Small arguments arrive as NumPy arrays and results leave as NumPy arrays. Every block is centred before it is
multiplied: with float32 rows offset by 1,000, centring afterwards errs by 2.3 on a unit covariance.
"""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from inlier._rows.blocks import NARROW_COLUMNS, Partial, like, namespace_of, to_numpy
from inlier._types import Block, Floats, Indices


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
    return Partial([_sums_of(block - like(block, origin), weights)])


def second_moments(block: Block, weights: Floats, *, origin: Floats, vectors: Floats | None) -> Partial:
    centred, kept = _weighted_rows(block, weights, origin)
    centred *= like(block, np.sqrt(kept)[:, None])
    return Partial([to_numpy(centred.T @ (centred if vectors is None else centred @ like(block, vectors.T)))])


def sums_and_squares(block: Block, weights: Floats, *, origin: Floats, is_promoted: bool) -> Partial:
    """A covariance that is to be inverted needs twice the digits of its rows, and so is promoted to float64."""
    xp = namespace_of(block)
    centred, kept = _weighted_rows(xp.astype(block, xp.float64, copy=False) if is_promoted else block, weights, origin)
    sums = like(centred, kept) @ centred
    centred *= like(centred, np.sqrt(kept[0])[:, None])
    return Partial([to_numpy(sums), to_numpy(centred.T @ centred)])


def measurements(block: Block, *, origin: Floats, vectors: Floats, rounding: Floats, summary: Summary) -> Partial:
    """`rounding` is what the projections lose by `origin` standing in for a centre that the block cannot hold."""
    radii, projections = _radii_and_projections(block - like(block, origin), vectors)
    return Partial(per_row=summary(radii, projections - rounding))


def comparisons(block: Block, *, frames: Sequence[Frame], summary: Callable[[Floats], Floats]) -> Partial:
    return Partial(per_row=[summary(_squared_distances(block, frames)[0])])


def assigned_sums(block: Block, *, frames: Sequence[Frame], rule: Rule) -> Partial:
    squared, centred = _squared_distances(block, frames)
    weights, results = rule(squared)
    sums = np.empty((len(weights), block.shape[1]))
    for frame, rows in zip(frames, centred, strict=True):
        sums[frame.members] = _sums_of(rows, weights[frame.members] if len(frames) > 1 else weights)
    return Partial([sums, weights.sum(axis=1, dtype=np.float64), *results.totals], results.per_row)


def non_finite_cells(block: Block) -> Partial:
    xp = namespace_of(block)
    broken = ~xp.isfinite(block)
    return Partial([to_numpy(xp.sum(xp.astype(broken, xp.int64), axis=0))], [to_numpy(xp.any(broken, axis=1))])


def column_gram(block: Block, *, origin_row: int, unit: float, is_promoted: bool) -> Floats:
    """Inner products of a block of columns, about one of its rows and in this `unit`."""
    xp = namespace_of(block)
    centred = (xp.astype(block, xp.float64, copy=False) if is_promoted else block) - block[origin_row, :]
    if unit != 1:
        centred /= unit
    return to_numpy(centred @ centred.T)


def column_combinations(block: Block, *, origin_row: int, weights: Floats) -> Floats:
    return _sums_of(block - block[origin_row, :], weights)


def rescaled(block: Block, factors: Floats) -> Block:
    return block * like(block, factors)


def _sums_of(centred: Block, weights: Floats) -> Floats:
    """Rows of zero weight are dropped only if they spoil the sums, since that costs more than the product."""
    sums = to_numpy(like(centred, weights) @ centred)
    if np.isfinite(sums).all():
        return sums
    rows, kept = _weighted_rows(centred, weights, np.zeros(centred.shape[1]))
    return to_numpy(like(rows, kept) @ rows)


def _weighted_rows(block: Block, weights: Floats, origin: Floats) -> tuple[Block, Floats]:
    """Centred rows without those of zero weight, since zero times inf is NaN."""
    xp, used = namespace_of(block), np.flatnonzero(np.logical_or.reduce(np.atleast_2d(weights) != 0))
    if len(used) == block.shape[0]:
        return block - like(block, origin), weights
    positions = like(block, used, xp.int64)
    is_narrow = block.shape[1] <= NARROW_COLUMNS
    centred = xp.take(block.T, positions, axis=1).T if is_narrow else xp.take(block, positions, axis=0)
    centred -= like(block, origin)
    return centred, weights.take(used, axis=-1)


def _radii_and_projections(centred: Block, vectors: Floats) -> tuple[Floats, Floats]:
    xp, d, factors = namespace_of(centred), centred.shape[1], like(centred, vectors)
    radii = xp.sum(centred * centred, axis=1) if d <= NARROW_COLUMNS else xp.vecdot(centred, centred)
    # NumPy multiplies matrices over a single column without BLAS, and ten times as slowly.
    return to_numpy(radii), to_numpy(factors * centred.T if d == 1 else factors @ centred.T)


def _squared_distances(block: Block, frames: Sequence[Frame]) -> tuple[Floats, list[Block]]:
    centred = [block - like(block, frame.origin) for frame in frames]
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
