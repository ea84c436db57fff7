"""The whole of `list_means`'s refinement: a subsample proposes groups, and all rows confirm them."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from inlier._errors import InputValueError
from inlier._means.grouping.confirmation import confirm
from inlier._means.grouping.selection import choose_groups
from inlier._means.grouping.splitting import Partition, median_row, partition
from inlier._means.grouping.tree import grow_tree
from inlier._means.survey import sample_size, survey
from inlier._numerics.rounding import rounding_of
from inlier._rows import Rows, is_usable
from inlier._types import Floats, Indices, Mask

# Time and memory grow as 1 / min_share^2 down to here, where the subsample holds 80 rows of the smallest group.
LEAST_MIN_SHARE = 0.002
# Rows of the smallest group in the subsample: enough to find one 4 deviations away in 200 dimensions.
GROUP_SAMPLE_ROWS = 300
MAX_SAMPLE_ROWS = 40_000
# In parts of min_share. A cell this small cannot hold most of a group.
LARGEST_CELL = 0.5
# In parts of min_share. A group may lose its edges to its neighbours, and be unlucky in the subsample.
SMALLEST_GROUP = 0.55
# In standard errors: a group whose mean is this near to a larger one's adds nothing to the list.
SAME_MEAN = 0.3
# Fewer rows than this have no shape to judge by.
MIN_SPLIT_ROWS = 6
# With most rows bad, the robust scales of columns in the same units can differ by the number of groups.
MAX_UNIT_RATIO = 30.0
# Half of a Gaussian or skewed group is never this many times narrower than the whole.
WIDER = 4.0
# A cell keeps three digits in float32 if its radius is this part of its distance from the origin.
SINGLE_PRECISION_RADIUS = 1e-4


@dataclass(eq=False)
class Group:
    """An entry of the list, in the caller's units."""

    mean: Floats
    rows: Mask
    sigma: float

    @cached_property
    def size(self) -> int:
        return int(np.count_nonzero(self.rows))


def check_least_share(min_share: float) -> None:
    if min_share < LEAST_MIN_SHARE:
        raise InputValueError(
            f"min_share is {min_share}, below the limit of {LEAST_MIN_SHARE}. Raise it, or first remove rows that are "
            "known to be bad."
        )


def find_groups(rows: Rows, min_share: float, rng: np.random.Generator) -> list[Group]:
    """Groups that are disjoint or nested, the most clearly separate first."""
    check_least_share(min_share)
    size = sample_size(rows, min(GROUP_SAMPLE_ROWS / min_share, MAX_SAMPLE_ROWS), rows.d / min_share)
    seen = survey(rows, rows.draw(min(size, MAX_SAMPLE_ROWS), rng), min_share, MAX_UNIT_RATIO)
    group_rows = min_share * seen.drawn
    # Constant columns hold no noise.
    d = rows.dimension if rows.dimension > rows.d else max(int((seen.sample != seen.sample[0]).any(axis=0).sum()), 1)
    largest = max(int(LARGEST_CELL * group_rows), MIN_SPLIT_ROWS)
    sample, origin, parts = _partition_in_least_precision(seen.sample, d, largest, rng)
    root = grow_tree(sample, d, parts.cells, parts.labels)
    nodes = choose_groups(root, sample, d, parts, SMALLEST_GROUP * group_rows)
    # The spare column is for the label -1.
    membership = np.zeros((len(nodes), len(parts.cells.counts) + 1), bool)
    for held, node in zip(membership, nodes, strict=True):
        held[node.cells] = True
    cells = replace(parts.cells, centres=origin + parts.cells.centres)
    means, labels = confirm(seen.rows, cells, membership[:, :-1].astype(np.float64))
    sizes = membership[:, :-1] @ np.bincount(labels + 1, minlength=membership.shape[1])[1:]
    errors = np.sqrt([node.spread for node in nodes] / np.maximum(sizes, 1))
    groups: list[Group] = []
    listed: list[int] = []
    for entry in np.flatnonzero(sizes >= min(SMALLEST_GROUP * min_share * rows.n, sizes.max())).tolist():
        gaps = np.linalg.norm(means[listed] - means[entry], axis=1)
        if ((gaps < SAME_MEAN * np.minimum(errors[listed], errors[entry])) & (sizes[listed] > sizes[entry])).any():
            continue
        listed.append(entry)
        members = membership[entry][labels]
        groups.append(Group(means[entry] * seen.units, members, seen.deviation(members[seen.positions], rng)))
    return groups


def nest(groups: list[Group], n: int) -> tuple[Indices, Indices]:
    """Each row's smallest group and each group's parent, or -1."""
    labels, parents = np.full(n, -1, np.intp), np.full(len(groups), -1, np.intp)
    for position in sorted(range(len(groups)), key=lambda position: -groups[position].size):
        members = groups[position].rows
        parents[position] = labels[members.argmax()] if members.any() else -1
        labels[members] = position
    return labels, parents


def rival_groups(groups: list[Group]) -> list[Group]:
    """Disjoint groups, largest first. A group far wider than one inside it is taken for that one plus junk."""
    rivals: list[Group] = []
    for group in sorted(groups, key=lambda group: -group.size):
        inner = (other for other in groups if other is not group and not (other.rows & ~group.rows).any())
        is_whole = not any(0 < WIDER * other.sigma < group.sigma for other in inner)
        if is_whole and not any((rival.rows & group.rows).any() for rival in rivals):
            rivals.append(group)
    return rivals


def _partition_in_least_precision(
    sample: Floats, dimension: int, largest: int, rng: np.random.Generator
) -> tuple[Floats, Floats, Partition]:
    """The sample as offsets from an origin, that origin, and its partition: in the faster float32 if it will do."""
    if sample.dtype == np.float64:
        origin = median_row(sample)
        with np.errstate(over="ignore"):
            single = (sample - origin).astype(np.float32)
        if is_usable(single).all():
            parts = partition(single, dimension, largest, rng)
            least_radii = SINGLE_PRECISION_RADIUS * np.linalg.norm(parts.cells.centres, axis=1)
            if not (parts.cells.is_point | (parts.cells.radii < least_radii + rounding_of(origin, sample.dtype))).any():
                return single, origin, parts
    return sample, np.zeros(sample.shape[1]), partition(sample, dimension, largest, rng)
