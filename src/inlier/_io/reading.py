"""Which reader a path calls for."""

import os
import sys
from collections.abc import Sequence
from pathlib import Path

from inlier._errors import InputTypeError, InputValueError
from inlier._io.choice import Choice
from inlier._io.failures import blaming
from inlier._io.npy import read_npy
from inlier._io.shards import NPY_SUFFIXES, PARQUET_SUFFIXES, find_shards
from inlier._io.table import Table, TextFormat
from inlier._rows import Rows

STANDARD_INPUT = Path("-")

_WORKBOOK_SUFFIXES = {".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"}
# They are text with commas, and would pass for CSV.
_JSON_SUFFIXES = {".json", ".jsonl", ".ndjson"}
_ALWAYS = 0


def open_rows(path: str | os.PathLike[str], columns: str | Sequence[str] | None = None) -> Rows:
    """A file that is read in blocks, for a function to take in place of an array that would not fit in memory.

    Args:
        path: A .npy file, a Parquet file, or a folder of shards of either kind, which are stacked in order of name.
        columns: Names or wildcard patterns. The name of a column of lists stands for all its items, and the columns
            of a .npy file are named "0", "1" and so on. By default, all but text and ids.
    """
    if not isinstance(path, str | os.PathLike):
        raise InputTypeError(f"path is a {type(path).__name__}. Pass the path of a file, or of a folder of shards.")
    wanted = None if columns is None else [columns] if isinstance(columns, str) else list(map(str, columns))
    return read_table(Path(path), Choice(wanted), stream_above=_ALWAYS).as_rows()


def read_table(
    path: Path, choice: Choice | None = None, text_format: TextFormat | None = None, *, stream_above: int | None = None
) -> Table:
    """The chosen columns of a file. They are streamed if they take more than `stream_above` bytes and are not wide.

    With 0, a file of a kind that cannot be streamed is an error.
    """
    choice, text_format = choice or Choice(), text_format or TextFormat()
    with blaming("standard input" if path == STANDARD_INPUT else path):
        files = files_at(path)
        suffix = files[0].suffix.lower()
        if suffix in NPY_SUFFIXES:
            return read_npy(files, choice, stream_above)
        if suffix in PARQUET_SUFFIXES:
            from inlier._io.parquet import read_parquet

            return read_parquet(files, choice, stream_above)
        if stream_above == _ALWAYS:
            raise InputValueError("only .npy and Parquet files, or folders of them, can be streamed. Save it as one.")
        if suffix in _WORKBOOK_SUFFIXES:
            from inlier._io.excel import read_excel

            return read_excel(path, choice, text_format)
        if Path(path.name.lower().removesuffix(".gz")).suffix in _JSON_SUFFIXES:
            raise InputValueError("JSON cannot be read. Save the table as Parquet, .npy, CSV or .xlsx.")
        from inlier._io.delimited import read_delimited

        return read_delimited(_content_of(path), choice, text_format)


def files_at(path: Path) -> list[Path]:
    """The files that hold the table at `path`."""
    return find_shards(path) if path != STANDARD_INPUT and path.is_dir() else [path]


def _content_of(path: Path) -> bytes:
    if path != STANDARD_INPUT:
        return path.read_bytes()
    if sys.stdin is None:
        raise InputValueError("it is closed. Pipe a table into the command, or name a file.")
    return sys.stdin.buffer.read()
