"""`list_regressions` beside repeated RANSAC and a Gaussian mixture, on simulated and on real rows."""

import time
import warnings
from collections.abc import Callable, Iterator, Mapping
from functools import partial
from typing import NamedTuple

import numpy as np
from sklearn.datasets import load_iris, load_wine
from sklearn.linear_model import RANSACRegressor
from sklearn.mixture import GaussianMixture
from statsmodels.datasets import engel, grunfeld

import inlier
from benchmarks import markdown

NOISE = 0.3
# RANSAC counts a row as an inlier within this many true deviations of the noise.
BAND = 2.5
# A group is missed if no listed model is within this many of its noise deviations of its own least squares.
MISSED = 1.0


class Task(NamedTuple):
    """`groups` holds each row's true group, or -1 for junk."""

    X: np.ndarray
    y: np.ndarray
    groups: np.ndarray

    @property
    def design(self) -> np.ndarray:
        return np.c_[self.X, np.ones(len(self.y))]

    @property
    def members(self) -> list[np.ndarray]:
        return [self.groups == group for group in range(self.groups.max() + 1)]

    def oracles(self) -> list[tuple[np.ndarray, float]]:
        """Each group's own least squares, and the deviation of its residuals."""
        fits = ((rows, np.linalg.lstsq(self.design[rows], self.y[rows])[0]) for rows in self.members)
        return [(model, float(np.std(self.y[rows] - self.design[rows] @ model))) for rows, model in fits]

    def error(self, models: np.ndarray) -> float:
        """The worst group's distance to the nearest of `models`, in that group's noise deviations."""
        gaps = (
            np.sqrt(np.mean((self.design[rows] @ (models - oracle).T) ** 2, axis=0)).min(initial=np.inf) / noise
            for rows, (oracle, noise) in zip(self.members, self.oracles(), strict=True)
        )
        return max(gaps)


class Hints(NamedTuple):
    """What the contenders are told of the truth."""

    min_share: float
    groups: int
    has_junk: bool
    noise: float

    @classmethod
    def of(cls, task: Task) -> "Hints":
        least_share = min(rows.mean() for rows in task.members)
        noise = max(noise for _, noise in task.oracles())
        return cls(0.75 * least_share, len(task.members), bool((task.groups < 0).any()), noise)


def listed(X: np.ndarray, y: np.ndarray, hints: Hints) -> np.ndarray:
    result = inlier.list_regressions(X, y, hints.min_share)
    return np.c_[result.coefs, result.intercepts]


def repeated_ransac(X: np.ndarray, y: np.ndarray, hints: Hints) -> np.ndarray:
    models = []
    while len(models) < hints.groups and len(y) > X.shape[1] + 1:
        fit = RANSACRegressor(residual_threshold=BAND * hints.noise, random_state=0).fit(X, y)
        models.append([*fit.estimator_.coef_, fit.estimator_.intercept_])
        X, y = X[~fit.inlier_mask_], y[~fit.inlier_mask_]
    return np.array(models)


def gaussian_mixture(X: np.ndarray, y: np.ndarray, hints: Hints) -> np.ndarray:
    rows = np.c_[X, y]
    units = rows.std(axis=0)
    fit = GaussianMixture(hints.groups + hints.has_junk, random_state=0).fit(rows / units)
    means, covariances = fit.means_ * units, fit.covariances_ * np.outer(units, units)
    coefs = np.linalg.solve(covariances[:, :-1, :-1], covariances[:, :-1, -1:])[..., 0]
    return np.c_[coefs, means[:, -1] - np.vecdot(coefs, means[:, :-1])]


CONTENDERS = {"list_regressions": listed, "repeated RANSAC": repeated_ransac, "GaussianMixture": gaussian_mixture}


def simulated(seed: int, *, n: int, d: int, k: int = 3, share: float = 0.2, kind: str = "") -> Task:
    rng = np.random.default_rng(seed)
    X, coefs = rng.standard_normal((n, d)), rng.standard_normal((k, d))
    coefs *= 3 / np.linalg.norm(coefs, axis=1, keepdims=True)
    groups = rng.choice(k + 1, n, p=[max(1 - k * share, 0), *[share] * k]) - 1
    offsets = 0
    if kind == "skewed":
        X = np.exp(X)
    elif kind == "parallel":
        coefs[:], offsets = coefs[0], 5 * NOISE * groups
    elif kind == "clustered":
        X += 3 * rng.standard_normal((k, d))[groups]
    y = np.vecdot(X, coefs[groups]) + offsets + NOISE * rng.standard_normal(n)
    return Task(X, np.where(groups < 0, y.mean() + rng.uniform(-12, 12, n), y), groups)


