"""How far each row is from the others: the mark of one that is off topic.

Three measures are averaged, because each fails alone. Neighbour distance follows any shape, but junk that is plentiful
has neighbours of its own. The ellipsoid of all rows sees unusual directions, but junk stretches it. The ellipsoid of
the core rows is free of junk, but may have lost an honest minority.
"""

from typing import NamedTuple

import numpy as np

from inlier._means.scoring.ellipsoid import Ellipsoid
from inlier._means.scoring.points import Points, blocks, kth_smallest
from inlier._means.scoring.ruler import Ruler, log_length
from inlier._means.screening.codes import Codes
from inlier._types import Floats, Indices, Mask

# The customary count among all rows. A subsample takes its share of them, but fewer than 3 are too noisy.
NEIGHBOURS, LEAST_NEIGHBOURS = 10, 3
# Half is local and half global. Measured on pairs of digits and of topics, where nearby weights do as well.
WEIGHTS = np.array([0.5, 0.25, 0.25])
# The share of rows in the core at each concentration step (as in Rousseeuw and Van Driessen's FAST-MCD). The first
# is a rough guess, and so is small; the last leaves room for a quarter of junk that was not flagged.
CORE_SHARES = (0.6, 0.75, 0.75)


class Measures(NamedTuple):
    """The three measures, against a `reference` set. No squared length counts as less than `floor`."""

    reference: Codes
    neighbours: int
    ellipsoids: tuple[Ellipsoid, Ellipsoid]
    floor: float

    def __call__(self, codes: Codes, positions: Indices) -> Floats:
        reference = Points.of(self.reference)
        return np.hstack([self._of(points, reference) for points in blocks(codes, positions, len(reference.steps))])

    def _of(self, points: Points, reference: Points) -> Floats:
        squared, selves = points.distances_to_others(reference)
        # What the codes leave out is spread over many directions, and so nearly at right angles between rows.
        squared += reference.left_out
        to_neighbour = kth_smallest(squared, self.neighbours) + points.left_out + self.floor
        leverages = [ellipsoid.leverages(points, selves, self.floor) for ellipsoid in self.ellipsoids]
        return log_length(np.array([to_neighbour, *leverages]))


class Remoteness(NamedTuple):
    """The average of the measures, in deviations of the good rows."""

    measures: Measures
    ruler: Ruler

    @classmethod
    def of(cls, reference: Codes, population: int, floor: float) -> "Remoteness":
        """From a `reference` set of at least two rows, drawn from a `population` of good ones."""
        points = Points.of(reference)
        count = len(points.steps)
        neighbours = min(max(round(NEIGHBOURS * count / population), LEAST_NEIGHBOURS), count // 2)
        ellipsoids = Ellipsoid.of(points, np.ones(count, bool), floor), _core(reference, points, floor)
        measures = Measures(reference, neighbours, ellipsoids, floor)
        return cls(measures, Ruler.of(measures(reference, np.arange(count))))

    def __call__(self, codes: Codes, positions: Indices) -> Floats:
        average: Floats = WEIGHTS @ self.ruler(self.measures(codes, positions))
        return average


def _core(reference: Codes, points: Points, floor: float) -> Ellipsoid:
    """The ellipsoid of the rows that are least remote, as are their neighbours: foreign rows keep together."""
    everyone = np.arange(len(points.steps))
    graph = np.vstack([_neighbours(block, points) for block in blocks(reference, everyone, len(everyone))])

    def of_neighbours(values: Floats) -> Floats:
        return np.asarray(values[graph].mean(axis=1))

    suspicion = of_neighbours(of_neighbours(log_length(points.squared_lengths + points.left_out + floor)))
    for share in CORE_SHARES:
        core = Ellipsoid.of(points, _lowest(suspicion, share), floor)
        own = log_length(core.leverages(points, everyone, floor))
        suspicion = own + of_neighbours(own)
    return core


def _neighbours(block: Points, reference: Points) -> Indices:
    squared = block.distances_to_others(reference)[0] + reference.left_out
    count = min(NEIGHBOURS, len(reference.steps) - 1)
    return np.argpartition(squared, count - 1, axis=1)[:, :count].copy()


def _lowest(values: Floats, share: float) -> Mask:
    return np.asarray(values <= np.quantile(values, share, method="higher"))
