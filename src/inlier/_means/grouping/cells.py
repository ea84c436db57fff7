"""A mixture of many small spherical cells, fitted to a subsample by hard EM."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from inlier._numerics.student import UPPER_QUANTILE, Student, is_scatter
from inlier._rows import Rows
from inlier._types import Floats, Indices, Mask

MIN_CELL_ROWS = 3
# A cell takes rows up to this many times its (upper quantile - median) past its median radius. That is 10 deviations
# for a Gaussian in one dimension, and keeps all but 0.2% of a Student law with five degrees of freedom.
REACH = 10
# Rows past this many times a cell's lower quartile of radius pull on the centre with a force that falls with distance.
FULL_PULL = 4
# Differences of this many units in the last place are rounding.
ROUNDING = 8


@dataclass(frozen=True)
class Cells:
    """Each cell is a Student law that ends at its `reach`.

    Attributes:
        radii: The median distance of each cell's rows from its centre.
        fences: Limits on the reach, left by cuts by radius. Without them a cell would take back the rows outside it,
            since in high dimension its centre is better known than theirs.
        is_point: Whether most of a cell's rows are one row repeated.
        is_scatter: Whether they spread over so many scales that they have no variance.
    """

    centres: Floats
    counts: Floats
    radii: Floats
    reach: Floats
    fences: Floats
    is_point: Mask
    is_scatter: Mask
    law: Student

    def log_density(self, squared: Floats) -> Floats:
        """Each cell's weighted log-density at the squared distances (k, n)."""
        density = self.law.log_density(squared, np.log(self.counts))
        np.putmask(density, squared > np.square(self.reach)[:, None], -np.inf)
        return density

    @classmethod
    def around(cls, centres: Floats, fences: Floats, labels: Indices, squared: Floats, rows: Rows) -> Self:
        """The cells whose rows have these `labels`, and lie at these `squared` distances from their own centres."""
        median, upper = np.sqrt(quantiles_by_label(squared, labels, [0.5, UPPER_QUANTILE]))
        precision, d = np.finfo(rows.source.dtype), rows.dimension
        rounding = ROUNDING * precision.eps * np.linalg.norm(centres, axis=1) + np.sqrt(precision.tiny) / precision.eps
        is_point = median <= rounding
        median, upper = np.where(is_point, rounding, [median, upper])
        reach = median + REACH * np.maximum(upper - median, median / np.sqrt(2 * d))
        counts, law = np.bincount(labels).astype(np.float64), Student.from_quantiles(median**2, upper**2, d)
        return cls(centres, counts, median, np.minimum(reach, np.maximum(fences, 2 * rounding)), fences, is_point, is_scatter(median**2, upper**2, d), law)


def settle(
    sample: Floats, rows: Rows, centres: Floats, fences: Floats, labels: Indices, steps: int
) -> tuple[Cells, Indices]:
    """Take `steps` of hard EM from `labels` (-1: none), dropping cells that empty. `rows` wraps the `sample`."""
    cells, labels, own = _refit(sample, rows, centres, fences, labels)
    for _ in range(steps):
        squared = rows.distances(cells.centres, cells.radii)
        held = np.flatnonzero(labels >= 0)
        squared[labels[held], held] = own
        density = cells.log_density(squared)
        best = density.argmax(axis=0)
        moved = np.where(density[best, np.arange(rows.n)] > -np.inf, best, -1)
        if np.array_equal(moved, labels):
            break
        cells, labels, own = _refit(sample, rows, cells.centres, cells.fences, moved)
    return cells, labels


def quantiles_by_label(values: Floats, labels: Indices, levels: list[float]) -> Floats:
    """The quantiles (levels, k) of the `values` of each label from 0 to k - 1."""
    by_value = np.argsort(values)
    ordered = values[by_value[np.argsort(labels[by_value].astype(np.int16), kind="stable")]].astype(np.float64)
    counts = np.bincount(labels)
    return ordered[np.cumsum(counts) - counts + np.outer(levels, counts - 1).astype(np.intp)]


def _refit(sample: Floats, rows: Rows, centres: Floats, fences: Floats, labels: Indices) -> tuple[Cells, Indices, Floats]:
    """The cells of these labels, the labels renumbered, and each held row's squared distance from its own cell.

    That distance leaves the row itself out of the centre. Without this, in high dimension a small cell is always the
    nearest to its own rows.
    """
    counts = np.bincount(labels + 1, minlength=len(centres) + 1)[1:]
    kept = counts >= min(MIN_CELL_ROWS, counts.max())
    labels = np.r_[np.where(kept, np.cumsum(kept) - 1, -1), -1][labels]
    centres = centres[kept].astype(sample.dtype)
    held = np.flatnonzero(labels >= 0)
    held = held[np.argsort(labels[held].astype(np.int16), kind="stable")]
    own = np.zeros(len(sample))
    moved = centres.astype(np.float64)
    for cell, members in enumerate(np.split(held, np.cumsum(counts[kept])[:-1])):
        offsets = sample[members]
        offsets -= centres[cell]
        squared = np.vecdot(offsets, offsets)
        limit = FULL_PULL**2 * np.partition(squared, len(members) // 4)[len(members) // 4]
        pull = np.divide(limit, squared, out=np.ones_like(squared), where=squared > limit)
        pull /= pull.sum()
        shift = pull @ offsets
        moved[cell] += shift
        squared += shift @ shift - 2 * (offsets @ shift)
        own[members] = np.maximum(squared, 0) / np.maximum(1 - pull, 0.5) ** 2
    own = own[labels >= 0]
    return Cells.around(moved, fences[kept], labels[labels >= 0], own, rows), labels, own
