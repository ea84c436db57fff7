"""Calling a function on a table."""

import warnings
from argparse import Namespace
from collections.abc import Callable
from typing import Any, TypeVar

from inlier._cli.options import given_options
from inlier._errors import InlierWarning, InputValueError, NonFiniteError
from inlier._io import Table
from inlier._text import brief_list

Result = TypeVar("Result")


def fit(function: Callable[..., Result], table: Table, args: Namespace, values: Any = None, **arrays: Any) -> Result:
    """The result of `function` on the table's values, or on that view of them, with the options in `args`."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", InlierWarning)  # The report gives the same doubts.
        try:
            return function(table.values if values is None else values, **arrays, **given_options(args, function))
        except NonFiniteError as error:
            known = [position for position in error.columns if position < len(table.names)]
            if not known:
                raise
            names = brief_list([f"{position} is {table.names[position]!r}" for position in known])
            raise InputValueError(f"{error} Column {names}; choose others with --columns.") from error
