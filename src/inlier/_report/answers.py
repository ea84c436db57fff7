"""Each result's answer, as a few sentences and a table."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import singledispatch
from typing import NamedTuple

import numpy as np

from inlier._errors import InputTypeError
from inlier._means.results import ListMeansResult, MeanResult
from inlier._models.lines.results import ListRegressionsResult
from inlier._models.maxima.results import MaximumResult
from inlier._models.regression.results import RegressResult
from inlier._models.scatter.results import CovarianceResult
from inlier._plot.words import capitalised, column_name, counted, number, percent, share_of_rows
from inlier._report.markup import Table
from inlier._shifts.results import ListLocationsResult, LocateResult
from inlier._types import Floats, Indices, Mask, Names

# A table stops at this many lines, at this many columns of a list's entries, and at this many alternatives.
MOST_LINES, MOST_ACROSS, MOST_ALTERNATIVES = 20, 6, 3
NAME_LETTERS = 60


class Answer(NamedTuple):
    """The `headline` stands alone, as in a table of contents."""

    headline: str
    details: str
    table: Table


@singledispatch
def answer_of(result: object) -> Answer:
    raise InputTypeError(f"result is of type {type(result).__name__}. Pass what a fit returned.")


@answer_of.register
def _of_mean(result: MeanResult) -> Answer:
    details = (
        "The table gives the mean of the good rows. Their standard deviation is at most "
        f"{number(result.sigma)} in any direction."
    )
    figures = {"Mean": _numbers(result.mean, result.sigma)} | _alternatives(result.alternatives, result.sigma)
    return Answer(_verdict(result.outliers), details, _by_column(result.columns, len(result.mean), figures))


@answer_of.register
def _of_covariance(result: CovarianceResult) -> Answer:
    d, deviations = len(result.mean), np.sqrt(result.covariance.diagonal())
    details = "The table describes the good rows alone."
    if result.rank < d:
        details += (
            f" They span only {result.rank:,} of {d:,} dimensions: some columns are constant or follow from others."
        )
    figures = {"Mean": _numbers(result.mean, deviations), "Standard deviation": _numbers(deviations)}
    if d > 1:
        figures["Most correlated with"] = [_partner(result, j, deviations) for j in range(min(d, MOST_LINES))]
    figures |= _alternatives(result.alternatives, deviations)
    return Answer(_verdict(result.outliers), details, _by_column(result.columns, d, figures))


@answer_of.register
def _of_list_means(result: ListMeansResult) -> Answer:
    figures = {"Standard deviation": _numbers(result.sigmas)}
    details = "Any of them could be the good one: a few rows that you trust will tell which."
    if (result.parents >= 0).any():
        figures["Part of group"] = [str(parent) if parent >= 0 else "" for parent in result.parents]
    # With many columns, those that tell the groups apart are the ones worth showing.
    shown = np.sort(np.argsort(-np.ptp(result.means, axis=0), kind="stable")[:MOST_ACROSS])
    figures |= {
        f"Mean of {_name(j, result.columns)}": _numbers(result.means[:, j], result.sigmas) for j in shown.tolist()
    }
    d = result.means.shape[1]
    note = f"Of the {d:,} columns, these {len(shown)} differ most between the groups." if len(shown) < d else ""
    headline = _listing(len(result.means), "group", result.labels)
    return Answer(headline, details if len(result.means) > 1 else "", _by_entry("Group", result.shares, figures, note))


@answer_of.register
def _of_locate(result: LocateResult) -> Answer:
    location, stderr = np.atleast_1d(result.location, result.stderr)
    figures = {"Location": _numbers(location, stderr), "Standard error": _numbers(stderr)}
    details = f"Their noise has a scale of {number(result.scale)}. Any other rows were moved."
    # Every column's interval is a search of its own, and all are found at once.
    if len(location) <= MOST_LINES:
        low, high = (_numbers(np.atleast_1d(end), stderr) for end in result.interval)
        figures["95% interval"] = [f"{start} to {end}" for start, end in zip(low, high, strict=True)]
        details += " The interval holds however they were moved; the standard error trusts the fit."
    figures |= _alternatives(np.reshape(result.alternatives, (-1, len(location))), stderr)
    shared = "one point" if len(location) > 1 else f"the value {figures['Location'][0]}"
    headline = capitalised(f"{share_of_rows(result.share)} share {shared}.")
    return Answer(headline, details, _by_column(result.columns, len(location), figures))


@answer_of.register
def _of_list_locations(result: ListLocationsResult) -> Answer:
    table = _by_entry("Number", result.shares, {"Location": _numbers(result.locations, result.scale)})
    headline = _listing(len(result.locations), "shared value", result.labels)
    return Answer(headline, f"The noise has a scale of {number(result.scale)}.", table)


@answer_of.register
def _of_regress(result: RegressResult) -> Answer:
    errors = np.r_[result.intercept_stderr, result.stderr]
    figures = {
        "Coefficient": _numbers(np.r_[result.intercept, result.coef], errors),
        "Standard error": _numbers(errors),
    }
    figures |= _alternatives(np.roll(result.alternatives, 1, axis=1), errors)
    details = (
        f"The good rows follow one {'line' if len(result.coef) == 1 else 'plane'}, with noise of scale "
        f"{number(result.scale)}. A coefficient is the change in the response when that predictor rises by 1."
    )
    table = _lines("Term", len(errors), lambda j: _name(j - 1, result.columns) if j else "Intercept", figures)
    return Answer(_verdict(result.outliers), details, table)


@answer_of.register
def _of_list_regressions(result: ListRegressionsResult) -> Answer:
    details = "Each explains its own share of the rows."
    table = _by_model("Model", result, {"Noise": _numbers(result.scales)})
    return Answer(_listing(len(result.coefs), "linear model", result.labels), details * bool(table.rows), table)


@answer_of.register
def _of_maximum(result: MaximumResult) -> Answer:
    details = f"The response is the largest of the pieces, with noise of standard deviation {number(result.scale)}."
    return Answer(_listing(len(result.coefs), "linear piece", result.labels), details, _by_model("Piece", result, {}))


def _verdict(outliers: Mask) -> str:
    n, rejected = len(outliers), int(outliers.sum())
    if not rejected:
        return f"None of the {n:,} rows was rejected." if n > 1 else "The one row was kept."
    return f"{rejected:,} of the {n:,} rows ({percent(rejected / n)}) {'was' if rejected == 1 else 'were'} rejected."


def _listing(count: int, noun: str, labels: Indices) -> str:
    rows = counted(len(labels), "row")
    if not count:
        return f"Found no {noun} in the {rows}."
    return f"Found {counted(count, noun)}, holding {percent(float(np.mean(labels >= 0)))} of the {rows}."


def _partner(result: CovarianceResult, column: int, deviations: Floats) -> str:
    with np.errstate(all="ignore"):
        correlations = np.nan_to_num(result.covariance[column] / deviations[column] / deviations, posinf=0, neginf=0)
    correlations[column] = 0
    best = int(np.abs(correlations).argmax())
    return f"{_name(best, result.columns)} ({correlations[best]:+.2f})" if correlations[best] else ""


def _name(position: int, columns: Names) -> str:
    return column_name(position, columns, NAME_LETTERS)


def _numbers(values: Floats, spreads: Floats | float = np.inf) -> list[str]:
    return list(map(number, values[:MOST_LINES], np.broadcast_to(spreads, len(values))))


def _alternatives(points: Iterable[Floats], spreads: Floats | float) -> dict[str, list[str]]:
    numbered = zip(range(1, MOST_ALTERNATIVES + 1), points, strict=False)
    return {f"Alternative {j}": _numbers(point, spreads) for j, point in numbered}


def _by_column(columns: Names, d: int, figures: Mapping[str, Sequence[str]]) -> Table:
    return _lines("Column", d, lambda j: _name(j, columns), figures)


def _by_entry(noun: str, shares: Floats, figures: Mapping[str, Sequence[str]], note: str = "") -> Table:
    return _lines(noun, len(shares), str, {"Share of rows": list(map(percent, shares)), **figures}, note)


def _by_model(noun: str, result: ListRegressionsResult | MaximumResult, figures: dict[str, list[str]]) -> Table:
    d = result.coefs.shape[1]
    slopes = {f"Slope of {_name(j, result.columns)}": _numbers(result.coefs[:, j]) for j in range(min(d, MOST_ACROSS))}
    note = f"The first {MOST_ACROSS} of {d:,} predictors." if d > MOST_ACROSS else ""
    return _by_entry(noun, result.shares, figures | {"Intercept": _numbers(result.intercepts)} | slopes, note)


def _lines(
    noun: str, count: int, name: Callable[[int], str], figures: Mapping[str, Sequence[str]], note: str = ""
) -> Table:
    rows = [[name(j), *(cells[j] for cells in figures.values())] for j in range(min(count, MOST_LINES))]
    cut = f"The first {MOST_LINES} of {count:,} {noun.lower()}s. " if count > MOST_LINES else ""
    return Table([noun, *figures], rows, (cut + note).strip())
