"""How far each row is from the others: the mark of one that is off topic.

Two measures are averaged, because each fails alone. Neighbour distance follows any shape, but junk that is plentiful
has neighbours of its own. The ellipsoid of the core rows is free of junk, but may have lost an honest minority.
"""

from typing import NamedTuple

import numpy as np

from inlier._means.scoring.ellipsoid import Ellipsoid
from inlier._means.scoring.points import Points, blocks, smallest
from inlier._means.scoring.ruler import Ruler, log_length
from inlier._means.screening.codes import Codes
from inlier._types import Floats, Indices

# The customary count. Measured on pairs of digits and of topics, where 20 does as well.
NEIGHBOURS = 10
# Of neighbour distance and of the ellipsoid. Measured likewise: the ellipsoid alone is a little worse where junk is
# rare, and equal weights are worse where it is plentiful.
WEIGHTS = np.array([1 / 3, 2 / 3])
# The share of rows in the core at each concentration step (as in Rousseeuw and Van Driessen's FAST-MCD). The first
# is a rough guess, and so is small; the second leaves room for a quarter of junk that was not flagged.
CORE_SHARES = (0.6, 0.75)
# The last step keeps the rows within this many deviations: more of them if the data are clean. Measured: at 2, junk
# that makes up a tenth or a fifth gets back in, which costs 0.01 to 0.02 of AUC.
CORE_DEVIATIONS = 1.0


class Remoteness(NamedTuple):
    """The average of the measures, in deviations of the `reference` rows. No squared length counts as under `floor`."""

    reference: Codes
    core: Ellipsoid
    floor: float
    ruler: Ruler

    @classmethod
    def of(cls, reference: Codes, floor: float, dimension: int) -> "Remoteness":
        """From at least two rows, which had `dimension` columns before they were coded."""
        points = Points.of(reference)
        everyone = np.arange(points.size)
        parts = [_neighbours(block, points) for block in blocks(reference, everyone, points.size)]
        graph, to_neighbour = map(np.concatenate, zip(*parts, strict=True))
        core = _core(points, graph, floor, dimension)
        ruler = Ruler.of(_measures(points, everyone, to_neighbour, core, floor))
        return cls(reference, core, floor, ruler)

    def __call__(self, codes: Codes, positions: Indices) -> Floats:
        reference = Points.of(self.reference)
        return np.concatenate([self._of(points, reference) for points in blocks(codes, positions, reference.size)])

    def _of(self, points: Points, reference: Points) -> Floats:
        squared, selves = _distances(points, reference)
        to_neighbour = smallest(squared, _neighbour_count(reference))[:, -1]
        return WEIGHTS @ self.ruler(_measures(points, selves, to_neighbour, self.core, self.floor))


def _measures(points: Points, selves: Indices, to_neighbour: Floats, core: Ellipsoid, floor: float) -> Floats:
    return log_length(np.array([to_neighbour + points.left_out + floor, core.leverages(points, selves, floor)]))


def _core(points: Points, graph: Indices, floor: float, dimension: int) -> Ellipsoid:
    """The ellipsoid of the rows that are least remote, as are their neighbours: foreign rows keep together."""

    def of_neighbours(values: Floats) -> Floats:
        return values[graph].mean(axis=1)

    suspicion = of_neighbours(of_neighbours(log_length(points.squared_lengths + points.left_out + floor)))
    for share in CORE_SHARES:
        core = Ellipsoid.of(points, suspicion <= np.quantile(suspicion, share, method="higher"), floor, dimension)
        own = log_length(core.leverages(points, np.arange(points.size), floor))
        suspicion = own + of_neighbours(own)
    return Ellipsoid.of(points, Ruler.of(suspicion)(suspicion) < CORE_DEVIATIONS, floor, dimension)


def _neighbours(points: Points, reference: Points) -> tuple[Indices, Floats]:
    """Each point's neighbours, and its squared distance from the farthest of them."""
    squared, count = _distances(points, reference)[0], _neighbour_count(reference)
    nearest = np.argpartition(squared, count - 1, axis=1)[:, :count].copy()
    return nearest, np.maximum(squared[np.arange(points.size), nearest[:, -1]], 0)


def _distances(points: Points, reference: Points) -> tuple[Floats, Indices]:
    squared, selves = points.distances_to_others(reference)
    # What the codes leave out is spread over many directions, and so nearly at right angles between rows.
    squared += reference.left_out
    return squared, selves


def _neighbour_count(reference: Points) -> int:
    return min(NEIGHBOURS, reference.size // 2)
