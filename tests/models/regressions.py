"""Corrupted regressions with a known plane."""

from typing import NamedTuple

import numpy as np


class Case(NamedTuple):
    X: np.ndarray
    y: np.ndarray
    coef: np.ndarray
    bad: np.ndarray

    def error(self, coef, intercept):
        """The root mean square error of the predictions for the good rows."""
        return np.sqrt(np.mean(np.square(self.X[~self.bad] @ (coef - self.coef) + intercept)))

    def oracle(self):
        """Least squares on the good rows: its coefficients and intercept."""
        good = self.X[~self.bad]
        theta = np.linalg.lstsq(np.c_[good, np.ones(len(good))], self.y[~self.bad])[0]
        return theta[:-1], theta[-1]

    def expected_error(self):
        """What theory gives for the oracle's error with unit noise."""
        return np.sqrt((self.X.shape[1] + 1) / np.count_nonzero(~self.bad))


def predictors(kind, n, d, rng):
    X = rng.standard_normal((n, d))
    if kind == "skewed":
        return np.exp(0.8 * X)
    if kind == "correlated":
        return X @ (np.eye(d) + 0.5 * rng.standard_normal((d, d))) + 20
    if kind == "dummies":
        X[:, d // 2 :] = X[:, d // 2 :] > rng.uniform(-0.5, 1, d - d // 2)
    return X


def attacked(attack, n=4000, d=4, share=0.3, kind="gaussian", seed=0):
    rng = np.random.default_rng(seed)
    X, coef, bad = predictors(kind, n, d, rng), rng.standard_normal(d), rng.random(n) < share
    first = (X[:, 0] - X[:, 0].mean()) / X[:, 0].std()
    if attack == "region":
        bad = first > np.quantile(first, 1 - share)
    elif attack == "leverage":
        X[bad] += 6 * np.atleast_2d(np.cov(X.T))[0] / X[:, 0].std()
    elif attack == "none":
        bad[:] = False
    shifts = {"near": 2.5, "far": 10, "tilt": 3 * np.sign(first), "plane": 3 * first, "region": 3, "leverage": -5}
    y = X @ coef + bad * shifts.get(attack, 0) + rng.standard_normal(n)
    if attack == "junk":
        X[bad] = X.mean(axis=0) + 50 * X.std(axis=0) * rng.standard_normal((bad.sum(), d))
        y[bad] = 50 * y.std() * rng.standard_normal(bad.sum())
    elif attack == "clump":
        X[bad] = X.mean(axis=0) + X.std(axis=0) * (10 * np.eye(d)[0] + 0.1 * rng.standard_normal((bad.sum(), d)))
        y[bad] = X[bad].mean(axis=0) @ coef + 15 + 0.1 * rng.standard_normal(bad.sum())
    return Case(X, y, coef, bad)
