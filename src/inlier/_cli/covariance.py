"""`inlier covariance`: what it calls, and what it prints."""

from collections.abc import Iterator, Sequence

import numpy as np

import inlier
from inlier._cli import printout, text
from inlier._cli.command import Command
from inlier._cli.inputs import Points


def _describe(result: inlier.CovarianceResult, names: Sequence[str]) -> Iterator[str]:
    outliers = text.count(int(result.outliers.sum()), "outlier")
    yield f"{result.share:.1%} of the rows are good, and span {text.count(result.rank, 'dimension')}. Found {outliers}."

    deviations = np.sqrt(result.covariance.diagonal())
    figures: dict[str, text.Figure] = {
        "mean": lambda column: text.coordinate(result.mean[column], deviations[column]),
        "deviation": lambda column: f"{deviations[column]:.4g}",
    }
    if len(names) <= text.COLUMNS_ACROSS:
        with np.errstate(invalid="ignore"):
            correlations = result.covariance / deviations / deviations[:, None]
        for name, row in zip(names, correlations, strict=True):
            figures[f"corr {name}"] = [f"{r:.3f}" for r in row].__getitem__
    yield from printout.by_column(names, figures | printout.alternatives(result.alternatives, deviations.min()))
    if len(names) > text.COLUMNS_ACROSS:
        yield "To see the covariance, pass --json."


COMMAND = Command(inlier.covariance, Points(), _describe, streams=True)
