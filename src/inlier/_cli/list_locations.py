"""`inlier list-locations`: what it calls, and what it prints."""

from collections.abc import Iterator, Sequence

import numpy as np

import inlier
from inlier._cli import text
from inlier._cli.command import Command, Picker
from inlier._cli.inputs import Measurements
from inlier._io import Table


def _describe(result: inlier.ListLocationsResult, names: Sequence[str]) -> Iterator[str]:
    yield (
        f"Found {text.count(len(result.locations), 'location')}, with scale {result.scale:.4g}. "
        f"{(result.labels < 0).mean():.1%} of the rows are at none."
    )
    rows = [
        [str(group), f"{share:.1%}", text.coordinate(location, result.scale)]
        for group, (location, share) in enumerate(zip(result.locations, result.shares, strict=True))
    ]
    if rows:
        yield text.grid([["group", "share", *names], *rows])


def _pick(result: inlier.ListLocationsResult, trusted: Table) -> int:
    return int(np.argmin(np.abs(result.locations - np.mean(np.asarray(trusted.values)))))


COMMAND = Command(inlier.list_locations, Measurements(several=False), _describe, picker=Picker("group", _pick))
