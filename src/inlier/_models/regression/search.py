"""Starts for the mixture of experts, and the choice among the fits that they lead to."""

from collections.abc import Iterable

import numpy as np

from inlier._models.regression.experts import Experts, Fit, Kind, Problem, improve
from inlier._models.regression.plane import Plane, refit
from inlier._models.regression.tables import gaussian_width
from inlier._types import Floats

TRIAL_STEPS, FINAL_STEPS = 6, 20
# In scales: rows further than this from a start seed the experts above and below it.
SEED_DISTANCE = 1.5
# Cauchy weights of this width, in median residuals, resist gross outliers but still span two overlapping shifts.
CAUCHY_WIDTH, REWEIGHTINGS = 4.0, 4


def best_experts(sample: Problem, plane: Plane, starts: Iterable[Floats], tilt: Floats, least_share: float) -> Fit:
    """The best of parallel planes about one of `starts`, planes that cross along `tilt`, and uneven noise."""

    def best(fits: Iterable[Fit]) -> Fit:
        return max(fits, key=lambda fit: (fit.masses.max() >= 0.7 * least_share * len(sample.y), fit.score))

    stacks = [
        _stacked(sample, plane.theta, plane.scale),
        *(_stacked(sample, *_centred(sample, theta)) for theta in starts),
    ]
    fit = improve(sample, best(improve(sample, stack, TRIAL_STEPS) for stack in stacks).experts, FINAL_STEPS)
    crossed, gates = plane.theta + plane.scale * np.outer([0.5, -0.5], tilt), np.zeros((3, len(sample.features)))
    rivals = [
        fit.experts._replace(kind=Kind.FREE),
        Experts(crossed, np.full(2, plane.scale), gates[:2], Kind.FREE),
        Experts(np.tile(plane.theta, (3, 1)), plane.scale * np.array([0.5, 1, 2]), gates, Kind.CONCENTRIC),
    ]
    rival = best(improve(sample, experts, TRIAL_STEPS) for experts in rivals)
    return best(_pruned(sample, each) for each in (fit, improve(sample, rival.experts, FINAL_STEPS)))


def regional_starts(sample: Problem, theta: Floats, index: Floats, restraints: Floats) -> Floats:
    """Robust fits to the lower, the middle and the upper part of the range of `index`."""
    ranks = np.argsort(np.argsort(index)) / len(index)
    is_inside = np.array([ranks < 0.45, np.abs(ranks - 0.5) < 0.25, ranks > 0.55])
    thetas = np.tile(theta, (3, 1))
    for _ in range(REWEIGHTINGS):
        residuals = sample.y - thetas @ sample.Z
        widths = [
            CAUCHY_WIDTH * np.median(np.abs(row[mask])) + 1e-30 for row, mask in zip(residuals, is_inside, strict=True)
        ]
        thetas = refit(sample.Z, thetas, residuals, is_inside * restraints / (1 + np.square(residuals.T / widths).T))
    return thetas


def _centred(sample: Problem, theta: Floats) -> tuple[Floats, float]:
    """The plane moved to where its residuals are densest, and a scale that holds even if only half are unmoved."""
    ordered, third = np.sort(sample.y - theta @ sample.Z), len(sample.y) // 3
    first = np.argmin(ordered[third:] - ordered[:-third])
    low, high = ordered[first], ordered[first + third]
    return np.append(theta[0] + (low + high) / 2, theta[1:]), 0.8 * (high - low) / gaussian_width(sample.law) + 1e-30


def _stacked(sample: Problem, theta: Floats, scale: float) -> Experts:
    """The plane `theta`, with one parallel plane for the rows above it and one for those below."""
    residuals = sample.y - theta @ sample.Z
    thetas, gates = np.tile(theta, (3, 1)), np.zeros((3, len(sample.features)))
    for expert, side in ((1, scale), (2, -scale)):
        beyond = np.append(residuals[residuals / side > SEED_DISTANCE], 2 * side)
        thetas[expert, 0] += np.median(beyond)
        gates[expert, 0] = np.log(len(beyond) / len(residuals))
    return Experts(thetas, np.full(3, scale), gates, Kind.PARALLEL)


def _pruned(sample: Problem, fit: Fit) -> Fit:
    """Drops an expert for as long as one does not pay for its parameters."""
    while len(fit.masses) > 1:
        trials = (improve(sample, fit.experts.without(expert), 1) for expert in range(len(fit.masses)))
        smaller = improve(sample, max(trials, key=lambda trial: trial.score).experts, TRIAL_STEPS)
        if smaller.score < fit.score:
            break
        fit = smaller
    return fit
