"""`inlier list-regressions`: what it calls, and what it prints."""

from collections.abc import Iterator, Sequence

import numpy as np

import inlier
from inlier._cli import planes, text
from inlier._cli.command import Command, Picker
from inlier._cli.inputs import Regression
from inlier._io import Table


def _describe(result: inlier.ListRegressionsResult, names: Sequence[str]) -> Iterator[str]:
    yield f"Found {text.count(len(result.coefs), 'model')}. {(result.labels < 0).mean():.1%} of the rows follow none."
    if len(result.coefs):
        shares, scales = [f"{share:.1%}" for share in result.shares], [f"{scale:.4g}" for scale in result.scales]
        yield from planes.by_model(names, "model", result.coefs, result.intercepts, share=shares, scale=scales)


def _pick(result: inlier.ListRegressionsResult, trusted: Table) -> int:
    return result.pick(np.asarray(trusted.values), np.asarray(trusted.aside))


COMMAND = Command(inlier.list_regressions, Regression(), _describe, picker=Picker("model", _pick))
