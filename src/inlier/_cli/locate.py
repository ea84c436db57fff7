"""Find the value that most rows measure, such as the null of z-scores, when the rest were shifted."""

from collections.abc import Iterator, Sequence

import numpy as np

import inlier
from inlier._cli import printout, text
from inlier._cli.command import Command
from inlier._cli.inputs import Measurements

_FALSE_DISCOVERY_RATE = 0.05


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
    yield from printout.by_column(names, figures | printout.alternatives(result.alternatives, result.scale))


COMMAND = Command(
    inlier.locate,
    Measurements(several=True),
    _describe,
    methods=["auto", "fourier"],
    streams=True,
    json_properties=["interval"],
)
