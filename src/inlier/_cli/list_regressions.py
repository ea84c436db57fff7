"""List every plane that many rows follow, even when most rows follow none."""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator, Sequence

import inlier
from inlier._cli import options, predictors, report, text
from inlier._cli.fitting import fit


def add_arguments(parser: ArgumentParser) -> None:
    predictors.add_arguments(parser)
    options.add_options(parser, inlier.list_regressions)
    report.add_output(parser)


def run(args: Namespace) -> str:
    table, y = predictors.read(args)
    result = fit(inlier.list_regressions, table, args, y=y)
    if args.json:
        return report.as_json(table, result)
    return report.as_text(table, list(_describe(result, table.names)), result.doubts)


def _describe(result: inlier.ListRegressionsResult, names: Sequence[str]) -> Iterator[str]:
    yield f"Found {text.count(len(result.coefs), 'model')}. {(result.labels < 0).mean():.1%} of the rows follow none."
    if len(result.coefs):
        shares, scales = [f"{share:.1%}" for share in result.shares], [f"{scale:.4g}" for scale in result.scales]
        yield from predictors.by_model(names, "model", result.coefs, result.intercepts, share=shares, scale=scales)
