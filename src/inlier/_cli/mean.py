"""`inlier mean`: what it calls, and what it prints."""

from collections.abc import Iterator, Sequence

import inlier
from inlier._cli import printout, text
from inlier._cli.command import Command
from inlier._cli.inputs import Points


def _describe(result: inlier.MeanResult, names: Sequence[str]) -> Iterator[str]:
    outliers = text.count(int(result.outliers.sum()), "outlier")
    yield f"{result.share:.1%} of the rows are good, with sigma {result.sigma:.4g}. Found {outliers}."

    figures = {"mean": text.coordinates(result.mean, result.sigma)}
    yield from printout.by_column(names, figures | printout.alternatives(result.alternatives, result.sigma))


COMMAND = Command(inlier.mean, Points(), _describe, methods=["auto", "filter"], streams=True)
