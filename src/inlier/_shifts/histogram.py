"""Bins the values in one pass, after which no fit depends on how many there are."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from inlier._rows import Partial, counts_of, like, namespace_of, to_numpy
from inlier._shifts.layout import Layout
from inlier._shifts.values import Values
from inlier._types import Block, Floats, Indices

# Empty bins kept beyond the outermost values, in scales: they show that no component lies there.
MARGIN = 2.0
# The multiples of this spread more evenly over a unit interval than random numbers do.
GOLDEN_RATIO = (5**0.5 - 1) / 2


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


class Binned(NamedTuple):
    """A histogram for each column that has a layout, and any per-row results that the same pass was asked for."""

    histograms: dict[int, Histogram]
    per_row: Floats | None


class _Windows(NamedTuple):
    """A run of bins around each dense region of each column. The fields with one entry for each are (w, 1).

    A window's first bin takes what is missing, and its second and last take what lies outside it.
    """

    columns: Indices
    centres: Floats
    bins_per_unit: Floats
    reaches: Indices
    dithers: Floats
    starts: Indices
    spikes: Floats
    se_edges: Floats
    size: int


def bin_columns(
    values: Values, layouts: dict[int, Layout], bins_per_scale: int, also: Callable[[Block], Floats] | None = None
) -> Binned:
    """One pass. Rows are classed by standard error, and each class is binned in its own scale around each centre."""
    if not layouts:
        return Binned({}, None)
    windows = _windows_of(layouts, bins_per_scale)
    (counts, precisions, rows), per_row = values.scan(partial(_tally, windows=windows, also=also))
    runs = [run[:, 1:] for run in np.split(counts.reshape(-1, windows.size), windows.starts[1:, 0], axis=1)]
    errors, histograms = np.sqrt((rows + 1e-300) / (precisions + 1e-300)), {}
    for column, layout in layouts.items():
        own = [runs[window] for window in np.flatnonzero(windows.columns == column)]
        histograms[column] = _histogram(own, errors / layout.se_unit, layout, layout.bin_width(bins_per_scale))
    return Binned(histograms, per_row[0] if per_row else None)


def _windows_of(layouts: dict[int, Layout], bins_per_scale: int) -> _Windows:
    most_spikes, table = max(len(layout.spikes) for layout in layouts.values()), []
    for column, layout in layouts.items():
        width, spikes = layout.bin_width(bins_per_scale), [*layout.spikes, *[np.nan] * most_spikes][:most_spikes]
        for centre, reach in zip(layout.centres, np.ceil(layout.reaches / width), strict=True):
            table.append([column, centre, layout.se_unit / (width * layout.unit), reach, layout.dither, *spikes])
    fields = np.array(table).T[:, :, None]
    reaches = fields[3].astype(np.intp)
    ends = np.cumsum(sizes := 2 * reaches + 4, axis=0)
    columns, se_edges = fields[0, :, 0].astype(np.intp), next(iter(layouts.values())).se_edges
    starts, size = ends - sizes, int(ends[-1, 0])
    return _Windows(columns, fields[1], fields[2], reaches, fields[4], starts, fields[5:], se_edges, size)


def _tally(
    block: Block, se: Floats | None = None, *, windows: _Windows, also: Callable[[Block], Floats] | None
) -> Partial:
    xp, classes = namespace_of(block), len(windows.se_edges) + 1
    is_one_each = np.array_equal(windows.columns, np.arange(block.shape[1]))
    chosen = block if is_one_each else xp.take(block, like(block, windows.columns, xp.int64), axis=1)
    values = xp.astype(chosen, xp.float64, copy=False).T
    # Arithmetic is fastest along the longer side, which for a few columns takes a copy.
    values = np.ascontiguousarray(values) if xp is np and values.shape[0] < 16 else values
    bins = values - like(values, windows.centres)
    if windows.dithers.any():
        bins += like(values, windows.dithers * (np.arange(block.shape[0]) * GOLDEN_RATIO % 1 - 0.5))
    bins *= like(values, windows.bins_per_unit)
    if se is not None:
        bins /= like(values, se)
    bins += like(values, windows.reaches + 2.5)
    bins = xp.clip(bins, 1.0, like(values, 2 * windows.reaches + 3))
    bins[xp.isnan(bins)] = 0
    for spikes in windows.spikes:
        bins[values == like(values, spikes)] = 0
    cells = xp.astype(bins, xp.int64)
    if len(windows.starts) > 1:
        cells += like(cells, windows.starts)
    if se is None:
        precisions: Any = np.ones(1)
        rows = precisions
    else:
        kinds, is_present = np.searchsorted(windows.se_edges, se), to_numpy(bins[0, :]) > 0
        cells += like(cells, kinds * windows.size)
        precisions = np.bincount(kinds, np.where(is_present, se.astype(np.float64) ** -2, 0), classes)
        rows = np.bincount(kinds, is_present, classes)
    return Partial([counts_of(cells, classes * windows.size), precisions, rows], [also(block)] if also else [])


def _histogram(runs: Sequence[Floats], errors: Floats, layout: Layout, per_bin: float) -> Histogram:
    """From the counts (classes, bins) of each of the column's windows, and each class's relative standard error."""
    exposures = runs[0].sum(axis=1)
    margin, columns = int(np.ceil(MARGIN / per_bin)), []
    for centre, block in zip(layout.centres, runs, strict=True):
        reach = (block.shape[1] - 3) // 2
        for kind in np.flatnonzero(exposures):
            inside, error = block[kind, 1:-1], errors[kind]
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
