"""The data for each job: easy, or hostile, with the answers that count as right."""

from typing import NamedTuple

import numpy as np

from benchmarks.speed.peers import LINES, PIECES
from inlier import simulate


class Task(NamedTuple):
    """Each row of `truths` should be near some row of an answer. A regression's `table` has its response last."""

    table: np.ndarray
    truths: np.ndarray

    def error(self, answer: np.ndarray) -> float:
        return max(np.linalg.norm(answer - truth, axis=1).min(initial=np.inf) for truth in self.truths)


def majority(n: int, d: int, is_hostile: bool, rng: np.random.Generator) -> Task:
    hostile = simulate.Mixture([simulate.Shift(5), simulate.Scatter(), simulate.Decoys(3, 9)])
    share, attack = (0.65, hostile) if is_hostile else (0.9, simulate.Shift(20))
    data = simulate.huber(n, d, share=share, attack=attack, rng=rng)
    return Task(data.X, data.mean[None])


def minority(n: int, d: int, is_hostile: bool, rng: np.random.Generator) -> Task:
    attack = simulate.Mixture([simulate.Decoys(2, 6), simulate.Scatter(), simulate.Halo(3, 12)])
    data = simulate.huber(n, d, share=0.25, attack=attack if is_hostile else simulate.Decoys(3, 15), rng=rng)
    return Task(data.X, data.mean[None])


def z_scores(n: int, d: int, is_hostile: bool, rng: np.random.Generator) -> Task:
    attack = simulate.Mixture([simulate.Shift(2.2), simulate.Ramp(9)]) if is_hostile else simulate.Shift(6)
    data = simulate.before_noise(n, d, share=0.65 if is_hostile else 0.9, attack=attack, location=0.2, rng=rng)
    return Task(data.X, data.mean[None])


def levels(n: int, d: int, is_hostile: bool, rng: np.random.Generator) -> Task:
    truths = np.array([[-1.0], [0], [1]]) * (3.5 if is_hostile else 9)
    values = np.where(rng.random((n, 1)) < 0.2 * is_hostile, rng.uniform(-40, 40, (n, 1)), rng.choice(truths, n))
    return Task(values + rng.standard_normal((n, 1)), truths)


def scatter(n: int, d: int, is_hostile: bool, rng: np.random.Generator) -> Task:
    return Task(majority(n, d, is_hostile, rng).table, np.eye(d).reshape(1, -1))


def plane(n: int, d: int, is_hostile: bool, rng: np.random.Generator) -> Task:
    X, truths, heights = _planes(n, d, 1, rng)
    shifts = 3.5 * (X[:, -1] > 0.7) + 30 * (rng.random(n) < 0.05) if is_hostile else 12 * (rng.random(n) < 0.15)
    return Task(np.c_[X, heights[:, 0] + shifts + rng.standard_normal(n)], truths)


def lines(n: int, d: int, is_hostile: bool, rng: np.random.Generator) -> Task:
    X, truths, heights = _planes(n, d, LINES, rng)
    y = heights[np.arange(n), rng.integers(LINES, size=n)] + rng.standard_normal(n)
    return Task(np.c_[X, np.where(rng.random(n) < 0.25 * is_hostile, rng.uniform(-40, 40, n), y)], truths)


def maximum(n: int, d: int, is_hostile: bool, rng: np.random.Generator, *, noises: int = 1) -> Task:
    X, truths, heights = _planes(n, d, PIECES, rng)
    y = (heights + rng.standard_normal((n, noises))).max(axis=1)
    return Task(np.c_[X, y + 200 * (rng.random(n) < 0.03 * is_hostile)], truths)


def self_selected(n: int, d: int, is_hostile: bool, rng: np.random.Generator) -> Task:
    return maximum(n, d, is_hostile, rng, noises=PIECES)


def _planes(n: int, d: int, count: int, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Predictors, planes whose slopes lie evenly round a circle of radius 10, and each row's height on each.

    The planes touch one paraboloid, so that each is the highest somewhere even with a single predictor.
    """
    X, angles = rng.standard_normal((n, d)), 0.3 + 2 * np.pi * np.arange(count) / count
    axes = np.linalg.qr(rng.standard_normal((d, 2)))[0].T
    slopes = 10 * np.c_[np.cos(angles), np.sin(angles)][:, :d] @ axes
    intercepts = 5 - np.vecdot(slopes, slopes) / 20
    return X, np.c_[slopes, intercepts], X @ slopes.T + intercepts
