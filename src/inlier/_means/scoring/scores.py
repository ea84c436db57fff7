"""A row's score: the greatest of its reasons for suspicion, with the outliers set above all other rows."""

from typing import NamedTuple

import numpy as np

from inlier._means.scoring.neighbourhood import Neighbourhood, fit_neighbourhood
from inlier._means.scoring.ruler import Ruler
from inlier._means.screening.gauge import Readings
from inlier._rows import LARGEST_VALUE, spans_of
from inlier._types import Floats, Mask

# Scores are positive, so they bend towards zero. From this level the bend is below nearly every row.
USUAL_SCORE = 5.0
# The gauge's own distance sees directions too thin for the codes. It is cruder otherwise, and so starts this many
# deviations back, which is beyond all but one in a thousand Gaussian rows.
DISTANCE_ALLOWANCE = 3.0
# Rows beyond this many usual radii would drown the others in any float32 sum. Their distance alone ranks them.
FARTHEST = 1e4
# Rows that are scored at a time, so that no float64 temporary is as long as the input.
SPAN_ROWS = 2**18


class Scorer(NamedTuple):
    """Scores any row, by itself.

    Attributes:
        neighbourhood: None if the rows have no codes, or the good ones are too few or all alike.
        reach: The radius beyond which a row has no neighbours.
        ceiling: The highest score of a fitted row that is no outlier.
    """

    neighbourhood: Neighbourhood | None
    distance_ruler: Ruler
    reach: float
    ceiling: float = np.inf

    def __call__(self, readings: Readings, outliers: Mask) -> Floats:
        return self.ranked(self.suspicion(readings), outliers)

    def suspicion(self, readings: Readings, closeness: Floats | None = None) -> Floats:
        """About USUAL_SCORE plus the deviations by which a row is unusual. Fitted rows know their `closeness`."""
        suspicion = np.empty(len(readings.radii))
        for span in spans_of(len(suspicion), SPAN_ROWS):
            deviations = self._deviations(readings.at(span), None if closeness is None else closeness[span])
            suspicion[span] = np.logaddexp(0, USUAL_SCORE + deviations)
        return suspicion

    def ranked(self, suspicion: Floats, outliers: Mask) -> Floats:
        """Outliers start one above the ceiling. New rows that pass it without being outliers keep within that one."""
        above = ~outliers & (suspicion > self.ceiling)
        suspicion[above] = self.ceiling + 1 - 1 / (1 + suspicion[above] - self.ceiling)
        return np.add(suspicion, self.ceiling + 1, out=suspicion, where=outliers)

    def _deviations(self, readings: Readings, closeness: Floats | None) -> Floats:
        deviations = self.distance_ruler(_log_distances(readings.distances))
        if self.neighbourhood is not None and len(near := np.flatnonzero(_is_within(readings, self.reach))):
            by_neighbours = self.neighbourhood(readings.codes, near, None if closeness is None else closeness[near])
            deviations[near] = np.maximum(deviations[near] - DISTANCE_ALLOWANCE, by_neighbours)
        return deviations


def fit_scores(readings: Readings, outliers: Mask, blur: float, dimension: int) -> tuple[Scorer, Floats]:
    """A scorer fitted to the rows that are not `outliers`, and the scores of all the rows."""
    good = readings.intact & ~outliers
    good = good if good.any() else readings.intact
    reach = FARTHEST * float(np.quantile(readings.radii[good], 0.75, overwrite_input=True))
    reach = min(reach, LARGEST_VALUE[np.dtype(np.float32)])
    distance_ruler = Ruler.of(_log_distances(readings.distances[good][:: len(good) // SPAN_ROWS + 1]))
    neighbourhood, closeness = fit_neighbourhood(readings.codes, _is_within(readings, reach), good, blur, dimension)
    scorer = Scorer(neighbourhood, distance_ruler, reach)
    suspicion = scorer.suspicion(readings, closeness)
    scorer = scorer._replace(ceiling=float(suspicion.max(where=good, initial=0)))
    return scorer, scorer.ranked(suspicion, outliers)


def _is_within(readings: Readings, reach: float) -> Mask:
    return readings.intact & (readings.radii < reach)


def _log_distances(distances: Floats) -> Floats:
    """Distances are in deviations, and those under 1 say nothing. A row that could not be measured is the farthest."""
    largest = float(np.finfo(distances.dtype).max)
    return np.log1p(np.nan_to_num(distances, nan=largest, posinf=largest), dtype=np.float64)
