"""Reading predictors and a response, and printing planes, for the regression commands."""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from numpy.typing import NDArray

from inlier._cli import report, source
from inlier._io import Table
from inlier._types import Floats


class Regression(NamedTuple):
    table: Table
    y: NDArray[Any]


def add_arguments(parser: ArgumentParser) -> None:
    source.add_file(parser)
    parser.add_argument("--target", required=True, metavar="COLUMN", help="the column of responses")
    source.add_columns(parser, help="the predictors, such as x,z or 'dim_*' (default: all other columns of numbers)")


def read(args: Namespace) -> Regression:
    table = source.read(args, [*args.columns, args.target] if args.columns else None)
    return Regression(*source.split_off(table, args.target, "--target"))


def figures(coef: Floats, intercept: float, digits: int = 6) -> list[str]:
    return [f"{value:.{digits}g}" for value in (intercept, *coef)]


def by_predictor(names: Sequence[str], columns: Mapping[str, Sequence[str]]) -> Iterator[str]:
    return report.by_column(["(intercept)", *names], columns)


def by_model(names: Sequence[str], noun: str, coefs: Floats, intercepts: Floats, **others: list[str]) -> Iterator[str]:
    """A column for each model, under a line for each of the `others` of its figures."""
    columns = {
        f"{noun} {model}": [*(cells[model] for cells in others.values()), *figures(coef, intercepts[model])]
        for model, coef in enumerate(coefs)
    }
    return report.by_column([*(f"({name})" for name in others), "(intercept)", *names], columns)
