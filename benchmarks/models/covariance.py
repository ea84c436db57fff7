"""The report on `covariance`: error beside scikit-learn and statsmodels, on simulated and on real data."""

import warnings
from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np
from sklearn import datasets
from sklearn.covariance import MinCovDet
from statsmodels.robust import covariance as robust

import inlier
from benchmarks import markdown
from inlier import simulate

SHARE = 0.75
# In the real rows' own deviations, from their mean: where the planted group lies, and how wide it is.
PLANTED_DISTANCE, PLANTED_SPREAD = 8.0, 0.3
PLANTED_SHARE = 0.2

Estimator = Callable[[np.ndarray], np.ndarray]
ESTIMATORS: dict[str, Estimator] = {
    "inlier": lambda X: inlier.covariance(X).covariance,
    "MinCovDet": lambda X: MinCovDet(random_state=0).fit(X).covariance_,
    "CovDetMCD": lambda X: robust.CovDetMCD(X).fit((len(X) + X.shape[1] + 1) // 2).cov,
    "cov_ogk": lambda X: robust.cov_ogk(X).cov,
    "np.cov": lambda X: np.cov(X.T),
}


class Case(NamedTuple):
    """Rows, and the covariance that an estimate is compared with."""

    name: str
    X: np.ndarray
    target: np.ndarray


def report(*, quick: bool) -> Iterator[str]:
    yield "# Covariance"
    yield (
        "The error is the spectral norm of the estimate less the identity, after whitening by the plain covariance of "
        "the good rows alone: 0 is what knowing them gives. The best in each row is bold. `CovDetMCD` and `cov_ogk` "
        "are from statsmodels. Each cell is one sample."
    )
    shapes = [(300, 5)] if quick else [(100, 5), (2000, 2), (2000, 20)]
    for n, d in shapes:
        yield f"## {n:,} x {d}, {1 - SHARE:.0%} bad"
        yield _error_table(_simulated(n, d, quick))
    yield "## Real data"
    yield (
        f"Each set as it is, and with {PLANTED_SHARE:.0%} more rows in one tight group {PLANTED_DISTANCE:g} deviations "
        "away. The target is the plain covariance of the whole set, though a set of several classes, such as iris, "
        "can fairly be read as a majority and outliers."
    )
    yield _error_table(_real(quick))


def _simulated(n: int, d: int, quick: bool) -> Iterator[Case]:
    attacks = ["shift", "clumps"] + ([] if quick else ["duplicates", "scatter", "box", "ramp", "halo", "low_rank"])
    laws = ["gaussian"] + ([] if quick else ["student_t", "lognormal"])
    samples = {f"clean {law}": simulate.huber(n, d, share=1, inliers=law) for law in laws}
    samples |= {attack: simulate.huber(n, d, share=SHARE, attack=attack) for attack in attacks}
    samples["shift of 3 before noise"] = simulate.before_noise(n, d, share=SHARE, attack=simulate.Shift(3))
    mixing = np.eye(d) + np.random.default_rng(0).standard_normal((d, d)) / (2 * np.sqrt(d))
    for name, sample in samples.items():
        X = sample.X @ mixing
        yield Case(name, X, np.cov(X[sample.good].T))


def _real(quick: bool) -> Iterator[Case]:
    rng = np.random.default_rng(0)
    for name in ["wine"] if quick else ["iris", "wine", "diabetes", "breast_cancer"]:
        X = getattr(datasets, f"load_{name}")().data
        # Standard units, or MinCovDet's own rank checks would decide its errors.
        X = (X - X.mean(axis=0)) / X.std(axis=0)
        (n, d), target = X.shape, np.cov(X.T)
        direction = rng.standard_normal(d)
        planted = PLANTED_SPREAD * rng.standard_normal((round(PLANTED_SHARE * n), d))
        planted += PLANTED_DISTANCE * direction / np.linalg.norm(direction)
        yield Case(f"{name} ({n} x {d})", X, target)
        yield Case(f"{name}, planted", np.vstack([X, planted @ np.linalg.cholesky(target).T]), target)


def _error_table(cases: Iterator[Case]) -> str:
    def row(case: Case) -> list[str]:
        errors = np.round([_error(estimator, case) for estimator in ESTIMATORS.values()], 2)
        cells = ["fails" if np.isnan(error) else f"{error:.2f}" if error < 100 else f"{error:.0e}" for error in errors]
        best = np.nanmin(errors)
        return [
            case.name,
            *(f"**{cell}**" if error == best else cell for cell, error in zip(cells, errors, strict=True)),
        ]

    return markdown.table(["data", *ESTIMATORS], map(row, cases))


def _error(estimator: Estimator, case: Case) -> float:
    whitening = np.linalg.inv(np.linalg.cholesky(case.target))
    try:
        estimate = _quietly(estimator, case.X)
        return float(np.linalg.norm(whitening @ estimate @ whitening.T - np.eye(len(whitening)), 2))
    except (ValueError, ArithmeticError):
        return np.nan


def _quietly(estimator: Estimator, X: np.ndarray) -> np.ndarray:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        return estimator(X)
