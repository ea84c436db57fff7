"""The fields of results that have an entry for each row."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from inlier._cli.fitting import Fit

HEADINGS = {
    "scores": "score",
    "labels": "label",
    "distances": "distance",
    "fitted": "fitted",
    "residuals": "residual",
    "z": "z",
    "pvalues": "pvalue",
    "qvalues": "qvalue",
    "lfdr": "lfdr",
    "weights": "weight",
    "outliers": "outlier",
}


def columns_of(fits: Sequence[Fit]) -> dict[str, NDArray[Any]]:
    """Each per-row field under its heading, in input order. The rows of a group that lacks it are masked."""
    if fits[0].positions is None:
        return _columns(fits[0])
    n = sum(fit.rows for fit in fits)
    columns: dict[str, NDArray[Any]] = {}
    for fit in fits:
        for heading, values in _columns(fit).items():
            if heading not in columns:
                columns[heading] = np.ma.array(np.zeros(n, values.dtype), mask=True)
            columns[heading][fit.positions] = values
    return columns


def _columns(fit: Fit) -> dict[str, NDArray[Any]]:
    fields = dir(fit.result)  # `hasattr` would compute a lazy field, and hide any AttributeError in doing so.
    columns = {heading: getattr(fit.result, field) for field, heading in HEADINGS.items() if field in fields}
    if fit.picked is not None:
        # The groups of `list_means` may nest, so a label does not tell all.
        members = fit.result.members(fit.picked) if "members" in fields else fit.result.labels == fit.picked
        columns["picked"] = np.zeros(fit.rows, dtype=bool)
        columns["picked"][members] = True
    return columns
