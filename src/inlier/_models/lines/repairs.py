"""Candidates that mend a fitted line, where EM and the climbs cannot."""

import numpy as np

from inlier._models.lines.fitting import Lines, least_squares
from inlier._models.lines.starts import flat_lines, spectral_lines
from inlier._types import Floats, Mask

# With fewer rows a coefficient, a region's own fit errs by over a third of the noise, and is not worth a trial.
REGIONAL_ROWS = 10
# A line lacks a direction of Z if its rows have under this mean square along it. All the rows have 1.
LACKING = 0.4
# The narrowest cluster of votes that is tried, as a share of them.
LEAST_VOTES = 0.1


def regional_fits(Z: Floats, y: Floats, regions: list[Mask], share: float) -> Lines:
    """Least squares in each of `regions`. Climbs know no regions, and prefer lines that span them."""
    fits = (least_squares(Z[:, rows], y[rows]) for rows in regions if rows.sum() >= REGIONAL_ROWS * len(Z))
    lines = Lines.joined([Lines.none(len(Z)), *fits])
    return lines._replace(shares=np.full(len(lines.scales), share))


def swivels(Z: Floats, y: Floats, line: Lines, is_own: Mask, is_free: Mask) -> Lines:
    """`line` turned about its own rows, to take in `is_free` ones as well.

    A line with the wrong coefficient for a dummy column has lost the rows that could correct it. Each free row that
    lies out along such a direction votes for the turn that would fit it, and the densest votes are tried.
    """
    own, free = Z.compress(is_own, axis=1), Z.compress(is_free, axis=1)
    mean_squares, directions = np.linalg.eigh(own @ own.T / max(own.shape[1], 1))
    (residuals,), turned = line.residuals(free, y[is_free]), [Lines.none(len(Z))]
    for direction in directions.T[mean_squares < LACKING]:
        levers = direction @ free
        if len(votes := np.sort(residuals[np.abs(levers) > 1] / levers[np.abs(levers) > 1])) > 1:
            turns = flat_lines(votes, 1, LEAST_VOTES).thetas
            turned.append(line.take([0] * len(turns))._replace(thetas=line.thetas + turns * direction))
    return Lines.joined(turned)


def halves(Z: Floats, y: Floats, line: Lines) -> Lines:
    """The two crossing lines that `line`, whose rows these are, would be if it were two."""
    tilts, _, shares = spectral_lines(Z, line.residuals(Z, y)[0] / line.scales, line.shares[0] / 2)
    return Lines(line.thetas + line.scales * tilts, line.scales * np.sqrt(1 - np.vecdot(tilts, tilts)), shares)
