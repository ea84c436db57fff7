"""Reading values that may each have a standard error, for `locate` and `list-locations`."""

from argparse import ArgumentParser, Namespace
from typing import Any, NamedTuple

from numpy.typing import NDArray

from inlier._cli import source
from inlier._errors import InputValueError
from inlier._io import Table
from inlier._text import brief_list


class Measurements(NamedTuple):
    """The columns of values, and each row's standard error if the file gives one."""

    table: Table
    se: NDArray[Any] | None

    @property
    def y(self) -> NDArray[Any]:
        """A single column is flat, so that its location is a number."""
        return self.table.values[:, 0] if len(self.table.names) == 1 else self.table.values


def add_arguments(parser: ArgumentParser, *, several: bool) -> None:
    source.add_file(parser)
    what = "the column of values" + (", or several such as x,y" if several else "")
    source.add_columns(parser, "--column", help=f"{what} (default: the only column of numbers)")
    parser.add_argument("--se", metavar="COLUMN", help="the column that holds each row's standard error")


def read(args: Namespace, *, several: bool) -> Measurements:
    """The chosen columns. `several` says whether the user may name more than one."""
    table = source.read(args, [*args.columns, args.se] if args.columns and args.se else args.columns)
    found = Measurements(*source.split_off(table, args.se, "--se")) if args.se else Measurements(table, None)
    names = found.table.names
    if len(names) > 1 and not (several and args.columns):
        raise InputValueError(
            f"{len(names):,} columns could hold the values: {brief_list(names)}. Name one with --column."
        )
    return found
