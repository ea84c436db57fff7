"""`Rows`: the few passes that every algorithm is written against."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from inlier._rows import kernels
from inlier._rows.blocks import Kernel, Partial, merged, to_numpy
from inlier._rows.kernels import Frame, Rule, Summary
from inlier._rows.memory import require_memory
from inlier._rows.source import MAX_BLOCK_ROWS, ArraySource, BlockSource
from inlier._rows.visit import MOST_PASSES, Visit
from inlier._types import Block, Floats, Indices, Mask, Names

# |x - c|^2 by expansion errs by about eps |c - origin|^2. It must stay this far below the squared radius that matters.
DISTANCE_TOLERANCE = 1e-3
# Values up to these can be squared and summed in their own precision, and the sums squared again in float64.
LARGEST_VALUE = {np.dtype(np.float32): 1e15, np.dtype(np.float64): 1e70}


def is_usable(rows: Floats) -> Mask:
    """Which rows are finite and small enough to compute with."""
    limit = LARGEST_VALUE[rows.dtype]
    return (rows.max(axis=1) < limit) & (rows.min(axis=1) > -limit)


@dataclass(frozen=True)
class Rows:
    """An (n, d) matrix that is only ever read in blocks. Blocks keep their precision and are added in float64.

    Attributes:
        source: The storage.
        dimension: The dimension of the noise. It exceeds d when wide rows are held as coordinates in their own span.
        units: What each column is divided by, if anything. Points passed in and out are in these units.
        grain: For coordinates in a span, the blur that the ties of the original columns call for.
        columns: The names of the columns, for messages and results.
        visit: For files and clusters, what the present call has read.
        reserved: The passes that later steps of that call will need.
    """

    source: BlockSource
    dimension: int
    units: Floats | None = None
    grain: float = 0.0
    columns: Names = None
    visit: Visit | None = None
    reserved: int = 0

    @classmethod
    def of(cls, array: NDArray[Any], dimension: int | None = None) -> Self:
        return cls(ArraySource(array), dimension or array.shape[1])

    @property
    def n(self) -> int:
        return self.source.shape[0]

    @property
    def d(self) -> int:
        return self.source.shape[1]

    @property
    def shape(self) -> tuple[int, int]:
        return self.source.shape

    def __repr__(self) -> str:
        return f"Rows({self.n:,} x {self.d:,}, {self.source.dtype})"

    @property
    def passes_left(self) -> float:
        """How many more passes a default method may make."""
        return np.inf if self.visit is None else MOST_PASSES - self.visit.passes - self.reserved

    def reserving(self, passes: int) -> Self:
        return replace(self, reserved=self.reserved + passes)

    def for_one_call(self) -> Self:
        return replace(self, visit=Visit(self.source) if self.source.is_external else None)

    def in_units(self, units: Floats) -> Self:
        """The same rows, with each column divided by its unit."""
        return replace(self, units=None if (units == 1).all() else units)

    def draw(self, count: int, rng: np.random.Generator, pool: Indices | None = None) -> Indices:
        """The positions of up to `count` random rows, in random order, from the sorted `pool` or from all."""
        if self.visit is not None:
            pool = self.visit.at_hand(count, pool, rng)
        size = self.n if pool is None else len(pool)
        return rng.choice(self.n if pool is None else pool, min(count, size), replace=False)

    def take(self, positions: Indices) -> Floats:
        return self.rescale(self.stored(positions))

    def stored(self, positions: Indices) -> Floats:
        """The rows at `positions`, in the source's own units."""
        return (self.visit or self.source).take(positions)

    def to_array(self, name: str = "X") -> Floats:
        """All the rows in memory."""
        require_memory(self.n * self.d * self.source.dtype.itemsize, f"Loading {name}", "Pass fewer rows or columns.")
        return self.scan(_transposed).per_row[0].T

    def rescale(self, block: Block) -> Block:
        """Rows of the source, in these units."""
        return _rescaled(block, self.units)

    def mean(self, weights: Floats, near: Floats) -> Floats:
        """The weighted mean, or one for each row of `weights`. `near` is any point among the weighted rows."""
        origin = self._representable(near)
        (sums,), _ = self.scan(partial(kernels.weighted_sums, origin=origin), weights)
        return origin + sums / weights.sum(axis=-1, keepdims=True, dtype=np.float64)

    def covariance(self, weights: Floats, mean: Floats, times: Floats | None = None) -> Floats:
        """The weighted covariance about its `mean`, or its product with each row of `times` with no d x d matrix."""
        origin = self._representable(mean)
        (moments,), _ = self.scan(partial(kernels.second_moments, origin=origin, vectors=times), weights)
        rounding = mean - origin
        return moments.T / weights.sum() - np.outer(rounding if times is None else times @ rounding, rounding)

    def mean_and_covariance(self, weights: Floats, near: Floats) -> tuple[Floats, Floats]:
        """Both in one pass, which loses no digits if `near` is within a few deviations of the mean."""
        origin = self._representable(near)
        (sums, squares), _ = self.scan(
            partial(kernels.sums_and_squares, origin=origin, is_promoted=False), weights[None]
        )
        offset = sums[0] / weights.sum()
        return origin + offset, squares / weights.sum() - np.outer(offset, offset)

    def moments(self, weights: Floats, origin: Floats) -> tuple[Floats, Floats]:
        """About `origin`: the rows' sum under each row of `weights`, and their outer products' sum under the first."""
        (sums, squares), _ = self.scan(partial(kernels.sums_and_squares, origin=origin, is_promoted=True), weights)
        return sums, squares

    def measure(self, centre: Floats, vectors: Floats, summary: Summary) -> list[NDArray[Any]]:
        """`summary` of each row's squared distance from `centre` and its offsets from it along each of `vectors`."""
        origin = self._representable(centre)
        rounding = (vectors @ (centre - origin)).astype(self.source.dtype)[:, None]

        kernel = partial(kernels.measurements, origin=origin, vectors=vectors, rounding=rounding, summary=summary)
        return list(self.scan(kernel).per_row)

    def radii(self, centre: Floats) -> Floats:
        """Each row's distance from `centre`."""
        return self.measure(centre, np.empty((0, self.d)), lambda squared, _: [np.sqrt(squared)])[0]

    def project(self, centre: Floats, vectors: Floats) -> Floats:
        """Each row's offset from `centre` along each of `vectors`, of shape (k, n)."""
        return self.measure(centre, vectors, lambda _, projections: [projections])[0]

    def distances(self, centres: Floats, radii: Floats, summary: Callable[[Floats], Any] = np.asarray) -> NDArray[Any]:
        """Squared distances (k, n), or a per-row `summary` of them.

        They are accurate down to each centre's radius. A row that holds NaN or overflows is infinitely far.
        """
        return self.scan(partial(kernels.comparisons, frames=self._frames(centres, radii), summary=summary))[1][0]

    def assign(self, centres: Floats, radii: Floats, rule: Rule) -> tuple[Floats, Floats, Partial]:
        """Share the rows among `centres` by `rule`: each centre's new mean and total weight, and the rule's results."""
        frames = self._frames(centres, radii)
        (sums, masses, *totals), per_row = self.scan(partial(kernels.assigned_sums, frames=frames, rule=rule))
        means = centres.copy()
        for frame in frames:
            held = frame.members[masses[frame.members] > 0]
            means[held] = frame.origin + sums[held] / masses[held, None]
        return means, masses, Partial(totals, per_row)

    def non_finite(self) -> tuple[Mask, Indices]:
        """Which rows hold NaN or inf, and how many such cells each column has."""
        (counts,), (broken,) = self.scan(kernels.non_finite_cells)
        return broken, counts.astype(np.intp)

    def scan(self, kernel: Kernel, *per_row: NDArray[Any], most_rows: int = MAX_BLOCK_ROWS) -> Partial:
        """One pass of any `kernel`. It may be sent to other machines, so it must hold nothing large."""
        if self.visit is not None:
            self.visit.passes += 1
        return merged(self.source.map_rows(partial(_on_block, kernel, self.units), per_row, most_rows), self.n)

    def _representable(self, point: Floats) -> Floats:
        return point.astype(self.source.dtype).astype(np.float64)

    def _frames(self, centres: Floats, radii: Floats) -> list[Frame]:
        """One origin serves all the centres, unless some are so far from it that their radius would round away."""
        longest_offset = radii * np.sqrt(DISTANCE_TOLERANCE / np.finfo(self.source.dtype).eps)
        frames, waiting = [], np.arange(len(centres))
        while len(waiting):
            tightest = np.argmin(radii[waiting])
            origin = self._representable(centres[waiting[tightest]])
            offsets = centres[waiting] - origin
            served = np.linalg.norm(offsets, axis=1) <= longest_offset[waiting]
            served[tightest] = True
            frames.append(Frame(origin, waiting[served], offsets[served]))
            waiting = waiting[~served]
        return frames


def _on_block(kernel: Kernel, units: Floats | None, block: Block, *parts: Floats) -> Partial:
    # Bad rows may overflow or hold NaN. They are told by their results, so a warning would add nothing.
    with np.errstate(all="ignore"):
        return kernel(_rescaled(block, units), *parts)


def _rescaled(block: Block, units: Floats | None) -> Block:
    with np.errstate(over="ignore"):
        return block if units is None else kernels.rescaled(block, 1 / units)


def _transposed(block: Block) -> Partial:
    return Partial(per_row=[to_numpy(block).T])
