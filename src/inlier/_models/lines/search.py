"""Grows a mixture: looks for lines among the rows that none explains yet, and then within each line's own rows."""

from collections.abc import Callable, Iterator

import numpy as np

from inlier._models.lines.background import gaussian_density, histogram_density
from inlier._models.lines.candidates import candidates_for
from inlier._models.lines.families import heads_of
from inlier._models.lines.fitting import Lines, least_squares
from inlier._models.lines.evidence import LEAST_EVIDENCE, extended, pruned, score
from inlier._models.lines.mixture import SPARE_ROWS, Mixture, Problem, background_alone, refit
from inlier._types import Floats, Indices

# Climbs of each kind, among the unexplained rows and within one line. The second search is far easier.
STARTS, STARTS_WITHIN = 6, 2
# Rows are searched only if they could hold a line of this part of the least share.
WORTH_SEARCHING = 0.6
# The steps of EM after lines are added, and the gain in log-likelihood at which they stop.
ROUND_STEPS, ROUND_TOLERANCE = 12, 1.0
FINAL_STEPS, FINAL_TOLERANCE = 40, 0.1
# Rounds beyond one for each line that there is room for. Only rows with no end of structure, like a curve's, use them.
SPARE_ROUNDS = 6


def search(problem: Problem, least_share: float, rng: np.random.Generator) -> Mixture:
    """The lines that the rows give evidence for. Noise that is not Gaussian takes several."""
    mixture = background_alone(problem)
    mixture = _improved(problem, mixture, least_squares(problem.Z, problem.y, np.ones((1, len(problem.y))))) or mixture
    for _ in range(int(1 / least_share) + SPARE_ROUNDS):
        for candidates in _proposals(problem, mixture, least_share, rng):
            if better := _improved(problem, mixture, candidates):
                mixture = better
                break
        else:
            break
    return pruned(problem, refit(problem, mixture, FINAL_STEPS, FINAL_TOLERANCE))


def _proposals(problem: Problem, mixture: Mixture, least_share: float, rng: np.random.Generator) -> Iterator[Lines]:
    """Sets of candidates, the most promising first. Each is computed only if those before it did not help."""
    lines, p = mixture.lines, len(problem.Z)
    owners = _draw_owners(problem.memberships(mixture), rng)
    starts = max(STARTS, int(0.5 / least_share))
    is_wide = problem.background.is_wide(lines.scales)
    unexplained = np.flatnonzero(np.append(is_wide, True)[owners])
    yield _among(problem, unexplained, np.zeros(p), histogram_density, least_share, starts, rng)
    yield _within_lines(problem, lines, owners, least_share, rng)
    if is_wide.all():
        yield _among(problem, unexplained, np.zeros(p), histogram_density, least_share, 3 * starts, rng)
    else:
        heads = heads_of(problem, lines, problem.memberships(mixture))
        for head in np.flatnonzero(np.bincount(heads) > 1):
            rows = np.flatnonzero(np.append(heads == head, False)[owners])
            theta = np.average(lines.thetas[heads == head], axis=0, weights=lines.shares[heads == head])
            yield _among(problem, rows, theta, histogram_density, least_share, starts, rng)


def _improved(problem: Problem, mixture: Mixture, candidates: Lines) -> Mixture | None:
    """The mixture refitted with the candidates that help, or None if that is not clearly better."""
    candidates = candidates._replace(scales=np.maximum(candidates.scales, problem.least_scale))
    larger = extended(problem, mixture, candidates)
    if larger is mixture:
        return None
    larger = pruned(problem, refit(problem, larger, ROUND_STEPS, ROUND_TOLERANCE))
    return larger if score(problem, larger) > score(problem, mixture) + LEAST_EVIDENCE else None


def _draw_owners(memberships: Floats, rng: np.random.Generator) -> Indices:
    """A line for each row, or k for none. Drawn, as the likeliest would leave holes in the junk around the lines."""
    return np.count_nonzero(memberships.cumsum(axis=0) < rng.random(memberships.shape[1]), axis=0)


def _within_lines(
    problem: Problem, lines: Lines, owners: Indices, least_share: float, rng: np.random.Generator
) -> Lines:
    """Lines that are parallel, or nearly so, are first found as one. In its residuals they are far apart."""
    found = [
        _among(problem, np.flatnonzero(owners == i), lines.thetas[i], gaussian_density, least_share, STARTS_WITHIN, rng)
        for i in np.flatnonzero(lines.scales > problem.least_scale)
    ]
    return Lines.joined([Lines.none(len(problem.Z)), *found])


def _among(
    problem: Problem,
    rows: Indices,
    theta: Floats,
    reference: Callable[[Floats], Floats],
    least_share: float,
    starts: int,
    rng: np.random.Generator,
) -> Lines:
    """Candidates for the residuals of `rows` from `theta`, given back as lines and shares of the whole problem."""
    p, part = len(problem.Z), len(rows) / len(problem.y)
    if part < WORTH_SEARCHING * least_share or len(rows) < p + SPARE_ROWS:
        return Lines.none(p)
    Z = problem.Z[:, rows]
    least = max(least_share / part, (p + SPARE_ROWS) / len(rows))
    thetas, scales, shares = candidates_for(Z, problem.y[rows] - theta @ Z, reference, least, starts, rng)
    return Lines(thetas + theta, scales, shares * part)
