"""Printing planes, for the regression commands."""

from collections.abc import Iterator, Mapping, Sequence

from inlier._cli import printout
from inlier._types import Floats


def figures(coef: Floats, intercept: float, digits: int = 6) -> list[str]:
    return [f"{value:.{digits}g}" for value in (intercept, *coef)]


def by_predictor(names: Sequence[str], columns: Mapping[str, Sequence[str]]) -> Iterator[str]:
    return _table(["(intercept)", *names], columns)


def by_model(names: Sequence[str], noun: str, coefs: Floats, intercepts: Floats, **others: list[str]) -> Iterator[str]:
    """A column for each model, under a line for each of the `others` of its figures."""
    columns = {
        f"{noun} {model}": [*(cells[model] for cells in others.values()), *figures(coef, intercepts[model])]
        for model, coef in enumerate(coefs)
    }
    return _table([*(f"({name})" for name in others), "(intercept)", *names], columns)


def _table(lines: Sequence[str], columns: Mapping[str, Sequence[str]]) -> Iterator[str]:
    return printout.by_column(lines, {heading: cells.__getitem__ for heading, cells in columns.items()})
