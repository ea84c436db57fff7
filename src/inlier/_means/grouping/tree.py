"""Joins cells into a tree, crossing the shallowest boundaries first."""

from dataclasses import dataclass, replace

import numpy as np

from inlier._means.grouping.borders import ALIKE, count_borders
from inlier._means.grouping.boundaries import CLIFF, Boundary, Part, boundary_between, is_shell, radial_separation
from inlier._means.grouping.cells import Cells
from inlier._numerics.separation import GULF
from inlier._rows import Rows
from inlier._types import Floats, Indices

# The widest separation and ratio of radii that each tier of joins may cross. Gulfs come last and cliffs just before,
# or a tight part would sink into a far wider one before it had met its own neighbours.
TIERS = ((GULF, CLIFF), (GULF, np.inf), (np.inf, np.inf))
# In radii: the centres of two slices of one scatter differ only by noise, which is less than this.
CONCENTRIC = 0.25


@dataclass(eq=False)
class Node:
    """A union of cells.

    Attributes:
        rows: Its rows in the subsample.
        spread: Their mean squared distance from `centre`.
        is_shell: Whether it is a hollow slice of scatter.
        parts: Nothing for one cell. Otherwise the tighter part and then the other, with `boundary` between them.
        is_connected: Whether no gulf runs through it.
        is_level: Whether no cliff does either.
    """

    cells: list[int]
    rows: Indices
    centre: Floats
    spread: float
    is_shell: bool
    parts: tuple["Node", ...] = ()
    boundary: Boundary | None = None
    is_connected: bool = True
    is_level: bool = True


def grow_tree(sample: Floats, dimension: int, cells: Cells, labels: Indices) -> Node:
    forest = _Forest(sample, dimension, cells, labels)
    for limit, cliff in TIERS:
        while forest.join_cheapest(limit, cliff):
            pass
    return forest.nodes[int(np.argmax(forest.alive))]


