"""Corruption before noise in a few dimensions: a mixture of Gaussians that share one unknown covariance."""

from typing import NamedTuple, Self

import numpy as np

from inlier._rows import SPAN_ROWS, sum_over_spans
from inlier._types import Floats

MAX_ATOMS = 12
MAX_CYCLES = 60
# In log-likelihood over all rows, where 0.5 is one standard error of one parameter.
CONVERGED = 0.02
# Rows tried as the place of a new atom.
SEEDS = 48
# Keeps the noise's covariance invertible. The coordinates have about unit variance.
RIDGE = 1e-6
# A smaller log-weight is as good as none, and its exponential would be slow.
LEAST_LOG_WEIGHT = -60.0


class Atoms(NamedTuple):
    """Rows are one of the `means` (m, k), chosen by `shares`, plus Gaussian noise of covariance `noise`."""

    shares: Floats
    means: Floats
    noise: Floats

    @classmethod
    def of(cls, masses: Floats, sums: Floats, squares: Floats) -> Self:
        """The best atoms for the `masses` and `sums` (m, k) of their rows, whose mean outer product is `squares`."""
        masses = masses + RIDGE
        shares, means = masses / masses.sum(), sums / masses[:, None]
        return cls.matching(shares, means, squares)

    @classmethod
    def matching(cls, shares: Floats, means: Floats, squares: Floats) -> Self:
        return cls(shares, means, squares - means.T * shares @ means + RIDGE * np.eye(len(squares)))

    def log_ratios(self, means: Floats, coordinates: Floats) -> Floats:
        """The log-density of each row about each of `means`, less that about the origin."""
        pulls = np.linalg.solve(self.noise, means.T).T
        return np.dot(pulls, coordinates) - np.vecdot(pulls, means)[:, None] / 2

    def posterior(self, coordinates: Floats) -> tuple[Floats, Floats]:
        """Each atom's weight on each row, and each row's log-density less that of noise about the origin."""
        logs = self.log_ratios(self.means, coordinates)
        logs += np.log(self.shares)[:, None]
        peak = logs.max(axis=0)
        logs -= peak
        weights = np.exp(np.maximum(logs, LEAST_LOG_WEIGHT, out=logs), out=logs)
        total = weights.sum(axis=0)
        weights /= total
        return weights, peak + np.log(total)


class Fit(NamedTuple):
    """`score` is the log-likelihood less Schwarz's penalty."""

    atoms: Atoms
    score: float


def fit_atoms(atoms: Atoms, coordinates: Floats) -> Fit:
    """EM from `atoms`, largest share first. Overlap makes it crawl, so it leaps as in Varadhan and Roland's SQUAREM."""
    k, n = coordinates.shape
    squares = coordinates @ coordinates.T / n

    def step(atoms: Atoms) -> tuple[Atoms, float]:
        def expect(span: slice) -> list[Floats]:
            weights, densities = atoms.posterior(coordinates[:, span])
            return [densities.sum(), weights.sum(axis=1), weights @ coordinates[:, span].T]

        likelihood, masses, sums = sum_over_spans(expect, n, SPAN_ROWS)
        at_origin = np.trace(np.linalg.solve(atoms.noise, squares)) + np.linalg.slogdet(atoms.noise)[1]
        return Atoms.of(masses, sums, squares), float(likelihood - n / 2 * at_origin)

    reached = -np.inf
    for _ in range(MAX_CYCLES):
        once, _ = step(atoms)
        twice, likelihood = step(once)
        leap = _extrapolated(atoms, once, twice, squares)
        landed, gained = (twice, likelihood) if leap is None else step(leap)
        atoms, likelihood = (landed, gained) if gained >= likelihood else (twice, likelihood)
        if likelihood - reached < CONVERGED:
            break
        reached = likelihood
    order = np.argsort(-atoms.shares)
    penalty = len(order) * (k + 1) / 2 * np.log(n)
    return Fit(Atoms(atoms.shares[order], atoms.means[order], atoms.noise), likelihood - penalty)


def grow_atoms(weights: Floats, coordinates: Floats, least_share: float, rng: np.random.Generator) -> Atoms:
    """From starting `weights`, add atoms where they raise the likelihood fastest, for as long as that pays.

    It gives up once no atom holds `least_share`.
    """
    n = coordinates.shape[1]
    start = Atoms.of(weights.sum(axis=1), weights @ coordinates.T, coordinates @ coordinates.T / n)
    fit = fit_atoms(start, coordinates)
    while len(fit.atoms.shares) < MAX_ATOMS and fit.atoms.shares[0] >= least_share:
        shares, means, noise = fit.atoms
        seeds = coordinates[:, rng.choice(n, min(SEEDS, n), replace=False)].T
        logs = fit.atoms.log_ratios(seeds, coordinates) - fit.atoms.posterior(coordinates)[1]
        share = 1 / SEEDS
        gains = np.log1p(share * np.expm1(np.clip(logs, LEAST_LOG_WEIGHT, -LEAST_LOG_WEIGHT))).sum(axis=1)
        grown = Atoms(np.append((1 - share) * shares, share), np.vstack([means, seeds[gains.argmax()]]), noise)
        if (trial := fit_atoms(grown, coordinates)).score <= fit.score:
            break
        fit = trial
    return fit.atoms


def _extrapolated(start: Atoms, once: Atoms, twice: Atoms, squares: Floats) -> Atoms | None:
    """Where the steps of EM are heading, or None if that is no mixture."""
    first, second, third = (
        atoms.shares[:, None] * np.c_[np.ones(len(atoms.means)), atoms.means] for atoms in (start, once, twice)
    )
    velocity, bend = second - first, third - 2 * second + first
    length = np.linalg.norm(velocity) / max(np.linalg.norm(bend), np.finfo(np.float32).tiny)
    while length > 1:
        target = first + 2 * length * velocity + length**2 * bend
        if (target[:, 0] > 0).all():
            leap = Atoms.matching(target[:, 0] / target[:, 0].sum(), target[:, 1:] / target[:, :1], squares)
            if np.linalg.eigvalsh(leap.noise)[0] > 0:
                return leap
        length /= 2
    return None