def real(seed: int, *, load: Callable[[], Task], shuffled: float = 0) -> Task:
    """The rows in a random order, with the responses of a `shuffled` share of them dealt out at random."""
    task, rng = load(), np.random.default_rng(seed)
    X, y, groups = (part[order] for order in [rng.permutation(len(task.y))] for part in task)
    count = int(shuffled * len(y))
    y[:count], groups[:count] = rng.permutation(y)[:count], -1
    return Task(X, y, groups)


def irises() -> Task:
    data = load_iris()
    return Task(data.data[:, :1], data.data[:, 2], data.target)


def wines() -> Task:
    data = load_wine()
    phenols, flavanoids = (data.feature_names.index(name) for name in ("total_phenols", "flavanoids"))
    return Task(data.data[:, [phenols]], data.data[:, flavanoids], data.target)


def firms() -> Task:
    data = grunfeld.load_pandas().data
    data = data[data.firm.isin(["General Motors", "US Steel", "General Electric"])]
    return Task(data[["value", "capital"]].to_numpy(), data.invest.to_numpy(), data.firm.factorize()[0])


def households() -> Task:
    data = engel.load_pandas().data
    return Task(data[["income"]].to_numpy(), data.foodexp.to_numpy(), np.zeros(len(data), int))


def report(*, quick: bool) -> Iterator[str]:
    n, seeds = (2000, 1) if quick else (20_000, 3)
    simulations = {
        f"3 lines of 20%, {n:,} x 2": partial(simulated, n=n, d=2),
        f"3 lines of 20%, {n:,} x 10": partial(simulated, n=n, d=10),
        f"3 lines of 20%, {n:,} x 20": partial(simulated, n=n, d=20),
        f"1 line of 20%, {n:,} x 20": partial(simulated, n=n, d=20, k=1),
        f"3 lines of 20%, skewed X, {n:,} x 10": partial(simulated, n=n, d=10, kind="skewed"),
        f"3 parallel lines of 20%, {n:,} x 10": partial(simulated, n=n, d=10, kind="parallel"),
        f"3 clusters, no junk, {n:,} x 10": partial(simulated, n=n, d=10, share=1 / 3, kind="clustered"),
        "3 lines of 20%, 300 x 2": partial(simulated, n=300, d=2),
        "2 lines, no junk, 60 x 5": partial(simulated, n=60, d=5, k=2, share=0.5),
    }
    datasets = {
        "Engel: food on income, 235 households": partial(real, load=households),
        "The same, 40% of responses shuffled": partial(real, load=households, shuffled=0.4),
        "Iris: petal on sepal length, 3 species": partial(real, load=irises),
        "Wine: flavanoids on phenols, 3 cultivars": partial(real, load=wines),
        "Grunfeld: investment, 3 firms of 20 years": partial(real, load=firms),
    }
    yield "# Lists of regressions"
    yield (
        "The error is the root mean square gap between a true group's own least squares and the nearest listed model, "
        f"in that group's noise deviations, for the worst group. Above {MISSED:g}, a group was missed. Each cell holds "
        f"the median error and seconds of {seeds} seeds, and the median length of the list in brackets."
    )
    yield (
        "`list_regressions` is told three quarters of the least share. RANSAC is told the number of groups and the "
        "largest noise level, and is run again on the rows that it left. `GaussianMixture` is fitted to (X, y), told "
        "the number of groups, and given one more component if there is junk."
    )
    yield "## Simulated rows"
    yield "Rows on no line have responses that are uniform over a range of 24, against a noise of 0.3."
    yield _table(simulations, seeds)
    yield "## Real rows"
    yield "The groups are the data's own labels, which no method sees. Some are too alike to be told apart by a line."
    yield _table(datasets, seeds)


def _table(cases: Mapping[str, Callable[[int], Task]], seeds: int) -> str:
    rows = []
    for name, make in cases.items():
        tasks = [make(seed) for seed in range(seeds)]
        rows.append([name, *(_cell(contender, tasks) for contender in CONTENDERS.values())])
    return markdown.table(["case", *CONTENDERS], rows)


def _cell(contender: Callable[[np.ndarray, np.ndarray, Hints], np.ndarray], tasks: list[Task]) -> str:
    figures = []
    for task in tasks:
        hints = Hints.of(task)
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            start = time.perf_counter()
            models = contender(task.X, task.y, hints)
            seconds = time.perf_counter() - start
        figures.append((task.error(models), seconds, len(models)))
    error, seconds, length = np.median(figures, axis=0)
    return f"{error:.2f}, {seconds:.3f} s ({length:g})"
