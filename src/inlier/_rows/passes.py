"""`Rows`: the few passes that every algorithm is written against."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from inlier._rows import kernels
from inlier._rows.kernels import Frame, Partial, Rule, Summary
from inlier._rows.source import ArraySource, BlockSource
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
    """

    source: BlockSource
    dimension: int
    units: Floats | None = None
    grain: float = 0.0
    columns: Names = None

    @classmethod
    def of(cls, array: NDArray[Any], dimension: int | None = None) -> Self:
        return cls(ArraySource(array), dimension or array.shape[1])

    @property
    def n(self) -> int:
        return self.source.shape[0]

    @property
    def d(self) -> int:
        return self.source.shape[1]

    def in_units(self, units: Floats) -> Self:
        """The same rows, with each column divided by its unit."""
        return replace(self, units=None if (units == 1).all() else units)

    def draw(self, count: int, rng: np.random.Generator, pool: Indices | None = None) -> Indices:
        """The positions of up to `count` random rows, in random order, from the `pool` or from all."""
        return rng.choice(
            self.n if pool is None else pool, min(count, self.n if pool is None else len(pool)), replace=False
        )

    def take(self, positions: Indices) -> Floats:
        return self.rescale(self.source.take(positions))

    def rescale(self, block: Block) -> Block:
        """Rows of the source, in these units."""
        with np.errstate(over="ignore"):
            return block if self.units is None else kernels.rescaled(block, 1 / self.units)

    def mean(self, weights: Floats, near: Floats) -> Floats:
        """The weighted mean, or one for each row of `weights`. `near` is any point among the weighted rows."""
        origin = self._representable(near)
        (sums,), _ = self._scan(partial(kernels.weighted_sums, origin=origin), weights)
        return origin + sums / weights.sum(axis=-1, keepdims=True)

    def covariance(self, weights: Floats, mean: Floats, times: Floats | None = None) -> Floats:
        """The weighted covariance about its `mean`, or its product with each row of `times` with no d x d matrix."""
        origin = self._representable(mean)
        (moments,), _ = self._scan(partial(kernels.second_moments, origin=origin, vectors=times), weights)
        rounding = mean - origin
        return moments.T / weights.sum() - np.outer(rounding if times is None else times @ rounding, rounding)

    def moments(self, weights: Floats, origin: Floats) -> tuple[Floats, Floats]:
        """About `origin`: the rows' sum under each row of `weights`, and their outer products' sum under the first."""
        (sums, squares), _ = self._scan(partial(kernels.sums_and_squares, origin=origin), weights)
        return sums, squares

    def measure(self, centre: Floats, vectors: Floats, summary: Summary) -> list[NDArray[Any]]:
        """`summary` of each row's squared distance from `centre` and its offsets from it along each of `vectors`."""
        origin = self._representable(centre)
        rounding = (vectors @ (centre - origin)).astype(self.source.dtype)[:, None]

        def corrected(radii: Floats, projections: Floats) -> Any:
            return summary(radii, projections - rounding)

        return self._scan(partial(kernels.measurements, origin=origin, vectors=vectors, summary=corrected))[1]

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
        return self._scan(partial(kernels.comparisons, frames=self._frames(centres, radii), summary=summary))[1][0]

    def assign(self, centres: Floats, radii: Floats, rule: Rule) -> tuple[Floats, Floats, Partial]:
        """Share the rows among `centres` by `rule`: each centre's new mean and total weight, and the rule's results."""
        frames = self._frames(centres, radii)
        (sums, masses, *totals), per_row = self._scan(partial(kernels.assigned_sums, frames=frames, rule=rule))
        means = centres.copy()
        for frame in frames:
            held = frame.members[masses[frame.members] > 0]
            means[held] = frame.origin + sums[held] / masses[held, None]
        return means, masses, Partial(totals, per_row)

    def non_finite(self) -> tuple[Mask, Indices]:
        """Which rows hold NaN or inf, and how many such cells each column has."""
        (counts,), (broken,) = self._scan(kernels.non_finite_cells)
        return broken, counts.astype(np.intp)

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

    def _scan(self, kernel: Callable[..., Partial], *per_row: Floats) -> tuple[list[Floats], list[NDArray[Any]]]:
        def run(block: Block, *parts: Floats) -> Partial:
            # Bad rows may overflow or hold NaN. They are told by their results, so a warning would add nothing.
            with np.errstate(all="ignore"):
                return kernel(self.rescale(block), *parts)

        totals: list[Floats] = []
        joined: list[NDArray[Any]] = []
        done = 0
        for result in self.source.map_rows(run, *per_row):
            totals = totals or [np.zeros(total.shape) for total in result.totals]
            for total, part in zip(totals, result.totals, strict=True):
                total += part
            size = result.per_row[0].shape[-1] if result.per_row else 0
            if size == self.n:
                joined = list(result.per_row)
                continue
            joined = joined or [np.empty((*part.shape[:-1], self.n), part.dtype) for part in result.per_row]
            for whole, part in zip(joined, result.per_row, strict=True):
                whole[..., done : done + size] = part
            done += size
        return totals, joined
