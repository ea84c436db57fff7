"""Which pieces there are: grow one at a time, swap when there are enough, and drop those that do not pay."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np

from inlier._models.maxima.climb import Fit, climb, fit_at
from inlier._models.maxima.problem import Pieces, Problem
from inlier._models.maxima.proposals import splits, with_cap

# The log-likelihood that each parameter of a piece must bring, even if the piece was asked for. Measured: a piece
# fitted to nothing but noise brings up to about 1.3, against the 0.5 of Wilks, because its crease is free.
LEAST_PRICE = 1.5
# How many of the likeliest splits, or removals, are climbed before the best is taken.
TRIALS = 2
# As a part of the price of a piece: the gain below which a climb is good enough to compare, or a swap is no change.
ROUGH = 0.02
# As a part of the Bayesian price of a piece. A split's promise ignores that the other pieces will move too,
# so it understates the gain.
WORTH_A_TRIAL = 1 / 3
# In lower quartiles of the bad rows' residuals. The rows of a missing piece rise from the surface with about an
# exponential law, so this reaches 99.7% of them, and it leaves out wild rows that are up to three times as many.
REACH = 20.0
# A missing piece explains its rows at about the same scale. A fit looser than this has only swallowed them.
MAX_LOOSENING = 2.0
# In units of the response: beside a residual this large, the ordinary rows are lost in rounding.
PLACEHOLDER = 1 / np.finfo(np.float64).eps


@dataclass(frozen=True)
class Search:
    """Maximises the log-likelihood less a price for each parameter, over fits of at most `limit` pieces.

    Attributes:
        is_asked: Whether the caller asked for `limit` pieces. If not, the price is that of Schwarz's criterion.
    """

    problem: Problem
    limit: int
    is_asked: bool

    def improve(self, fit: Fit, *, thorough: bool) -> Fit:
        """A fit that no addition, swap or removal improves. Unless `thorough`, only promising splits are tried."""
        fit = self._settled(fit, thorough)
        while second_opinion := self._reconsidered(fit):
            fit = self._settled(second_opinion, thorough)
        return fit

    def _settled(self, fit: Fit, thorough: bool) -> Fit:
        start = fit = self._fed(fit)
        while grown := self._grown(fit, thorough):
            if len(grown.counts) > self.limit:
                grown = self._shrunk(grown, self._merit(fit) + self._tolerance)
                if not grown:
                    break
            fit = grown
        while fit is not start and (shrunk := self._shrunk(fit, self._merit(fit))):
            fit = shrunk
        return fit

    def _reconsidered(self, fit: Fit) -> Fit | None:
        """A better fit that explains some bad rows.

        With little noise, the rows of a small missing piece are taken for bad, and then no split can see them.
        """
        is_bad = self.problem.labels(fit.pieces) < 0
        if not is_bad.any():
            return None
        distances = np.abs(self.problem.heights(fit.pieces))
        reach = REACH * np.quantile(distances[is_bad], 0.25)
        if reach > PLACEHOLDER:
            return None
        rows = np.flatnonzero(~is_bad | (distances <= reach))
        plain = self.problem.trusting(rows)
        start = Pieces(fit.pieces.thetas, max(distances[rows].max(), fit.pieces.scale))
        search = replace(self, problem=plain)
        refit = search._settled(search._climbed(start), thorough=False)
        better = self._best([refit.pieces], self._merit(fit) + self._tolerance)
        return better if better and _explains_more(better, fit) else None

    def _grown(self, fit: Fit, thorough: bool) -> Fit | None:
        k, to_beat = len(fit.counts), self._merit(fit) + self._tolerance
        if self._cost(k + 1) == math.inf or self.problem.is_exact(fit.pieces):
            return None
        thorough = thorough or (self.is_asked and k < self.limit)
        least = 0 if thorough else WORTH_A_TRIAL * self._bayesian_price * len(self.problem.Z)
        starts = [split.pieces for split in splits(self.problem, fit.pieces)[:TRIALS] if split.promise > least]
        grown = self._best(starts, to_beat)
        return self._best([with_cap(self.problem, fit.pieces)], to_beat) if thorough and not grown else grown

    def _shrunk(self, fit: Fit, to_beat: float) -> Fit | None:
        if len(fit.counts) == 1:
            return None
        removals = [_without(fit.pieces, piece) for piece in range(len(fit.counts))]
        return self._best(sorted(removals, key=self.problem.log_likelihood)[-TRIALS:][::-1], to_beat)

    def _best(self, starts: Iterable[Pieces], to_beat: float) -> Fit | None:
        """The best fit that climbs from one of `starts`, if its merit is above `to_beat`."""
        best = None
        for start in starts:
            fit = self._fed(self._climbed(start, goal=to_beat + self._cost(len(start.thetas))))
            if self._merit(fit) > to_beat:
                best, to_beat = fit, self._merit(fit)
        return best

    def _fed(self, fit: Fit) -> Fit:
        """`fit` without the pieces that have no more rows than parameters, since they would fit any such rows."""
        while len(fit.counts) > 1 and fit.counts.min() < len(self.problem.Z) + 0.5:
            fit = self._climbed(_without(fit.pieces, int(fit.counts.argmin())))
        return fit

    def _climbed(self, start: Pieces, goal: float = -math.inf) -> Fit:
        return climb(self.problem, fit_at(self.problem, start), self._tolerance, goal)

    def _merit(self, fit: Fit) -> float:
        return fit.log_likelihood - self._cost(len(fit.counts))

    def _cost(self, k: int) -> float:
        """With Hurvich and Tsai's correction, which grows without bound as the pieces come to interpolate the rows."""
        p, m = self.problem.Z.shape
        parameters = k * p + 1
        price = LEAST_PRICE if self.is_asked else self._bayesian_price
        return price * parameters * m / (m - parameters - 1) if m > parameters + 1 else math.inf

    @property
    def _bayesian_price(self) -> float:
        return max(math.log(len(self.problem.y)) / 2, LEAST_PRICE)

    @property
    def _tolerance(self) -> float:
        return ROUGH * self._bayesian_price * len(self.problem.Z)


def _explains_more(new: Fit, old: Fit) -> bool:
    """Whether `new` has more good rows, and has not merely widened its scale to hold them.

    The likelihood alone cannot say, since it prices many wild responses too dearly, and equal ones are an exact plane.
    A few rows may come at any scale: `old` may have shed them only to interpolate the rest.
    """
    gained = new.counts.sum() - old.counts.sum()
    return bool(gained > 0 and (gained < old.pieces.thetas.size or new.pieces.scale < MAX_LOOSENING * old.pieces.scale))


def _without(pieces: Pieces, piece: int) -> Pieces:
    return Pieces(np.delete(pieces.thetas, piece, axis=0), pieces.scale)
