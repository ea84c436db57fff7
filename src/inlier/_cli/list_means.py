"""`inlier list-means`: what it calls, and what it prints."""

from collections.abc import Iterator, Sequence

import numpy as np

import inlier
from inlier._cli import printout, text
from inlier._cli.command import Command, Picker
from inlier._cli.inputs import Points
from inlier._io import Table


def _describe(result: inlier.ListMeansResult, names: Sequence[str]) -> Iterator[str]:
    yield f"Found {text.count(len(result.means), 'group')}. {(result.labels < 0).mean():.1%} of the rows are in none."

    shown = text.ends(len(names), text.COLUMNS_ACROSS)
    rows = [["group", "share", "sigma", *(text.GAP if column is None else names[column] for column in shown)]]
    for group, (mean, sigma, parent) in enumerate(zip(result.means, result.sigmas, result.parents, strict=True)):
        label = str(group) if parent < 0 else f"{group} (in {parent})"
        coordinates = (text.GAP if column is None else text.coordinate(mean[column], sigma) for column in shown)
        rows.append([label, f"{result.shares[group]:.1%}", f"{sigma:.4g}", *coordinates])
    yield text.grid(rows)
    if len(names) > text.COLUMNS_ACROSS:
        yield printout.SEE_JSON


def _pick(result: inlier.ListMeansResult, trusted: Table) -> int:
    return result.pick(np.asarray(trusted.values))


COMMAND = Command(
    inlier.list_means, Points(), _describe, methods=["auto", "sift"], streams=True, picker=Picker("group", _pick)
)
