"""`inlier locate`: what it calls, and what it prints."""

from collections.abc import Iterator, Sequence

import numpy as np

import inlier
from inlier._cli import printout, text
from inlier._cli.command import Command
from inlier._cli.inputs import Measurements
from inlier._text import FALSE_DISCOVERY_RATE


def _describe(result: inlier.LocateResult, names: Sequence[str]) -> Iterator[str]:
    yield f"{result.share:.1%} of the rows share the location, with scale {result.scale:.4g}."

    low, high = (text.coordinates(end, result.scale) for end in result.interval)
    figures: dict[str, text.Figure] = {
        "location": text.coordinates(result.location, result.scale),
        "stderr": lambda column: f"{np.ravel(result.stderr)[column]:.3g}",
        "95% interval": lambda column: f"{low(column)} to {high(column)}",
    }
    yield from printout.by_column(names, figures | printout.alternatives(result.alternatives, result.scale))


def _count_discoveries(result: inlier.LocateResult) -> str:
    discoveries = int(np.count_nonzero(result.qvalues <= FALSE_DISCOVERY_RATE))
    return f"Found {text.count(discoveries, 'row')} with q <= {FALSE_DISCOVERY_RATE}."


COMMAND = Command(
    inlier.locate,
    Measurements(several=True),
    _describe,
    tally=_count_discoveries,
    methods=["auto", "fourier"],
    streams=True,
    json_properties=["interval"],
)
