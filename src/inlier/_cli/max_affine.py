"""`inlier max-affine`: what it calls, and what it prints."""

from collections.abc import Iterator, Sequence

import inlier
from inlier._cli import planes, text
from inlier._cli.command import Command
from inlier._cli.inputs import Regression


def _describe(result: inlier.MaximumResult, names: Sequence[str]) -> Iterator[str]:
    outliers = text.count(int((result.labels < 0).sum()), "outlier")
    yield f"Found {text.count(len(result.coefs), 'piece')}, with scale {result.scale:.4g}, and {outliers}."
    shares = [f"{share:.1%}" for share in result.shares]
    yield from planes.by_model(names, "piece", result.coefs, result.intercepts, share=shares)


COMMAND = Command(inlier.max_affine, Regression(), _describe)
