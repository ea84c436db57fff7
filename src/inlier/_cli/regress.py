"""`inlier regress`: what it calls, and what it prints."""

from collections.abc import Iterator, Sequence

import inlier
from inlier._cli import planes, text
from inlier._cli.command import Command
from inlier._cli.inputs import Regression


def _describe(result: inlier.RegressResult, names: Sequence[str]) -> Iterator[str]:
    outliers = text.count(int(result.outliers.sum()), "outlier")
    yield f"{result.share:.1%} of the rows follow the plane, with scale {result.scale:.4g}. Found {outliers}."

    columns = {
        "coef": planes.figures(result.coef, result.intercept),
        "stderr": planes.figures(result.stderr, result.intercept_stderr, digits=3),
    }
    for number, plane in enumerate(result.alternatives, 1):
        columns[f"alternative {number}"] = planes.figures(plane[:-1], float(plane[-1]))
    yield from planes.by_predictor(names, columns)


COMMAND = Command(inlier.regress, Regression(), _describe)
