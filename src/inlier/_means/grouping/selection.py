"""Chooses the nodes of the tree that are groups in their own right, and not slices or chance unions.

A node that is large enough is a group if it is

- a Gaussian ball or a repeated row;
- an *island*: a node with a gulf or a cliff all round it, and none inside;
- a part of an island that stands out from its neighbour by a valley or a step;
- any part of an island whose parts are all rather far apart. Real classes overlap, so they are listed at every level;
- a union whose two parts no gulf divides, as the core and the tail of a heavy-tailed law;
- a union of small islands that lies well apart from all else.

Scatter, which has no variance, is never a group, and nor is a hollow slice of it.
"""

from collections.abc import Iterator

import numpy as np

from inlier._means.grouping.splitting import Partition
from inlier._means.grouping.tree import Node
from inlier._numerics.separation import GAUSSIAN_HALVES, GULF, UNIFORM_SLICES, VALLEY
from inlier._numerics.student import UPPER_QUANTILE, is_scatter
from inlier._types import Floats

# The upper quartile of the separations of an island's parts. Measured: up to 3.1 for Gaussian, Student and lognormal
# rows, and 3.2 to 4.3 for handwritten digits. In few dimensions the parts of any law are thin slices, and look uniform.
CLASSES, FEW_DIMENSIONS = 3.15, 3
# A union with this share of its rows in balls adds nothing to them, unless it is a whole island of one or two.
MOSTLY = 0.7
# A union of small islands is a group if its neighbour's rows are this many times as far out as its own.
ISOLATION = 2.0

Ranked = tuple[float, Node]


def choose_groups(root: Node, sample: Floats, dimension: int, partition: Partition, least_rows: float) -> list[Node]:
    """The groups with at least `least_rows`, the most clearly separate first. There is always at least one."""
    chooser = _Chooser(sample, dimension, partition, least_rows)
    ranked = sorted(chooser.within(root, None), key=lambda pair: -pair[0])
    large = (node for node in _walk(root) if len(node.rows) >= least_rows)
    return [node for _, node in ranked] or [min(large, key=lambda node: node.spread, default=root)]


def _walk(node: Node) -> list[Node]:
    """The node and all below it, each before its parts."""
    nodes = [node]
    for union in nodes:
        nodes.extend(union.parts)
    return nodes


def _is_bridged(node: Node | None) -> bool:
    """Whether nothing worse than a cliff lies between the node's own two parts."""
    return bool(node and node.boundary and (node.boundary.has_tail or not node.boundary.is_gulf))


def _tightest(node: Node) -> Node:
    while node.parts:
        node = node.parts[0]
    return node


class _Chooser:
    def __init__(self, sample: Floats, dimension: int, partition: Partition, least_rows: float) -> None:
        self.sample, self.dimension, self.least_rows = sample, dimension, least_rows
        self.cells = partition.cells
        self.is_large_ball = partition.is_ball & (partition.cells.counts >= least_rows)

    def within(self, node: Node, parent: Node | None) -> list[Ranked]:
        if len(node.rows) < self.least_rows:
            return []
        if node.is_level:
            whole = [(np.inf, node)] if self._balls_making_up(node) <= 2 else []
            return [pair for pair in [*whole, *self._inside_island(node)] if self._is_solid(pair[1])]
        first, second = node.parts
        found = self.within(first, node) + self.within(second, node)
        # Gulfs between small pieces, as between the values of a count, do not divide the whole.
        if _is_bridged(node) and not _is_bridged(parent) and not self._balls_making_up(node):
            return [*found, (GULF, node)] if self._is_solid(node) else found
        unlisted = len(node.rows) - len(np.unique(np.concatenate([[], *(group.rows for _, group in found)])))
        is_population = unlisted >= self.least_rows or (self._is_counts(node) and not self._is_counts(parent))
        if is_population and not node.is_connected and self._is_apart(node, parent) and self._is_solid(node):
            found.append((GULF, node))
        return found

    def _inside_island(self, island: Node) -> Iterator[Ranked]:
        joins = [(node.boundary, node.parts) for node in _walk(island) if node.boundary]
        has_classes = self.dimension > FEW_DIMENSIONS and self._separation_of_parts(island, 0.75) > CLASSES
        for boundary, parts in joins:
            for part in (part for part in parts if len(part.rows) >= self.least_rows):
                if balls := self._balls_making_up(part):
                    # A ball is listed alone, and again with a neighbour that may be a slice of the same population.
                    if not part.boundary or (balls == 1 and part.boundary.across < GAUSSIAN_HALVES):
                        yield np.inf, part
                    continue
                is_class = boundary.across > (boundary.around if has_classes else VALLEY)
                is_core = boundary.has_step and part is parts[0] and not self._is_ball(_tightest(part))
                # A ball is complete, so what lies beside it is something else.
                is_beside_ball = self._is_mostly_balls(parts[part is parts[0]]) and not self._is_mostly_balls(part)
                if is_class or is_core or is_beside_ball or boundary.has_tail:
                    yield min(max(boundary.across, boundary.around), GULF), part

    def _is_ball(self, node: Node) -> bool:
        return not node.parts and bool(self.is_large_ball[node.cells[0]])

    def _is_mostly_balls(self, node: Node) -> bool:
        return bool(self.cells.counts[node.cells] @ self.is_large_ball[node.cells] > MOSTLY * len(node.rows))

    def _balls_making_up(self, node: Node) -> int:
        """How many distinct large balls the node holds, or 0 unless it is mostly made of them."""
        if not self._is_mostly_balls(node):
            return 0
        count = int(self.is_large_ball[node.cells].sum())
        # In few dimensions the slices of any law can pass for balls, but they lie closer together.
        return count if count == 1 or self._separation_of_parts(node, 0.5) > UNIFORM_SLICES else 0

    def _separation_of_parts(self, node: Node, level: float) -> float:
        """That quantile of the separations between the large parts of the node."""
        separations = [
            max(union.boundary.across, union.boundary.around if union.boundary.is_gulf else 0)
            for union in _walk(node)
            if union.boundary and min(len(part.rows) for part in union.parts) >= self.least_rows
        ]
        return float(np.quantile(np.minimum(separations, 2 * GULF), level)) if separations else 0.0

    def _is_counts(self, node: Node | None) -> bool:
        """Counts fall into repeated rows, some common and some rare, and are one population all the same."""
        if node is None:
            return False
        counts = self.cells.counts[node.cells]
        return bool(counts.min() < self.least_rows and counts @ self.cells.is_point[node.cells] > 0.9 * counts.sum())

    def _is_apart(self, node: Node, parent: Node | None) -> bool:
        if parent is None:
            return True
        neighbour = parent.parts[node is parent.parts[0]]
        return bool(np.median(self._squared(neighbour, node.centre)) > ISOLATION**2 * node.spread)

    def _is_solid(self, node: Node) -> bool:
        if self._is_ball(node):
            return True
        # From its own mean, scatter to one side looks like a shell of even radius.
        centre = node.centre if node.is_level or not _is_bridged(node) else _tightest(node).centre
        median, upper = np.quantile(self._squared(node, centre), [0.5, UPPER_QUANTILE])
        return not (node.is_shell or is_scatter(median, upper, self.dimension))

    def _squared(self, node: Node, centre: Floats) -> Floats:
        offsets = self.sample[node.rows[:512]] - centre
        return np.vecdot(offsets, offsets)
