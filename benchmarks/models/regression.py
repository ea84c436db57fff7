"""`regress` beside the robust regressions of scikit-learn and statsmodels."""

import time
import warnings
from collections.abc import Callable, Iterator

import numpy as np
import statsmodels.api as sm
from sklearn.datasets import load_diabetes
from sklearn.linear_model import HuberRegressor, RANSACRegressor

import inlier
from benchmarks import markdown

Fit = Callable[[np.ndarray, np.ndarray], np.ndarray]
"""Gives the intercept, then the coefficients."""

BAD_SHARE = 0.3
ATTACKS = {
    "none": "No row is moved",
    "shift 2": "Responses moved by 2 noise deviations",
    "shift 4": "The same, by 4",
    "tilt": "Moved by 2.5, with the sign of one predictor",
    "leverage": "One predictor moved by 6 deviations, and the response by -8",
    "region": "The rows with the largest values of one predictor, moved by 3",
    "second plane": "Moved by twice one predictor",
    "junk": "X and y replaced by noise 20 times as wide",
}


def _with_ones(X: np.ndarray) -> np.ndarray:
    return np.c_[np.ones(len(X)), X]


def _ours(X: np.ndarray, y: np.ndarray) -> np.ndarray:
    fit = inlier.regress(X, y)
    return np.append(fit.intercept, fit.coef)


def _huber(X: np.ndarray, y: np.ndarray) -> np.ndarray:
    fit = HuberRegressor(max_iter=500).fit(X, y)
    return np.append(fit.intercept_, fit.coef_)


def _ransac(X: np.ndarray, y: np.ndarray) -> np.ndarray:
    """Told twice the noise's deviation."""
    fit = RANSACRegressor(residual_threshold=2, random_state=0).fit(X, y).estimator_
    return np.append(fit.intercept_, fit.coef_)


def _tukey(X: np.ndarray, y: np.ndarray) -> np.ndarray:
    return sm.RLM(y, _with_ones(X), M=sm.robust.norms.TukeyBiweight()).fit().params


def _least_squares(X: np.ndarray, y: np.ndarray) -> np.ndarray:
    return np.linalg.lstsq(_with_ones(X), y)[0]


FITS: dict[str, Fit] = {"regress": _ours, "Huber": _huber, "Tukey (RLM)": _tukey, "RANSAC": _ransac}


def report(*, quick: bool) -> Iterator[str]:
    n, seeds = (2000, 1) if quick else (20_000, 3)
    yield "# Regression"
    yield (
        f"{BAD_SHARE:.0%} of the rows are attacked. Each cell is the root mean square error of the good rows' "
        f"predictions, in noise deviations, over {seeds} seeds; then the seconds for one fit. The oracle is least "
        "squares on the good rows. RANSAC is told the noise level."
    )
    yield markdown.table(["attack", "what it does"], ATTACKS.items())
    yield f"Gaussian predictors, {n:,} x 10:"
    yield _table(lambda rng: _simulated(n, rng), seeds)
    yield (
        "The diabetes study (Efron, Hastie, Johnstone and Tibshirani; 442 x 10), with its own responses. The truth is "
        "least squares on all rows before the attack:"
    )
    yield _table(lambda rng: _diabetes(), 3 * seeds)


Clean = tuple[np.ndarray, np.ndarray, np.ndarray]
"""X, y with unit noise, and the true plane."""


def _simulated(n: int, rng: np.random.Generator) -> Clean:
    X, truth = rng.standard_normal((n, 10)), rng.standard_normal(11)
    return X, _with_ones(X) @ truth + rng.standard_normal(n), truth


def _diabetes() -> Clean:
    X, y = load_diabetes(return_X_y=True)
    X = X[:, [2, 0, 1, *range(3, 10)]] / X.std(axis=0)
    y = y / np.std(y - _with_ones(X) @ _least_squares(X, y))
    return X, y, _least_squares(X, y)


def _attacked(name: str, clean: Clean, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    X, y, truth = clean[0].copy(), clean[1].copy(), clean[2]
    first = X[:, 0].copy()
    bad = first > np.quantile(first, 1 - BAD_SHARE) if name == "region" else rng.random(len(y)) < BAD_SHARE
    bad &= name != "none"
    shifts = {"shift 2": 2, "shift 4": 4, "tilt": 2.5 * np.sign(first), "region": 3, "second plane": 2 * first}
    y += bad * shifts.get(name, 0)
    if name == "leverage":
        X[bad, 0] += 6
        y[bad] += 6 * truth[1] - 8
    elif name == "junk":
        X[bad], y[bad] = 20 * rng.standard_normal(X[bad].shape), 20 * y.std() * rng.standard_normal(bad.sum())
    return X, y, bad


def _table(draw: Callable[[np.random.Generator], Clean], seeds: int) -> str:
    return markdown.table(["attack", "oracle", *FITS], (_row(name, draw, seeds) for name in ATTACKS))


def _row(name: str, draw: Callable[[np.random.Generator], Clean], seeds: int) -> list[str]:
    squares, seconds = np.zeros((2, seeds, len(FITS) + 1))
    for seed in range(seeds):
        clean = draw(rng := np.random.default_rng(seed))
        X, y, bad = _attacked(name, clean, rng)
        calls = [(_least_squares, X[~bad], y[~bad]), *((fit, X, y) for fit in FITS.values())]
        for column, (fit, *data) in enumerate(calls):
            with warnings.catch_warnings(action="ignore"):
                start, plane = time.perf_counter(), fit(*data)
            seconds[seed, column] = time.perf_counter() - start
            squares[seed, column] = np.mean(np.square(_with_ones(X[~bad]) @ (plane - clean[2])))
    errors, times = np.sqrt(squares.mean(axis=0)), np.median(seconds, axis=0)
    return [name, f"{errors[0]:.3f}", *(f"{e:.3f} ({t:.3f} s)" for e, t in zip(errors[1:], times[1:], strict=True))]
