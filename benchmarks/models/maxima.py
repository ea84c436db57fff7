"""`max_affine` and `max_linear` beside alternating least squares and scikit-learn's regressors."""

import time
import warnings
from collections.abc import Callable, Iterator, Sequence
from itertools import compress
from typing import Any, NamedTuple

import numpy as np
from sklearn.datasets import load_diabetes
from sklearn.ensemble import HistGradientBoostingRegressor
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import KFold
from statsmodels.datasets import engel, grunfeld, randhie

import inlier
from benchmarks import markdown

RESTARTS, MAX_ROUNDS = 10, 50
HELD_OUT_ROWS = 5000
FOLDS = 5
# Alternating least squares cannot choose its number of pieces, so on real data it is given this many.
PIECES_ON_REAL_DATA = 3


class Alternated(NamedTuple):
    intercepts: np.ndarray
    coefs: np.ndarray

    def predict(self, X: np.ndarray) -> np.ndarray:
        return (X @ self.coefs.T + self.intercepts).max(axis=1)


def alternate(X: np.ndarray, y: np.ndarray, pieces: int) -> Alternated:
    """From random Voronoi cells, fit each piece to its rows, give each row to its highest piece, and repeat."""
    rng, Z = np.random.default_rng(0), np.c_[np.ones(len(X)), X]
    standard = (X - X.mean(axis=0)) / X.std(axis=0)
    fits = []
    for _ in range(RESTARTS):
        seeds = standard[rng.choice(len(X), pieces, replace=False)]
        labels = (standard @ seeds.T - np.square(seeds).sum(axis=1) / 2).argmax(axis=1)
        for _ in range(MAX_ROUNDS):
            cells = [(Z[labels == piece], y[labels == piece]) for piece in np.unique(labels)]
            thetas = np.array([np.linalg.lstsq(rows.T @ rows, rows.T @ values)[0] for rows, values in cells])
            previous, labels = labels, (Z @ thetas.T).argmax(axis=1)
            if np.array_equal(labels, previous):
                break
        fits.append(Alternated(thetas[:, 0], thetas[:, 1:]))
    return min(fits, key=lambda fit: np.square(fit.predict(X) - y).sum())


# Each is called with X, y and the number of pieces, which only alternating least squares is told.
CONTENDERS: dict[str, Callable[[np.ndarray, np.ndarray, int], Any]] = {
    "max_affine": lambda X, y, _: inlier.max_affine(X, y),
    "max_linear": lambda X, y, _: inlier.max_linear(X, y),
    "alternating": alternate,
    "boosting": lambda X, y, _: HistGradientBoostingRegressor(random_state=0).fit(X, y),
    "least squares": lambda X, y, _: LinearRegression().fit(X, y),
}


class Case(NamedTuple):
    name: str
    n: int
    d: int
    pieces: int
    scale: float
    is_self_selected: bool = False
    wild_share: float = 0.0
    ripple: float = 0.0

    def draw(self, rng: np.random.Generator, truth: np.ndarray, n: int) -> tuple[np.ndarray, np.ndarray]:
        X = rng.standard_normal((n, self.d))
        noise = self.scale * rng.standard_normal((n, self.pieces if self.is_self_selected else 1))
        return X, (truth[:, 0] + X @ truth[:, 1:].T + noise).max(axis=1) + self.ripple * np.sin(3 * X[:, 0])


CASES = [
    Case("maximum, then noise", 20_000, 10, 4, 1.0),
    Case("noise, then maximum", 20_000, 10, 4, 1.0, is_self_selected=True),
    Case("many pieces", 4000, 20, 8, 0.3),
    Case("few rows", 300, 3, 3, 0.3),
    Case("1% of responses 100 too high", 4000, 10, 4, 0.3, wild_share=0.01),
    Case("not convex: sin(3 x) added", 4000, 3, 3, 0.3, ripple=1.0),
]


