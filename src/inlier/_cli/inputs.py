"""The three ways in which a file's columns become a function's arguments."""

from argparse import ArgumentParser, Namespace
from dataclasses import dataclass
from typing import Any, Protocol

from inlier._errors import InputValueError
from inlier._frames import Labelled
from inlier._io import Table
from inlier._rows import Rows
from inlier._text import brief_list


class Inputs(Protocol):
    def add_arguments(self, parser: ArgumentParser) -> None:
        """Add the flags that set `columns` and, if a column has a part of its own, `aside`."""

    def check(self, table: Table, args: Namespace) -> None:
        """Refuse a choice of columns that the function cannot take."""
        return

    def arguments(self, table: Table) -> dict[str, Any]:
        """The function's arguments that hold data."""


class Points(Inputs):
    """Each row is a point."""

    def add_arguments(self, parser: ArgumentParser) -> None:
        _add_columns(parser, help="the columns to use, such as x,y or 'dim_*' (default: all but text and ids)")

    def arguments(self, table: Table) -> dict[str, Any]:
        return {"X": _named(table)}


class Regression(Inputs):
    """Each row holds predictors and a response."""

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--target", dest="aside", required=True, metavar="COLUMN", help="the column of responses")
        _add_columns(parser, help="the predictors, such as x,z or 'dim_*' (default: all other columns of numbers)")

    def arguments(self, table: Table) -> dict[str, Any]:
        return {"X": _named(table), "y": table.aside}


@dataclass(frozen=True)
class Measurements(Inputs):
    """Each row holds a value, or `several` if the user names them, and perhaps its standard error."""

    several: bool

    def add_arguments(self, parser: ArgumentParser) -> None:
        what = "the column of values" + (", or several such as x,y" if self.several else "")
        _add_columns(parser, "--column", help=f"{what} (default: the only column of numbers)")
        parser.add_argument("--se", dest="aside", metavar="COLUMN", help="the column of each row's standard error")

    def check(self, table: Table, args: Namespace) -> None:
        if len(table.names) > 1 and not (self.several and args.columns):
            raise InputValueError(
                f"{len(table.names):,} columns could hold the values: {brief_list(table.names)}. "
                "Name one with --column."
            )

    def arguments(self, table: Table) -> dict[str, Any]:
        if isinstance(table.values, Rows) or len(table.names) > 1:
            return {"y": _named(table), "se": table.aside}
        # A single column is flat, so that its location is a number.
        return {"y": Labelled(table.values[:, 0], table.given_names), "se": table.aside}


def _named(table: Table) -> Rows | Labelled:
    return table.values if isinstance(table.values, Rows) else Labelled(table.values, table.given_names)


def _add_columns(parser: ArgumentParser, *aliases: str, help: str) -> None:
    parser.add_argument(
        *aliases,
        "--columns",
        dest="columns",
        type=lambda names: names.split(","),
        action="extend",
        metavar="NAMES",
        help=help,
    )
