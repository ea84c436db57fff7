"""The rows that most deserve a look."""

from collections.abc import Mapping, Sequence
from itertools import islice
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from inlier._means.results import ListMeansResult, MeanResult
from inlier._models.lines.results import ListRegressionsResult
from inlier._models.maxima.results import MaximumResult
from inlier._models.regression.results import RegressResult
from inlier._models.scatter.results import CovarianceResult
from inlier._plot.words import counted, number, shortened
from inlier._report.markup import Table
from inlier._result import Result
from inlier._shifts.results import ListLocationsResult, LocateResult
from inlier._text import FALSE_DISCOVERY_RATE
from inlier._types import Floats, Indices, Mask

Carried: TypeAlias = Mapping[str, Sequence[Any] | NDArray[Any]]

MOST_ROWS, MOST_CARRIED, CELL_LETTERS = 10, 5, 120


class Suspects(NamedTuple):
    """The rows' positions, worst first, with how they were chosen and the cells that say how bad each is."""

    positions: Indices
    explanation: str
    figures: Mapping[str, Sequence[str]]


def suspects_of(result: Result, carried: Carried, numbers: Indices | None, is_part: bool) -> tuple[str, Table]:
    """A sentence on how the rows were chosen, and their table. `numbers` are the fitted rows' places in the input."""
    positions, explanation, figures = _choose(result)
    texts = dict(islice(carried.items(), MOST_CARRIED))
    shown = positions if numbers is None else numbers[positions]
    rows = [
        [str(shown[j]), *(_cell(values[row]) for values in texts.values()), *(cells[j] for cells in figures.values())]
        for j, row in enumerate(positions.tolist())
    ]
    caption = f"Rows are counted from 0{', within this section' * (is_part and numbers is None)}."
    if len(carried) > MOST_CARRIED:
        caption += f" The first {MOST_CARRIED} of {len(carried):,} text columns are shown."
    return explanation, Table(["Row", *map(_cell, texts), *figures], rows, caption, range(1, len(texts) + 1))


def _choose(result: Result) -> Suspects:
    if isinstance(result, MeanResult):
        scores = np.where(result._readings.intact, result.scores, np.nan)
        return _by_score("Score", scores, result.outliers, "A row scores high if it is far out, or a near-copy.")
    if isinstance(result, CovarianceResult):
        explanation = "A distance is from the mean, in standard deviations along that direction (Mahalanobis)."
        return _by_score("Distance", result.distances, result.outliers, explanation)
    if isinstance(result, RegressResult):
        return _by_score("Residual", result.residuals, result.outliers, "A residual is a response less its prediction.")
    if isinstance(result, LocateResult):
        return _by_significance(result)
    assert isinstance(result, ListMeansResult | ListLocationsResult | ListRegressionsResult | MaximumResult)
    strays = np.flatnonzero(result.labels < 0)
    if not len(strays):
        return Suspects(strays, "Every row belongs to an entry of the table above.", {})
    explanation = f"{counted(len(strays), 'row')} fit{'s' * (len(strays) == 1)} no entry of the table above."
    if len(strays) > MOST_ROWS:
        explanation += f" This fit does not rank them, so these are the first {MOST_ROWS}."
    return Suspects(strays[:MOST_ROWS], explanation, {})


def _by_score(name: str, scores: Floats, outliers: Mask, explanation: str) -> Suspects:
    """Rejected rows come first. Those that could not be scored would crowd out the rest, so they are counted."""
    sizes, is_scored = np.abs(scores), np.isfinite(scores)
    ranked = [_largest(sizes, np.flatnonzero(rows & is_scored)) for rows in (outliers, ~outliers)]
    broken = np.flatnonzero(~is_scored)
    if len(broken):
        explanation += f" {counted(len(broken), 'row')} held missing or enormous values, and could not be scored."
    positions = np.concatenate([broken[: MOST_ROWS // 3], *ranked])[:MOST_ROWS]
    cells = [number(scores[row]) if is_scored[row] else "none" for row in positions]
    verdicts = ["rejected" if outliers[row] else "kept" for row in positions]
    return Suspects(positions, explanation, {name: cells, "Verdict": verdicts})


def _by_significance(result: LocateResult) -> Suspects:
    z, qvalues = result.z, result.qvalues
    positions = _largest(np.abs(z), np.flatnonzero(~np.isnan(z)))
    found = int(np.count_nonzero(qvalues <= FALSE_DISCOVERY_RATE))
    explanation = (
        f"{counted(found, 'row')} can be called moved at a false discovery rate of {FALSE_DISCOVERY_RATE:.0%} "
        f"(q at most {FALSE_DISCOVERY_RATE}). z is a row's offset from the location, in its own noise scale."
    )
    figures = {"z": list(map(number, z[positions])), "q": [f"{q:.2g}" for q in qvalues[positions]]}
    return Suspects(positions, explanation, figures)


def _largest(sizes: Floats, pool: Indices) -> Indices:
    if len(pool) > MOST_ROWS:
        pool = np.sort(pool[np.argpartition(-sizes[pool], MOST_ROWS)[:MOST_ROWS]])
    return pool[np.argsort(-sizes[pool], kind="stable")]


def _cell(value: object) -> str:
    return "" if value is None else shortened(str(value), CELL_LETTERS)