def report(*, quick: bool) -> Iterator[str]:
    cases, seeds = ([case._replace(n=min(case.n, 500)) for case in CASES[:2]], 1) if quick else (CASES, 3)
    yield "# Maxima of linear models"
    yield (
        f"`alternating` is alternating least squares, the best of {RESTARTS} random starts, and is told the true "
        "number of pieces. `max_affine` and `max_linear` choose it. `boosting` is HistGradientBoostingRegressor and "
        f"`least squares` is LinearRegression, both with their defaults. Each cell is a median over {seeds} seeds."
    )
    scores = np.array([np.median([_scores(case, seed) for seed in range(seeds)], axis=0) for case in cases])
    titles = [
        "The largest distance from a true piece to its nearest estimate, where the slopes have length 2:",
        "Root mean square error on clean held-out rows, over the noise scale:",
        "Seconds to fit:",
    ]
    for measure, title in enumerate(titles):
        yield title
        applies = ~np.isnan(scores[0, :, measure])
        rows = (
            [case.name, f"{case.n:,} x {case.d}", str(case.pieces), *_cells(score[applies, measure])]
            for case, score in zip(cases, scores, strict=True)
        )
        yield markdown.table(["case", "shape", "pieces", *compress(CONTENDERS, applies)], rows)
    yield "## Real data"
    yield (
        f"Root mean square error in {FOLDS}-fold cross-validation, over the deviation of the response. No truth is "
        f"known, and `alternating` is given {PIECES_ON_REAL_DATA} pieces."
    )
    tables = list(_real_data())[: 1 if quick else None]
    rows = ([name, f"{len(X):,} x {X.shape[1]}", *_cells(_cross_validated(X, y))] for name, X, y in tables)
    yield markdown.table(["data", "shape", *CONTENDERS], rows)


def _scores(case: Case, seed: int) -> list[tuple[float, float, float]]:
    """Each contender's error in the pieces, its error in prediction, and its seconds."""
    rng = np.random.default_rng(seed)
    slopes = rng.standard_normal((case.pieces, case.d))
    truth = np.c_[rng.uniform(-0.5, 0.5, case.pieces), 2 * slopes / np.linalg.norm(slopes, axis=1, keepdims=True)]
    (X, y), (new_X, new_y) = case.draw(rng, truth, case.n), case.draw(rng, truth, HELD_OUT_ROWS)
    y[: round(case.wild_share * case.n)] += 100
    scores = []
    for name in CONTENDERS:
        start = time.perf_counter()
        model = _fitted(name, X, y, case.pieces)
        seconds = time.perf_counter() - start
        scores.append((_piece_error(model, truth), _rms(model.predict(new_X) - new_y) / case.scale, seconds))
    return scores


def _piece_error(model: Any, truth: np.ndarray) -> float:
    if not hasattr(model, "coefs"):
        return np.nan
    return np.linalg.norm(truth[:, None] - np.c_[model.intercepts, model.coefs], axis=2).min(axis=1).max()


def _real_data() -> Iterator[tuple[str, np.ndarray, np.ndarray]]:
    yield "diabetes: progression", *load_diabetes(return_X_y=True)
    households, firms, people = (each.load_pandas().data for each in (engel, grunfeld, randhie))
    yield "Engel: income from food spending", households[["foodexp"]].to_numpy(), households["income"].to_numpy()
    yield "Grunfeld: investment", firms[["value", "capital"]].to_numpy(), firms["invest"].to_numpy()
    people = people[::5]
    yield "RAND: log(1 + visits)", people.drop(columns="mdvis").to_numpy(float), np.log1p(people["mdvis"].to_numpy())


def _cross_validated(X: np.ndarray, y: np.ndarray) -> list[float]:
    errors = np.empty((len(CONTENDERS), len(y)))
    for train, test in KFold(FOLDS, shuffle=True, random_state=0).split(X):
        for row, name in enumerate(CONTENDERS):
            errors[row, test] = _fitted(name, X[train], y[train], PIECES_ON_REAL_DATA).predict(X[test]) - y[test]
    return [_rms(row) / y.std() for row in errors]


def _fitted(name: str, X: np.ndarray, y: np.ndarray, pieces: int) -> Any:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", inlier.InlierWarning)
        return CONTENDERS[name](X, y, pieces)


def _rms(errors: np.ndarray) -> float:
    return float(np.sqrt(np.mean(np.square(errors))))


def _cells(values: Sequence[float]) -> list[str]:
    return [f"{value:.3f}" for value in values]
