"""Which lines a mixture needs: each must add more to the log-likelihood than its penalty."""

import numpy as np

from inlier._models.lines.fitting import Lines
from inlier._models.lines.mixture import LEAST_SHARE, SPARE_ROWS, Mixture, Posterior, Problem, gates_of
from inlier._models.lines.regions import indicators
from inlier._types import Floats, Mask

# In log-likelihood: odds of 20 to 1.
LEAST_EVIDENCE = 3.0
# Steps of EM on the shares alone. They start near their optimum, and a joint fit follows.
REWEIGHTING_STEPS = 3


def extended(problem: Problem, mixture: Mixture, candidates: Lines) -> Mixture:
    """`mixture` with the `candidates` that it needs, taken best first."""
    if not len(candidates.scales):
        return mixture
    members = indicators(problem.regions, len(problem.centres)).astype(np.float32)
    sizes = members.sum(axis=1)
    offered = candidates.densities(candidates.residuals(problem.Z, problem.y))
    density = np.sum(mixture.gates[:, problem.regions] * problem.densities(mixture.lines), axis=0)
    gates = np.outer(np.minimum(candidates.shares, 0.9), np.ones(len(sizes))).astype(np.float32)
    while len(offered):
        # With a candidate at the share g, the density is 1 + g * excess times what it was.
        excess = np.minimum(offered / density, 1e30).astype(np.float32) - 1
        for _ in range(REWEIGHTING_STEPS):
            gates = gates * (((excess + 1) / (gates @ members * excess + 1)) @ members.T) / (sizes + 0.5)
        gains = np.log(gates @ members * excess + 1).sum(axis=1)
        candidates = candidates._replace(shares=gates @ sizes / len(density))
        # The other lines have not made way for a candidate yet, so it is spared Schwarz's penalty for now.
        evidence = gains - _search_costs(problem, candidates, mixture.lines, True)
        best = int(evidence.argmax())
        if evidence[best] <= 0:
            break
        gate = np.maximum(gates[best], LEAST_SHARE)
        mixture = Mixture(
            Lines.joined([candidates.take([best]), mixture.lines]), np.vstack([gate, mixture.gates * (1 - gate)])
        )
        density += gate[problem.regions] * (offered[best] - density)
        evidence[best] = 0
        hopeful = np.flatnonzero(evidence > 0)
        candidates, offered, gates = candidates.take(hopeful), offered[hopeful], gates[hopeful]
    return mixture


def pruned(problem: Problem, mixture: Mixture) -> Mixture:
    """`mixture` less the lines whose rows the others explain nearly as well, dropped weakest first."""
    while len(mixture.lines.scales):
        smaller, worth = without_weakest(problem, mixture)
        if worth > 1:
            break
        mixture = smaller
    return mixture


def without_weakest(problem: Problem, mixture: Mixture) -> tuple[Mixture, float]:
    """`mixture` less one line, and the log-likelihood that this loses over the penalty that it saves."""
    lines, k = mixture.lines, len(mixture.lines.scales)
    densities = problem.densities(lines)
    by_region = [densities.compress(problem.regions == region, axis=1) for region in range(len(problem.centres))]
    # Trial j lacks line j, and the last trial lacks none.
    is_kept = ~np.eye(k + 1, len(mixture.gates), dtype=bool)
    is_kept[k] = True
    gates, likelihoods = _reweighted(by_region, mixture.gates, is_kept[..., None])
    worths = (likelihoods[k] - likelihoods[:k]) / penalties(problem, lines, lines, is_kept[:k, :k])
    weakest = worths.argmin()
    others = is_kept[weakest]
    return Mixture(lines.take(np.flatnonzero(others[:k])), gates[weakest, others]), float(worths[weakest])


def score(problem: Problem, mixture: Mixture) -> float:
    """The log-likelihood less the penalties, for comparing mixtures. Each line takes its room from the wider ones."""
    likelihood = sum(problem.each_block(mixture, Posterior.log_likelihood))
    lines = mixture.lines
    return likelihood - float(penalties(problem, lines, lines, lines.scales[:, None] < lines.scales).sum())


def penalties(problem: Problem, lines: Lines, known: Lines, is_known: Mask | bool = True) -> Floats:
    """What each of `lines` must add to the log-likelihood, by Laplace's approximation to its Bayes factor."""
    p, n = problem.Z.shape
    schwarz = (p + 2) / 2 * np.log(np.maximum(n * lines.shares, p + SPARE_ROWS))
    return schwarz + _search_costs(problem, lines, known, is_known)


def _search_costs(problem: Problem, lines: Lines, known: Lines, is_known: Mask | bool) -> Floats:
    """What a line may gain merely by being the best of many.

    Each coefficient pays for narrowing the room that the line had to its own scale, which is what p rows gain by lying
    exactly on it. The room is the spread of y, or less near a line that `is_known`. The shares of the regions pay
    Akaike's penalty.
    """
    distances = np.hypot(lines.distances_to(known), known.scales)
    rooms = distances.min(axis=1, where=is_known, initial=problem.background.spread)
    return len(problem.Z) * np.log(np.maximum(rooms / lines.scales, 1)) + len(problem.centres) - 1 + LEAST_EVIDENCE


def _reweighted(by_region: list[Floats], gates: Floats, is_kept: Mask) -> tuple[Floats, Floats]:
    """For each trial, the gates after EM on them alone with only the components that it keeps, and its likelihood."""
    gates = gates * is_kept
    for _ in range(REWEIGHTING_STEPS):
        pulls = [(1 / (gates[..., i] @ part)) @ part.T for i, part in enumerate(by_region)]
        gates = gates_of(gates * np.stack(pulls, axis=-1)) * is_kept
    return gates, np.sum([np.log(gates[..., i] @ part).sum(axis=1) for i, part in enumerate(by_region)], axis=0)
