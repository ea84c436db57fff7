"""Which listed value each row most likely came from."""

from functools import partial
from typing import NamedTuple

import numpy as np

from inlier._rows import Partial, to_numpy
from inlier._shifts.layout import Layout
from inlier._shifts.mixture import Likelihood, Mixtures
from inlier._shifts.values import CHUNK, Values
from inlier._types import Block, Floats, Indices, Mask

# In scales from each component: where the borders between labels are looked for. Far out the steps grow.
PROBES = np.sinh(np.linspace(-6, 6, 385))
# Each halving of a step places a border twice as exactly, here to under a millionth of a scale near a component.
HALVINGS = 16
# Measured: finding the borders costs as much as labelling this many rows one by one.
FEW_ROWS = 20_000


class Sources(NamedTuple):
    """A fitted mixture, and which of its components (entries, j) make up each listed value."""

    layout: Layout
    likelihood: Likelihood
    mixture: Mixtures
    members: Mask

    def likeliest(self, places: Floats, se: Floats) -> Indices:
        """The entry for each of `places`, in the layout's units; or -1."""
        (parts,), slopes = self.likelihood.densities(self.mixture, places, 0.01 * se, se)
        listed = self.members @ parts
        densities = np.vstack([parts.sum(axis=0) + slopes[0, 1] - listed.sum(axis=0), listed])
        return np.nan_to_num(densities).argmax(axis=0) - 1


def labels_of(values: Values, sources: Sources) -> Indices:
    if values.se is not None or values.rows.n < FEW_ROWS:
        return values.scan(partial(_one_by_one, sources=sources), CHUNK // 8).per_row[0]
    borders, labels = _intervals(sources)
    return values.scan(partial(_by_interval, borders=borders, labels=labels)).per_row[0]


def _intervals(sources: Sources) -> tuple[Floats, Indices]:
    """The borders in the caller's units, and the label before, between and after them."""
    places = np.sort(np.add.outer(sources.mixture.centres[0], sources.mixture.scales[0] * PROBES), axis=None)
    labels = sources.likeliest(places, np.ones(1))
    labels[[0, -1]] = -1
    (changes,) = np.nonzero(np.diff(labels))
    low, high = places[changes], places[changes + 1]
    for _ in range(HALVINGS):
        middle = (low + high) / 2
        is_before = sources.likeliest(middle, np.ones(1)) == labels[changes]
        low, high = np.where(is_before, middle, low), np.where(is_before, high, middle)
    return sources.layout.centres[0] + sources.layout.unit * high, np.append(labels[changes], -1)


def _by_interval(block: Block, *, borders: Floats, labels: Indices) -> Partial:
    """Counting comparisons is several times faster than a binary search. NaN passes no border."""
    values = to_numpy(block[:, 0]).astype(np.float64, copy=False)
    passed = np.zeros(len(values), np.int16)
    for border in borders:
        passed += values > border
    return Partial(per_row=[labels.take(passed)])


def _one_by_one(block: Block, se: Floats | None = None, *, sources: Sources) -> Partial:
    layout = sources.layout
    places = (to_numpy(block[:, 0]).astype(np.float64) - layout.centres[0]) / layout.unit
    return Partial(per_row=[sources.likeliest(places, np.ones(1) if se is None else se / layout.se_unit)])
