"""Trimmed k-means: Lloyd's steps on only those rows that are nearest to a centre."""

from typing import NamedTuple

import numpy as np
from sklearn.cluster import kmeans_plusplus

from benchmarks.means.contenders.clusters import largest_first
from benchmarks.means.problem import Contender, Problem

STARTS_OF_EACH_KIND = 2
MAX_STEPS = 30
# Stop when a step lowers the cost by less than this part of it.
TOLERANCE = 1e-5
# Where bad rows form groups of their own, only the loose ones should go.
MILD_TRIM = 0.5


class Solution(NamedTuple):
    cost: float
    centres: np.ndarray


def fit(problem: Problem, k: int, trim: float) -> np.ndarray:
    X, rng = problem.X, np.random.default_rng(problem.seed)
    # k-means++ finds far groups, but also seeks out the very rows that are to be trimmed. Uniform starts do neither.
    starts = [rng.choice(X, k, replace=False) for _ in range(STARTS_OF_EACH_KIND)]
    starts += [kmeans_plusplus(X, k, random_state=seed)[0] for seed in rng.integers(2**31, size=STARTS_OF_EACH_KIND)]
    solutions = (_descend(X, start, keep=round((1 - trim) * len(X))) for start in starts)
    return min(solutions, key=lambda solution: solution.cost).centres


def _descend(X: np.ndarray, centres: np.ndarray, keep: int) -> Solution:
    norms, cost = np.vecdot(X, X), np.inf
    for _ in range(MAX_STEPS):
        squared = norms - 2 * centres @ X.T + np.vecdot(centres, centres)[:, None]
        labels, nearest = squared.argmin(axis=0), squared.min(axis=0)
        kept = np.argpartition(nearest, keep - 1)[:keep]
        members = np.zeros_like(squared)
        members[labels[kept], kept] = 1
        counts = members.sum(axis=1, keepdims=True)
        np.divide(members @ X, counts, out=centres, where=counts > 0)
        previous, cost = cost, nearest[kept].sum()
        if previous - cost <= TOLERANCE * cost:
            break
    return Solution(cost, largest_first(centres, labels[kept]))


TRIMMED_KMEANS = Contender(
    "trimmed",
    f"Trimmed k-means, {2 * STARTS_OF_EACH_KIND} starts: k centres, trimming {MILD_TRIM:.0%} of the bad share; "
    "or one centre, trimming all of it",
    [
        lambda problem: fit(problem, problem.groups, trim=MILD_TRIM * (1 - problem.share)),
        lambda problem: fit(problem, 1, trim=1 - problem.share),
    ],
)
