"""Grows a mixture: looks for lines among the rows that none explains yet, and then within each line's own rows."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from inlier._models.lines.background import gaussian_density, histogram_density
from inlier._models.lines.candidates import Reference, candidates_for
from inlier._models.lines.evidence import LEAST_EVIDENCE, extended, pruned, score, without_weakest
from inlier._models.lines.families import heads_of
from inlier._models.lines.fitting import Lines, least_squares
from inlier._models.lines.mixture import SPARE_ROWS, Mixture, Problem, background_alone, refit
from inlier._models.lines.repairs import halves, regional_fits, swivels
from inlier._types import Floats, Indices, Mask

# Climbs of each kind among the unexplained rows, at least and for each line that there is room for.
LEAST_STARTS, STARTS_PER_LINE = 6, 0.5
# The search within one line's rows is far easier, as they hold little junk.
STARTS_WITHIN = 2
# Before the answer is that there is no line, one more search is made with this many times the starts.
LAST_TRY = 3
# Rows are searched only if they could hold a line of this part of the least share.
WORTH_SEARCHING = 0.6
# The most steps of EM, and the gain in log-likelihood at which they stop: after lines are added, and at the end.
ROUND_STEPS, ROUND_TOLERANCE = 12, 1.0
FINAL_STEPS, FINAL_TOLERANCE = 30, 0.1
# In penalties. A line that is worth more than this is kept without the cost of refitting the others without it.
SURE_WORTH = 5.0
# Rounds beyond one for each line that there is room for. Only rows with no end of structure, like a curve's, use them.
SPARE_ROUNDS = 6


def search(problem: Problem, least_share: float, rng: np.random.Generator) -> Mixture:
    """The Gaussian lines that the rows give evidence for. Noise that is not Gaussian takes several."""
    mixture = background_alone(problem)
    mixture = _improved(problem, mixture, least_squares(problem.Z, problem.y)) or mixture
    proposer = _Proposer(problem, least_share, rng)
    for _ in range(int(1 / least_share) + SPARE_ROUNDS):
        trials = (_improved(problem, mixture, candidates) for candidates in proposer.proposals(mixture))
        if (better := next(filter(None, trials), None)) is None:
            break
        mixture = better
    return _settled(problem, mixture)


def parted(problem: Problem, mixture: Mixture, rng: np.random.Generator) -> Mixture:
    """`mixture` with each line that is really two crossing ones split, which may take more rows than the search had."""
    if not len(mixture.lines.scales):
        return mixture
    memberships = problem.memberships(mixture)
    owners, heads = _drawn_owners(memberships, rng), heads_of(problem, mixture.lines, memberships)
    # A line that is part of a family stands for noise that is not Gaussian, and its halves would only join it.
    candidates = [
        halves(problem.Z.compress(owners == i, axis=1), problem.y[owners == i], mixture.lines.take([i]))
        for i in np.flatnonzero(np.bincount(heads) == 1).tolist()
        if np.any(owners == i)
    ]
    better = _improved(problem, mixture, Lines.joined([Lines.none(len(problem.Z)), *candidates]))
    return _settled(problem, better) if better else mixture


def _drawn_owners(memberships: Floats, rng: np.random.Generator) -> Indices:
    """Each row's line, or k for none. It is drawn, as the likeliest would leave holes in the junk around the lines."""
    return np.count_nonzero(memberships.cumsum(axis=0) < rng.random(memberships.shape[1]), axis=0)


def _settled(problem: Problem, mixture: Mixture) -> Mixture:
    """`mixture` at convergence, less the lines that are needed only until the others have moved to fill their place."""
    mixture = refit(problem, mixture, FINAL_STEPS, FINAL_TOLERANCE)
    while len(mixture.lines.scales):
        smaller, worth = without_weakest(problem, mixture)
        if worth > SURE_WORTH:
            break
        smaller = refit(problem, smaller, FINAL_STEPS, FINAL_TOLERANCE)
        if score(problem, smaller) < score(problem, mixture):
            break
        mixture = smaller
    return mixture


def _improved(problem: Problem, mixture: Mixture, candidates: Lines) -> Mixture | None:
    """The mixture refitted with the candidates that help, or None if that is not clearly better."""
    larger = extended(problem, mixture, candidates._replace(scales=np.maximum(candidates.scales, problem.least_scale)))
    if larger is mixture:
        return None
    larger = pruned(problem, refit(problem, larger, ROUND_STEPS, ROUND_TOLERANCE))
    return larger if score(problem, larger) > score(problem, mixture) + LEAST_EVIDENCE else None


@dataclass(frozen=True)
class _Proposer:
    problem: Problem
    least_share: float
    rng: np.random.Generator

    def proposals(self, mixture: Mixture) -> Iterator[Lines]:
        """Sets of candidates, the most promising first. Each is computed only if those before it did not help."""
        problem, lines = self.problem, mixture.lines
        memberships = problem.memberships(mixture)
        owners = _drawn_owners(memberships, self.rng)
        starts, level = max(LEAST_STARTS, int(STARTS_PER_LINE / self.least_share)), np.zeros(len(problem.Z))

        # A wide line may be a blur of lines and junk, so its rows still count as unexplained.
        is_wide = problem.background.is_wide(lines.scales)
        is_unexplained = np.append(is_wide, True)[owners]
        yield self._among(is_unexplained, level, histogram_density, starts)

        if len(lines.scales):
            yield Lines.joined(self._repairs(lines.take([i]), owners == i, is_unexplained) for i in range(len(is_wide)))

        # Lines that are parallel, or nearly so, are first found as one. In its residuals they are far apart.
        if len(inexact := np.flatnonzero(lines.scales > problem.least_scale)):
            yield Lines.joined(
                self._among(owners == i, lines.thetas[i], gaussian_density, STARTS_WITHIN) for i in inexact
            )

        if is_wide.all():
            yield self._among(is_unexplained, level, histogram_density, LAST_TRY * starts)
            return
        # Lines that overlap may have shared out the rows of a tighter one.
        heads = heads_of(problem, lines, memberships)
        for head in np.flatnonzero(np.bincount(heads) > 1):
            theta = np.average(lines.thetas, axis=0, weights=lines.shares * (heads == head))
            yield self._among(np.append(heads == head, False)[owners], theta, histogram_density, starts)

    def _repairs(self, line: Lines, is_own: Mask, is_unexplained: Mask) -> Lines:
        Z, y = self.problem.Z, self.problem.y
        regions = [is_own & (self.problem.regions == i) for i in range(len(self.problem.centres))]
        turned = swivels(Z, y, line, is_own, is_unexplained)
        return Lines.joined([regional_fits(Z, y, regions, self.least_share), turned])

    def _among(self, is_chosen: Mask, theta: Floats, reference: Reference, starts: int) -> Lines:
        """Candidates for the chosen rows' residuals from `theta`, as lines and shares of the whole problem."""
        (p, n), count = self.problem.Z.shape, np.count_nonzero(is_chosen)
        least_count = max(self.least_share * n, p + SPARE_ROWS)
        if count < max(WORTH_SEARCHING * least_count, p + SPARE_ROWS):
            return Lines.none(p)
        Z = self.problem.Z.compress(is_chosen, axis=1)
        residuals = self.problem.y[is_chosen] - theta @ Z
        thetas, scales, shares = candidates_for(Z, residuals, reference, least_count / count, starts, self.rng)
        return Lines(thetas + theta, scales, shares * count / n)
