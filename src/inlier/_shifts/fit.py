"""The likelihood estimate of the null: its location, scale and share, from binned values."""

from dataclasses import dataclass

import numpy as np

from inlier._shifts.fourier import FourierEstimate, fourier_estimate
from inlier._shifts.histogram import Histogram
from inlier._shifts.mixture import ATOM, Fitted, Likelihood, Mixtures, misfit
from inlier._shifts.noise import NoiseLaw
from inlier._shifts.search import grow, single_atom
from inlier._types import Floats, Mask

# A null that splits in two halves loses this times log 2, which real nulls that are merely wide never repay. With
# few rows it is lowered, to stay below the weight of the data.
REWARD, REWARD_PER_ROW = 20.0, 0.25
# For each parameter, in log-likelihood. Twice Akaike's, since components are also searched for.
PENALTY = 2.0
MOST_COMPONENTS = 5
# Another atom is a rival if its share is within this many standard errors of the null's, and it is this far away.
RIVAL_ERRORS, RIVAL_SCALES = 2.5, 1.0


@dataclass(frozen=True)
class Null:
    """In the histogram's standard units. `mixture` has the null as its first component.

    Attributes:
        rivals: Other locations that about as many rows share.
        misfit: How badly the mixture explains the counts, in standard errors.
        fourier: The estimate that the fit started from, and is checked by.
    """

    likelihood: Likelihood
    mixture: Mixtures
    location: float
    scale: float
    share: float
    stderr: float
    rivals: Floats
    misfit: float
    fourier: FourierEstimate

    def density(self, places: Floats, se: Floats) -> Floats:
        """The fitted density of all rows at `places`."""
        parts, background = self.components(places, se)
        return parts.sum(axis=0) + background

    def components(self, places: Floats, se: Floats) -> tuple[Floats, Floats]:
        """Each component's part (j, places) of that density, and the flat background's."""
        parts, slopes = self.likelihood.densities(self.mixture, places, 0.01 * self.scale * se, se)
        return parts[0], slopes[0, 1]


def fit_null(bins: Histogram, law: NoiseLaw, scale_is_known: bool, rng: np.random.Generator) -> Null:
    """The histogram's unit must be the scale, if that is known."""
    likelihood = Likelihood(bins, law, not scale_is_known, min(REWARD, REWARD_PER_ROW * bins.n))
    fourier = fourier_estimate(bins, law, 1.0, rng)
    starts = single_atom([fourier.location, 0.0], bins.counts.sum() / bins.n, bins.n)
    ranked = grow(likelihood, starts, PENALTY, MOST_COMPONENTS)
    best = ranked[0][1]
    mixture = best.mixtures
    scale, shares, centres = float(mixture.scales[0]), mixture.shares[0], mixture.centres[0]

    # Near-ties between mixtures are averaged over, unless they put the null somewhere else altogether.
    scores, locations = np.array([(score, fit.mixtures.centres[0, 0]) for score, fit in ranked]).T
    weights = np.exp(scores - scores[0]) * (np.abs(locations - centres[0]) < RIVAL_SCALES * scale)
    location = float(np.average(locations, weights=weights))
    variance = covariance_of(best)[2 + len(shares), 2 + len(shares)]
    variance += np.average(np.square(locations - location), weights=weights)

    is_rival = (mixture.kinds[0] == ATOM) & (np.abs(centres - centres[0]) > RIVAL_SCALES * scale)
    is_rival &= is_about_as_large(shares, shares[0], bins.n)
    share = shares[0] / max(shares.sum(), 1)
    poorness = misfit(bins.counts, best.expected[0], int(mixture.free(not scale_is_known).sum()))
    stderr = float(np.sqrt(variance))
    return Null(likelihood, mixture, location, scale, float(share), stderr, centres[is_rival], poorness, fourier)


def is_about_as_large(shares: Floats, largest: float, n: int) -> Mask:
    """Which `shares` of n rows cannot be told from the `largest`."""
    return largest - shares < RIVAL_ERRORS * np.sqrt((largest + shares) / n) + 0.02


def covariance_of(fit: Fitted) -> Floats:
    """The inverse of the Fisher information. A parameter that the data do not bound is given a unit range."""
    information = fit.information[0]
    return np.linalg.inv(information + np.eye(len(information)))
