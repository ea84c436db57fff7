"""Bins the values in one pass, after which no fit depends on how many there are."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from inlier._rows import map_in_threads
from inlier._shifts.layout import Layout
from inlier._types import Floats, Indices

CHUNK = 2**16
# Empty bins kept beyond the outermost values, in scales: they show that no component lies there.
MARGIN = 2.0


@dataclass(frozen=True)
class Histogram:
    """Bins in standard units: a value y is at (y - origin) / unit, and its noise has the scale `se` times about 1.

    Attributes:
        places: The middle of each bin.
        half_widths: Half of its width.
        se: The relative standard error of its rows.
        exposure: How many rows with that standard error there are, in these bins or outside them.
        n: How many rows there are.
    """

    counts: Floats
    places: Floats
    half_widths: Floats
    se: Floats
    exposure: Floats
    n: int
    origin: float
    unit: float


class _Tally(NamedTuple):
    counts: Indices
    precisions: NDArray[Any]


def histogram(y: Floats, se: Floats | None, layout: Layout, bins_per_scale: int) -> Histogram:
    """Rows are classed by standard error, and each class is binned in its own scale around each of the centres."""
    per_bin = layout.bin_width(bins_per_scale)
    reaches = np.ceil(layout.reaches / per_bin).astype(np.intp)
    classes = len(layout.se_edges) + 1
    sizes = 2 * reaches + 3

    def tally(span: slice) -> _Tally:
        values = y[span]
        errors = None if se is None else se[span].astype(np.float64)
        kind = None if errors is None else np.searchsorted(layout.se_edges, errors)
        counts = []
        with np.errstate(over="ignore", invalid="ignore"):
            for centre, reach, size in zip(layout.centres, reaches, sizes, strict=True):
                bins = np.subtract(values, centre, dtype=np.float64)
                bins *= (
                    1 / (per_bin * layout.unit) if errors is None else layout.se_unit / (per_bin * layout.unit) / errors
                )
                bins += reach + 1.5
                # The first and last bins take what lies outside, and one more takes what is missing.
                np.clip(bins, 0, size - 1, out=bins)
                bins[np.isnan(bins)] = size
                for spike in layout.spikes:
                    bins[values == spike] = size
                flat = bins.astype(np.intp) if kind is None else bins.astype(np.intp) + kind * (size + 1)
                counts.append(np.bincount(flat, minlength=classes * (size + 1)).reshape(classes, -1)[:, :-1])
        if errors is None or kind is None:
            return _Tally(np.hstack(counts), counts[0].sum(axis=1).astype(np.float64))
        return _Tally(
            np.hstack(counts), np.bincount(kind, np.where(bins < size, (layout.se_unit / errors) ** 2, 0), classes)
        )

    counts, precisions = np.zeros((classes, sizes.sum()), np.intp), np.zeros(classes)
    for part in map_in_threads(tally, [slice(start, start + CHUNK) for start in range(0, len(y), CHUNK)]):
        counts += part.counts
        precisions += part.precisions

    exposures = counts[:, : sizes[0]].sum(axis=1)
    margin, columns = int(np.ceil(MARGIN / per_bin)), []
    for centre, reach, block in zip(
        layout.centres, reaches, np.split(counts, np.cumsum(sizes)[:-1], axis=1), strict=True
    ):
        for kind in np.flatnonzero(exposures):
            inside, error = block[kind, 1:-1], np.sqrt(exposures[kind] / precisions[kind])
            used = np.flatnonzero(inside) if inside.any() else np.array([reach])
            bins = np.arange(max(used[0] - margin, 0), min(used[-1] + margin + 1, len(inside)))
            places = (centre - layout.centres[0]) / layout.unit + (bins - reach) * per_bin * error
            columns.append(np.broadcast_arrays(inside[bins], places, per_bin * error / 2, error, exposures[kind]))
    table = np.hstack(columns, dtype=np.float64)
    if layout.step:
        # On a lattice a spike's own rows went with it, so its bin says nothing.
        for spike in layout.spikes:
            table = table[:, np.abs(table[1] - (spike - layout.centres[0]) / layout.unit) > table[2]]
    counted, places, half_widths, relative_se, exposure = table
    return Histogram(
        counted, places, half_widths, relative_se, exposure, int(exposures.sum()), float(layout.centres[0]), layout.unit
    )
