"""The arguments that say which file to read, and how."""

import io
from argparse import ArgumentParser, ArgumentTypeError, BooleanOptionalAction, Namespace
from dataclasses import replace
from pathlib import Path
from typing import Any

from numpy.typing import NDArray

from inlier._cli.options import whole_number
from inlier._errors import InputValueError
from inlier._io import Table, TextFormat, read_table
from inlier._io.names import find_columns

_DELIMITER_NAMES = {"tab": "\t", "\\t": "\t", "space": " "}
_COLUMNS_HELP = "the columns to use, such as x,y or 'dim_*' (default: all but text and ids)"


def add_file(parser: ArgumentParser) -> None:
    parser.add_argument("file", type=Path, metavar="FILE", help="a .npy, CSV or TSV file with one point per row")
    text = parser.add_argument_group("text files", "These override what is guessed from the file.")
    text.add_argument("--delimiter", type=_delimiter, metavar="CHAR", help="one character, or 'tab' or 'space'")
    text.add_argument("--decimal", choices=[".", ","], metavar="MARK", help="the decimal mark: '.' or ','")
    text.add_argument(
        "--encoding",
        type=_encoding,
        default=TextFormat.encoding,
        metavar="NAME",
        help="such as cp1252 or utf-16 (default: %(default)s)",
    )
    text.add_argument("--skip", type=whole_number, metavar="N", help="the number of lines above the table")
    text.add_argument("--header", action=BooleanOptionalAction, help="whether the first row names the columns")


def add_columns(parser: ArgumentParser, *aliases: str, help: str = _COLUMNS_HELP) -> None:
    parser.add_argument(
        *aliases,
        "--columns",
        dest="columns",
        type=lambda names: names.split(","),
        action="extend",
        metavar="NAMES",
        help=help,
    )


def read(args: Namespace, columns: list[str] | None) -> Table:
    text_format = TextFormat(
        delimiter=args.delimiter, decimal=args.decimal, encoding=args.encoding, skip=args.skip, header=args.header
    )
    return read_table(args.file, columns, text_format)


def split_off(table: Table, name: str, flag: str) -> tuple[Table, NDArray[Any]]:
    """The table less the column that `flag` names, and that column."""
    position, *others = find_columns([name], table.names)
    if others:
        raise InputValueError(f"{flag} {name!r} matches {len(others) + 1:,} columns. Name one.")
    kept = [column for column in range(len(table.names)) if column != position]
    if not kept:
        raise InputValueError(f"{flag} {name!r} leaves no column of values. Name another with --columns.")
    values = replace(table, values=table.values[:, kept], names=tuple(table.names[column] for column in kept))
    return values, table.values[:, position]


def _delimiter(text: str) -> str:
    delimiter = _DELIMITER_NAMES.get(text, text)
    if len(delimiter) != 1 or delimiter in '"\r\n':
        raise ArgumentTypeError(f"{text!r} cannot be a delimiter; pass one character, or 'tab' or 'space'")
    return delimiter


def _encoding(name: str) -> str:
    try:
        io.TextIOWrapper(io.BytesIO(), encoding=name)
    except LookupError:
        raise ArgumentTypeError(f"{name!r} is not a text encoding") from None
    return name
