"""Fit a response that is the highest of several planes, plus noise."""

from argparse import ArgumentParser, Namespace
from collections.abc import Callable, Iterator, Sequence

import inlier
from inlier._cli import options, predictors, report, text
from inlier._cli.fitting import fit


def add_arguments(parser: ArgumentParser) -> None:
    predictors.add_arguments(parser)
    options.add_options(parser, inlier.max_affine)
    report.add_output(parser)


def run(args: Namespace, function: Callable[..., inlier.MaximumResult] = inlier.max_affine) -> str:
    table, y = predictors.read(args)
    result = fit(function, table, args, y=y)
    if args.json:
        return report.as_json(table, result)
    return report.as_text(table, list(_describe(result, table.names)), result.doubts)


def _describe(result: inlier.MaximumResult, names: Sequence[str]) -> Iterator[str]:
    outliers = text.count(int((result.labels < 0).sum()), "outlier")
    yield f"Found {text.count(len(result.coefs), 'piece')}, with scale {result.scale:.4g}, and {outliers}."
    shares = [f"{share:.1%}" for share in result.shares]
    yield from predictors.by_model(names, "piece", result.coefs, result.intercepts, share=shares)
