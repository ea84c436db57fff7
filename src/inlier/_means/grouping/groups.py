"""The whole of `list_means`'s refinement: a subsample proposes groups, and all rows confirm them."""

from dataclasses import dataclass

import numpy as np

from inlier._means.grouping.confirmation import confirm
from inlier._means.grouping.selection import choose_groups
from inlier._means.grouping.splitting import partition
from inlier._means.grouping.tree import grow_tree
from inlier._means.survey import sample_size, survey
from inlier._rows import Rows
from inlier._types import Floats, Mask

# Rows of the smallest group in the subsample: enough to find one 4 deviations away in 200 dimensions.
GROUP_SAMPLE_ROWS = 300
MAX_SAMPLE_ROWS = 40_000
# In parts of min_share. A cell this small cannot hold most of a group.
LARGEST_CELL = 0.5
# In parts of min_share. A group may lose its edges to its neighbours, and be unlucky in the subsample.
SMALLEST_GROUP = 0.55
# Fewer rows than this have no shape to judge by.
MIN_SPLIT_ROWS = 6
# With most rows bad, the robust scales of columns in the same units can differ by the number of groups.
MAX_UNIT_RATIO = 30.0


@dataclass(eq=False)
class Group:
    """An entry of the list, in the caller's units."""

    mean: Floats
    rows: Mask
    sigma: float
    parent: "Group | None" = None


def find_groups(rows: Rows, min_share: float, rng: np.random.Generator) -> list[Group]:
    """Groups that are disjoint or nested, the most clearly separate first."""
    size = sample_size(rows, min(GROUP_SAMPLE_ROWS / min_share, MAX_SAMPLE_ROWS), rows.d / min_share)
    seen = survey(rows, rng.choice(rows.n, min(size, MAX_SAMPLE_ROWS), replace=False), min_share, MAX_UNIT_RATIO)
    group_rows = min_share * seen.drawn
    parts = partition(seen.sample, rows.dimension, max(int(LARGEST_CELL * group_rows), MIN_SPLIT_ROWS), rng)
    root = grow_tree(seen.sample, rows.dimension, parts.cells, parts.labels)
    nodes = choose_groups(root, seen.sample, rows.dimension, parts, SMALLEST_GROUP * group_rows)
    if not nodes:
        return []
    # The spare column is for the label -1.
    membership = np.zeros((len(nodes), len(parts.cells.counts) + 1), bool)
    for held, node in zip(membership, nodes, strict=True):
        held[node.cells] = True
    means, labels = confirm(seen.rows, parts.cells, membership[:, :-1].astype(np.float64))
    groups = []
    for held, mean in zip(membership, means, strict=True):
        if (members := held[labels]).sum() >= SMALLEST_GROUP * min_share * rows.n:
            groups.append(Group(mean * seen.units, members, seen.deviation(members[seen.positions], rng)))
    return groups
