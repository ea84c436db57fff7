"""Find the value that most rows measure, such as the null of z-scores, when the rest were shifted."""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator, Sequence

import numpy as np

import inlier
from inlier._cli import measurements, options, report, text
from inlier._cli.fitting import fit

_FALSE_DISCOVERY_RATE = 0.05


def add_arguments(parser: ArgumentParser) -> None:
    measurements.add_arguments(parser, several=True)
    options.add_options(parser, inlier.locate, methods=["auto", "fourier"])
    report.add_output(parser)


def run(args: Namespace) -> str:
    found = measurements.read(args, several=True)
    result = fit(inlier.locate, found.table, args, found.y, se=found.se)
    if args.json:
        return report.as_json(found.table, result, properties=["interval"])
    return report.as_text(found.table, list(_describe(result, found.table.names)), result.doubts)


def _describe(result: inlier.LocateResult, names: Sequence[str]) -> Iterator[str]:
    discoveries = text.count(int(np.count_nonzero(result.qvalues <= _FALSE_DISCOVERY_RATE)), "row")
    yield (
        f"{result.share:.1%} of the rows share the location, with scale {result.scale:.4g}. "
        f"Found {discoveries} with q <= {_FALSE_DISCOVERY_RATE}."
    )

    low, high = (text.coordinates(end, result.scale) for end in result.interval)
    figures = {
        "location": text.coordinates(result.location, result.scale),
        "stderr": [f"{value:.3g}" for value in np.ravel(result.stderr)],
        "95% interval": [f"{start} to {end}" for start, end in zip(low, high, strict=True)],
    }
    yield from report.by_column(names, figures | report.alternatives(result.alternatives, result.scale))
