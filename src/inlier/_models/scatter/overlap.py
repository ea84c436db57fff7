"""Bad rows that overlap the good ones, where any cut would leave a bias that no number of rows removes.

They can be told from a skewed population only under a model: each row is a shift plus the same Gaussian noise, and
most shifts are equal. That model is used only where no smooth law explains the rows, and it does.
"""

from typing import NamedTuple

import numpy as np

from inlier._models.scatter.atoms import Atoms, fit_atoms, grow_atoms
from inlier._models.scatter.confirmation import Verdict
from inlier._models.scatter.directional import NOTABLE, evidence_of
from inlier._models.scatter.spacings import SMOOTH, bin_edges, misfit
from inlier._numerics.misfit import TOLERANCE, lumpiness
from inlier._types import Floats, Mask

# With fewer rows, the tests below cannot tell a skewed population from two Gaussians.
MIN_ROWS = 400
SEARCH_ROWS = 8000
# In deviations. If the rows this near are smooth, nothing overlaps the good ones, and the cuts were clean.
NEAR = 5.0
# In squared deviations: how much of a shift the subsample's directions may miss.
STRAY_SHIFT = 0.5
# In deviations. Rows further out have no bearing on the good ones, and would only use up atoms.
MAX_SHIFT = 12.0
# In standard errors: how much lumpier than any smooth law the shifts must be.
LUMPY = 3.0
# In chi-squared, for laws with as many parameters: how much better than a smooth law the atoms must fit.
EVIDENCE = 12.0
# In deviations of the noise. A smooth law that is fitted by atoms puts them nearer to each other than this.
DISTINCT = 2.8
# In deviations of the noise towards another atom: how far the good rows' law is checked.
OWN_RANGE = 2.0


class Overlap(NamedTuple):
    """`atoms`, the good one first, that explain the `coordinates` (k, m) of the `eligible` rows."""

    atoms: Atoms
    eligible: Mask
    coordinates: Floats


def resolve_overlap(verdict: Verdict, least: float, rng: np.random.Generator) -> Overlap | None:
    """The atoms behind the rows, if that is what they are and one of them holds `least` rows."""
    eligible = verdict.is_shifted_at_most & (np.abs(verdict.coordinates) < MAX_SHIFT).all(axis=0)
    is_near = eligible & (np.abs(verdict.coordinates) < NEAR).all(axis=0)
    if not len(verdict.basis) or is_near.sum() < MIN_ROWS:
        return None
    ordered = np.sort(verdict.coordinates[:, is_near], axis=1)
    statistics, freedom = misfit(ordered, SMOOTH)
    if statistics.max() < freedom + EVIDENCE or evidence_of(ordered, verdict.basis.shape[1]).max() < NOTABLE:
        return None
    coordinates, n = verdict.coordinates[:, eligible].astype(np.float64), int(eligible.sum())
    chosen = rng.choice(n, min(SEARCH_ROWS, n), replace=False)
    some = coordinates[:, chosen]
    start = _first_split(some, verdict.kept[eligible][chosen], int(statistics.argmax()))
    if not _share_one_noise(start, verdict.residuals[eligible][chosen]):
        return None
    atoms = grow_atoms(start, some, least / n, rng)
    if n > SEARCH_ROWS:
        if not _fits(atoms, some):
            return None
        atoms = fit_atoms(atoms, coordinates).atoms
    if atoms.shares[0] * n < least or not _fits(atoms, coordinates) or not _beats_smooth_laws(atoms, coordinates):
        return None
    return Overlap(atoms, eligible, coordinates)


def _first_split(coordinates: Floats, kept: Mask, axis: int) -> Floats:
    """An atom for each side of each axis that rows were cut from; or else one for the long tail of `axis`."""
    sides = np.r_[coordinates, -coordinates].argmax(axis=0)
    labels = np.where(kept, -1, sides)
    found, counts = np.unique(labels, return_counts=True)
    weights = labels == found[counts > len(coordinates) + 2][:, None]
    if len(weights) < 2:
        values = coordinates[axis] - coordinates[axis].mean()
        tail = values * np.copysign(1, values @ np.square(values)) > values.std() / 2
        weights = np.array([~tail, tail])
    return (weights | (~weights.any(axis=0) & (np.arange(len(weights)) == 0)[:, None])).astype(np.float64)


def _share_one_noise(groups: Floats, residuals: Floats) -> bool:
    """Whether the first of the `groups` and the others are equally spread in the directions that no shift took."""
    own, others = residuals[groups[0] > 0], residuals[groups[0] == 0]
    if not len(own) or not len(others):
        return False
    error = own.std() * np.sqrt(1 / len(own) + 1 / len(others))
    return bool(abs(own.mean() - others.mean()) < TOLERANCE * error + STRAY_SHIFT)


def _lines(atoms: Atoms) -> tuple[Floats, Floats]:
    """The discriminant from the first atom to each other, scaled to unit noise; and their distances along it."""
    shifts = atoms.means[1:] - atoms.means[0]
    pulls = np.linalg.solve(atoms.noise, shifts.T).T
    distances = np.sqrt(np.vecdot(pulls, shifts)) + np.finfo(np.float32).tiny
    return pulls / distances[:, None], distances


def _misfit(atoms: Atoms, line: Floats, ordered: Floats, upto: float = np.inf) -> tuple[float, int]:
    """The chi-squared statistic of `ordered` values along `line`, and its bins. One takes all past `upto`."""
    from scipy.special import ndtr

    ranks = bin_edges(len(ordered))[0]
    ranks = ranks[ordered[ranks] < upto]
    below = atoms.shares @ ndtr(ordered[ranks] - (atoms.means @ line)[:, None])
    expected = len(ordered) * np.maximum(np.diff(below, prepend=0, append=1), 0)
    observed = np.diff(ranks + 1, prepend=0, append=len(ordered))
    return float(4 * np.square(np.sqrt(observed) - np.sqrt(expected)).sum()), len(ranks)


def _fits(atoms: Atoms, coordinates: Floats) -> bool:
    """Whether the rows follow the atoms around the first one. Further out, the shifts need not be atoms."""
    for line in _lines(atoms)[0]:
        statistic, bins = _misfit(atoms, line, np.sort(line @ coordinates), atoms.means[0] @ line + OWN_RANGE)
        if statistic > bins + TOLERANCE * np.sqrt(2 * bins):
            return False
    return True


def _beats_smooth_laws(atoms: Atoms, coordinates: Floats) -> bool:
    lines, distances = _lines(atoms)
    nearest = int(distances.argmin())
    line = lines[nearest]
    values = line @ coordinates
    ordered = np.sort(values)
    if misfit(ordered, SMOOTH)[0] < _misfit(atoms, line, ordered)[0] + EVIDENCE:
        return False
    return bool(distances[nearest] > DISTINCT or lumpiness(values - values.mean(), 1.0) > LUMPY)
