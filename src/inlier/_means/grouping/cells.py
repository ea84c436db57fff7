"""A mixture of many small spherical cells, fitted to a subsample by stochastic EM.

Each row is given to one cell, drawn from its posterior. That is as cheap as taking the best cell, but leaves the rows
of overlapping groups uncut, so that each still looks like the law that it came from.
"""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from inlier._numerics.rounding import rounding_of
from inlier._numerics.student import UPPER_QUANTILE, Student, is_scatter
from inlier._rows import Rows
from inlier._types import Floats, Indices, Mask

MIN_CELL_ROWS = 3
# A cell takes rows up to this many times its (upper quantile - median) past its median radius. That is 10 deviations
# for a Gaussian in one dimension, and keeps all but 0.2% of a Student law with five degrees of freedom.
REACH = 10
# Rows past this many times a cell's lower quartile of radius pull on the centre with a force that falls with distance.
FULL_PULL = 4
# Weights below exp(this) are made exactly zero, which keeps slow denormal numbers out of the products.
NEGLIGIBLE = -16.0


class Cell(NamedTuple):
    centre: Floats
    radius: float
    is_scatter: bool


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

    def __getitem__(self, cell: int) -> Cell:
        return Cell(self.centres[cell], self.radii[cell], self.is_scatter[cell])

    def log_density(self, squared: Floats) -> Floats:
        """Each cell's weighted log-density at the squared distances (k, n)."""
        density = self.law.log_density(squared, np.log(self.counts))
        # Assigning through a mask would branch on every value, which takes longer than all the rest.
        with np.errstate(all="ignore"):
            room = np.square(self.reach).astype(squared.dtype)[:, None] - squared
            room *= np.inf
        return np.fmin(density, room, out=density)

    def posterior(self, squared: Floats) -> Floats:
        """Each cell's weight on each row, in float32. A row beyond every cell's reach has none."""
        density = self.log_density(squared)
        best = density.max(axis=0)
        density -= np.where(best > -np.inf, best, 0)
        weights = np.maximum(density, NEGLIGIBLE, out=density).astype(np.float32, copy=False)
        counted = weights > NEGLIGIBLE
        np.exp(weights, out=weights)
        weights *= counted
        weights /= np.maximum(weights.sum(axis=0), 1)
        return weights

    @classmethod
    def around(cls, centres: Floats, fences: Floats, labels: Indices, squared: Floats, rows: Rows) -> Self:
        """The cells whose rows have these `labels`, and lie at these `squared` distances from their own centres."""
        median, upper = np.sqrt(quantiles_by_label(squared, labels, [0.5, UPPER_QUANTILE]))
        rounding, d = rounding_of(centres, rows.source.dtype), rows.dimension
        is_point = median <= rounding
        median, upper = np.where(is_point, rounding, [median, upper])
        reach = median + REACH * np.maximum(upper - median, median / np.sqrt(2 * d))
        counts, law = np.bincount(labels).astype(np.float64), Student.from_quantiles(median**2, upper**2, d)
        return cls(
            centres,
            counts,
            median,
            np.minimum(reach, np.maximum(fences, 2 * rounding)),
            fences,
            is_point,
            is_scatter(median**2, upper**2, d),
            law,
        )


class Seeds(NamedTuple):
    """Where EM starts: each row's cell (-1: none), and for each cell a point among its rows and its fence."""

    centres: Floats
    fences: Floats
    labels: Indices

    def with_cell(self, members: Indices, centre: Floats, fence: float = np.inf) -> "Seeds":
        labels = self.labels.copy()
        labels[members] = len(self.centres)
        return Seeds(np.vstack([self.centres, centre]), np.append(self.fences, fence), labels)


class Settled(NamedTuple):
    cells: Cells
    labels: Indices


def settle(sample: Floats, rows: Rows, seeds: Seeds, steps: int, rng: np.random.Generator) -> Settled:
    """Take `steps` of EM, dropping cells that empty. `rows` wraps the `sample`."""
    cells, labels, own = _refit(sample, rows, *seeds)
    for _ in range(steps):
        squared = rows.distances(cells.centres, cells.radii)
        held = np.flatnonzero(labels >= 0)
        squared[labels[held], held] = own
        weights = cells.posterior(squared)
        moved = _draw(weights, rng)
        if np.array_equal(moved, labels):
            break
        cells, labels, own = _refit(sample, rows, cells.centres, cells.fences, moved)
    return Settled(cells, labels)


def quantiles_by_label(values: Floats, labels: Indices, levels: list[float]) -> Floats:
    """The quantiles (levels, k) of the `values` of each label from 0 to k - 1."""
    by_value = np.argsort(values)
    ordered = values[by_value[np.argsort(labels[by_value].astype(np.int16), kind="stable")]].astype(np.float64)
    counts = np.bincount(labels)
    return ordered[np.cumsum(counts) - counts + np.outer(levels, counts - 1).astype(np.intp)]


def _draw(weights: Floats, rng: np.random.Generator) -> Indices:
    """One cell for each row, with the chances in its column of `weights`; -1 if they are all zero."""
    total = weights.sum(axis=0)
    left = total * rng.uniform(1e-4, 1 - 1e-4, len(total)).astype(np.float32)
    drawn = np.zeros(len(total), np.intp)
    for cell_weights in weights[:-1]:
        left -= cell_weights
        drawn += left > 0
    return np.where(total > 0, drawn, -1)


def _refit(
    sample: Floats, rows: Rows, centres: Floats, fences: Floats, labels: Indices
) -> tuple[Cells, Indices, Floats]:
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
