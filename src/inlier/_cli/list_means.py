"""List the mean of every group that could be the good one, even when most rows are bad."""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator, Sequence

import inlier
from inlier._cli import options, report, source, text
from inlier._cli.fitting import fit

_SHOWN_COLUMNS = 7


def add_arguments(parser: ArgumentParser) -> None:
    source.add_file(parser)
    source.add_columns(parser)
    options.add_options(parser, inlier.list_means, methods=["auto", "sift"])
    report.add_output(parser)


def run(args: Namespace) -> str:
    table = source.read(args, args.columns)
    result = fit(inlier.list_means, table, args)
    if args.json:
        return report.as_json(table, result)
    return report.as_text(table, list(_describe(result, table.names)), result.doubts)


def _describe(result: inlier.ListMeansResult, names: Sequence[str]) -> Iterator[str]:
    yield f"Found {text.count(len(result.means), 'group')}. {(result.labels < 0).mean():.1%} of the rows are in none."

    shown = text.ends(len(names), _SHOWN_COLUMNS)
    rows = [["group", "share", "sigma", *(text.GAP if column is None else names[column] for column in shown)]]
    for group, (mean, sigma, parent) in enumerate(zip(result.means, result.sigmas, result.parents, strict=True)):
        label = str(group) if parent < 0 else f"{group} (in {parent})"
        coordinates = (text.GAP if column is None else text.coordinate(mean[column], sigma) for column in shown)
        rows.append([label, f"{result.shares[group]:.1%}", f"{sigma:.4g}", *coordinates])
    yield text.grid(rows)
    if len(names) > _SHOWN_COLUMNS:
        yield report.SEE_JSON
