"""Chooses the nodes of the tree that are groups in their own right, and not slices or chance unions."""

from collections.abc import Iterator

import numpy as np

from inlier._means.grouping.splitting import Partition
from inlier._means.grouping.tree import VALLEY, Node
from inlier._numerics.student import HEAVIEST_GROUP_DOF, UPPER_QUANTILE, Student
from inlier._types import Floats

DISTINCT_ACROSS = 2.9
DISTINCT_AROUND = 3.8
DISTINCT_SPREAD = 4
# A union of separate parts is a group if its nearest neighbour's rows are this many times as far out as its own.
ISOLATION = 2.0


def choose_groups(root: Node, sample: Floats, dimension: int, partition: Partition, least_rows: float) -> list[Node]:
    """The groups with at least `least_rows`, the most clearly separate first."""

    def is_ball(node: Node) -> bool:
        return not node.parts and bool(partition.is_ball[node.cells[0]])

    def is_only_balls(node: Node) -> bool:
        return all(partition.is_ball[node.cells] & (partition.cells.counts[node.cells] >= least_rows))

    def distances(node: Node, centre: Floats) -> Floats:
        offsets = sample[node.rows] - centre
        return np.vecdot(offsets, offsets)

    def has_variance(node: Node) -> bool:
        median, upper = np.quantile(distances(node, node.centre), [[0.5], [UPPER_QUANTILE]])
        return upper == 0 or (median > 0 and Student.from_quantiles(median, upper, dimension).dof > HEAVIEST_GROUP_DOF)

    ranked: list[tuple[float, Node]] = []
    listed = np.zeros(len(sample), bool)
    for node, parent in _upwards(root):
        if len(node.rows) < least_rows:
            continue
        if is_ball(node) or (node.is_connected and (parent is None or not parent.is_connected)):
            rank = np.inf
        elif node.is_connected and parent is not None:
            is_inner = node is parent.parts[0] and (parent.around > DISTINCT_AROUND or parent.parts[1].spread > DISTINCT_SPREAD * node.spread)
            if is_only_balls(node) or not (parent.across > DISTINCT_ACROSS or is_inner):
                continue
            rank = max(parent.across, parent.around)
        else:
            if np.count_nonzero(~listed[node.rows]) < least_rows:
                continue
            if parent is not None:
                neighbour = parent.parts[node is parent.parts[0]]
                if np.median(distances(neighbour, node.centre)) < ISOLATION**2 * node.spread:
                    continue
            rank = VALLEY
        if is_ball(node) or has_variance(node):
            ranked.append((rank, node))
            listed[node.rows] = True
    return [node for _, node in sorted(ranked, key=lambda pair: -pair[0])]


def _upwards(root: Node) -> Iterator[tuple[Node, Node | None]]:
    """Each node with its parent, parts before their union."""
    pairs: list[tuple[Node, Node | None]] = [(root, None)]
    for node, _ in pairs:
        pairs.extend((part, node) for part in node.parts)
    return reversed(pairs)
