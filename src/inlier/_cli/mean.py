"""Find the mean of the good rows, when most rows are good."""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator, Sequence

import inlier
from inlier._cli import options, report, source, text
from inlier._cli.fitting import fit


def add_arguments(parser: ArgumentParser) -> None:
    source.add_file(parser)
    source.add_columns(parser)
    options.add_options(parser, inlier.mean, methods=["auto", "filter"])
    report.add_output(parser)


def run(args: Namespace) -> str:
    table = source.read(args, args.columns)
    result = fit(inlier.mean, table, args)
    if args.json:
        return report.as_json(table, result)
    return report.as_text(table, list(_describe(result, table.names)), result.doubts)


def _describe(result: inlier.MeanResult, names: Sequence[str]) -> Iterator[str]:
    outliers = text.count(int(result.outliers.sum()), "outlier")
    yield f"{result.share:.1%} of the rows are good, with sigma {result.sigma:.4g}. Found {outliers}."

    figures = {"mean": text.coordinates(result.mean, result.sigma)}
    yield from report.by_column(names, figures | report.alternatives(result.alternatives, result.sigma))
