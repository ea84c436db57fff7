"""Which reader a path calls for."""

import os
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import cast

from inlier._errors import InputTypeError, InputValueError
from inlier._io.choice import Choice
from inlier._io.failures import blaming
from inlier._io.npy import read_npy
from inlier._io.shards import NPY_SUFFIXES, PARQUET_SUFFIXES, find_shards
from inlier._io.table import Table, TextFormat
from inlier._rows import Rows

STANDARD_INPUT = Path("-")

_WORKBOOK_SUFFIXES = {".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"}
_UNREAD_SUFFIXES = {
    ".arrow",
    ".bz2",
    ".feather",
    ".h5",
    ".json",
    ".jsonl",
    ".npz",
    ".pkl",
    ".pt",
    ".xz",
    ".zip",
    ".zst",
}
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
    return cast(Rows, read_table(Path(path), Choice(wanted), stream_above=_ALWAYS).values)


def read_table(
    path: Path, choice: Choice | None = None, text_format: TextFormat | None = None, *, stream_above: int | None = None
) -> Table:
    """The chosen columns of a file. They are streamed if they take more than `stream_above` bytes; 0 insists."""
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
        if {suffix, Path(path.stem).suffix.lower() if suffix == ".gz" else suffix} & _UNREAD_SUFFIXES:
            raise InputValueError("this kind of file cannot be read. Save the table as Parquet, .npy, CSV or .xlsx.")
        from inlier._io.delimited import read_delimited

        return read_delimited(
            sys.stdin.buffer.read() if path == STANDARD_INPUT else path.read_bytes(), choice, text_format
        )


def files_at(path: Path) -> list[Path]:
    """The files that hold the table at `path`."""
    return find_shards(path) if path != STANDARD_INPUT and path.is_dir() else [path]
