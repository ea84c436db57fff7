"""The arguments that say which files to read, and how."""

import io
from argparse import ArgumentParser, ArgumentTypeError, BooleanOptionalAction, Namespace
from dataclasses import fields
from pathlib import Path

from inlier._cli.command import Command
from inlier._cli.options import whole_number
from inlier._errors import InputValueError
from inlier._io import STANDARD_INPUT, Choice, Table, TextFormat, read_table

# Below this, memory is no concern, and a fit that need not read its file again is quicker.
STREAM_ABOVE_BYTES = 2**28

_DELIMITER_NAMES = {"tab": "\t", "\\t": "\t", "space": " "}


def add_arguments(parser: ArgumentParser, command: Command) -> None:
    parser.set_defaults(aside=None, trusted=None, scheduler=None)
    parser.add_argument(
        "file",
        type=Path,
        metavar="FILE",
        help="a CSV, TSV, .xlsx, Parquet or .npy file, a folder of shards, or - for text on standard input",
    )
    command.inputs.add_arguments(parser)
    parser.add_argument("--by", metavar="COLUMN", help="run once for each value of this column")
    if command.picker:
        what = f"a few rows known to be good, which pick a {command.picker.noun} from the list"
        parser.add_argument("--trusted", type=Path, metavar="FILE", help=what)
    if command.streams:
        parser.add_argument("--scheduler", metavar="ADDRESS", help="read a Parquet or .npy file on this Dask cluster")

    text = parser.add_argument_group("text files and workbooks", "These override what is guessed from the file.")
    text.add_argument("--delimiter", type=_delimiter, metavar="CHAR", help="one character, or 'tab' or 'space'")
    text.add_argument("--decimal", choices=[".", ","], metavar="MARK", help="the decimal mark: '.' or ','")
    text.add_argument("--encoding", type=_encoding, metavar="NAME", help="such as cp1251 or shift_jis")
    text.add_argument("--skip", type=whole_number, metavar="N", help="the number of lines above the table")
    text.add_argument("--header", action=BooleanOptionalAction, help="whether the first row names the columns")
    text.add_argument("--no-quotes", dest="quotes", action="store_false", help="take quotation marks as plain text")
    text.add_argument("--sheet", metavar="NAME", help="the workbook's sheet (default: the first with numbers)")


def read(args: Namespace, command: Command) -> Table:
    if args.file == STANDARD_INPUT == args.trusted:
        raise InputValueError("FILE and --trusted cannot both be standard input. Name a file for one.")
    if args.scheduler and args.by:
        raise InputValueError("--by holds each group in memory, so it cannot run on a cluster. Drop --scheduler.")
    stream_above = 0 if args.scheduler else STREAM_ABOVE_BYTES if command.streams else None
    text_format = TextFormat(**{field.name: getattr(args, field.name) for field in fields(TextFormat)})
    table = read_table(args.file, Choice(args.columns, args.aside, args.by), text_format, stream_above=stream_above)
    command.inputs.check(table, args)
    return table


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
