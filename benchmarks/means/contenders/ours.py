"""inlier itself. Only the published algorithms are told sigma."""

import numpy as np

import inlier
from benchmarks.means.problem import Contender, Problem


def list_means(problem: Problem) -> np.ndarray:
    return inlier.list_means(problem.X, problem.share, rng=problem.seed).means


def sift(problem: Problem) -> np.ndarray:
    return inlier.list_means(problem.X, problem.share, sigma=problem.sigma, method="sift", rng=problem.seed).means


def mean(problem: Problem) -> np.ndarray:
    return inlier.mean(problem.X, rng=problem.seed).mean[None]


def spectral_filter(problem: Problem) -> np.ndarray:
    found = inlier.mean(problem.X, min_share=problem.share, sigma=problem.sigma, method="filter", rng=problem.seed)
    return found.mean[None]


LIST_MEANS = Contender("list_means", "Told the share", [list_means])
SIFT = Contender("sift", '`list_means(method="sift")`, told the share and sigma', [sift])
MEAN = Contender("mean", "Told nothing", [mean])
FILTER = Contender("filter", '`mean(method="filter")`, told the share and sigma', [spectral_filter])