class _Forest:
    """The nodes that are still roots, each in the slot of one of its cells, and their pairwise statistics.

    The rows are read once. A union's squared distances follow from those of its parts, and a row's position along the
    line between two centres is the difference of its squared distances from them.
    """

    def __init__(self, sample: Floats, dimension: int, cells: Cells, labels: Indices) -> None:
        k = len(cells.centres)
        self.dimension = dimension
        self.positions = np.flatnonzero(labels >= 0)
        self.slot = labels[self.positions]
        self.squared = Rows.of(sample).distances(cells.centres, cells.radii).take(self.positions, axis=1)
        self.centres, self.sizes = cells.centres.copy(), cells.counts.copy()
        self.own = self.squared[self.slot, np.arange(len(self.slot))] * _leave_one_out(self.sizes)[self.slot]
        self.spreads = np.maximum(np.bincount(self.slot, self.own) / self.sizes, np.square(cells.radii) / 2)
        self.borders = count_borders(sample, cells, labels)
        self.alive = np.ones(k, bool)
        self.nodes = [self._node(a, [a]) for a in range(k)]
        # Entry (a, b) of the first two is about the rows of a, along the line towards b.
        self.lead, self.deviation, self.gaps, self.costs, self.across, self.around, self.ratios = np.zeros((7, k, k))
        for a in range(k):
            self._measure_from(a)
        for a in range(k):
            self._price(a)

    def join_cheapest(self, limit: float, cliff: float) -> bool:
        """Join the cheapest pair within these limits, if there is one."""
        allowed = (self.across <= limit) & (self.around <= limit) & (self.ratios <= cliff**2)
        costs = np.where(allowed, self.costs, np.inf)
        while costs.min() < np.inf:
            a, b = sorted(map(int, np.unravel_index(costs.argmin(), costs.shape)), key=self.spreads.__getitem__)
            inner, outer = self._part(a), self._part(b)
            self.around[a, b] = self.around[b, a] = around = radial_separation(inner, outer)
            if around <= limit:
                self._join(a, b, boundary_between(inner, outer, self.across[a, b], around, self.dimension))
                return True
            costs[a, b] = costs[b, a] = np.inf
        return False

    def _part(self, a: int) -> Part:
        holds = self.slot == a
        return Part(holds, np.where(holds, self.own, self.squared[a]), self.spreads[a])

    def _node(self, a: int, cells: list[int]) -> Node:
        part = self._part(a)
        concentric = np.square(self.centres - self.centres[a]).sum(axis=1) < CONCENTRIC**2 * part.spread
        hollow = is_shell(part, concentric[self.slot])
        return Node(cells, self.positions[part.holds], self.centres[a].copy(), part.spread, hollow)

    def _join(self, a: int, b: int, boundary: Boundary) -> None:
        parts = self.nodes[a], self.nodes[b]
        main = [max(parts, key=lambda part: len(part.rows))] if boundary.has_tail else parts
        is_connected = all(part.is_connected for part in main) and (boundary.has_tail or not boundary.is_gulf)
        is_level = is_connected and all(part.is_level for part in main) and (boundary.has_tail or not boundary.is_cliff)

        size = self.sizes[a] + self.sizes[b]
        weight = self.sizes[b] / size
        between = weight * (1 - weight) * self.gaps[a, b]
        self.squared[a] = np.maximum((1 - weight) * self.squared[a] + weight * self.squared[b] - between, 0)
        self.centres[a] += weight * (self.centres[b] - self.centres[a])
        self.spreads[a] = (1 - weight) * self.spreads[a] + weight * self.spreads[b] + between
        self.sizes[a], self.alive[b] = size, False
        self.slot[self.slot == b] = a
        self.borders[a] = self.borders[:, a] = self.borders[a] + self.borders[b]
        members = np.flatnonzero(self.slot == a)
        self.own[members] = self.squared[a, members] * _leave_one_out(size)
        union = self._node(a, parts[0].cells + parts[1].cells)
        self.nodes[a] = replace(union, parts=parts, boundary=boundary, is_connected=is_connected, is_level=is_level)

        self.costs[b] = self.costs[:, b] = np.inf
        self._measure_from(a)
        self._measure_towards(a)
        self._price(a)

    def _measure_from(self, a: int) -> None:
        members, others = np.flatnonzero(self.slot == a), np.flatnonzero(self.alive)
        lead = self.squared[np.ix_(others, members)] - self.own[members]
        self.lead[a, others], self.deviation[a, others] = lead.mean(axis=1), lead.std(axis=1)

    def _measure_towards(self, b: int) -> None:
        lead = self.squared[b] - self.own
        mean = np.bincount(self.slot, lead, len(self.sizes)) / self.sizes
        variance = np.bincount(self.slot, np.square(lead - mean[self.slot]), len(self.sizes)) / self.sizes
        self.lead[:, b], self.deviation[:, b] = mean, np.sqrt(variance)

    def _price(self, a: int) -> None:
        """What it costs to join `a` to each other node.

        Parts that touch come first, by average linkage on their border, which follows a curved class. The others go by
        the likelihood lost in treating them as one spherical Gaussian.
        """
        offsets = self.centres - self.centres[a]
        self.gaps[a] = self.gaps[:, a] = np.vecdot(offsets, offsets)
        weight = self.sizes / (self.sizes + self.sizes[a])
        joined = np.log((1 - weight) * (self.spreads[a] + weight * self.gaps[a]) + weight * self.spreads)
        costs = self.sizes[a] * (joined - np.log(self.spreads[a])) + self.sizes * (joined - np.log(self.spreads))
        self.ratios[a] = self.ratios[:, a] = np.maximum(self.spreads / self.spreads[a], self.spreads[a] / self.spreads)
        touch = (self.borders[a] >= 1) & (self.ratios[a] <= ALIKE**2)
        costs = np.where(touch, -self.borders[a] / (self.sizes * self.sizes[a]), costs.clip(min=0))
        costs[~self.alive] = costs[a] = np.inf
        self.costs[a] = self.costs[:, a] = costs
        lead, deviation = self.lead[a] + self.lead[:, a], (self.deviation[a] + self.deviation[:, a]) / 2
        self.across[a] = self.across[:, a] = lead / np.maximum(deviation, 1e-6 * (np.abs(lead) + self.spreads))
        # The radial separation is measured only for a pair that is about to be joined.
        self.around[a] = self.around[:, a] = 0


def _leave_one_out(size: Floats) -> Floats:
    """What a row's squared distance from its group's mean is multiplied by when the row is left out of that mean."""
    return np.square(size / np.maximum(size - 1, 1))
