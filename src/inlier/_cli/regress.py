"""Fit the plane that most rows follow, when the other responses were shifted or replaced."""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator, Sequence

import inlier
from inlier._cli import options, predictors, report, text
from inlier._cli.fitting import fit


def add_arguments(parser: ArgumentParser) -> None:
    predictors.add_arguments(parser)
    options.add_options(parser, inlier.regress)
    report.add_output(parser)


def run(args: Namespace) -> str:
    table, y = predictors.read(args)
    result = fit(inlier.regress, table, args, y=y)
    if args.json:
        return report.as_json(table, result)
    return report.as_text(table, list(_describe(result, table.names)), result.doubts)


def _describe(result: inlier.RegressResult, names: Sequence[str]) -> Iterator[str]:
    outliers = text.count(int(result.outliers.sum()), "outlier")
    yield f"{result.share:.1%} of the rows follow the plane, with scale {result.scale:.4g}. Found {outliers}."

    columns = {
        "coef": predictors.figures(result.coef, result.intercept),
        "stderr": predictors.figures(result.stderr, result.intercept_stderr, digits=3),
    }
    for number, plane in enumerate(result.alternatives, 1):
        columns[f"alternative {number}"] = predictors.figures(plane[:-1], float(plane[-1]))
    yield from predictors.by_predictor(names, columns)
