"""A row's score: the greatest of its reasons for suspicion, with the outliers set above all other rows."""

from typing import NamedTuple

import numpy as np

from inlier._means.scoring.closeness import Closeness
from inlier._means.scoring.points import Points
from inlier._means.scoring.remoteness import Remoteness
from inlier._means.scoring.ruler import Ruler
from inlier._means.screening.codes import Codes
from inlier._means.screening.gauge import Readings
from inlier._types import Floats, Indices, Mask

# Each row gets as many partners as keeps the comparisons to about this many, a second's work: all, up to 11,585 rows.
AFFORDABLE_PAIRS = 2**27
# Measured: smaller reference sets and cells lose accuracy, and larger reference sets gain none.
LEAST_REFERENCE, MOST_REFERENCE, LEAST_CELL = 1024, 4096, 256
# Honest data have families of like rows, so closeness counts by half, and from two deviations up. Measured: it then
# costs off-topic sentences under 0.005 of AUC.
CLOSENESS_WEIGHT, CLOSENESS_ALLOWANCE = 0.5, 2.0
# The gauge's own distance sees directions too thin for the codes. It is cruder otherwise, and so starts this far back.
DISTANCE_ALLOWANCE = 3.0
# Rows beyond this many usual radii would drown the others in any sum. Their distance alone ranks them.
FARTHEST = 1e4
# No squared length counts as less than this part of the usual one, so that its logarithm is finite.
LEAST_LENGTH = 1e-6


class Neighbourhood(NamedTuple):
    """Suspicion from a row's place among the fitted rows, of which the `witnesses` are those most like copies."""

    remoteness: Remoteness
    closeness: Closeness
    closeness_ruler: Ruler
    witnesses: Codes

    def __call__(self, codes: Codes, positions: Indices, closeness: Floats | None = None) -> Floats:
        if closeness is None:
            closeness = self.closeness.to(self.witnesses, codes, positions)
        copying = CLOSENESS_WEIGHT * (self.closeness_ruler(closeness) - CLOSENESS_ALLOWANCE)
        return np.maximum(self.remoteness(codes, positions), copying)


class Scorer(NamedTuple):
    """Scores any row, by itself.

    Attributes:
        neighbourhood: None if the good rows are too few or all alike.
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
        """Positive, and about the number of deviations by which a row is unusual where that is above 2."""
        deviations = self.distance_ruler(_log_distances(readings.distances)) - DISTANCE_ALLOWANCE
        if self.neighbourhood is not None and len(near := _within(readings, self.reach)):
            deviations[near] = np.maximum(deviations[near], self.neighbourhood(readings.codes, near, closeness))
        deviations[~readings.intact] = np.inf
        return np.logaddexp(0, deviations, out=deviations)

    def ranked(self, suspicion: Floats, outliers: Mask) -> Floats:
        """Outliers start one above the ceiling. New rows that pass it without being outliers keep within that one."""
        above = ~outliers & (suspicion > self.ceiling)
        suspicion[above] = self.ceiling + 1 - 1 / (1 + suspicion[above] - self.ceiling)
        suspicion[outliers] += self.ceiling + 1
        return suspicion


def fit_scores(readings: Readings, outliers: Mask, blur: float) -> tuple[Scorer, Floats]:
    """A scorer fitted to the rows that are not `outliers`, and the scores of all the rows."""
    good = readings.intact & ~outliers
    good = good if good.any() else readings.intact
    reach = FARTHEST * float(np.quantile(readings.radii[good], 0.75))
    neighbourhood, closeness = _fit_neighbourhood(readings.codes, _within(readings, reach), good, blur)
    scorer = Scorer(neighbourhood, Ruler.of(_log_distances(readings.distances[good])), reach)
    suspicion = scorer.suspicion(readings, closeness)
    scorer = scorer._replace(ceiling=float(suspicion[good].max()))
    return scorer, scorer.ranked(suspicion, outliers)


def _fit_neighbourhood(
    codes: Codes, near: Indices, good: Mask, blur: float
) -> tuple[Neighbourhood, Floats] | tuple[None, None]:
    """From the rows that are `near` enough to have neighbours, whose closeness is returned too."""
    pool = np.flatnonzero(good[near])
    if len(pool) < 2 or not len(codes.digits):
        return None, None
    rng, partners = np.random.default_rng(0), AFFORDABLE_PAIRS // len(near)
    drawn = rng.choice(pool, min(len(pool), MOST_REFERENCE, max(partners, LEAST_REFERENCE)), replace=False)
    reference = codes.at(near[drawn])
    if not (usual := float(np.median(Points.of(reference).squared_lengths))):
        return None, None
    measure = Closeness(usual, blur**2)
    closeness = measure.among(codes, near, max(partners, LEAST_CELL), rng)
    witnesses = codes.at(near[np.argsort(closeness)[-max(partners, LEAST_REFERENCE) :]])
    remoteness = Remoteness.of(reference, len(pool), LEAST_LENGTH * usual + blur**2)
    return Neighbourhood(remoteness, measure, Ruler.of(closeness[drawn]), witnesses), closeness


def _within(readings: Readings, reach: float) -> Indices:
    return np.flatnonzero(readings.intact & (readings.radii < reach))


def _log_distances(distances: Floats) -> Floats:
    """Distances are in deviations, and those under 1 say nothing."""
    return np.log1p(np.nan_to_num(distances), dtype=np.float64)
