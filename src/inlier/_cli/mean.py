"""Find the mean of the good rows, when most rows are good."""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator, Sequence

import inlier
from inlier._cli import options, report, source, text
from inlier._cli.fitting import fit

_SHOWN_COLUMNS = 20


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

    means = [result.mean, *result.alternatives]
    rows = [["column", "mean", *(f"alternative {number}" for number in range(1, len(means)))]]
    for column in text.ends(len(names), _SHOWN_COLUMNS):
        if column is None:
            rows.append([text.GAP] * len(rows[0]))
        else:
            rows.append([names[column], *(text.coordinate(mean[column], result.sigma) for mean in means)])
    yield text.grid(rows)
    if len(names) > _SHOWN_COLUMNS:
        yield report.SEE_JSON
