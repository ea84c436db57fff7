"""The whole of `list_means`'s refinement: a subsample proposes groups, and all rows confirm them."""

from dataclasses import dataclass, replace

import numpy as np

from inlier._means.grouping.confirmation import confirm
from inlier._means.grouping.selection import choose_groups
from inlier._means.grouping.splitting import Partition, median_row, partition
from inlier._means.grouping.tree import grow_tree
from inlier._means.survey import sample_size, survey
from inlier._numerics.rounding import rounding_of
from inlier._rows import Rows, is_usable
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
# A cell keeps three digits in float32 if its radius is this part of its distance from the origin.
SINGLE_PRECISION_RADIUS = 1e-4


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
    largest = max(int(LARGEST_CELL * group_rows), MIN_SPLIT_ROWS)
    sample, origin, parts = _partition_in_least_precision(seen.sample, rows.dimension, largest, rng)
    root = grow_tree(sample, rows.dimension, parts.cells, parts.labels)
    nodes = choose_groups(root, sample, rows.dimension, parts, SMALLEST_GROUP * group_rows)
    # The spare column is for the label -1.
    membership = np.zeros((len(nodes), len(parts.cells.counts) + 1), bool)
    for held, node in zip(membership, nodes, strict=True):
        held[node.cells] = True
    cells = replace(parts.cells, centres=origin + parts.cells.centres)
    means, labels = confirm(seen.rows, cells, membership[:, :-1].astype(np.float64))
    groups = []
    for held, mean in zip(membership, means, strict=True):
        if (members := held[labels]).sum() >= SMALLEST_GROUP * min_share * rows.n:
            groups.append(Group(mean * seen.units, members, seen.deviation(members[seen.positions], rng)))
    return groups


def _partition_in_least_precision(
    sample: Floats, dimension: int, largest: int, rng: np.random.Generator
) -> tuple[Floats, Floats, Partition]:
    """The sample as offsets from an origin, that origin, and its partition: in float32, which is faster, if it will do."""
    if sample.dtype == np.float64:
        origin = median_row(sample)
        with np.errstate(over="ignore"):
            single = (sample - origin).astype(np.float32)
        if is_usable(single).all():
            parts = partition(single, dimension, largest, rng)
            least_radii = SINGLE_PRECISION_RADIUS * np.linalg.norm(parts.cells.centres, axis=1)
            if not (parts.cells.is_point | (parts.cells.radii < least_radii + rounding_of(origin, np.float64))).any():
                return single, origin, parts
    return sample, np.zeros(sample.shape[1]), partition(sample, dimension, largest, rng)
