"""Reading the `--trusted` rows, in the columns of the main file."""

from argparse import Namespace
from dataclasses import replace

import numpy as np

from inlier._errors import InputValueError
from inlier._io import STANDARD_INPUT, Choice, Table, TextFormat, read_table
from inlier._io.failures import blaming
from inlier._io.shards import NPY_SUFFIXES


def read_trusted(args: Namespace, table: Table, response: str | None) -> Table:
    """Columns are matched by name or, where one side is a bare array, by position."""
    # A title or a header is the trusted file's own affair, but its author's notation is likely the same.
    text_format = TextFormat(delimiter=args.delimiter, decimal=args.decimal, encoding=args.encoding, quotes=args.quotes)
    is_array = args.trusted.suffix.lower() in NPY_SUFFIXES
    is_cut_from_array = args.file.suffix.lower() in NPY_SUFFIXES and args.columns
    by_position = response is None and args.by is None and not is_cut_from_array and (is_array or not table.given_names)
    trusted = read_table(args.trusted, Choice(None if by_position else table.names, response, args.by), text_format)

    values, width = np.asarray(trusted.values), len(table.names)
    if is_array and values.shape == (width, 1):  # One row, saved as X[i].
        values = values.T
    with blaming("standard input" if args.trusted == STANDARD_INPUT else args.trusted):
        if values.shape[1] != width:
            raise InputValueError(f"its rows have {values.shape[1]:,} values, not {width:,}. Trust rows like FILE's.")
        if not all(np.isfinite(np.asarray(part)).all() for part in (values, trusted.aside) if part is not None):
            raise InputValueError("some values are missing or infinite. Trust complete rows only.")
    return replace(trusted, values=values, names=table.names)
