"""Joins cells into a tree, crossing the shallowest boundaries first."""

from dataclasses import dataclass

import numpy as np

from inlier._means.grouping.cells import Cells
from inlier._numerics.separation import separation
from inlier._rows import Rows
from inlier._types import Floats, Indices

# Two parts further apart than this, in their own deviations, have a valley between them. It is the 3.46 of a
# uniform law's slices, with room for the noise in small cells.
VALLEY = 4.5
# Parts are joined in tiers, so that the slices of one population are together before it meets a neighbour.
TIERS = (3.2, VALLEY, np.inf)


@dataclass(eq=False)
class Node:
    """A union of cells.

    Attributes:
        rows: Its rows in the subsample.
        spread: Their mean squared distance from `centre`.
        across: How far apart its two parts are along the line that joins them.
        around: How far apart they are in distance from the first part's centre. The first is the tighter.
    """

    cells: list[int]
    rows: Indices
    centre: Floats
    spread: float
    parts: tuple["Node", ...] = ()
    across: float = 0.0
    around: float = 0.0
    is_connected: bool = True


def grow_tree(rows: Rows, cells: Cells, labels: Indices) -> Node:
    forest = _Forest(rows, cells, labels)
    for limit in TIERS:
        while forest.join_cheapest(limit):
            pass
    return forest.nodes[int(np.argmax(forest.alive))]


class _Forest:
    """The nodes that are still roots, each in the slot of one of its cells, and their pairwise statistics.

    The rows are read once. A union's squared distances follow from those of its parts, and a row's position along the
    line between two centres is the difference of its squared distances from them.
    """

    def __init__(self, rows: Rows, cells: Cells, labels: Indices) -> None:
        held = np.flatnonzero(labels >= 0)
        k = len(cells.centres)
        self.slot = labels[held]
        self.positions = held
        self.squared = rows.distances(cells.centres, cells.radii)[:, held]
        self.floor = float(np.square(cells.radii.min()) * 1e-6)
        self.centres, self.sizes = cells.centres.copy(), cells.counts.copy()
        self.own = self.squared[self.slot, np.arange(len(held))].astype(np.float64)
        self.own *= _leave_one_out(self.sizes)[self.slot]
        self.spreads = np.maximum(np.bincount(self.slot, self.own) / self.sizes, np.square(cells.radii) / 2)
        self.alive = ~cells.is_scatter if not cells.is_scatter.all() else cells.is_scatter
        self.nodes = [Node([cell], held[self.slot == cell], cells.centres[cell], self.spreads[cell]) for cell in range(k)]
        # Entry (a, b) is about the rows of a, along the line towards b.
        self.lead, self.deviation, self.gaps, self.costs, self.across = np.zeros((5, k, k))
        self.around = np.zeros((k, k))
        self.costs += np.inf
        for cell in np.flatnonzero(self.alive):
            self._measure_from(cell)
        for cell in np.flatnonzero(self.alive):
            self._price(cell)

    def join_cheapest(self, limit: float) -> bool:
        """Join the pair within `limit` that loses the least likelihood, if there is one."""
        costs = np.where((self.across <= limit) & (self.around <= limit), self.costs, np.inf)
        while costs.min() < np.inf:
            a, b = sorted(map(int, np.unravel_index(costs.argmin(), costs.shape)), key=self.spreads.__getitem__)
            inner, outer = self.slot == a, self.slot == b
            radii = (np.log(np.maximum(part, self.floor)) for part in (self.own[inner], self.squared[a, outer]))
            self.around[a, b] = self.around[b, a] = separation(*radii)
            if self.around[a, b] <= limit:
                self._join(a, b)
                return True
            costs[a, b] = costs[b, a] = np.inf
        return False

    def _join(self, a: int, b: int) -> None:
        size = self.sizes[a] + self.sizes[b]
        weight = self.sizes[b] / size
        between = weight * (1 - weight) * self.gaps[a, b]
        self.squared[a] = np.maximum((1 - weight) * self.squared[a] + weight * self.squared[b] - between, 0)
        self.centres[a] += weight * (self.centres[b] - self.centres[a])
        self.spreads[a] = (1 - weight) * self.spreads[a] + weight * self.spreads[b] + between
        self.sizes[a], self.alive[b] = size, False
        self.slot[self.slot == b] = a
        members = np.flatnonzero(self.slot == a)
        self.own[members] = self.squared[a, members] * _leave_one_out(size)

        parts, across, around = (self.nodes[a], self.nodes[b]), self.across[a, b], self.around[a, b]
        is_connected = parts[0].is_connected and parts[1].is_connected and max(across, around) <= VALLEY
        cells, rows, centre = parts[0].cells + parts[1].cells, self.positions[members], self.centres[a].copy()
        self.nodes[a] = Node(cells, rows, centre, self.spreads[a], parts, across, around, is_connected)

        self.costs[b] = self.costs[:, b] = np.inf
        self.around[a] = self.around[:, a] = 0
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
        offsets = self.centres - self.centres[a]
        self.gaps[a] = self.gaps[:, a] = np.vecdot(offsets, offsets)
        sizes = self.sizes + self.sizes[a]
        weight = self.sizes / sizes
        spreads = (1 - weight) * self.spreads[a] + weight * self.spreads + weight * (1 - weight) * self.gaps[a]
        costs = self.sizes[a] * np.log(spreads / self.spreads[a]) + self.sizes * np.log(spreads / self.spreads)
        costs[~self.alive] = costs[a] = np.inf
        self.costs[a] = self.costs[:, a] = costs
        deviation = np.maximum((self.deviation[a] + self.deviation[:, a]) / 2, self.floor)
        self.across[a] = self.across[:, a] = (self.lead[a] + self.lead[:, a]) / deviation


def _leave_one_out(size: Floats) -> Floats:
    """What a row's squared distance from its group's mean is multiplied by when the row is left out of that mean."""
    return np.square(size / np.maximum(size - 1, 1))
