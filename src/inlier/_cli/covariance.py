"""Find the covariance of the good rows, and each row's distance from them."""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator, Sequence

import numpy as np

import inlier
from inlier._cli import options, report, source, text
from inlier._cli.fitting import fit

_SHOWN_COLUMNS = 7


def add_arguments(parser: ArgumentParser) -> None:
    source.add_file(parser)
    source.add_columns(parser)
    options.add_options(parser, inlier.covariance)
    report.add_output(parser)


def run(args: Namespace) -> str:
    table = source.read(args, args.columns)
    result = fit(inlier.covariance, table, args)
    if args.json:
        return report.as_json(table, result)
    return report.as_text(table, list(_describe(result, table.names)), result.doubts)


def _describe(result: inlier.CovarianceResult, names: Sequence[str]) -> Iterator[str]:
    outliers = text.count(int(result.outliers.sum()), "outlier")
    yield f"{result.share:.1%} of the rows are good, and span {text.count(result.rank, 'dimension')}. Found {outliers}."

    deviations = np.sqrt(result.covariance.diagonal())
    figures = {
        "mean": list(map(text.coordinate, result.mean, deviations)),
        "deviation": [f"{deviation:.4g}" for deviation in deviations],
    }
    if len(names) <= _SHOWN_COLUMNS:
        with np.errstate(invalid="ignore"):
            correlations = result.covariance / deviations / deviations[:, None]
        figures |= {f"corr {name}": [f"{r:.3f}" for r in row] for name, row in zip(names, correlations, strict=True)}
    yield from report.by_column(names, figures | report.alternatives(result.alternatives, deviations.min()))
    if len(names) > _SHOWN_COLUMNS:
        yield "To see the covariance, pass --json."
