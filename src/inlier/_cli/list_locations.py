"""List every value that many rows measure, even when most rows were shifted."""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator

import inlier
from inlier._cli import measurements, options, report, text
from inlier._cli.fitting import fit


def add_arguments(parser: ArgumentParser) -> None:
    measurements.add_arguments(parser, several=False)
    options.add_options(parser, inlier.list_locations)
    report.add_output(parser)


def run(args: Namespace) -> str:
    found = measurements.read(args, several=False)
    result = fit(inlier.list_locations, found.table, args, found.y, se=found.se)
    if args.json:
        return report.as_json(found.table, result)
    return report.as_text(found.table, list(_describe(result, *found.table.names)), result.doubts)


def _describe(result: inlier.ListLocationsResult, name: str) -> Iterator[str]:
    yield (
        f"Found {text.count(len(result.locations), 'location')}, with scale {result.scale:.4g}. "
        f"{(result.labels < 0).mean():.1%} of the rows are at none."
    )
    rows = [
        [str(group), f"{share:.1%}", text.coordinate(location, result.scale)]
        for group, (location, share) in enumerate(zip(result.locations, result.shares, strict=True))
    ]
    if rows:
        yield text.grid([["group", "share", name], *rows])
